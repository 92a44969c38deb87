// The syscalls that shape an address space: brk, mmap, munmap, mprotect and mremap.
#include "syscalls/memory/mapping.hpp"

#include "syscalls/files/files.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

using abi::Map;
using abi::Prot;
using abi::Remap;
using emu::page_ceiling;
using emu::page_offset;
using emu::Range;
using emu::Region;

constexpr u64 lowest_mapping = 0x1'0000;  // vm.mmap_min_addr
constexpr u64 most_regions = 65530;       // vm.max_map_count
constexpr Range low_32_bit_area{0x4000'0000, 0x8000'0000};

// Asking the host how much memory it has is too slow for every small mapping.
constexpr u64 surely_affordable = 256 << 20;

emu::Protection to_protection(Flags<Prot> bits) {
  return {bits.has(Prot::read), bits.has(Prot::write), bits.has(Prot::execute)};
}

bool is_data(const Region& region) { return region.protection.write && !region.is_shared && !region.grows_down; }

u64 bytes_within(const emu::AddressSpace& space, Range range, bool only_data) {
  u64 total = 0;
  for (const Region* region : regions_within(space, range)) {
    if (!only_data || is_data(*region)) total += overlap(region->range, range).size();
  }
  return total;
}

// Whether the process may have `size` more bytes of regions like this one, in place of what `replaced` holds.
Result<> check_limits(const Task& task, const Region& region, u64 size, Range replaced = {}) {
  const emu::AddressSpace& space = task.space();
  if (space.regions().all().size() > most_regions) return Errno::enomem;
  const u64 total = space.regions().mapped_bytes() + size;
  const u64 space_limit = task.process.limit(abi::Resource::address_space);
  if (total > space_limit && total - bytes_within(space, replaced, false) > space_limit) return Errno::enomem;
  const u64 data_limit = task.process.limit(abi::Resource::data);
  if (total > data_limit && is_data(region) &&
      bytes_within(space, {0, user_space_end}, true) + size - bytes_within(space, replaced, true) > data_limit) {
    return Errno::enomem;
  }
  return {};
}

// Linux's default policy refuses only a request that could never be met, which is how an absurd malloc fails.
Result<> check_commitment(const Task& task, const Region& region, u64 size) {
  if (is_data(region) && size > surely_affordable && size > task.kernel.host().system_info().total_memory) {
    return Errno::enomem;
  }
  return {};
}

Result<u64> choose_address(const Task& task, u64 address, u64 size, Flags<Map> flags) {
  const emu::RegionMap& regions = task.space().regions();
  if (flags.has_any(Map::fixed, Map::fixed_no_replace)) {
    const Range range = REX64_TRY(page_range(address, size, Errno::enomem));
    if (address < lowest_mapping && !task.credentials->is_privileged()) return Errno::eperm;
    if (flags.has(Map::fixed_no_replace) && !regions.is_free(range)) return Errno::eexist;
    return address;
  }
  const bool is_low = flags.has(Map::low_32_bits);
  const u64 end = is_low ? low_32_bit_area.end : user_space_end;
  if (size > end) return Errno::enomem;
  std::optional<u64> found;
  const u64 hint = std::max(emu::page_floor(address), lowest_mapping);
  if (address >= emu::page_size && hint <= end - size) found = regions.lowest_gap(size, {hint, hint + size});
  if (!found && !is_low) found = regions.highest_gap(size, {lowest_mapping, task.memory->mmap_base});
  if (!found) found = regions.lowest_gap(size, {low_32_bit_area.start, end});
  return found ? Result<u64>{*found} : Errno::enomem;
}

SysResult sys_brk(Task& task, Address address) {
  Range& heap = task.memory->heap;
  emu::AddressSpace& space = task.space();
  if (address < heap.start || address >= user_space_end) return heap.end;
  const u64 old_end = page_ceiling(heap.end);
  const u64 new_end = page_ceiling(address);
  if (new_end < old_end) space.unmap({new_end, old_end});
  if (new_end > old_end) {
    const Region growth{.range = {old_end, new_end}, .protection = {.read = true, .write = true}, .name = "[heap]"};
    const u64 size = growth.range.size();
    const bool leaves_a_gap = space.regions().is_free({old_end, new_end + emu::page_size});
    if (!leaves_a_gap || !check_limits(task, growth, size) || !check_commitment(task, growth, size)) return heap.end;
    space.map(growth);
  }
  return heap.end = address;
}

