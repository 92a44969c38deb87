#include "loader_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernel_views.hpp"
#include "own_code.hpp"

namespace rex64::trace {
namespace {

constexpr u64 at_entry = 9;
constexpr u64 at_platform = 15;
constexpr u64 at_execfn = 31;

constexpr std::pair<u64, std::string_view> auxiliary_names[] = {{0, "NULL"},
                                                                {3, "PHDR"},
                                                                {4, "PHENT"},
                                                                {5, "PHNUM"},
                                                                {6, "PAGESZ"},
                                                                {7, "BASE"},
                                                                {8, "FLAGS"},
                                                                {9, "ENTRY"},
                                                                {11, "UID"},
                                                                {12, "EUID"},
                                                                {13, "GID"},
                                                                {14, "EGID"},
                                                                {15, "PLATFORM"},
                                                                {16, "HWCAP"},
                                                                {17, "CLKTCK"},
                                                                {23, "SECURE"},
                                                                {25, "RANDOM"},
                                                                {26, "HWCAP2"},
                                                                {27, "RSEQ_FEATURE_SIZE"},
                                                                {28, "RSEQ_ALIGN"},
                                                                {31, "EXECFN"},
                                                                {33, "SYSINFO_EHDR"},
                                                                {51, "MINSIGSTKSZ"}};

// Where its parts start.
struct FirstStack {
  u64 count;
  u64 arguments = count + word_size;
  u64 environment = 0;
  u64 auxiliary = 0;

