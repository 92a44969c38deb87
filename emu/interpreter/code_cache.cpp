#include "emu/interpreter/code_cache.hpp"

#include <algorithm>

#include "emu/interpreter/page_fault.hpp"
#include "emu/profile/profiler.hpp"

namespace rex64::emu {
namespace {

// When any of these is reached the cache starts again, which keeps it under 28 MiB. A C++ compiler at work fits.
constexpr u32 max_record_count = 360'000;
constexpr u32 max_page_count = 6'000;
constexpr std::size_t max_plain_bytes = 2 << 20;
// Starting again costs more when native code is lost too.
constexpr u32 large_scale = 4;

u64 slot_of(u64 page_key) { return page_key / page_size + page_key % 2 * 509; }

}  // namespace

CodeCache::CodeCache(Core& core, CpuModel model, ProcessorStatistics& statistics, bool is_large)
    : core_(core),
      statistics_(statistics),
      scale_(is_large ? large_scale : 1),
      translator_(model),
      record_memory_(std::size_t{scale_} * max_record_count * sizeof(Record)),
      origin_memory_(std::size_t{scale_} * max_record_count * sizeof(Origin)),
      records_(reinterpret_cast<Record*>(record_memory_.data())),
      origins_(reinterpret_cast<Origin*>(origin_memory_.data())) {
  core_.records = records_;
  core_.jumps.initialise();
}

EntryPoint CodeCache::find_and_remember(AddressSpace& space, u64 address) {
  const EntryPoint point = find_slowly(space, address, false).point;
  core_.jumps.insert(address, point);
  return point;
}

EntryPoint CodeCache::find_single(AddressSpace& space, u64 address) { return find_slowly(space, address, true).point; }

EntryPoint CodeCache::link(AddressSpace& space, const Record& jump) {
  const u32 index = &jump - records_;
  const Origin from = origins_[index];
  const u64 generation_before = generation_;
  const auto [page, point] = find_slowly(space, from.target(), false);
  if (generation_ != generation_before) return point;

  records_[index].link = static_cast<i32>(point.offset - index * sizeof(Record));
  records_[index].cost = static_cast<i16>(from.retired - point.position);
  // A link within a page lives and dies with it. The jump that closes a block has no bytes to tell its page by.
  const bool is_within_page = from.length > 0 && !page->is_seam() && page_floor(from.address) == page->address &&
                              page_floor(from.next_address() - 1) == page->address;
  if (from.length > 0) page->place_for(page_offset(from.target()))->is_jump_target = true;
  if (!is_within_page) page->linked_from.push_back(index);
  return point;
}

bool CodeCache::is_full() const {
  return record_count_ + Translator::max_records > scale_ * max_record_count ||
         page_count_ >= scale_ * max_page_count || translator_.kept_bytes() > scale_ * max_plain_bytes;
}

CodeCache::Found CodeCache::find_slowly(AddressSpace& space, u64 address, bool is_single) {
  if (is_full()) {
    ++statistics_.cache_flushes;
    clear();
  }
  Page& page = activate(space, address, false);
  if (const EntryPoint point = find_in(page, page_offset(address), is_single)) return {&page, point};
  Page& seam = activate(space, address, true);
  return {&seam, find_in(seam, page_offset(address), is_single)};
}

EntryPoint CodeCache::find_in(Page& page, u16 offset, bool is_single) {
  const u16 key = offset + (is_single ? page_size : 0);
  const auto place = page.place_for(key);
  if (place != page.entries.end() && place->key == key) return place->point;

  EntryPoint point = !is_single && page.decoded[offset] ? find_within_blocks(page, offset) : EntryPoint{};
  if (!point) point = translate(page, offset, is_single);
  if (point) page.entries.insert(place, {key, false, point});
  return point;
}

// A jump into the middle of a block uses that block's records, so that code is decoded and stored once.
EntryPoint CodeCache::find_within_blocks(const Page& page, u16 offset) const {
  const u64 address = page.address + offset;
  for (const Page::Block& block : page.blocks) {
    if (offset < block.start || offset >= block.end) continue;
    u32 index = block.first_record;
    while (origins_[index].address < address && !origins_[index].form->ends_block) ++index;
    if (origins_[index].address == address) return {u32{sizeof(Record)} * index, origins_[index].position};
  }
  return {};
}

EntryPoint CodeCache::translate(Page& page, u16 offset, bool is_single) {
  Page::Buffer buffer;
  std::span<const u8> bytes = page.bytes_from(offset, buffer);
  BlockKind kind = is_single ? BlockKind::one_careful : page.is_seam() ? BlockKind::one : BlockKind::full;
  const u64 room = barriers_.first_from(page.address + offset) - (page.address + offset);
  if (kind == BlockKind::full && room < bytes.size()) {
    // An instruction may lie across the barrier, so the last few before it are blocks of their own.
    if (room < max_instruction_length) kind = BlockKind::one;
    if (kind == BlockKind::full) bytes = bytes.first(room);
  }
  return add_block(page, offset, bytes, kind, kind == BlockKind::full && !profiler_);
}

EntryPoint CodeCache::translate_stretch(u64 address, u32 size) {
  Page* const page = active_page(address, false);
  const auto offset = static_cast<u16>(page_offset(address));
  if (!page || is_full() || offset + size > page_size) return {};
  return add_block(*page, offset, {page->frames[0]->bytes + offset, size}, BlockKind::full, false);
}

// Jumps into a listed block use its records.
EntryPoint CodeCache::add_block(Page& page, u16 offset, std::span<const u8> bytes, BlockKind kind, bool is_listed) {
  const u32 first = record_count_;
  const Translation block =
      profiler_ ? translate_profiled(bytes, page.address + offset, kind)
                : translator_.translate(bytes, page.address + offset, kind, records_ + first, origins_ + first);
  if (block.record_count == 0) return {};

  record_count_ += block.record_count;
  page.mark_decoded(offset, block.byte_count);
  if (is_listed) page.blocks.push_back({offset, static_cast<u16>(offset + block.byte_count), first});
  ++statistics_.blocks_decoded;
  statistics_.instructions_decoded += block.instruction_count;
  return {u32{sizeof(Record)} * first, 0};
}

Translation CodeCache::translate_profiled(std::span<const u8> bytes, u64 address, BlockKind kind) {
  Record* const records = records_ + record_count_;
  Origin* const origins = origins_ + record_count_;
  const std::span planned = profiler_->plan(bytes, address, kind);
  Translation block = planned.empty() ? translator_.translate(bytes, address, BlockKind::one_careful, records, origins)
                                      : translator_.translate(planned, address, kind, records, origins);
  if (block.record_count == 0) return block;
  block.record_count = profiler_->instrument(records, origins, block.record_count);
  if (translator_.joins_records()) translator_.join_records(records, origins);
  return block;
}

void CodeCache::join_all_records() {
  translator_.start_joining_records();
  for (u32 first = 1; first < record_count_; ++first) {
    if (first == 1 || origins_[first - 1].form->ends_block)
      translator_.join_records(records_ + first, origins_ + first);
  }
}

CodePage* CodeCache::active_page(u64 address, bool is_seam) const {
  const u64 key = page_floor(address) + is_seam;
  Page*& lately = lately_active_[slot_of(key) % lately_active_.size()];
  if (lately && lately->key() == key) return lately;
  const auto active = active_.find(key);
  return active == active_.end() ? nullptr : lately = active->second;
}

bool CodeCache::is_jump_target(u64 address) const {
  Page* const page = active_page(address, false);
  if (!page) return false;
  const auto place = page->place_for(page_offset(address));
  return place != page->entries.end() && place->key == page_offset(address) && place->is_jump_target;
}

CodePage& CodeCache::activate(AddressSpace& space, u64 address, bool is_seam) {
  const u64 start = page_floor(address);
  if (Page* const active = active_page(address, is_seam)) return *active;

  const std::array frames{translate_or_fault(space, address, Access::execute).frame(),
                          is_seam ? translate_or_fault(space, start + page_size, Access::execute).frame() : nullptr};
  for (const auto& page : pages_by_frame_[frames[0]]) {
    if (page->address == start && page->frames == frames) return *(active_[page->key()] = page.get());
  }

  const auto page = std::make_shared<Page>();
  page->address = start;
  page->frames = frames;
  ++page_count_;
  for (u32 i = 0; i <= u32{is_seam}; ++i) {
    pages_by_frame_[frames[i]].push_back(page);
    if (std::exchange(frames[i]->holds_code, true)) continue;
    // Writes to the frame must take the slow path from now on.
    const u64 mapped_at = start + i * page_size;
    core_.tlb.flush(frames[i]->has_aliases ? Range{0, address_space_end} : Range{mapped_at, mapped_at + page_size});
  }
  return *(active_[page->key()] = page.get());
}

CodeCache::ActivePages::iterator CodeCache::deactivate(ActivePages::iterator active) {
  Page& page = *active->second;
  for (const u32 index : page.linked_from) records_[index].cost = Record::unlinked;
  page.linked_from.clear();
  lately_active_[slot_of(page.key()) % lately_active_.size()] = nullptr;
  for (const Page::Entry& entry : page.entries) {
    if (entry.key < page_size) core_.jumps.erase(page.address + entry.key);
  }
  if (page.accelerator_index != 0) accelerator_->on_deactivate(page.accelerator_index, page.address);
  ++generation_;
  return active_.erase(active);
}

void CodeCache::deactivate(Range range) {
  const u64 seam_before = range.start >= page_size ? range.start - page_size + 1 : 0;
  for (auto active = active_.lower_bound(seam_before); active != active_.end() && active->first < range.end;) {
    active = deactivate(active);
  }
}

void CodeCache::set_barriers(RangeSet barriers) {
  barriers_ = std::move(barriers);
  clear();
}

void CodeCache::set_profiler(Profiler* profiler) {
  profiler_ = profiler;
  clear();
}

void CodeCache::switch_to(const AddressSpace& space) {
  const auto maps = [&space](u64 address, const Frame* frame) {
    const PageEntry entry = space.pages().find(address);
    return entry.frame() == frame && entry.allows(Access::execute);
  };
  for (auto active = active_.begin(); active != active_.end();) {
    const Page& page = *active->second;
    const bool is_same =
        maps(page.address, page.frames[0]) && (!page.is_seam() || maps(page.address + page_size, page.frames[1]));
    active = is_same ? std::next(active) : deactivate(active);
  }
}

void CodeCache::discard(Frame& frame, Range offsets) {
  const auto is_changed = [offsets](const std::shared_ptr<Page>& page) {
    if (offsets.size() == page_size) return true;
    for (u64 offset = offsets.start; offset < offsets.end; ++offset) {
      if (page->decoded[offset]) return true;
    }
    return false;
  };
  while (frame.holds_code) {
    const auto& pages = pages_by_frame_.at(&frame);
    const auto changed = std::ranges::find_if(pages, is_changed);
    if (changed == pages.end()) break;
    discard(std::shared_ptr(*changed));
  }
}

// Its records stay where they are until the cache is cleared, so the instruction that caused this can finish.
void CodeCache::discard(const std::shared_ptr<Page>& page) {
  if (const auto active = active_.find(page->key()); active != active_.end() && active->second == page.get()) {
    deactivate(active);
  }
  for (Frame* frame : page->frames) {
    const auto listed = pages_by_frame_.find(frame);
    if (listed == pages_by_frame_.end()) continue;
    std::erase(listed->second, page);
    if (listed->second.empty()) {
      frame->holds_code = false;
      pages_by_frame_.erase(listed);
    }
  }
  if (page->accelerator_index != 0) accelerator_->on_discard(page->accelerator_index);
  --page_count_;
  ++statistics_.code_pages_discarded;
}

void CodeCache::clear() {
  if (profiler_) profiler_->forget_blocks();
  deactivate({0, address_space_end});
  for (const auto& [frame, pages] : pages_by_frame_) frame->holds_code = false;
  pages_by_frame_.clear();
  if (accelerator_) accelerator_->on_clear();
  translator_.forget_instructions();
  record_count_ = 1;
  page_count_ = 0;
  ++generation_;
}

}  // namespace rex64::emu
