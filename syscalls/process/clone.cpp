// Makes threads and processes: fork, vfork, clone and clone3, and unshare.
#include <algorithm>
#include <cstring>

#include "syscalls/abi/process.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/memory/mapping.hpp"
#include "syscalls/process/lifecycle.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

using abi::Clone;

Result<> check_clone(const Task& task, Flags<Clone> flags) {
  if (flags.has(Clone::thread) && (!flags.has(Clone::sighand) || flags.has(Clone::pidfd))) return Errno::einval;
  if (flags.has(Clone::sighand) && (!flags.has(Clone::vm) || flags.has(Clone::clear_sighand))) return Errno::einval;
  if (flags.has_any(Clone::any_namespace, Clone::into_cgroup)) return Errno::eperm;

  Kernel& kernel = task.kernel;
  const u64 count = kernel.table().task_count() + kernel.table().zombie_count();
  const bool is_over_rlimit =
      count >= task.process.limit(abi::Resource::processes) && !task.credentials->is_privileged();
  if (count >= kernel.options().max_tasks || is_over_rlimit) return Errno::eagain;
  return {};
}

Process& copy_process(Task& task, Pid pid, Flags<Clone> flags, abi::Signal exit_signal) {
  const Process& original = task.process;
  Process copy;
  copy.pid = pid;
  copy.parent = flags.has(Clone::parent) ? original.parent : original.pid;
  copy.exit_signal = flags.has(Clone::parent) ? original.exit_signal : exit_signal;
  copy.group = original.group;
  copy.session = original.session;
  copy.name = task.name;
  copy.credentials = task.credentials;
  copy.limits = original.limits;
  copy.niceness = original.niceness;
  copy.personality = original.personality;
  copy.is_dumpable = original.is_dumpable;
  copy.start_time = task.kernel.now();
  copy.actions = flags.has(Clone::sighand) ? original.actions : std::make_shared<SignalActions>(*original.actions);
  if (flags.has(Clone::clear_sighand)) copy.actions->forget_handlers();
  ++task.kernel.statistics().processes;
  return task.kernel.table().add_process(std::move(copy));
}

void copy_thread(const Task& task, Task& child, const abi::CloneArgs& args) {
  const Flags<Clone> flags{args.flags};
  child.name = task.name;
  child.credentials = task.credentials;
  child.preferences = task.preferences;
  child.blocked = task.blocked;
  if (!flags.has(Clone::vm) || flags.has(Clone::vfork)) child.signal_stack = task.signal_stack;
  if (flags.has(Clone::vfork)) child.vfork_parent = task.tid;
  if (flags.has(Clone::child_clear_tid)) child.clear_tid_address = args.child_tid;

  child.cpu = task.cpu;
  child.cpu.gpr[emu::rax] = 0;
  if (args.stack) child.cpu.gpr[emu::rsp] = args.stack + args.stack_size;
  if (flags.has(Clone::set_tls)) child.cpu.fs_base = args.tls;
}

SysResult wait_for_vfork(Task& task) {
  const auto tid = static_cast<Pid>(task.call.progress);
  const Task* const child = task.kernel.find_task(tid);
  if (child && child->vfork_parent == task.tid) return task.park(OnSignal::keep_waiting);
  return tid;
}

SysResult clone(Task& task, const abi::CloneArgs& args) {
  if (task.call.is_resumed) return wait_for_vfork(task);
  Kernel& kernel = task.kernel;
  const Flags<Clone> flags{args.flags};
  REX64_TRY(check_clone(task, flags));
  if (flags.has(Clone::set_tls) && args.tls >= user_space_end) return Errno::eperm;

  const Pid tid = kernel.table().unused_pid();
  auto memory = flags.has(Clone::vm) ? task.memory : fork_memory(task);
  auto descriptors = flags.has(Clone::files) ? task.descriptors : copy_descriptors(*task.descriptors);
  auto fs = flags.has(Clone::fs) ? task.fs : copy_fs(*task.fs);
  if (flags.has(Clone::pidfd)) {
    const Out<i32> pidfd{task.space(), args.pidfd};
    REX64_TRY(pidfd.store(-1));
    const i32 descriptor = REX64_TRY(open_pidfd(task, tid, false));
    REX64_TRY(pidfd.store(descriptor));
  }

  Process& process = flags.has(Clone::thread)
                         ? task.process
                         : copy_process(task, tid, flags, static_cast<abi::Signal>(args.exit_signal));
  Task& child = kernel.table().add_task(kernel, process, tid);
  child.memory = std::move(memory);
  child.descriptors = std::move(descriptors);
  child.fs = std::move(fs);
  copy_thread(task, child, args);
  // Linux ignores bad pointers here.
  if (flags.has(Clone::child_set_tid)) std::ignore = child.space().store(args.child_tid, tid);
  if (flags.has(Clone::parent_set_tid)) std::ignore = task.space().store(args.parent_tid, tid);
  ++kernel.statistics().threads;
  kernel.scheduler().add(child);
  if (kernel.observer()) kernel.observer()->on_clone(child);

  task.call.progress = tid;
  return wait_for_vfork(task);
}

