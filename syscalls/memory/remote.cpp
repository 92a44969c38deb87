// Copies between the memories of two processes.
#include "syscalls/files/buffer.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

template <Direction direction>
SysResult sys_process_vm(Task& task, Pid pid, In<abi::Iovec> local_list, u64 local_count, In<abi::Iovec> remote_list,
                         u64 remote_count, u64 flags) {
  constexpr u64 most_pieces = 1024;
  constexpr bool is_read = direction == Direction::in;
  if (flags != 0 || remote_count > most_pieces) return Errno::einval;
  Buffer local = REX64_TRY(Buffer::gather(local_list, local_count));
  std::vector<abi::Iovec> pieces(remote_count);
  REX64_TRY(remote_list.load_all(pieces));
  const Task* const target = task.kernel.find_task(pid);
  if (!target) return Errno::esrch;
  const bool is_same_user = target->credentials->user == task.credentials->user && target->process.is_dumpable;
  if (&target->process != &task.process && !is_same_user && !task.credentials->is_privileged()) return Errno::eperm;

  // Both sides may be the same page, so the bytes rest here on their way.
  std::array<u8, emu::page_size> page;
  for (auto [address, size] : pieces) {
    while (size != 0 && local.remaining() != 0) {
      const u64 done = local.done();
      const auto bytes =
          std::span{page}.first(std::min({size, local.remaining(), page.size() - emu::page_offset(address)}));
      const InOut<u8> remote{target->space(), address};
      const bool is_copied =
          is_read ? remote.load_all(bytes) && local.put(bytes) : local.take(bytes) && remote.store_all(bytes);
      if (!is_copied) return done != 0 ? SysResult{done} : Errno::efault;
      address += bytes.size();
      size -= bytes.size();
    }
  }
  return local.done();
}

constexpr std::string_view guests_only = "It reaches guests only.";

constexpr Syscall remote_memory_rows[] = {
    row<sys_process_vm<Direction::in>>(310, "process_vm_readv").except(guests_only),
    row<sys_process_vm<Direction::out>>(311, "process_vm_writev").except(guests_only),
};

}  // namespace

Syscalls remote_memory_syscalls() { return remote_memory_rows; }

}  // namespace rex64::sys
