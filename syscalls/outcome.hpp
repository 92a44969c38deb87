// What a machine's Linux tells its caller: why a program did not start, and why a run stopped.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "emu/cpu_state.hpp"
#include "emu/fault.hpp"
#include "host/result.hpp"
#include "syscalls/abi/signal.hpp"

namespace rex64::sys {

struct Memory;

struct ExecError {
  Errno error = Errno::enoexec;
  std::string reason{};            // What is wrong with the file's contents. Empty when `error` says it all.
  std::string interpreter{};       // The file at fault, when it is not the program but its ELF or #! interpreter.
  bool is_before_program = false;  // The root, the sysroot or an inherited descriptor could not be opened.
};

// A fault or an abort() that killed a process, with what is needed to explain it after the process has gone.
struct Crash {
  Pid pid = 0;
  std::string name;
  abi::Signal signal = abi::no_signal;
  emu::Fault fault{};  // It means nothing if the signal is SIGABRT.
  emu::CpuState cpu{};
  u64 instruction_address = 0;  // Differs from rip after a trap.
  std::vector<u8> code{};       // Up to 15 bytes from there, as far as they can be read.
  std::shared_ptr<const Memory> memory{};
};

enum class Limit : u8 { instructions, memory, time, output };

struct Outcome {
  enum class Kind : u8 {
    budget,    // The budget is spent.
    waiting,   // Every thread is parked: call Kernel::wait(), or come back later.
    exited,    // The first process has exited with `status`. Others may live on; this is reported once.
    killed,    // The same, but it died by `signal`.
    limit,     // The machine has reached `limit` and runs no more.
    finished,  // No process is left.
  };

  Kind kind = Kind::budget;
  i32 status = 0;
  abi::Signal signal = abi::no_signal;
  Limit limit = Limit::instructions;
  std::optional<Crash> crash{};  // When `signal` came from a fault or from abort().
};

}  // namespace rex64::sys
