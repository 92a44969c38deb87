// Lays out the first stack as the psABI's "Initial Process Stack" asks, byte for byte as Linux does.
#include "loader/stack.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "emu/save_area.hpp"
#include "loader/elf.hpp"

namespace rex64::loader {
namespace {

constexpr u64 max_string_size = 128 << 10;
constexpr u64 initial_headroom = 128 << 10;
constexpr u64 clock_ticks_per_second = 100;
constexpr std::string_view platform = "x86_64";

u64 total_size(const std::vector<std::string>& strings) {
  u64 size = 0;
  for (const std::string& text : strings) size += text.size() + 1;
  return size;
}

// Linux gives a program that was started without arguments an empty one, since so many read argv[0] unasked.
const std::vector<std::string>& arguments_of(const Launch& launch) {
  static const std::vector<std::string> one_empty_argument(1);
  return launch.arguments.empty() ? one_empty_argument : launch.arguments;
}

// Writes downwards from the top of the stack, and remembers whether everything fitted.
class StackWriter {
 public:
  explicit StackWriter(emu::AddressSpace& space) : space_(space) {}

  bool has_overflowed() const { return has_overflowed_; }

  u64 push(const void* bytes, u64 size) {
    top_ -= size;
    has_overflowed_ |= space_.write(top_, {static_cast<const u8*>(bytes), static_cast<std::size_t>(size)}) != size;
    return top_;
  }
  u64 push(std::string_view text) {
    --top_;  // The stack starts as zeroes, so this byte ends the string.
    return push(text.data(), text.size());
  }
  emu::Range push(const std::vector<std::string>& strings) {
    const u64 end = top_;
    std::for_each(strings.rbegin(), strings.rend(), [&](const std::string& text) { push(text); });
    return {top_, end};
  }

  // Skips bytes, so that the top is a multiple of 16 after `size` more have been pushed.
  void align_for(u64 size) { top_ -= (top_ - size) % 16; }

 private:
  emu::AddressSpace& space_;
  u64 top_ = user_space_end - sizeof(u64);
  bool has_overflowed_ = false;
};

void append_pointers(std::vector<u64>& words, const std::vector<std::string>& strings, u64 address) {
  for (const std::string& text : strings) words.push_back(std::exchange(address, address + text.size() + 1));
  words.push_back(0);
}

struct StringAddresses {
  u64 file_name;
  u64 platform;
  u64 random;
};

std::vector<u64> make_auxiliary_vector(const Launch& launch, const Placement& placement, StringAddresses strings) {
  using enum elf::Aux;
  const bool has_fsgsbase = (emu::cpuid(launch.model, 7, 0).ebx & 1) != 0;
  const bool has_xsave = emu::xsave_components(launch.model) != 0;
  const std::pair<elf::Aux, u64> entries[] = {
      {sysinfo_ehdr, placement.vdso},
      {minsigstksz, has_xsave ? 1776 : 1440},  // The size of a signal frame.
      {hwcap, emu::cpuid(launch.model, 1, 0).edx},
      {pagesz, emu::page_size},
      {clktck, clock_ticks_per_second},
      {phdr, placement.headers},
      {phent, sizeof(elf::ProgramHeader)},
      {phnum, placement.header_count},
      {base, placement.interpreter},
      {flags, 0},
      {entry, placement.entry},
      {uid, launch.uid},
      {euid, launch.effective_uid},
      {gid, launch.gid},
      {egid, launch.effective_gid},
      {secure, launch.uid != launch.effective_uid || launch.gid != launch.effective_gid},
      {random, strings.random},
      {hwcap2, has_fsgsbase ? 2 : 0},
      {execfn, strings.file_name},
      {elf::Aux::platform, strings.platform},
      {rseq_feature_size, 28},
      {rseq_align, 32},
      {null, 0},
  };
  std::vector<u64> words;
  for (const auto& [type, value] : entries) words.insert(words.end(), {static_cast<u64>(type), value});
  return words;
}

auto too_long(std::string message) { return tl::unexpected(Error{Failure::arguments_too_long, std::move(message)}); }

}  // namespace

Result<void> map_stack(emu::AddressSpace& space, const Launch& launch, bool is_executable) {
  const auto is_too_long = [](const std::string& text) { return text.size() >= max_string_size; };
  if (std::ranges::any_of(launch.arguments, is_too_long) || std::ranges::any_of(launch.environment, is_too_long)) {
    return too_long(fmt::format("an argument or an environment variable is longer than {} bytes", max_string_size - 1));
  }
  const u64 limit = std::clamp<u64>(launch.stack_limit / 4, max_string_size, 6 << 20);
  const u64 strings = total_size(arguments_of(launch)) + total_size(launch.environment) + launch.file_name.size() + 1;
  const u64 pointers = (arguments_of(launch).size() + launch.environment.size()) * sizeof(u64);
  if (strings + pointers > limit) {
    return too_long(fmt::format("the arguments and the environment take more than {} bytes", limit));
  }

  const u64 needed = emu::page_ceiling(strings + sizeof(u64));
  const u64 size = std::clamp(emu::page_floor(launch.stack_limit), needed, needed + initial_headroom);
  space.set_stack_limit(launch.stack_limit);
  space.map({.range = {user_space_end - size, user_space_end},
             .protection = {.read = true, .write = true, .execute = is_executable},
             .grows_down = true,
             .name = "[stack]"});
  return {};
}

Result<void> fill_stack(emu::AddressSpace& space, const Launch& launch, const Placement& placement, Image& image) {
  const std::vector<std::string>& arguments = arguments_of(launch);
  StackWriter stack(space);
  StringAddresses strings{};
  strings.file_name = stack.push(launch.file_name);
  image.environment = stack.push(launch.environment);
  image.arguments = stack.push(arguments);
  stack.align_for(0);
  strings.platform = stack.push(platform);
  strings.random = stack.push(launch.random.data(), launch.random.size());
  image.auxiliary_vector = make_auxiliary_vector(launch, placement, strings);

  std::vector<u64> words{arguments.size()};
  append_pointers(words, arguments, image.arguments.start);
  append_pointers(words, launch.environment, image.environment.start);
  words.insert(words.end(), image.auxiliary_vector.begin(), image.auxiliary_vector.end());
  stack.align_for(words.size() * sizeof(u64));
  image.cpu.gpr[emu::rsp] = stack.push(words.data(), words.size() * sizeof(u64));
  if (stack.has_overflowed()) return too_long("the arguments and the environment do not fit on the stack");
  return {};
}

}  // namespace rex64::loader
