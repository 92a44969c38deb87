#include "own_code.hpp"

#include <algorithm>

namespace rex64::trace {
namespace {

constexpr std::string_view runtime_libraries[] = {"libc.",      "libc-",     "ld-",   "libm.",    "libm-",
                                                  "libpthread", "libdl",     "librt", "libgcc_s", "libstdc++",
                                                  "libc++",     "libunwind", "[vdso]"};

// What the compiler links in around a program's own objects.
constexpr std::string_view start_up_code[] = {"_start_c",           "_dl_relocate_static_pie", "deregister_tm_clones",
                                              "register_tm_clones", "__do_global_dtors_aux",   "frame_dummy",
                                              "__libc_csu_init",    "__libc_csu_fini"};

// The linker lays objects out in order, so a static program's own end where the first object of a library begins.
// That is the one with __libc_start_main, unless the C++ library comes before it.
constexpr std::string_view first_of_libc[] = {
    "__libc_start_main", "__libc_start_call_main", "call_fini",   "handle_zhaoxin", "handle_amd",
    "intel_check_word",  "get_common_cache_info",  "__init_libc", "dummy1"};

bool is_among(std::span<const std::string_view> list, std::string_view name) {
  return std::ranges::find(list, name.substr(0, name.find('.'))) != list.end();
}

bool has_symbol(const SymbolFile& file, std::string_view name) {
  return std::ranges::find(file.symbols(), name, &Symbol::name) != file.symbols().end();
}

u64 address_of(const SymbolFile& file, std::span<const std::string_view> names, u64 otherwise) {
  const auto found = std::ranges::find_if(
      file.symbols(), [&](const Symbol& symbol) { return symbol.is_function && is_among(names, symbol.name); });
  return found == file.symbols().end() ? otherwise : found->range.start;
}

// In the file's own addresses.
std::vector<AddressRange> own_code_of_static_program(const SymbolFile& file) {
  constexpr std::string_view last_of_start_up[] = {"frame_dummy"};
  const AddressRange linked_first{address_of(file, last_of_start_up, 0), address_of(file, first_of_libc, 0)};
  // Source lines are the better guide, unless the library has them too.
  const bool has_lines =
      !file.line_at(linked_first.end) && file.line_at(address_of(file, std::array{std::string_view("main")}, 0));
  std::vector<AddressRange> ranges;
  for (const Symbol& symbol : file.symbols()) {
    const u64 start = symbol.range.start;
    const bool is_main = symbol.name == "main" || symbol.name.starts_with("main.");
    const bool is_own = has_lines ? file.line_at(start).has_value() : is_main || linked_first.contains(start);
    if (is_own && !is_among(start_up_code, symbol.name)) ranges.push_back(symbol.range);
  }
  return ranges;
}

// All its code but the stubs and the start-up code.
std::vector<AddressRange> own_code_of_file(const SymbolFile& file) {
  const bool uses_libc = has_symbol(file, "__libc_start_main@got");
  std::vector<AddressRange> ranges;
  for (const Segment& segment : file.segments()) {
    if (segment.executable && file.sections().empty()) ranges.push_back(segment.range);
  }
  for (const Section& section : file.sections()) {
    if (!section.executable || section.name.starts_with(".plt") || section.name == ".init" || section.name == ".fini")
      continue;
    ranges.push_back(section.range);
    for (const Symbol& symbol : file.symbols()) {
      const bool is_start_up = is_among(start_up_code, symbol.name) || (uses_libc && symbol.name == "_start");
      if (!is_start_up || !ranges.back().contains(symbol.range.start)) continue;
      const u64 end = std::exchange(ranges.back().end, symbol.range.start);
      ranges.push_back({std::min(symbol.range.end, end), end});
    }
  }
  return ranges;
}

}  // namespace

bool is_runtime_library(const Module& module) {
  return std::ranges::any_of(runtime_libraries,
                             [&](std::string_view start) { return file_name(module.path).starts_with(start); });
}

std::vector<AddressRange> own_code(const Names& names) {
  std::vector<AddressRange> all;
  for (const Module& module : names.modules()) {
    if (is_runtime_library(module)) continue;
    const SymbolFile& file = *module.file;
    for (const auto [start, end] :
         has_symbol(file, "__libc_start_main") ? own_code_of_static_program(file) : own_code_of_file(file)) {
      if (start < end) all.push_back({start + module.bias, end + module.bias});
    }
  }
  std::ranges::sort(all, {}, &AddressRange::start);

  std::vector<AddressRange> joined;
  for (const AddressRange range : all) {
    if (joined.empty() || joined.back().end < range.start) joined.push_back(range);
    joined.back().end = std::max(joined.back().end, range.end);
  }
  return joined;
}

std::string why_libc_is_unknown(const Names& names) {
  if (!names.is_stripped() || (!names.modules().empty() && names.modules().front().file->is_dynamic())) return "";
  return names.program() +
         " is static and stripped, so --no-libc cannot tell its own code; use --function with an address";
}

bool can_load_code(const Names& names) {
  if (names.modules().empty()) return false;
  constexpr std::string_view loaders[] = {"dlopen", "execve",      "execv",        "execvp", "execl",
                                          "execlp", "posix_spawn", "posix_spawnp", "system", "popen"};
  const SymbolFile& file = *names.modules().front().file;
  return has_symbol(file, "execve") || std::ranges::any_of(loaders, [&](std::string_view name) {
           return has_symbol(file, std::string(name) + "@got");
         });
}

}  // namespace rex64::trace
