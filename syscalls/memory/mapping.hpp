// What the syscalls that map memory share.
#pragma once

#include "loader/load.hpp"
#include "syscalls/abi/memory.hpp"
#include "syscalls/syscall.hpp"

namespace rex64::sys {

using loader::user_space_end;

// The bits of emu::Region::attributes.
namespace attribute {
constexpr u32 never_writable = 1;
constexpr u32 not_inherited = 2;
constexpr u32 wiped_on_fork = 4;
constexpr u32 locked = 8;
}  // namespace attribute

// The pages that hold `size` bytes from `address`, which must start one (EINVAL) and lie in user space (`too_high`).
Result<emu::Range> page_range(u64 address, u64 size, Errno too_high);
// The regions that overlap `range`. They are valid until the space changes.
std::vector<const emu::Region*> regions_within(const emu::AddressSpace& space, emu::Range range);
emu::Range overlap(emu::Range a, emu::Range b);

// Maps a region of `size` bytes where mmap would, within the process's limits, and returns its address.
Result<u64> place_region(Task& task, emu::Region region, u64 address, u64 size, Flags<abi::Map> flags);

// Gives the pages frames now, as far as they allow `access`.
Result<> populate(emu::AddressSpace& space, emu::Range range, emu::Access access);

std::shared_ptr<Memory> fork_memory(Task& task);

}  // namespace rex64::sys
