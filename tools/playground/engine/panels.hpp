// What the page's panels show, as the JSON that page/protocol.ts describes. Addresses and values are hexadecimal text.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "arguments.hpp"
#include "call_log.hpp"

namespace rex64::playground {

using Json = nlohmann::json;

// The thread that the driver shows, read once for all panels.
struct Scene {
  const Driver& driver;
  Names& names;
  trace::Arguments& arguments;
  const Machine& machine = driver.machine;
  u64 step = driver.history.step();
  Moment now = machine.now();
  Registers registers = machine.registers();
  Backtrace backtrace = machine.backtrace();

  // Null unless it is of this thread, and the motion is over.
  const Driver::Departure* departure() const {
    const std::optional<Driver::Departure>& latest = driver.departure();
    return latest && latest->tid == now.tid && driver.state() == Driver::State::paused ? &*latest : nullptr;
  }
};

// `window` is the code that was shown last. It stays as long as `focus` is well inside it.
Json disassembly_panel(const Scene& scene, u64 focus, Syntax syntax, AddressRange& window);
Json source_panel(const Scene& scene, std::optional<u64> focus);
// Where a breakpoint on the line goes: its first instruction in each function.
std::vector<u64> addresses_of_line(const Names& names, const std::string& path, u32 number);

Json registers_panel(const Scene& scene);
Json stack_panel(const Scene& scene);

Json map_panel(const Scene& scene);
Json memory_panel(const Scene& scene, AddressRange range);
Json describe_selection(const Scene& scene, u64 address);

Json events_panel(const Driver& driver, const CallLog* calls);
Json timeline_marks(const Driver& driver);

// What a word points to, or else the number or the text that it seems to be.
std::string hint_for(const Scene& scene, u64 word);
// For each byte: ' ', or 'r' or 'w' for what the latest motion did to it.
std::string marks_of(const Scene& scene, u64 address, std::span<const std::byte> bytes);

}  // namespace rex64::playground
