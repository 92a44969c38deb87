// epoll, on top of the readiness that poll uses, so that it is the same on every host.
#include <algorithm>
#include <limits>
#include <map>

#include "syscalls/files/calls.hpp"
#include "syscalls/files/host_watcher.hpp"
#include "syscalls/files/poll/waiting.hpp"
#include "syscalls/kernel.hpp"

namespace rex64::sys {
namespace {

using abi::EpollOperation;

constexpr u32 event_bits = 0xffff;
constexpr u32 output_events = abi::poll_writable | abi::pollwrband;
constexpr u32 deepest_nesting = 5;

class Epoll final : public AnonymousFile {
 public:
  explicit Epoll(Task& task) : AnonymousFile(task, 0, "eventpoll") {}

  Result<> change(EpollOperation operation, Fd fd, File& file, const abi::EpollEvent& event) {
    const Key key{file.serial(), fd.number};
    const auto found = interests_.find(key);
    if (operation == EpollOperation::add) {
      if (found != interests_.end()) return Errno::eexist;
      if (auto* const inner = dynamic_cast<Epoll*>(&file)) REX64_TRY(inner->nest_within(*this, depth_ + 1));
      set_extra_memory((interests_.size() + 1) * 2 * sizeof(Interest));
      interests_[key] = {file.weak_from_this(), event, ++turns_};
    } else if (found == interests_.end()) {
      return Errno::enoent;
    } else if (operation == EpollOperation::remove) {
      interests_.erase(found);
      return {};
    } else {
      if ((event.events | found->second.event.events) & abi::epollexclusive) return Errno::einval;
      found->second = {found->second.file, event, found->second.turn};
    }
    ++changes_;
    waiters_.wake_all(kernel_);
    return {};
  }

  // Those that were reported longest ago come first, so that none starves.
  Result<u32> report(Task& task, Out<abi::EpollEvent> events, u32 room) {
    std::vector<Found> found = scan(task);
    std::ranges::sort(found, {}, [](const Found& one) { return one.interest->turn; });
    u32 count = 0;
    for (const auto [interest, ready] : found) {
      if (count == room) break;
      const auto stored = events[count].store({ready, interest->event.data});
      if (!stored) return count ? Result<u32>(count) : stored.error();
      ++count;
      interest->turn = ++turns_;
      if (interest->event.events & abi::epollet) interest->reported = ready;
      if (interest->event.events & abi::epolloneshot) interest->is_spent = true;
    }
    changes_ += count;
    return count;
  }

  u32 ready(Task& task) override { return scan(task).empty() ? 0 : abi::poll_readable; }

  Edges edges(Task& task) override {
    Edges sum{.input = changes_};
    for_each_live([&](Interest&, File& file) {
      const Edges inner = file.edges(task);
      sum.input += inner.input + inner.output;
    });
    return sum;
  }

  Nanoseconds watch(Task& task, u32 /*events*/) override {
    waiters_.add(task);
    Nanoseconds wake_time = never;
    for_each_live([&](Interest& interest, File& file) {
      if (interest.reported) wake_time = std::min(wake_time, file.watch_edges(task));
      if (interest.unread) wake_time = std::min(wake_time, kernel_.now() + longest_pause);
      // A hang-up cannot be left out of a request, so once it has been reported only an edge is waited for.
      if (interest.reported & abi::poll_always) return;
      wake_time = std::min(wake_time, file.watch(task, interest.event.events & event_bits & ~interest.reported));
    });
    return wake_time;
  }

 private:
  using Key = std::pair<u64, i32>;  // A file's serial, and its descriptor.

  struct Interest {
    std::weak_ptr<File> file;  // Closing the file ends the interest.
    abi::EpollEvent event;
    u64 turn = 0;
    bool is_spent = false;
    u32 reported = 0;  // If edge-triggered: the events that are no news until the file's next edge.
    Edges edges{};
    u64 unread = 0;
  };
  struct Found {
    Interest* interest;
    u32 ready;
  };

  template <class Visit>
  void for_each_live(Visit visit) {
    for (auto entry = interests_.begin(); entry != interests_.end();) {
      const auto file = entry->second.file.lock();
      if (file && !entry->second.is_spent) visit(entry->second, *file);
      entry = file ? std::next(entry) : interests_.erase(entry);
    }
  }

  std::vector<Found> scan(Task& task) {
    std::vector<Probe> probes;
    std::vector<Found> found;
    for_each_live([&](Interest& interest, File& file) {
      probes.push_back({&file, interest.event.events & event_bits});
      found.push_back({&interest, 0});
    });
    probe_all(task, probes);
    for (std::size_t i = 0; i < probes.size(); ++i) {
      Interest& interest = *found[i].interest;
      if (interest.event.events & abi::epollet) {
        const Edges now = probes[i].file->edges(task);
        const Edges seen = std::exchange(interest.edges, now);
        const bool has_grown = note_unread(interest, probes[i]);
        if (now.input != seen.input || has_grown) interest.reported &= output_events | abi::poll_always;
        if (now.output != seen.output) interest.reported &= ~output_events;
        interest.reported &= probes[i].ready;
      }
      if (probes[i].ready & ~interest.reported) found[i].ready = probes[i].ready;
    }
    std::erase_if(found, [](const Found& one) { return one.ready == 0; });
    return found;
  }

