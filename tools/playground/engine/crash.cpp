#include "crash.hpp"

#include <fmt/core.h>

#include "tracer.hpp"

namespace rex64::playground {
namespace {

constexpr u64 steps_examined = 1'000'000;

// Keeps the cause and its trail. The last instructions are left out, since one can step back through them.
class Findings final : public trace::Format {
 public:
  explicit Findings(Crash& crash) : crash_(crash) {}

  void write(const Step& step, Names& names, std::string_view /*fault*/) override {
    if (!is_wanted_) return;
    const auto instruction = disassemble(step.bytes, step.at.address, Syntax::att, names.for_operands());
    const std::string place = names.with_line(step.at.address, step.at.address);
    crash_.findings.push_back({step.at.step, true, fmt::format("{}: {}", place, instruction ? instruction->text : "")});
    for (const MemoryAccess& access : step.accesses) {
      if (access.is_write && step.at.step == crash_.cause) crash_.spoiled = access.address;
    }
  }

  void write(const trace::Event& event, std::size_t /*depth*/) override {
    is_wanted_ = event.type == "overwrite" || event.type == "origin";
    if (!is_wanted_) return;
    crash_.findings.push_back({event.at.step, false, event.text});
    if (event.at.step + 1 < crash_.cause) crash_.cause = event.at.step;
  }

 private:
  Crash& crash_;
  bool is_wanted_ = false;
};

// The machine stands where the replay starts, and a return address may be wrong already.
void note_early_overwrite(Driver& driver, Crash& crash) {
  const Backtrace backtrace = driver.machine.backtrace();
  if (!backtrace.bad_return_address) return;
  const u64 slot = backtrace.frames.back().return_slot;
  const auto writer = driver.history.last_writer({slot, slot + word_size});
  if (!writer) return;
  Names names(driver.machine);
  names.refresh();
  crash.cause = writer->at.step;
  crash.spoiled = slot;
  crash.findings.push_back({crash.cause, false,
                            fmt::format("the return address of {}, at {:#x}, was overwritten\nby {}",
                                        printable(backtrace.frames.back().function), slot,
                                        names.with_line(writer->at.address, writer->at.address))});
}

}  // namespace

Crash explain_crash(Driver& driver) {
  History& history = driver.history;
  Crash crash{.findings = {}, .cause = driver.length()};
  const u64 last = history.last_step();
  history.go_to(std::max(last - std::min(last, steps_examined), history.first_step()));
  if (!driver.machine.threads().empty()) {
    note_early_overwrite(driver, crash);
    const trace::Settings settings{.explains = true};
    Findings findings(crash);
    trace::Tracer tracer(driver.machine, settings, findings);
    tracer.join(history, [&](u64 step) { return driver.journal.name_of_syscall_at(step); });
    tracer.replay(History::no_budget);
  }
  driver.return_to_place();
  return crash;
}

}  // namespace rex64::playground
