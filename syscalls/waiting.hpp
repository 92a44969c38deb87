// How a syscall blocks. Its handler parks the thread and returns; when the thread wakes, the handler runs again from
// the top. So a handler changes nothing before it parks, or notes how far it got in Call::progress. Waking too often
// is harmless.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "syscalls/abi/time.hpp"
#include "syscalls/abi/types.hpp"

namespace rex64::sys {

class File;
class Kernel;
struct Task;

// What becomes of a parked call when a signal handler runs. Other signals never disturb it.
enum class OnSignal : u8 {
  restart_if_asked,  // EINTR, unless the handler has SA_RESTART.
  fail,              // EINTR.
  restart,           // The guest never notices.
  keep_waiting,      // Handlers wait until the call is over; only SIGKILL and fatal signals end it.
};

struct Parked {};

enum class Convention : u8 { x86_64, i386 };

// The syscall that a thread is in.
struct Call {
  u32 number = 0;
  Convention convention = Convention::x86_64;
  bool is_active = false;
  bool is_resumed = false;  // The handler has run before, and parked.
  OnSignal on_signal = OnSignal::fail;
  std::array<u64, 6> arguments{};
  u64 progress = 0;                       // The handler's own. It starts at zero.
  std::optional<Nanoseconds> deadline{};  // Fixed by Task::deadline_after().
  std::shared_ptr<File> file{};           // What it waits on, which stays open even if its descriptor is closed.
  Nanoseconds wake_time = never;
  u64 ticket = 0;  // Unique to each run of a handler, so that old places in queues lapse.
};

// The threads that wait for something to change. A thread may join many queues before it parks; its first wake-up
// cancels its place in all of them, so nobody ever has to leave one, and a queue may be destroyed at any time.
class WaitQueue {
 public:
  void add(Task& task);
  void wake_all(Kernel& kernel) {
    if (!waiters_.empty()) wake_waiters(kernel);
  }
  // Whether a thread still waits here.
  bool has_waiters(Kernel& kernel);

 private:
  struct Waiter {
    Pid tid;
    u64 ticket;

    Task* find(Kernel& kernel) const;
  };

  void wake_waiters(Kernel& kernel);

  std::vector<Waiter> waiters_;
};

}  // namespace rex64::sys
