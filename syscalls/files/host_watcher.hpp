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

// Parks a call that waits for something of which the host gives no notice: a lock, or the other end of a FIFO.
// It is tried again after a pause that doubles up to a tenth of a second, counted in Call::progress.
Parked retry_later(Task& task);

}  // namespace rex64::sys
