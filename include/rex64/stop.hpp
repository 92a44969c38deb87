// Why a machine stopped, or could not start.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "rex64/backtrace.hpp"
#include "rex64/state.hpp"

namespace rex64 {

/// The instruction that killed a program.
struct Fault {
  std::string cause;                     ///< In plain words, such as "write to read-only memory".
  std::optional<std::uint64_t> address;  ///< The memory that could not be accessed.
  std::uint64_t instruction_address = 0;
  std::string instruction;          ///< In AT&T syntax. Empty when the bytes there are no instruction.
  std::vector<std::uint8_t> bytes;  ///< The instruction's.
  Registers registers;
  std::string diagnosis{};           ///< The likely mistake, such as "null pointer", if one is known.
  std::optional<Mapping> mapping{};  ///< The one that holds `address`.
  Backtrace backtrace{};
};

enum class Limit { instructions, memory, time, output };

struct Stop {
  enum class Reason {
    paused,   ///< The instructions that were asked for have run.
    waiting,  ///< Every thread waits for input or for time to pass. Call Machine::wait(), or come back later.
    exited,   ///< The program exited with `status`.
    killed,   ///< The program died by `signal`.
    limit,    ///< The machine reached `limit`.
  };

  Reason reason = Reason::paused;
  int status = 0;
  int signal = 0;  ///< Linux's number, on every host.
  Limit limit = Limit::instructions;
  std::optional<Fault> fault{};        ///< When `signal` came from an instruction.
  std::string message{};               ///< How the program ended, as one line for a person.
  std::vector<std::string> details{};  ///< After a fault or abort(): the crash report that follows `message`.

  bool has_ended() const { return reason != Reason::paused && reason != Reason::waiting; }
};

/// "SIGSEGV" for 11.
std::string signal_name(int signal);

/// What the library throws. Its message is one line for a person.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    not_found,   ///< There is no such program.
    cannot_run,  ///< The file is not an x86-64 Linux program, or lacks its interpreter.
    other,       ///< A bad option, too little memory to start, or a call at the wrong time.
  };

  Error(Kind kind, const std::string& message);
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace rex64
