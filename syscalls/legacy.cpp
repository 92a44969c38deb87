// INT 0x80, with i386's numbers and 32-bit arguments, and the vsyscall page. Both lead to the ordinary handlers.
#include "syscalls/legacy.hpp"

#include "syscalls/abi/memory.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/table.hpp"
#include "syscalls/time/clocks.hpp"

namespace rex64::sys {
namespace {

using Arguments = decltype(Call::arguments);

SysResult forward(Task& task, std::string_view name, Arguments arguments) {
  std::swap(task.call.arguments, arguments);
  const SysResult result = find_syscall(name)->handler(task);
  task.call.arguments = arguments;
  return result;
}

struct SplitTime32 {
  i32 seconds = 0;
  i32 fraction = 0;

  template <Nanoseconds unit>
  static SplitTime32 from(abi::SplitTime<unit> time) {
    return {static_cast<i32>(time.seconds), static_cast<i32>(time.fraction)};
  }
};

SysResult sys_waitpid(Task& task, u64 pid, Address status, u64 options) {
  return forward(task, "wait4", {pid, status, options});
}

SysResult sys_time(Task& task, Out<i32> time) {
  const auto seconds = static_cast<i32>(task.kernel.realtime() / second);
  REX64_TRY(time.store_unless_null(seconds));
  return seconds;
}

SysResult sys_gettimeofday(Task& task, Out<SplitTime32> time, Address zone) {
  REX64_TRY(time.store_unless_null(SplitTime32::from(abi::Timeval::from(task.kernel.realtime()))));
  return forward(task, "gettimeofday", {0, zone});
}

SysResult sys_clock_gettime(Task& task, abi::ClockId id, Out<SplitTime32> time) {
  const Nanoseconds now = read_clock(task.kernel, REX64_TRY(find_clock(task, id)));
  return time.store(SplitTime32::from(abi::Timespec::from(now)));
}

SysResult sys_nanosleep(Task& task, In<SplitTime32> duration, Out<SplitTime32> remaining) {
  const auto [seconds, fraction] = REX64_TRY(duration.load());
  const Nanoseconds deadline = task.deadline_after(REX64_TRY(abi::Timespec{seconds, fraction}.nanoseconds()));
  const Nanoseconds left = deadline - task.kernel.now();
  if (left <= 0) return 0;
  if (task.is_interrupted()) REX64_TRY(remaining.store_unless_null(SplitTime32::from(abi::Timespec::from(left))));
  return task.park(OnSignal::fail, deadline);
}

SysResult sys_lseek(Task& task, u64 descriptor, i32 offset, u64 whence) {
  return forward(task, "lseek", {descriptor, static_cast<u64>(i64{offset}), whence});
}

SysResult map_low(Task& task, Arguments arguments) {
  arguments[3] |= static_cast<u64>(abi::Map::low_32_bits);
  return forward(task, "mmap", arguments);
}

SysResult sys_old_mmap(Task& task, In<std::array<u32, 6>> block) {
  const auto [address, length, protection, flags, descriptor, offset] = REX64_TRY(block.load());
  return map_low(task, {address, length, protection, flags, descriptor, offset});
}

SysResult sys_mmap2(Task& task, Address address, u64 length, u64 protection, u64 flags, u64 descriptor, u64 page) {
  return map_low(task, {address, length, protection, flags, descriptor, page * emu::page_size});
}

constexpr Syscall converted[] = {
    row<sys_waitpid>(7, "waitpid"), row<sys_time>(13, "time"),
    row<sys_lseek>(19, "lseek"),    row<sys_gettimeofday>(78, "gettimeofday"),
    row<sys_old_mmap>(90, "mmap"),  row<sys_nanosleep>(162, "nanosleep"),
    row<sys_mmap2>(192, "mmap2"),   row<sys_clock_gettime>(265, "clock_gettime"),
};

// These take the same arguments in both conventions. The get*id calls have a 16-bit and a 32-bit number.
constexpr std::pair<u32, std::string_view> unchanged[] = {
    {1, "exit"},
    {2, "fork"},
    {3, "read"},
    {4, "write"},
    {5, "open"},
    {6, "close"},
    {8, "creat"},
    {9, "link"},
    {10, "unlink"},
    {11, "execve"},
    {12, "chdir"},
    {14, "mknod"},
    {15, "chmod"},
    {20, "getpid"},
    {24, "getuid"},
    {27, "alarm"},
    {29, "pause"},
    {33, "access"},
    {36, "sync"},
    {37, "kill"},
    {38, "rename"},
    {39, "mkdir"},
    {40, "rmdir"},
    {41, "dup"},
    {42, "pipe"},
    {45, "brk"},
    {47, "getgid"},
    {49, "geteuid"},
    {50, "getegid"},
    {54, "ioctl"},
    {57, "setpgid"},
    {60, "umask"},
    {63, "dup2"},
    {64, "getppid"},
    {65, "getpgrp"},
    {66, "setsid"},
    {83, "symlink"},
    {85, "readlink"},
    {91, "munmap"},
    {92, "truncate"},
    {93, "ftruncate"},
    {94, "fchmod"},
    {118, "fsync"},
    {122, "uname"},
    {125, "mprotect"},
    {132, "getpgid"},
    {133, "fchdir"},
    {143, "flock"},
    {144, "msync"},
    {147, "getsid"},
    {158, "sched_yield"},
    {168, "poll"},
    {175, "rt_sigprocmask"},
    {183, "getcwd"},
    {190, "vfork"},
    {199, "getuid"},
    {200, "getgid"},
    {201, "geteuid"},
    {202, "getegid"},
    {213, "setuid"},
    {214, "setgid"},
    {219, "madvise"},
    {220, "getdents64"},
    {221, "fcntl"},
    {224, "gettid"},
    {238, "tkill"},
    {252, "exit_group"},
    {270, "tgkill"},
    {295, "openat"},
    {296, "mkdirat"},
    {301, "unlinkat"},
    {330, "dup3"},
    {331, "pipe2"},
    {355, "getrandom"},
    {356, "memfd_create"},
    {359, "socket"},
    {360, "socketpair"},
    {361, "bind"},
    {362, "connect"},
    {363, "listen"},
    {364, "accept4"},
    {369, "sendto"},
    {371, "recvfrom"},
    {373, "shutdown"},
    {383, "statx"},
    {403, "clock_gettime"},
    {407, "clock_nanosleep"},
};

}  // namespace

Syscalls i386_syscalls() {
  static const std::vector<Syscall> rows = [] {
    std::vector<Syscall> all(std::begin(converted), std::end(converted));
    for (const auto& [number, name] : unchanged) {
      if (const Syscall* const same = find_syscall(name))
        all.push_back({number, name, same->handler, {}, same->parameters});
    }
    return all;
  }();
  return rows;
}

bool serve_vsyscall(Task& task, const emu::Fault& fault) {
  constexpr u64 page = 0xffff'ffff'ff60'0000;
  constexpr u64 spacing = 0x400;
  constexpr std::string_view entries[] = {"gettimeofday", "time", "getcpu"};

  auto& registers = task.cpu.gpr;
  const u64 offset = task.cpu.rip - page;
  if (fault.trap != emu::Trap::page_fault || offset % spacing != 0 || offset / spacing >= std::size(entries)) {
    return false;
  }
  const auto caller = task.space().load<u64>(registers[emu::rsp]);
  if (!caller) return false;
  const SysResult result = forward(task, entries[offset / spacing], {registers[emu::rdi], registers[emu::rsi]});
  if (result.failed_with(Errno::efault)) return false;
  registers[emu::rax] = result.value();
  registers[emu::rsp] += sizeof *caller;
  task.cpu.rip = *caller;
  return true;
}

}  // namespace rex64::sys
