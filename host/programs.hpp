// Running the host's own programs for a guest.
#pragma once

#include <array>

#include "host/file.hpp"
#include "host/host.hpp"

namespace rex64::host {

struct PassedFile {
  int number = 0;
  std::shared_ptr<File> file;
  bool is_nonblocking = false;
};

// What a process keeps across execve. Signals and resources have Linux's numbers.
struct Launch {
  std::string path;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  std::vector<PassedFile> files;  // By rising number.
  std::shared_ptr<File> directory;
  u32 creation_mask = 0;
  u64 ignored_signals = 0;  // Bit 0 is signal 1.
  u64 blocked_signals = 0;
  std::vector<ResourceLimit> limits;
};

struct ProgramEvent {
  enum class Kind : u8 { exited, killed, stopped };
  Kind kind = Kind::exited;
  i32 value = 0;  // The status or the signal.
};

// One that is still running is killed with this object.
class Program {
 public:
  virtual ~Program() = default;
  virtual void send_signal(i32 signal) = 0;
  // Never waits. Host::take_signal() tells when there may be one.
  virtual std::optional<ProgramEvent> take_event() = 0;
};

class Programs {
 public:
  static constexpr std::size_t header_size = 20;

  virtual ~Programs() = default;
  // Whether a file that begins so is for the host to run, or to refuse. No x86-64 Linux program is.
  virtual bool claims(std::span<const u8, header_size> header) = 0;
  virtual Result<std::unique_ptr<Program>> start(const Launch& launch) = 0;
  // The reading end and the writing end of a pipe that already holds `contents`.
  virtual Result<std::array<std::unique_ptr<File>, 2>> make_pipe(std::span<const u8> contents) = 0;
};

}  // namespace rex64::host
