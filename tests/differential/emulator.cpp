// The emulator's copy of the cases' world.
#include "tests/differential/emulator.hpp"

#include <cstring>

namespace rex64::differential {
namespace {

Ending ending_of(const emu::Fault& fault) {
  return fault.trap == emu::Trap::page_fault ? Ending{fault.trap, fault.access, fault.address} : Ending{fault.trap};
}

}  // namespace

Emulator::Emulator(emu::CpuModel model, emu::Engine engine) : processor_(memory_, *this, model, engine) {
  map(code_base, window_size, {.read = true, .write = true, .execute = true});
  for (const u64 base : data_bases) {
    map(base, window_size, {.read = true, .write = true});
    map(base + window_size, page_size, {.read = true});
    update(base + window_size, std::span(background()).first(page_size));
  }
}

void Emulator::map(u64 address, u64 size, emu::Protection protection) {
  space_.map({.range = {address, address + size}, .protection = protection});
}

void Emulator::update(u64 address, std::span<const u8> bytes) {
  for (u64 at = 0; at < bytes.size(); at += page_size) {
    const auto page = [&](emu::Access access) {
      return space_.view(address + at, page_size, access, emu::Rights::debugger).data();
    };
    if (std::memcmp(page(emu::Access::read), &bytes[at], page_size) != 0) {
      std::memcpy(page(emu::Access::write), &bytes[at], page_size);
    }
  }
}

Emulator::Run Emulator::run(const Case& test, u64 budget) {
  update(code_base, test.code);
  update(test.data_base, test.data);
  Run run;
  Outcome& outcome = run.outcome;
  outcome.cpu = test.cpu;
  emu::Stop stop;
  while (stop.reason == emu::Stop::Reason::budget && run.retired < whole_case) {
    stop = processor_.run(outcome.cpu, space_, budget);
    run.retired += stop.retired;
  }
  if (stop.reason == emu::Stop::Reason::fault) outcome.ending = ending_of(stop.fault);
  // A signal frame does not show these.
  outcome.cpu.rflags &= ~emu::flag::resume;
  outcome.cpu.x87.last_code_selector = outcome.cpu.x87.last_data_selector = 0;
  if (space_.read(test.data_base, outcome.data) != window_size) outcome.ending.reset();
  return run;
}

}  // namespace rex64::differential