SysResult sys_mmap(Task& task, Address address, u64 length, Flags<Prot> protection, Flags<Map> flags, i32 descriptor,
                   u64 offset) {
  if (page_offset(offset) != 0) return Errno::einval;
  const bool is_file = !flags.has(Map::anonymous);
  Region region{.protection = to_protection(protection),
                .is_shared = flags.has(Map::shared),
                .grows_down = flags.has(Map::grows_down)};
  if (is_file) {
    MappedFile file = REX64_TRY(map_descriptor(task, descriptor, region.is_shared, region.protection));
    region.object = std::move(file.object);
    region.name = std::move(file.name);
    region.offset = region.object ? offset : 0;
    if (region.is_shared && !file.may_write) region.attributes |= attribute::never_writable;
  }
  if (length == 0 || flags.has(Map::unknown_type) || !flags.has_any(Map::shared, Map::private_copy))
    return Errno::einval;
  if (flags.has(Map::shared) && flags.has(Map::private_copy)) {
    if (!is_file) return Errno::einval;
    if (flags.has(Map::unknown)) return Errno::eopnotsupp;
  }
  if (region.grows_down && (is_file || region.is_shared)) return Errno::einval;
  if (flags.has(Map::huge_pages)) return is_file ? Errno::einval : Errno::enomem;
  if (length > user_space_end) return Errno::enomem;
  const u64 size = page_ceiling(length);
  if (region.offset > std::numeric_limits<i64>::max() - size) return Errno::eoverflow;

  if (region.is_shared && !region.object) {
    region.object = std::make_shared<emu::MemoryObject>(task.kernel.memory(), size);
    region.name = "/dev/zero (deleted)";
  }
  if (flags.has(Map::locked) || task.memory->locks_new_mappings) region.attributes |= attribute::locked;
  const bool is_filled_now = flags.has(Map::populate) && !region.object && !flags.has(Map::no_reserve);
  const u64 start = REX64_TRY(place_region(task, std::move(region), address, size, flags));
  if (is_filled_now) std::ignore = populate(task.space(), {start, start + size}, emu::Access::write);
  return start;
}

SysResult sys_munmap(Task& task, Address address, u64 length) {
  if (length == 0) return Errno::einval;
  const Range range = REX64_TRY(page_range(address, length, Errno::einval));
  const emu::RegionMap& regions = task.space().regions();
  if (regions.all().size() > most_regions) {
    const Region* const region = regions.find(address);
    if (region && region->range.start < range.start && range.end < region->range.end) return Errno::enomem;
  }
  task.space().unmap(range);
  return 0;
}

// As on Linux, the regions before a hole or a refusal keep their new permissions.
SysResult sys_mprotect(Task& task, Address address, u64 length, Flags<Prot> bits) {
  using enum Prot;
  emu::AddressSpace& space = task.space();
  Range range = REX64_TRY(page_range(address, length, Errno::enomem));
  if (!bits.has_only(read, write, execute, semaphore, grows_down)) return Errno::einval;
  if (bits.has(grows_down) && length != 0) {
    const Region* const stack = space.regions().find_from(address);
    if (!stack || stack->range.start >= range.end) return Errno::enomem;
    if (!stack->grows_down) return Errno::einval;
    range.start = stack->range.start;
  }
  const emu::Protection protection = to_protection(bits);
  while (range.size() != 0) {
    const Region* const region = space.regions().find(range.start);
    if (!region) return Errno::enomem;
    if (protection.write && (region->attributes & attribute::never_writable)) return Errno::eacces;
    const Range part = overlap(range, region->range);
    if (region->protection != protection) {
      const Region changed{.protection = protection, .is_shared = region->is_shared, .grows_down = region->grows_down};
      if (part != region->range || is_data(changed)) REX64_TRY(check_limits(task, changed, part.size(), part));
      space.protect(part, protection);
    }
    range.start = part.end;
  }
  return 0;
}

// Maps `range` as more of `region`, with what would follow on from the address `from`.
void map_like(emu::AddressSpace& space, Region region, u64 from, Range range) {
  if (range.size() == 0) return;
  if (region.object) region.offset = region.offset_of(from);
  region.range = range;
  space.map(std::move(region));
}

