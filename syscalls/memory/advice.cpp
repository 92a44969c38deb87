// The syscalls that concern the pages within mappings: madvise, msync, mincore and the mlock family.
#include "syscalls/files/files.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/memory/mapping.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

using abi::Advice;
using emu::AddressSpace;
using emu::Range;
using emu::Region;

Result<> check_mapped(const AddressSpace& space, Range range) {
  if (range.size() != 0 && !space.regions().is_covered(range)) return Errno::enomem;
  return {};
}

void set_attribute(AddressSpace& space, Range range, u32 bit, bool is_set) {
  if (range.size() == 0) return;
  space.relabel(
      range, [=](Region& region) { region.attributes = is_set ? region.attributes | bit : region.attributes & ~bit; });
}

Range offsets_of(const Region& region, Range range) {
  const Range part = overlap(region.range, range);
  return {region.offset_of(part.start), region.offset_of(part.end)};
}

Result<> check_advice(const Region& region, Advice advice) {
  const bool drops_pages = advice == Advice::dont_need || advice == Advice::free || advice == Advice::remove;
  if (drops_pages && (region.attributes & attribute::locked)) return Errno::einval;
  if ((advice == Advice::free || advice == Advice::wipe_on_fork) && region.object) return Errno::einval;
  if (advice != Advice::remove) return {};
  if (!region.object) return Errno::einval;
  if (!region.is_shared || (region.attributes & attribute::never_writable)) return Errno::eacces;
  return {};
}

SysResult sys_madvise(Task& task, Address address, u64 length, Advice advice) {
  using enum Advice;
  AddressSpace& space = task.space();
  const Range range =
      REX64_TRY(page_range(address, length, address + length < address ? Errno::einval : Errno::enomem));
  const auto regions = regions_within(space, range);
  for (const Region* region : regions) REX64_TRY(check_advice(*region, advice));
  switch (advice) {
    case dont_need:
    case dont_need_locked:
    case free:
      if (range.size() != 0) space.discard(range);
      break;
    case remove:
      for (const Region* region : regions) region->object->punch_hole(offsets_of(*region, range));
      break;
    case dont_fork:
    case do_fork:
      set_attribute(space, range, attribute::not_inherited, advice == dont_fork);
      break;
    case wipe_on_fork:
    case keep_on_fork:
      set_attribute(space, range, attribute::wiped_on_fork, advice == wipe_on_fork);
      break;
    case populate_read:
    case populate_write:
      return populate(space, range, advice == populate_read ? emu::Access::read : emu::Access::write);
    case normal:
    case random:
    case sequential:
    case will_need:
    case mergeable:
    case unmergeable:
    case huge_pages:
    case no_huge_pages:
    case dont_dump:
    case do_dump:
    case cold:
    case page_out:
      break;  // Only hints.
    default:
      return Errno::einval;
  }
  return check_mapped(space, range);
}

SysResult sys_msync(Task& task, Address address, u64 length, Flags<abi::Sync> flags) {
  using enum abi::Sync;
  if (!flags.has_only(asynchronous, invalidate, synchronous) || (flags.has(asynchronous) && flags.has(synchronous))) {
    return Errno::einval;
  }
  const Range range = REX64_TRY(page_range(address, length, Errno::enomem));
  for (const Region* region : regions_within(task.space(), range)) {
    if (flags.has(invalidate) && (region->attributes & attribute::locked)) return Errno::ebusy;
    if (flags.has(synchronous) && region->is_shared)
      REX64_TRY(sync_mapping(*region->object, offsets_of(*region, range)));
  }
  return check_mapped(task.space(), range);
}

SysResult sys_mincore(Task& task, Address address, u64 length, OutBytes residency) {
  const AddressSpace& space = task.space();
  const Range range = REX64_TRY(page_range(address, length, Errno::enomem));
  REX64_TRY(check_mapped(space, range));
  for (u64 page = range.start; page < range.end; page += emu::page_size) {
    REX64_TRY(residency[(page - range.start) / emu::page_size].store(space.pages().find(page).is_present()));
  }
  return 0;
}

// We never swap a page out, so a lock is only a mark.
Result<> lock(Task& task, u64 address, u64 length, bool is_locked) {
  if (length > user_space_end) return Errno::enomem;
  const Range range =
      REX64_TRY(page_range(emu::page_floor(address), emu::page_offset(address) + length, Errno::enomem));
  const u64 limit = task.process.limit(abi::Resource::locked_memory);
  if (is_locked && range.size() > limit && !task.credentials->is_privileged()) {
    return limit == 0 ? Errno::eperm : Errno::enomem;
  }
  set_attribute(task.space(), range, attribute::locked, is_locked);
  return check_mapped(task.space(), range);
}

SysResult sys_mlock(Task& task, Address address, u64 length) { return lock(task, address, length, true); }
SysResult sys_munlock(Task& task, Address address, u64 length) { return lock(task, address, length, false); }

SysResult sys_mlock2(Task& task, Address address, u64 length, Flags<abi::Lock> flags) {
  return flags.has_only(abi::Lock::on_fault) ? sys_mlock(task, address, length) : Errno::einval;
}

SysResult sys_mlockall(Task& task, Flags<abi::LockAll> flags) {
  using enum abi::LockAll;
  if (!flags.has_only(current, future, on_fault) || !flags.has_any(current, future)) return Errno::einval;
  if (flags.has(current)) {
    const bool is_over_limit = task.space().regions().mapped_bytes() > task.process.limit(abi::Resource::locked_memory);
    if (is_over_limit && !task.credentials->is_privileged()) return Errno::enomem;
    set_attribute(task.space(), {0, user_space_end}, attribute::locked, true);
  }
  task.memory->locks_new_mappings = flags.has(future);
  return 0;
}

SysResult sys_munlockall(Task& task) {
  set_attribute(task.space(), {0, user_space_end}, attribute::locked, false);
  task.memory->locks_new_mappings = false;
  return 0;
}

constexpr std::string_view host_may_swap = "The host may still swap the pages out.";

constexpr Syscall advice_rows[] = {
    row<sys_msync>(26, "msync"),
    row<sys_mincore>(27, "mincore").except("A page is resident once this process has touched it."),
    row<sys_madvise>(28, "madvise"),
    row<sys_mlock>(149, "mlock").except(host_may_swap),
    row<sys_munlock>(150, "munlock"),
    row<sys_mlockall>(151, "mlockall").except(host_may_swap),
    row<sys_munlockall>(152, "munlockall"),
    row<sys_mlock2>(325, "mlock2").except(host_may_swap),
};

}  // namespace

Syscalls advice_syscalls() { return advice_rows; }

}  // namespace rex64::sys
