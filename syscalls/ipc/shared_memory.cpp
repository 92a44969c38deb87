// System V shared memory.
#include <fmt/core.h>

#include "syscalls/ipc/objects.hpp"
#include "syscalls/memory/mapping.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

// Each region that maps a segment holds a reference to it.
u64 attachments(const SharedSegment& segment) { return segment.memory.use_count() - 1; }

// A removed segment lasts until its last mapping goes, which exit and munmap do without telling us.
IpcTable<SharedSegment>& living_segments(Task& task) {
  IpcTable<SharedSegment>& segments = task.kernel.ipc().segments;
  std::erase_if(segments.all(), [](const auto& entry) {
    return (entry.second.status.permissions.mode & abi::IpcPermissions::marked_for_removal) &&
           attachments(entry.second) == 0;
  });
  return segments;
}

SysResult sys_shmget(Task& task, i32 key, u64 size, Flags<abi::IpcGet> flags) {
  auto& segments = living_segments(task);
  const auto make = [&]() -> Result<SharedSegment> {
    if (size == 0 || size > user_space_end) return Errno::einval;
    return SharedSegment{{.size = size, .creator = task.process.pid},
                         std::make_shared<emu::MemoryObject>(task.kernel.memory(), emu::page_ceiling(size))};
  };
  const i32 id = REX64_TRY(segments.get(task, key, flags, make));
  if (size > segments.all().at(id).status.size) return Errno::einval;
  return id;
}

SysResult sys_shmat(Task& task, i32 id, Address address, Flags<abi::ShmAttach> flags) {
  using enum abi::ShmAttach;
  const bool is_writable = !flags.has(read_only);
  SharedSegment& segment =
      *REX64_TRY(living_segments(task).find(task, id, is_writable ? IpcAccess::write : IpcAccess::read));
  if (address == 0 && flags.has(remap)) return Errno::einval;
  const abi::Map placement = address == 0       ? abi::Map::shared
                             : flags.has(remap) ? abi::Map::fixed
                                                : abi::Map::fixed_no_replace;
  const emu::Region region{
      .protection = {true, is_writable, flags.has(execute)},
      .object = segment.memory,
      .is_shared = true,
      .attributes = is_writable ? 0 : attribute::never_writable,
      .name = fmt::format("/SYSV{:08x} (deleted)", static_cast<u32>(segment.status.permissions.key))};
  const auto start = place_region(task, region, flags.has(round) ? emu::page_floor(address) : address,
                                  segment.memory->size(), {static_cast<u32>(placement)});
  if (!start) return start.failed_with(Errno::eexist) ? Errno::einval : start.error();
  segment.status.attach_time = task.kernel.realtime() / second;
  segment.status.last_user = task.process.pid;
  return start;
}

SysResult sys_shmdt(Task& task, Address address) {
  emu::AddressSpace& space = task.space();
  const emu::Region* const first = space.regions().find_from(address);
  if (!first || first->offset_of(address) != 0) return Errno::einval;
  for (auto& [id, segment] : task.kernel.ipc().segments.all()) {
    if (segment.memory != first->object) continue;
    std::vector<emu::Range> parts;
    for (const emu::Region* region : regions_within(space, {address, address + segment.memory->size()})) {
      if (region->object == segment.memory && region->offset_of(address) == 0) parts.push_back(region->range);
    }
    for (const emu::Range part : parts) space.unmap(part);
    segment.status.detach_time = task.kernel.realtime() / second;
    segment.status.last_user = task.process.pid;
    living_segments(task);
    return 0;
  }
  return Errno::einval;
}

SysResult sys_shmctl(Task& task, i32 id, abi::IpcCommand command, InOut<abi::ShmStatus> buffer) {
  auto& segments = living_segments(task);
  SharedSegment& segment = *REX64_TRY(segments.find(task, id, IpcAccess::none));
  segment.status.attachments = attachments(segment);
  REX64_TRY(segments.control(task, segment, command, buffer.address()));
  if (command == abi::IpcCommand::remove) segment.status.permissions.mode |= abi::IpcPermissions::marked_for_removal;
  return 0;
}

constexpr Syscall shared_memory_rows[] = {
    row<sys_shmget>(29, "shmget").except(ipc_gap),
    row<sys_shmat>(30, "shmat"),
    row<sys_shmctl>(31, "shmctl").except("It has IPC_STAT, IPC_SET and IPC_RMID only."),
    row<sys_shmdt>(67, "shmdt"),
};

}  // namespace

Syscalls shared_memory_syscalls() { return shared_memory_rows; }

}  // namespace rex64::sys
