// The host's files that parked threads wait for.
#pragma once

#include <map>

#include "host/poller.hpp"
#include "syscalls/waiting.hpp"

namespace rex64::sys {

class HostWatcher {
 public:
  // `serial` is the File's.
  void watch(Task& task, u64 serial, host::File& file, u32 events);
  void forget(u64 serial) { watches_.erase(serial); }
  void poll(Kernel& kernel, Nanoseconds timeout);

 private:
  struct Watch {
    host::File* file = nullptr;
    u32 events = 0;
    WaitQueue waiters;
  };

  std::map<u64, Watch> watches_;
  std::vector<host::PollRequest> requests_;
};

// What the host gives no notice of is looked at this often.
constexpr Nanoseconds longest_pause = 100 * millisecond;

// Parks a call that waits for such a thing: a lock, or the other end of a FIFO. It is tried again after a pause that
// doubles each time, and is kept in Call::progress.
Parked retry_later(Task& task);

}  // namespace rex64::sys