  // The host gives no notice of input that joins unread input, so the amount is watched.
  static bool note_unread(Interest& interest, const Probe& probe) {
    const bool has_input = (probe.ready & abi::pollin) && probe.file->host_file();
    const u64 unread = has_input ? probe.file->readable_bytes().value_or(0) : 0;
    return std::exchange(interest.unread, unread) < unread;
  }

  Result<> nest_within(const Epoll& outer, u32 depth) {
    if (this == &outer || depth >= deepest_nesting) return Errno::eloop;
    for (const auto& [key, interest] : interests_) {
      const auto inner = std::dynamic_pointer_cast<Epoll>(interest.file.lock());
      if (inner) REX64_TRY(inner->nest_within(outer, depth + 1));
    }
    depth_ = std::max(depth_, depth);
    return {};
  }

  std::map<Key, Interest> interests_;
  WaitQueue waiters_;
  u64 turns_ = 0;
  u64 changes_ = 0;
  u32 depth_ = 0;  // How deep inside others it has been, which bounds the recursion of a scan.
};

SysResult sys_epoll_create1(Task& task, u32 flags) {
  if (flags & ~abi::o_cloexec) return Errno::einval;
  return add_descriptor(task, std::make_shared<Epoll>(task), flags);
}

SysResult sys_epoll_create(Task& task, i32 size) { return size <= 0 ? Errno::einval : sys_epoll_create1(task, 0); }

SysResult sys_epoll_ctl(Task& task, Fd epoll_fd, EpollOperation operation, Fd fd, In<abi::EpollEvent> pointer) {
  const abi::EpollEvent event = operation == EpollOperation::remove ? abi::EpollEvent{} : REX64_TRY(pointer.load());
  REX64_TRY(file_of(task, epoll_fd));
  File& file = *REX64_TRY(file_of(task, fd));
  if (!file.supports_epoll()) return Errno::eperm;
  Epoll& epoll = *REX64_TRY(file_of<Epoll>(task, epoll_fd, Errno::einval));
  if (&epoll == &file || operation < EpollOperation::add || operation > EpollOperation::modify) return Errno::einval;
  return epoll.change(operation, fd, file, event);
}

SysResult epoll_wait(Task& task, Fd fd, Out<abi::EpollEvent> events, i32 room, Nanoseconds timeout) {
  if (room <= 0 || u32(room) > std::numeric_limits<i32>::max() / sizeof(abi::EpollEvent)) return Errno::einval;
  Epoll& epoll = *REX64_TRY(file_of<Epoll>(task, fd, Errno::einval));
  const u32 count = REX64_TRY(epoll.report(task, events, u32(room)));
  if (count > 0 || timeout == 0 || has_timed_out(task, timeout)) return count;
  task.call.file = epoll.shared_from_this();
  return task.park(OnSignal::fail, std::min(task.deadline_after(timeout), epoll.watch(task, abi::pollin)));
}

SysResult sys_epoll_wait(Task& task, Fd fd, Out<abi::EpollEvent> events, i32 room, i32 milliseconds) {
  return epoll_wait(task, fd, events, room, from_milliseconds(milliseconds));
}

SysResult sys_epoll_pwait(Task& task, Fd fd, Out<abi::EpollEvent> events, i32 room, i32 milliseconds,
                          In<abi::SignalSet> mask, u64 mask_size) {
  REX64_TRY(use_signal_mask(task, mask, mask_size));
  return sys_epoll_wait(task, fd, events, room, milliseconds);
}

SysResult sys_epoll_pwait2(Task& task, Fd fd, Out<abi::EpollEvent> events, i32 room, In<abi::Timespec> time,
                           In<abi::SignalSet> mask, u64 mask_size) {
  const Nanoseconds timeout = REX64_TRY(load_timeout(time));
  REX64_TRY(use_signal_mask(task, mask, mask_size));
  return epoll_wait(task, fd, events, room, timeout);
}

constexpr Syscall epoll_rows[] = {
    row<sys_epoll_create>(213, "epoll_create"),
    row<sys_epoll_wait>(232, "epoll_wait"),
    row<sys_epoll_ctl>(233, "epoll_ctl").except("With EPOLLET, a socket that was read only in part is reported again."),
    row<sys_epoll_pwait>(281, "epoll_pwait"),
    row<sys_epoll_create1>(291, "epoll_create1"),
    row<sys_epoll_pwait2>(441, "epoll_pwait2"),
};

}  // namespace

Syscalls epoll_calls() { return epoll_rows; }

}  // namespace rex64::sys
