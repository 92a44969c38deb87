// Turns the host's readiness into wake-ups.
#include "syscalls/files/host_watcher.hpp"

#include "syscalls/kernel.hpp"

namespace rex64::sys {

void HostWatcher::watch(Task& task, u64 serial, host::File& file, u32 events) {
  Watch& entry = watches_[serial];
  entry.file = &file;
  entry.events |= events;
  entry.waiters.add(task);
}

void HostWatcher::poll(Kernel& kernel, Nanoseconds timeout) {
  requests_.clear();
  for (auto entry = watches_.begin(); entry != watches_.end();) {
    const bool is_wanted = entry->second.waiters.has_waiters(kernel);
    if (is_wanted) requests_.push_back({entry->second.file, entry->second.events});
    entry = is_wanted ? std::next(entry) : watches_.erase(entry);
  }
  kernel.host().poller().wait(requests_,
                              timeout == never ? std::nullopt : std::optional(std::chrono::nanoseconds(timeout)));
  auto entry = watches_.begin();
  for (const host::PollRequest& request : requests_) {
    if (request.ready) entry->second.waiters.wake_all(kernel);
    entry = request.ready ? watches_.erase(entry) : std::next(entry);
  }
}

Parked retry_later(Task& task) {
  const Nanoseconds pause = std::clamp(Nanoseconds(2 * task.call.progress), millisecond / 4, longest_pause);
  task.call.progress = u64(pause);
  return task.park(OnSignal::restart_if_asked, task.kernel.now() + pause);
}

}  // namespace rex64::sys
