#include "emu/memory/address_space.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "emu/memory/journal.hpp"

namespace rex64::emu {
namespace {

using Change = SpaceChange::Kind;

constexpr Range everything{0, address_space_end};

// Holds a new frame's first reference until a page table has taken its own.
class NewFrame {
 public:
  NewFrame(PhysicalMemory& memory, Frame* frame) : memory_(memory), frame_(frame) {}
  NewFrame(const NewFrame&) = delete;
  NewFrame& operator=(const NewFrame&) = delete;
  ~NewFrame() { memory_.release(frame_); }

  Frame* get() const { return frame_; }

 private:
  PhysicalMemory& memory_;
  Frame* frame_;
};

// Calls `visit(view, bytes done)` for each page of a transfer, until one fails.
template <class Visit>
std::size_t for_each_view(AddressSpace& space, u64 address, std::size_t size, Access access, Rights rights,
                          Visit visit) {
  std::size_t done = 0;
  while (done < size) {
    const std::span<u8> piece = space.view(address + done, size - done, access, rights);
    if (piece.empty()) break;
    visit(piece, done);
    done += piece.size();
  }
  return done;
}

}  // namespace

AddressSpace::~AddressSpace() {
  journal({Change::destroy});
  if (memory_.watcher()) memory_.watcher()->on_destroy(*this);
}

std::unique_ptr<AddressSpace> AddressSpace::fork() {
  auto child = std::make_unique<AddressSpace>(memory_);
  child->regions_ = regions_;
  child->stack_limit_ = stack_limit_;
  if (memory_.watcher()) memory_.watcher()->on_write_protect(*this, everything);
  for (const auto& [end, region] : regions_.all()) {
    pages_.for_each(region.range, [&child, is_private = !region.is_shared](u64 address, PageEntry& entry) {
      if (is_private) entry.make_copy_on_write();
      child->pages_.set(address, entry);
    });
  }
  child->journal({.kind = Change::fork, .parent = this});
  return child;
}

void AddressSpace::journal(const SpaceChange& change) const {
  if (memory_.journal()) memory_.journal()->on_change(*this, change);
}

void AddressSpace::announce_remap(Range range) const {
  if (memory_.watcher()) memory_.watcher()->on_remap(*this, range);
}

void AddressSpace::map(Region region) {
  const Range range = region.range;
  journal({.kind = Change::map, .range = range, .region = &region});
  if (!regions_.is_free(range)) remove(range);
  regions_.insert(std::move(region));
  report({PageEvent::Kind::mapped, range});
}

void AddressSpace::unmap(Range range) {
  journal({Change::unmap, range});
  remove_and_report(range);
}

void AddressSpace::remove_and_report(Range range) {
  if (regions_.is_free(range)) return;
  remove(range);
  report({PageEvent::Kind::unmapped, range});
}

void AddressSpace::remove(Range range) {
  announce_remap(range);
  pages_.clear(range);
  regions_.erase(range);
}

void AddressSpace::discard(Range range) {
  journal({Change::discard, range});
  announce_remap(range);
  pages_.clear(range);
}

void AddressSpace::protect(Range range, Protection protection) {
  journal({.kind = Change::protect, .range = range, .protection = protection});
  announce_remap(range);
  regions_.update(range, [protection](Region& region) { region.protection = protection; });
  pages_.for_each(range, [protection](u64 /*address*/, PageEntry& entry) {
    entry = {entry.frame(), protection, entry.is_copy_on_write()};
  });
  report({PageEvent::Kind::protection_changed, range});
}

void AddressSpace::relabel(Range range, const std::function<void(Region&)>& change) {
  regions_.update(range, std::cref(change));
  journal({Change::relabel, range});
}

void AddressSpace::adopt(u64 address, Frame* frame) {
  pages_.set(address, PageEntry(frame, regions_.find(address)->protection, true));
}

void AddressSpace::set_stack_limit(u64 bytes) {
  journal({.kind = Change::limit_stack, .number = bytes});
  stack_limit_ = bytes;
}

void AddressSpace::move(Range source, u64 destination) {
  const u64 distance = destination - source.start;
  journal({Change::move, source, destination});
  remove_and_report({destination, destination + source.size()});
  std::vector<Region> moved;
  regions_.update(source, [&moved](const Region& region) { moved.push_back(region); });
  for (Region& region : moved) {
    region.range = {region.range.start + distance, region.range.end + distance};
    regions_.insert(std::move(region));
  }
  pages_.for_each(source, [&](u64 address, PageEntry entry) { pages_.set(address + distance, entry); });
  remove_and_report(source);
  report({PageEvent::Kind::mapped, {destination, destination + source.size()}});
}

void AddressSpace::forget(const MemoryObject& object, u64 offset) {
  offset = page_ceiling(offset);
  for (const auto& [end, region] : regions_.all()) {
    if (region.object.get() != &object || region.offset_of(end) <= offset) continue;
    discard({region.range.start + (std::max(offset, region.offset) - region.offset), end});
  }
}

AddressSpace::Translation AddressSpace::resolve(u64 address, Access access, Rights rights) {
  if (!is_canonical(address)) return {.failure = Cause::non_canonical};
  address = page_floor(address);
  journal({.kind = Change::touch, .range = {address, address + page_size}, .access = access, .rights = rights});
  const Region* region = regions_.find(address);
  if (!region) region = grow_stack_to(address);
  if (!region) return {.failure = Cause::unmapped};
  const bool overrides = rights == Rights::debugger && !(access == Access::write && region->is_shared);
  if (!region->protection.allows(access) && !overrides) return {.failure = Cause::forbidden};

  PageEntry entry = pages_.find(address);
  const auto report_page = [&](PageEvent::Kind kind) {
    report({kind, {address, address + page_size}, access, entry.frame()});
  };
  using enum PageEvent::Kind;
  if (!entry.is_present()) {
    entry = first_touch(*region, address, access);
    if (!entry.is_present()) return {.failure = Cause::past_end_of_file};
    report_page(region->object ? object_page_mapped : access == Access::write ? zero_page_made : zero_page_shared);
  }
  if (access == Access::write && entry.is_copy_on_write()) {
    Frame* const original = entry.frame();
    entry = copy_on_write(*region, address, original);
    report_page(entry.frame() == original ? page_reclaimed : page_copied);
  }
  return {entry};
}

const Region* AddressSpace::grow_stack_to(u64 address) {
  const auto above = regions_.all().upper_bound(address);
  if (above == regions_.all().end() || !above->second.grows_down) return nullptr;
  if (above->first - address > stack_limit_) return nullptr;
  if (above != regions_.all().begin()) {
    const Region& below = std::prev(above)->second;
    const bool needs_gap = !below.grows_down && below.protection.allows(Access::read);
    if (needs_gap && address - below.range.end < RegionMap::stack_guard_gap) return nullptr;
  }
  Region extension = above->second;
  const Range added{address, extension.range.start};
  extension.range = added;
  regions_.insert(std::move(extension));
  report({PageEvent::Kind::stack_grown, added});
  return regions_.find(address);
}

PageEntry AddressSpace::first_touch(const Region& region, u64 address, Access access) {
  if (!region.object && access == Access::write) return own_copy(region, address, *memory_.zero_frame());
  Frame* const frame = region.object ? region.object->frame_at(region.offset_of(address)) : memory_.zero_frame();
  if (!frame) return {};
  const bool is_shared = region.is_shared && region.object;
  frame->has_aliases |= is_shared;
  if (region.object && memory_.journal()) memory_.journal()->on_object_page(region, region.offset_of(address), *frame);
  const PageEntry entry(frame, region.protection, !is_shared);
  pages_.set(address, entry);
  return entry;
}

PageEntry AddressSpace::copy_on_write(const Region& region, u64 address, Frame* original) {
  if (original->references == 1 && !original->is_borrowed) {  // The others have let go of it.
    const PageEntry entry(original, region.protection, false);
    pages_.set(address, entry);
    return entry;
  }
  announce_remap({address, address + page_size});
  return own_copy(region, address, *original);
}

PageEntry AddressSpace::own_copy(const Region& region, u64 address, const Frame& original) {
  const NewFrame copy(memory_, memory_.allocate_copy(original));
  const PageEntry entry(copy.get(), region.protection, false);
  pages_.set(address, entry);
  return entry;
}

std::span<u8> AddressSpace::view(u64 address, u64 size, Access access, Rights rights) {
  if (size == 0) return {};
  const Translation page = translate(address, access, rights);
  if (!page) return {};
  const Range offsets{page_offset(address), page_offset(address) + std::min(size, page_size - page_offset(address))};
  if (access == Access::write) {
    journal({Change::write, {address, address + offsets.size()}});
    memory_.announce_write(*page.entry.frame(), offsets);
  }
  return {page.entry.frame()->bytes + offsets.start, static_cast<std::size_t>(offsets.size())};
}

void AddressSpace::leave_unwritten(u64 size) const {
  if (memory_.journal()) memory_.journal()->on_unwritten(size);
}

std::size_t AddressSpace::read(u64 address, std::span<u8> bytes, Rights rights) {
  return for_each_view(*this, address, bytes.size(), Access::read, rights, [&](std::span<u8> piece, std::size_t done) {
    std::memcpy(bytes.data() + done, piece.data(), piece.size());
  });
}

const u8* AddressSpace::peek_at_page(u64 address) const {
  if (const Frame* const frame = pages_.find(address).frame()) return frame->bytes;
  const Region* const region = regions_.find(address);
  if (!region || !region->object) return region ? memory_.zero_frame()->bytes : nullptr;
  const u64 offset = region->offset_of(address);
  const u8* const bytes = region->object->peek(offset);
  Frame* const frame = bytes ? region->object->resident_frame(offset) : nullptr;
  if (frame && memory_.journal()) memory_.journal()->on_object_page(*region, offset, *frame);
  return frame ? frame->bytes : bytes;
}

std::size_t AddressSpace::peek(u64 address, std::span<u8> bytes) const {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const u64 at = address + done;
    const u8* const page = peek_at_page(page_floor(at));
    if (!page) break;
    const std::size_t size = std::min<u64>(bytes.size() - done, page_size - page_offset(at));
    std::memcpy(bytes.data() + done, page + page_offset(at), size);
    done += size;
  }
  return done;
}

std::size_t AddressSpace::write(u64 address, std::span<const u8> bytes, Rights rights) {
  return for_each_view(*this, address, bytes.size(), Access::write, rights, [&](std::span<u8> piece, std::size_t done) {
    std::memmove(piece.data(), bytes.data() + done, piece.size());
  });
}

}  // namespace rex64::emu
