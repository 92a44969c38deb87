// Finds syscalls by number and by name.
#include "syscalls/table.hpp"

#include "syscalls/files/files.hpp"
#include "syscalls/legacy.hpp"

namespace rex64::sys {
namespace {

using Index = std::array<const Syscall*, 512>;

Index index_by_number(const std::vector<Syscalls>& groups) {
  Index index{};
  for (const Syscalls group : groups) {
    for (const Syscall& syscall : group) index.at(syscall.number) = &syscall;
  }
  return index;
}

const Index& index_for(Convention convention) {
  if (convention == Convention::x86_64) {
    static const Index native = index_by_number(all_syscalls());
    return native;
  }
  static const Index legacy = index_by_number({i386_syscalls()});
  return legacy;
}

}  // namespace

std::vector<Syscalls> all_syscalls() {
  std::vector<Syscalls> groups = file_syscalls();
  groups.insert(groups.end(),
                {advice_syscalls(),        clock_syscalls(),        clone_syscalls(),         credential_syscalls(),
                 exec_syscalls(),          exit_syscalls(),         futex_syscalls(),         group_syscalls(),
                 kill_syscalls(),          mapping_syscalls(),      message_queue_syscalls(), prctl_syscalls(),
                 remote_memory_syscalls(), resource_syscalls(),     scheduling_syscalls(),    semaphore_syscalls(),
                 shared_memory_syscalls(), signal_frame_syscalls(), signal_syscalls(),        system_syscalls(),
                 timer_syscalls(),         unsupported_syscalls(),  wait_syscalls()});
  return groups;
}

const Syscall* find_syscall(Convention convention, u32 number) {
  const Index& index = index_for(convention);
  return number < index.size() ? index[number] : nullptr;
}

const Syscall* find_syscall(std::string_view name) {
  for (const Syscall* syscall : index_for(Convention::x86_64)) {
    if (syscall && syscall->name == name) return syscall;
  }
  return nullptr;
}

}  // namespace rex64::sys
