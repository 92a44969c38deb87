// Waiting for children: wait4 and waitid, and pidfds.
#include <algorithm>

#include "syscalls/abi/process.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/process/lifecycle.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

using abi::IdType;
using abi::Wait;

struct Selection {
  IdType type = IdType::all;
  Pid id = 0;
  Flags<Wait> options;

  bool includes(const Process& child) const {
    const bool is_clone = child.exit_signal != abi::sigchld;
    if (!options.has(Wait::all) && is_clone != options.has(Wait::clones)) return false;
    return type == IdType::all || id == (type == IdType::group ? child.group : child.pid);
  }
  bool wants_event_of(const Process& child) const {
    if (!child.event || !includes(child)) return false;
    return options.has(child.is_zombie()                               ? Wait::exited
                       : child.event->code == abi::code::child_stopped ? Wait::stopped
                                                                       : Wait::continued);
  }
};

struct Report {
  abi::Siginfo info{};
  Usage usage{};
};

Usage combined(const Usage& a, const Usage& b) {
  return {a.cpu_time + b.cpu_time, std::max(a.peak_pages, b.peak_pages)};
}

Report collect(Task& task, Process& child, const Selection& selection) {
  const Report report{child_signal(child, abi::sigchld), combined(child.usage, child.children_usage)};
  if (selection.options.has(Wait::keep)) return report;
  Process& parent = task.process;
  if (child.is_zombie()) {
    parent.children_usage = combined(parent.children_usage, report.usage);
    task.kernel.table().remove_zombie(child);
  } else {
    child.event.reset();
    parent.children_with_events.erase(child.pid);
  }
  return report;
}

// Empty while the selected children have nothing to report.
Result<std::optional<Report>> poll_children(Task& task, const Selection& selection) {
  const auto first_of = [&](const std::set<Pid>& pids, auto test) -> Process* {
    const bool is_one = selection.type == IdType::pid;
    const auto [begin, end] = is_one ? pids.equal_range(selection.id) : std::pair{pids.begin(), pids.end()};
    const auto found =
        std::find_if(begin, end, [&](Pid pid) { return (selection.*test)(*task.kernel.find_process(pid)); });
    return found == end ? nullptr : task.kernel.find_process(*found);
  };
  if (Process* child = first_of(task.process.children_with_events, &Selection::wants_event_of)) {
    return std::optional{collect(task, *child, selection)};
  }
  if (!first_of(task.process.children, &Selection::includes)) return Errno::echild;
  return std::optional<Report>{};
}

i32 status_word(const abi::Siginfo& info) {
  const auto status = static_cast<i32>(info.value);
  switch (info.code) {
    case abi::code::child_exited:
      return status << 8;
    case abi::code::child_stopped:
      return status << 8 | 0x7f;
    case abi::code::child_continued:
      return 0xffff;
    default:
      return status;
  }
}

SysResult sys_wait4(Task& task, Pid pid, Out<i32> status, Flags<Wait> options, Out<abi::Rusage> usage) {
  using enum Wait;
  if (!options.has_only(no_hang, stopped, continued, own_thread, all, clones)) return Errno::einval;
  if (pid == std::numeric_limits<Pid>::min()) return Errno::esrch;
  options.bits |= static_cast<u32>(exited);
  const IdType type = pid == -1 ? IdType::all : pid > 0 ? IdType::pid : IdType::group;
  const auto report = REX64_TRY(poll_children(task, {type, pid == 0 ? task.process.group : std::abs(pid), options}));
  if (!report) {
    if (options.has(no_hang)) return 0;
    return task.park(task.process.child_waiters, OnSignal::restart_if_asked);
  }
  REX64_TRY(status.store_unless_null(status_word(report->info)));
  REX64_TRY(usage.store_unless_null(to_rusage(report->usage)));
  return report->info.pid;
}

SysResult sys_waitid(Task& task, IdType type, Pid id, Out<abi::Siginfo> info, Flags<Wait> options,
                     Out<abi::Rusage> usage) {
  using enum Wait;
  if (!options.has_only(no_hang, stopped, exited, continued, keep, own_thread, all, clones) ||
      !options.has_any(stopped, exited, continued) || type > IdType::pidfd || (type != IdType::all && id < 0) ||
      (type == IdType::pid && id == 0)) {
    return Errno::einval;
  }
  Selection selection{type, type == IdType::group && id == 0 ? task.process.group : id, options};
  bool is_nonblocking = false;
  if (type == IdType::pidfd) {
    const Pidfd pidfd = REX64_TRY(find_pidfd(task, id));
    selection = {IdType::pid, pidfd.pid, options};
    is_nonblocking = pidfd.is_nonblocking;
  }
  const auto report = REX64_TRY(poll_children(task, selection));
  if (!report && !options.has(no_hang)) {
    if (is_nonblocking) return Errno::eagain;
    return task.park(task.process.child_waiters, OnSignal::restart_if_asked);
  }
  if (report) REX64_TRY(usage.store_unless_null(to_rusage(report->usage)));
  return info.store_unless_null(report.value_or(Report{}).info);
}

SysResult sys_pidfd_open(Task& task, Pid pid, Flags<abi::PidfdFlag> flags) {
  if (pid <= 0 || !flags.has_only(abi::PidfdFlag::nonblocking)) return Errno::einval;
  if (!task.kernel.find_process(pid)) return task.kernel.find_task(pid) ? Errno::einval : Errno::esrch;
  return open_pidfd(task, pid, flags.has(abi::PidfdFlag::nonblocking));
}

constexpr Syscall wait_rows[] = {
    row<sys_wait4>(61, "wait4"),
    row<sys_waitid>(247, "waitid"),
    row<sys_pidfd_open>(434, "pidfd_open").except("It opens guests only."),
};

}  // namespace

Syscalls wait_syscalls() { return wait_rows; }

}  // namespace rex64::sys
