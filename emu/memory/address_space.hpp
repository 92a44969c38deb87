// One process's virtual memory: regions say what may be touched, and the page table is filled on first touch.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <type_traits>

#include "emu/fault.hpp"
#include "emu/memory/page_observer.hpp"
#include "emu/memory/page_table.hpp"
#include "emu/memory/region_map.hpp"

namespace rex64::emu {

struct SpaceChange;

// Who is accessing: a debugger, /proc/PID/mem and the loader may read and write private pages whatever their
// permissions.
enum class Rights : u8 { guest, debugger };

// Ranges are page-aligned and end at or below address_space_end; addresses of accesses can be anything.
// Whatever needs a frame throws std::bad_alloc when there is none.
class AddressSpace {
 public:
  explicit AddressSpace(PhysicalMemory& memory) : memory_(memory), pages_(memory) {}
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;
  ~AddressSpace();

  // A copy that shares private frames until either side writes to them.
  std::unique_ptr<AddressSpace> fork();

  PhysicalMemory& memory() const { return memory_; }
  const RegionMap& regions() const { return regions_; }
  const PageTable& pages() const { return pages_; }

  // Replaces whatever was in the region's range.
  void map(Region region);
  void unmap(Range range);
  // These skip the holes in `range`.
  void protect(Range range, Protection protection);
  void relabel(Range range, const std::function<void(Region&)>& change);  // For name, attributes and grows_down.
  void discard(Range range);  // Private pages go back to zeroes or to their file's contents.
  // Moves regions with their pages to `destination`, replacing what was there. The two must not overlap.
  void move(Range source, u64 destination);
  // Drops the pages, private copies too, that map `object` from `offset` on.
  void forget(const MemoryObject& object, u64 offset);

  // Gives a page that is not present this frame, copy-on-write.
  void adopt(u64 address, Frame* frame);

  // How large a region that grows down may become.
  u64 stack_limit() const { return stack_limit_; }
  void set_stack_limit(u64 bytes);

  // The entry that is ready for this access to the page, after any demand paging, stack growth or copy on write.
  struct Translation {
    PageEntry entry{};
    Cause failure = Cause::none;
    explicit operator bool() const { return failure == Cause::none; }
  };
  Translation translate(u64 address, Access access, Rights rights = Rights::guest) {
    const PageEntry entry = pages_.find(address);
    return entry.is_ready_for(access) ? Translation{entry} : resolve(address, access, rights);
  }

  // The host's view of up to `size` bytes at `address`, cut at the end of the page; empty if the access fails.
  // A view for writing counts as a write. It holds until the next call that changes this space or runs the guest.
  std::span<u8> view(u64 address, u64 size, Access access, Rights rights = Rights::guest);
  // Takes back the last `size` bytes of the latest views for writing, when less has come than there was room for.
  void leave_unwritten(u64 size) const;

  // These stop at the first page that fails, and return how many bytes they moved.
  [[nodiscard]] std::size_t read(u64 address, std::span<u8> bytes, Rights rights = Rights::guest);
  [[nodiscard]] std::size_t write(u64 address, std::span<const u8> bytes, Rights rights = Rights::guest);
  // As a debugger's read, but it leaves no trace: no page becomes present, and the stack does not grow.
  std::size_t peek(u64 address, std::span<u8> bytes) const;

  void report(const PageEvent& event) const {
    if (memory_.observer()) memory_.observer()->on_page(*this, event);
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::optional<T> load(u64 address) {
    T value;
    if (read(address, {reinterpret_cast<u8*>(&value), sizeof value}) != sizeof value) return std::nullopt;
    return value;
  }
  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] bool store(u64 address, const T& value) {
    return write(address, {reinterpret_cast<const u8*>(&value), sizeof value}) == sizeof value;
  }

 private:
  Translation resolve(u64 address, Access access, Rights rights);
  const Region* grow_stack_to(u64 address);
  PageEntry first_touch(const Region& region, u64 address, Access access);
  PageEntry copy_on_write(const Region& region, u64 address, Frame* original);
  PageEntry own_copy(const Region& region, u64 address, const Frame& original);
  const u8* peek_at_page(u64 address) const;
  void journal(const SpaceChange& change) const;
  void remove(Range range);
  void remove_and_report(Range range);
  void announce_remap(Range range) const;

  PhysicalMemory& memory_;
  RegionMap regions_;
  PageTable pages_;
  u64 stack_limit_ = 8 << 20;
};

}  // namespace rex64::emu