SysResult sys_mremap(Task& task, Address address, u64 old_length, u64 new_length, Flags<Remap> flags, Address target) {
  using enum Remap;
  emu::AddressSpace& space = task.space();
  const bool must_move = flags.has_any(fixed, keep_source);
  if (!flags.has_only(may_move, fixed, keep_source) || (must_move && !flags.has(may_move)) || new_length == 0 ||
      new_length > user_space_end || (flags.has(keep_source) && old_length != new_length)) {
    return Errno::einval;
  }
  const Range old = REX64_TRY(page_range(address, old_length, Errno::efault));
  const u64 size = page_ceiling(new_length);
  if (must_move && overlap(REX64_TRY(page_range(target, size, Errno::einval)), old).size() != 0) return Errno::einval;
  if (!space.regions().find(address)) return Errno::efault;

  const Region region = *space.regions().find(address);
  const Range kept{address, address + std::min(size, old.size())};
  if (old.size() == 0 && !region.is_shared) return Errno::einval;
  if (must_move || size > old.size()) {
    if (kept.end > region.range.end) return Errno::efault;
    const u64 growth = flags.has(keep_source) ? size : size - kept.size();
    REX64_TRY(check_limits(task, region, growth));
    REX64_TRY(check_commitment(task, region, growth));
  }

  u64 start = address;
  const auto has_room = [&] {
    return address + size <= user_space_end && space.regions().is_free({old.end, address + size});
  };
  if (must_move || (size > old.size() && !has_room())) {
    if (!flags.has(may_move)) return Errno::enomem;
    const Flags<Map> placement{flags.has(fixed) ? static_cast<u32>(Map::fixed) : 0};
    start = REX64_TRY(choose_address(task, must_move ? target : Address{}, size, placement));
    if (kept.size() != 0) space.move(kept, start);
    if (flags.has(keep_source)) map_like(space, region, address, kept);
  }
  if (kept.end < old.end) space.unmap({kept.end, old.end});
  map_like(space, region, kept.end, {start + kept.size(), start + size});
  return start;
}

constexpr Syscall mapping_rows[] = {
    row<sys_mmap>(9, "mmap").except("There are no huge pages."),
    row<sys_mprotect>(10, "mprotect"),
    row<sys_munmap>(11, "munmap"),
    row<sys_brk>(12, "brk"),
    row<sys_mremap>(25, "mremap"),
};

}  // namespace

Result<Range> page_range(u64 address, u64 size, Errno too_high) {
  if (page_offset(address) != 0) return Errno::einval;
  if (size > user_space_end || address > user_space_end - size) return too_high;
  return Range{address, address + page_ceiling(size)};
}

Range overlap(Range a, Range b) {
  const u64 start = std::max(a.start, b.start);
  return {start, std::max(start, std::min(a.end, b.end))};
}

std::vector<const Region*> regions_within(const emu::AddressSpace& space, Range range) {
  std::vector<const Region*> found;
  const auto& all = space.regions().all();
  for (auto it = all.upper_bound(range.start); it != all.end() && overlap(it->second.range, range).size() != 0; ++it) {
    found.push_back(&it->second);
  }
  return found;
}

Result<u64> place_region(Task& task, Region region, u64 address, u64 size, Flags<Map> flags) {
  const u64 start = REX64_TRY(choose_address(task, address, size, flags));
  region.range = {start, start + size};
  REX64_TRY(check_limits(task, region, size, region.range));
  if (!flags.has(Map::no_reserve)) REX64_TRY(check_commitment(task, region, size));
  task.space().map(std::move(region));
  return start;
}

Result<> populate(emu::AddressSpace& space, Range range, emu::Access access) {
  for (u64 page = range.start; page < range.end; page += emu::page_size) {
    const emu::Cause failure = space.translate(page, access).failure;
    if (failure == emu::Cause::unmapped) return Errno::enomem;
    if (failure != emu::Cause::none) return failure == emu::Cause::forbidden ? Errno::einval : Errno::efault;
  }
  return {};
}

std::shared_ptr<Memory> fork_memory(Task& task) {
  std::unique_ptr<emu::AddressSpace> copy = task.space().fork();
  for (const auto& [end, region] : task.space().regions().all()) {
    if (region.attributes & attribute::locked) {
      copy->relabel(region.range, [](Region& part) { part.attributes &= ~attribute::locked; });
    }
    if (region.attributes & attribute::wiped_on_fork) copy->discard(region.range);
    if (region.attributes & attribute::not_inherited) copy->unmap(region.range);
  }
  return task.kernel.make_memory(std::move(copy), *task.memory);
}

Syscalls mapping_syscalls() { return mapping_rows; }

}  // namespace rex64::sys
