// What a debugger does to a machine, beyond observing it and changing its registers and memory.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace rex64 {

/// Machine::control() gives this. It acts on the present, wherever the machine is in its history. Each function throws
/// Error if its thread is not there, or if the guest would have met an error.
class Control {
 public:
  enum class Opening { read, write, append };

  virtual ~Control() = default;

  /// For Observer::on_signal(): the thread does not act on the signal.
  virtual void withhold_signal() = 0;
  /// Sends a signal that the observer will not hear of. If it is the last that was withheld, it is as it was then.
  virtual void give_signal(int tid, int signal) = 0;

  /// The thread `first` runs next if it can, and the threads in `held` do not run until a later call leaves them out.
  virtual void arrange_threads(int first, const std::vector<int>& held) = 0;
  /// Takes the thread out of the syscall that it waits in, with its registers as they are. False if it is in none.
  virtual bool cancel_syscall(int tid) = 0;
  /// As Machine::wait(), but no longer than this.
  virtual void wait_for(std::chrono::milliseconds longest) = 0;
  /// Leaves a Windows console to another program, until the guest next uses it.
  virtual void release_terminal() = 0;

  /// These open paths as the guest would, so within its root. The first two are a shell's `<` and `2>&1`.
  virtual void redirect(int descriptor, const std::string& path, Opening opening) = 0;
  virtual void duplicate(int descriptor, int original) = 0;
  /// Only for regular files, since reading anything else could take it from the guest.
  virtual std::string read_file(const std::string& path, std::uint64_t offset, std::size_t size) = 0;
  virtual std::uint64_t file_size(const std::string& path) = 0;
  virtual std::string read_link(const std::string& path) = 0;
};

}  // namespace rex64
