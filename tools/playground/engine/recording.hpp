// One program in a sandbox, with all that is remembered of its run.
#pragma once

#include "journal.hpp"
#include "screen.hpp"
#include "spaces.hpp"

namespace rex64::playground {

struct Launch {
  std::vector<Sandbox::File> files;
  std::vector<std::string> command;
  std::optional<std::string> input{};
  std::uint16_t rows = 24;
  std::uint16_t columns = 80;
};

// As an observer it keeps what the present tells it. It must hear all of that.
class Recording : public Observer {
 public:
  static constexpr u64 largest_upload = u64{128} << 20;  // Of all files together.

  // Throws Error, as Machine::load() does.
  explicit Recording(Launch launch);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  // What it needs to hear of.
  static Interest interest() { return {.page_touches = true, .tlb_fills = false}; }

  Screen screen;
  Journal journal;
  Machine machine;
  History& history;
  Spaces spaces{machine};
  const int first_pid = machine.now().pid;
  int faulting_tid = 0;  // Of the first process's latest fault.

 private:
  Machine load(Launch launch);

  void on_syscall(const SyscallEvent& call) override;
  void on_task(const TaskEvent& event) override;
  void on_signal(const SignalEvent& event) override;
  void on_page(const PageEvent& event) override { spaces.note(event); }

  Names names_{machine};
};

}  // namespace rex64::playground
