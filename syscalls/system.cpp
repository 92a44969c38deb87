// What a guest can ask about the machine as a whole.
#include "syscalls/system.hpp"

#include "syscalls/kernel.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

using Utsname = std::array<std::array<char, 65>, 6>;

struct Sysinfo {
  i64 uptime = 0;
  std::array<u64, 3> loads{};
  u64 total_memory = 0;
  u64 free_memory = 0;
  std::array<u64, 4> other_memory{};
  u64 tasks = 0;
  std::array<u64, 2> high_memory{};
  u64 memory_unit = 1;
};
static_assert(sizeof(Sysinfo) == 112);

enum class RandomFlag : u32 { nonblocking = 1, blocking_pool = 2, insecure = 4 };

SysResult sys_uname(Task& task, Out<Utsname> names) {
  const std::string host_name = task.kernel.host().system_info().host_name;
  const std::string_view texts[] = {"Linux", host_name, linux_release, "#1 SMP", "x86_64", "(none)"};
  Utsname fields{};
  for (std::size_t i = 0; i < fields.size(); ++i) texts[i].copy(fields[i].data(), fields[i].size() - 1);
  return names.store(fields);
}

SysResult sys_sysinfo(Task& task, Out<Sysinfo> info) {
  Kernel& kernel = task.kernel;
  const host::SystemInfo system = system_info(kernel);
  return info.store({.uptime = kernel.now() / second,
                     .total_memory = system.total_memory,
                     .free_memory = system.free_memory,
                     .tasks = kernel.table().task_count()});
}

SysResult sys_getrandom(Task& task, OutBytes buffer, u64 size, Flags<RandomFlag> flags) {
  using enum RandomFlag;
  if (!flags.has_only(nonblocking, blocking_pool, insecure) || (flags.has(blocking_pool) && flags.has(insecure))) {
    return Errno::einval;
  }
  constexpr u64 most_at_once = (32 << 20) - 1;
  size = std::min(size, most_at_once);
  for (u64 done = 0; done < size;) {
    const std::span<u8> bytes = task.space().view(buffer.address() + done, size - done, emu::Access::write);
    if (bytes.empty()) return done != 0 ? SysResult{done} : Errno::efault;
    task.kernel.host().fill_random(bytes);
    done += bytes.size();
  }
  return size;
}

constexpr Syscall general_rows[] = {
    row<sys_uname>(63, "uname"),
    row<sys_sysinfo>(99, "sysinfo").except("Load averages and swap read as zero."),
    row<sys_getrandom>(318, "getrandom"),
};

}  // namespace

host::SystemInfo system_info(Kernel& kernel) {
  host::SystemInfo system = kernel.host().system_info();
  system.total_memory = std::min(system.total_memory, kernel.memory().limit());
  system.free_memory = std::min(system.free_memory, kernel.memory().room());
  return system;
}

Syscalls system_syscalls() { return general_rows; }

}  // namespace rex64::sys