  explicit FirstStack(const Machine& machine) : count(machine.registers().rsp) {
    const auto past_null = [&machine](u64 address) {
      while (read_word(machine, address) != 0) address += word_size;
      return address + word_size;
    };
    environment = past_null(arguments);
    auxiliary = past_null(environment);
  }
};

Event describe_file(const Module& module, std::string_view role, const Moment& at) {
  const std::string path = printable(module.path);
  Event event{at,
              "load",
              fmt::format("load {} {}", role, path),
              {{"role", std::string(role)}, {"path", path}, {"bias", hex(module.bias)}}};
  if (module.bias != 0) event.text += " at " + hex(module.bias);
  std::vector<Fields> rows;
  for (const Segment& segment : module.file->segments()) {
    const AddressRange range{segment.range.start + module.bias, segment.range.end + module.bias};
    const std::string permissions = permissions_of(segment);
    const std::string sections = sections_in(module, range);
    const u64 zeroes = range.end - range.start - std::min(segment.file_size, range.end - range.start);
    event.text +=
        fmt::format("\n{:#x}-{:#x} {} from offset {:#x}", range.start, range.end, permissions, segment.file_offset);
    if (zeroes != 0) event.text += fmt::format(", then {} zeroes", zeroes);
    if (role == "program" && !sections.empty()) event.text += ": " + sections;
    rows.push_back({{"start", hex(range.start)},
                    {"end", hex(range.end)},
                    {"permissions", permissions},
                    {"offset", hex(segment.file_offset)},
                    {"zeroes", static_cast<i64>(zeroes)},
                    {"sections", sections}});
  }
  event.fields.push_back({"segments", std::move(rows)});
  return event;
}

}  // namespace

Event describe_first_stack(const Machine& machine, const Names& names, const Moment& at) {
  const FirstStack stack(machine);
  Event event{at, "first_stack", "the first stack, from rsp upwards"};
  std::vector<Fields> rows;
  const auto add = [&](u64 address, const std::string& label) {
    const u64 word = read_word(machine, address);
    event.text += fmt::format("\n{:#x} | {:016x} | {}", address, word, label);
    rows.push_back({{"address", hex(address)}, {"value", hex(word)}, {"label", label}});
  };
  const auto string_at = [&machine](u64 address) {
    constexpr std::size_t longest = 60;
    return quote(read_string(machine, read_word(machine, address), longest + 1).value_or(""), longest);
  };

  add(stack.count, "argc");
  for (u64 address = stack.arguments; address + word_size < stack.environment; address += word_size) {
    add(address, fmt::format("argv[{}] {}", (address - stack.arguments) / word_size, string_at(address)));
  }
  add(stack.environment - word_size, "the end of argv");
  // Traces get shared, and the environment holds secrets.
  const u64 variables = (stack.auxiliary - stack.environment) / word_size - 1;
  if (variables > 0) add(stack.environment, fmt::format("envp[0], of {}", variables));
  add(stack.auxiliary - word_size, "the end of envp");
  for (u64 address = stack.auxiliary;; address += 2 * word_size) {
    const u64 type = read_word(machine, address);
    const u64 value = read_word(machine, address + word_size);
    const auto* const known = std::ranges::find(auxiliary_names, type, &std::pair<u64, std::string_view>::first);
    const std::string meaning = type == at_entry                           ? names.of_code(value)
                                : type == at_platform || type == at_execfn ? string_at(address + word_size)
                                                                           : hex(value);
    add(address, fmt::format("AT_{} = {}", known == std::end(auxiliary_names) ? "?" : known->second, meaning));
    if (type == 0) break;
  }
  event.fields.push_back({"slots", std::move(rows)});
  return event;
}

std::vector<Event> describe_start(const Machine& machine, Names& names, const Moment& at) {
  std::vector<Event> events;
  for (const Module& module : names.modules()) {
    const std::string_view role = events.empty()                      ? "program"
                                  : module.range.contains(at.address) ? "interpreter"
                                                                      : "library";
    events.push_back(describe_file(module, role, at));
  }
  events.push_back(describe_first_stack(machine, names, at));
  const std::string location = names.of_code(at.address);
  events.push_back({at,
                    "start",
                    fmt::format("start at {:#x}, {}", at.address, location),
                    {{"address", hex(at.address)}, {"location", location}}});
  return events;
}

std::vector<Event> describe_libraries(const Names& names, const std::vector<Module>& earlier, const Moment& at) {
  std::vector<Event> events;
  for (const Module& module : names.modules()) {
    if (std::ranges::count(earlier, module.range, &Module::range) == 0)
      events.push_back(describe_file(module, "library", at));
  }
  return events;
}

void add_got_slots(const Names& names, std::vector<AddressRange>& slots) {
  for (const Module& module : names.modules()) {
    const auto all = module.file->jump_slots();
    if (all.empty()) continue;
    const auto [first, last] =
        std::ranges::minmax_element(all, {}, [](const Symbol& slot) { return slot.range.start; });
    const AddressRange range{first->range.start + module.bias, last->range.end + module.bias};
    if (std::ranges::count(slots, range) == 0) slots.push_back(range);
  }
}

std::optional<Event> describe_binding(const Step& step, Names& names, bool hides_libc) {
  if (step.accesses.empty()) return std::nullopt;
  const MemoryAccess& store = step.accesses.back();
  const Module* const module = store.is_write && store.size == word_size ? names.module_at(store.address) : nullptr;
  if (!module || (hides_libc && is_runtime_library(*module))) return std::nullopt;
  const Section* const section = module->file->section_at(store.address - module->bias);
  if (!section || !section->name.starts_with(".got")) return std::nullopt;
  const auto slots = module->file->jump_slots();
  const auto slot =
      std::ranges::find(slots, store.address - module->bias, [](const Symbol& symbol) { return symbol.range.start; });

  // Relocation first makes each slot lead back into the PLT.
  const u64 target = word_in(store.value);
  const Section* const destination = module->file->section_at(target - module->bias);
  if (slot == slots.end() || (destination && destination->name == ".plt")) return std::nullopt;
  const Module* const provider = names.module_at(target);
  const std::string name = printable(slot->name);
  const std::string user = printable(file_name(module->path));
  const std::string library = provider ? printable(file_name(provider->path)) : "no file";
  return Event{step.at,
               "binding",
               fmt::format("bind {} for {}: GOT slot {:#x} goes from {:#x} to {:#x}, in {}", name, user, store.address,
                           word_in(store.previous), target, library),
               {{"symbol", name},
                {"user", user},
                {"slot", hex(store.address)},
                {"previous", hex(word_in(store.previous))},
                {"target", hex(target)},
                {"library", library}}};
}

u64 find_entry_point(const Machine& machine) {
  u64 address = FirstStack(machine).auxiliary;
  while (read_word(machine, address) != at_entry && read_word(machine, address) != 0) address += 2 * word_size;
  return read_word(machine, address + word_size);
}

}  // namespace rex64::trace