SysResult sys_fork(Task& task) { return clone(task, {.exit_signal = abi::sigchld}); }

SysResult sys_vfork(Task& task) {
  return clone(task,
               {.flags = static_cast<u64>(Clone::vm) | static_cast<u64>(Clone::vfork), .exit_signal = abi::sigchld});
}

SysResult sys_clone(Task& task, Flags<Clone> flags, Address stack, Address parent_tid, Address child_tid, Address tls) {
  if (flags.has(Clone::pidfd) && flags.has_any(Clone::parent_set_tid, Clone::detached)) return Errno::einval;
  const u64 exit_signal = flags.bits & static_cast<u64>(Clone::exit_signal);
  return clone(task, {.flags = static_cast<u32>(flags.bits) - exit_signal,
                      .pidfd = parent_tid,
                      .child_tid = child_tid,
                      .parent_tid = parent_tid,
                      .exit_signal = exit_signal,
                      .stack = stack,
                      .tls = tls});
}

SysResult sys_clone3(Task& task, InBytes structure, u64 size) {
  // A vfork child may have written over the structure by now.
  if (task.call.is_resumed) return wait_for_vfork(task);
  if (size > emu::page_size) return Errno::e2big;
  if (size < abi::CloneArgs::first_version_size) return Errno::einval;
  abi::CloneArgs args;
  std::vector<u8> bytes(std::max<u64>(size, sizeof args));
  REX64_TRY(structure.load_all(std::span{bytes}.first(size)));
  if (std::any_of(bytes.begin() + sizeof args, bytes.end(), std::identity{})) return Errno::e2big;
  std::memcpy(&args, bytes.data(), sizeof args);

  const Flags<Clone> flags{args.flags};
  if (flags.has_any(Clone::unknown, Clone::detached) || (args.flags & 0x7f) != 0 || args.exit_signal > abi::sigrtmax ||
      (flags.has_any(Clone::thread, Clone::parent) && args.exit_signal != 0) || !args.stack != !args.stack_size) {
    return Errno::einval;
  }
  if (args.set_tid_size != 0) return Errno::eperm;
  return clone(task, args);
}

SysResult sys_unshare(Task& task, Flags<Clone> flags) {
  if (!flags.has_only(Clone::fs, Clone::files, Clone::sysvsem, Clone::thread, Clone::sighand, Clone::vm,
                      Clone::any_namespace)) {
    return Errno::einval;
  }
  if (flags.has_any(Clone::thread, Clone::sighand, Clone::vm) && task.memory.use_count() > 1) return Errno::einval;
  if (flags.has(Clone::any_namespace)) return Errno::eperm;
  if (flags.has(Clone::fs)) task.fs = copy_fs(*task.fs);
  if (flags.has(Clone::files) && task.descriptors.use_count() > 1)
    task.descriptors = copy_descriptors(*task.descriptors);
  return 0;
}

SysResult sys_set_tid_address(Task& task, Address address) {
  task.clear_tid_address = address;
  return task.tid;
}

constexpr std::string_view no_namespaces = "New namespaces are refused with EPERM.";

constexpr Syscall clone_rows[] = {
    row<sys_clone>(56, "clone").except(no_namespaces),
    row<sys_fork>(57, "fork"),
    row<sys_vfork>(58, "vfork"),
    row<sys_set_tid_address>(218, "set_tid_address"),
    row<sys_unshare>(272, "unshare").except(no_namespaces),
    row<sys_clone3>(435, "clone3").except("New namespaces, cgroups and chosen ids are refused with EPERM."),
};

}  // namespace

Task& make_first_task(Kernel& kernel, std::shared_ptr<const host::Credentials> credentials) {
  const host::StartingState& inherited = kernel.starting_state();
  Process first;
  first.pid = inherited.pid;
  first.parent = inherited.parent_pid;
  first.group = inherited.group_id;
  first.session = inherited.session_id;
  first.niceness = inherited.niceness;
  first.credentials = credentials;
  first.start_time = kernel.now();
  first.limits = default_limits();
  for (const auto& [resource, limit] : inherited.limits) first.limits.at(resource) = {limit.soft, limit.hard};
  first.actions = std::make_shared<SignalActions>();
  for (const abi::Signal signal : abi::SignalSet{inherited.ignored_signals}) {
    (*first.actions)[signal].handler = abi::Sigaction::ignore;
  }

  Task& task = kernel.table().add_task(kernel, kernel.table().add_process(std::move(first)), inherited.pid);
  task.credentials = std::move(credentials);
  task.blocked = abi::SignalSet{inherited.blocked_signals} - abi::unblockable_signals;
  task.memory = kernel.make_memory(std::make_unique<emu::AddressSpace>(kernel.memory()), {});
  ++kernel.statistics().processes;
  ++kernel.statistics().threads;
  return task;
}

Syscalls clone_syscalls() { return clone_rows; }

}  // namespace rex64::sys
