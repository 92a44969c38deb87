#include "api/history/memory_recorder.hpp"

#include <algorithm>

#include "syscalls/files/page_cache.hpp"

namespace rex64::history {
namespace {

using Change = emu::SpaceChange::Kind;

constexpr u64 largest_write = 64 << 10;  // Of one event.

}  // namespace

MemoryRecorder::MemoryRecorder(emu::PhysicalMemory& memory, Archive& archive, Culprit culprit)
    : memory_(memory), archive_(archive), culprit_(std::move(culprit)) {
  memory_.set_journal(this);
}

MemoryRecorder::~MemoryRecorder() {
  memory_.set_journal(nullptr);
  flush_tlb();
}

MemoryRecorder::Space& MemoryRecorder::find(const emu::AddressSpace& space) {
  Space& known = spaces_[&space];
  if (known.id == 0) known.id = ++spaces_seen_;
  return known;
}

void MemoryRecorder::adopt(const emu::AddressSpace& space) {
  if (spaces_.contains(&space)) return;
  find(space);
  for (const auto& listed : space.regions().all()) {
    const emu::Region& region = listed.second;
    if (!region.object) continue;
    name_object(region);
    space.pages().for_each(region.range, [&](u64 address, emu::PageEntry& /*entry*/) {
      const u64 offset = region.offset_of(address);
      if (emu::Frame* const frame = region.object->resident_frame(offset)) on_object_page(region, offset, *frame);
    });
  }
}

void MemoryRecorder::on_change(const emu::AddressSpace& space, const emu::SpaceChange& change) {
  if (change.kind == Change::touch && is_processor_running_) return;
  if (change.kind == Change::write) return note_write(space, change.range);
  const SpaceId id = find(space).id;
  const event::SpaceChanged plain{id,           change.kind,  change.protection, change.access, change.rights,
                                  change.range, change.number};
  if (change.kind == Change::touch) return note_touch(plain);

  flush();
  if (change.kind == Change::fork) {
    archive_.log().append(event::Forked{id, find(*change.parent).id});
  } else if (change.kind == Change::map) {
    log_region(id, *change.region, change.range, false);
  } else if (change.kind == Change::relabel) {
    const auto [start, end] = change.range;
    for (const emu::Region* region = space.regions().find_from(start); region && region->range.start < end;
         region = space.regions().find_from(region->range.end)) {
      log_region(id, *region, {std::max(region->range.start, start), std::min(region->range.end, end)}, true);
    }
  } else {
    archive_.log().append(plain);
  }
  if (change.kind == Change::destroy) spaces_.erase(&space);
}

void MemoryRecorder::note_touch(const event::SpaceChanged& touch) {
  event::SpaceChanged* const last = touches_.empty() ? nullptr : &touches_.back();
  if (last && last->space == touch.space && last->access == touch.access && last->rights == touch.rights &&
      last->range.end == touch.range.start) {
    last->range.end = touch.range.end;
  } else {
    touches_.push_back(touch);
  }
}

void MemoryRecorder::note_write(const emu::AddressSpace& space, emu::Range range) {
  if (!writes_.empty() && writes_.back().space == &space && writes_.back().write.range.end == range.start) {
    writes_.back().write.range.end = range.end;
  } else {
    writes_.push_back({&space, {culprit_(), {range.start, range.end}}});
  }
}

void MemoryRecorder::on_unwritten(u64 size) {
  while (size > 0 && !writes_.empty()) {
    AddressRange& range = writes_.back().write.range;
    const u64 part = std::min(size, range.end - range.start);
    range.end -= part;
    size -= part;
    if (range.end == range.start) writes_.pop_back();
  }
}

ObjectId MemoryRecorder::name_object(const emu::Region& region) {
  ObjectId& id = objects_[region.object.get()].id;
  if (id.number == 0) {
    id = {++objects_seen_, dynamic_cast<sys::FileContents*>(region.object.get()) != nullptr};
    on_object_resized(*region.object);
  }
  archive_.note_object(id, region);
  return id;
}

void MemoryRecorder::log_region(SpaceId space, const emu::Region& region, emu::Range range, bool keeps_pages) {
  archive_.log().append(event::Mapped{.space = space,
                                      .object = region.object ? name_object(region) : ObjectId{},
                                      .attributes = region.attributes,
                                      .range = range,
                                      .offset = region.offset,
                                      .protection = region.protection,
                                      .is_shared = region.is_shared,
                                      .grows_down = region.grows_down,
                                      .keeps_pages = keeps_pages},
                        bytes_of(std::span(region.name)));
}

// A page that a run brings in is logged before that run, since a run is logged when it is over.
void MemoryRecorder::on_object_page(const emu::Region& region, u64 offset, emu::Frame& frame) {
  if (!objects_.contains(region.object.get())) name_object(region);
  if (!take_in(*region.object, offset, frame)) return;
  archive_.log_sighting(objects_.at(region.object.get()).id, offset, {frame.bytes, emu::page_size});
}

bool MemoryRecorder::take_in(const emu::MemoryObject& object, u64 offset, emu::Frame& frame) {
  shadows_.cover(frame, {&object, offset});
  return objects_.at(&object).pages.insert(offset).second;
}

// The pages leave the record while they change, and flush() puts back those that are left.
void MemoryRecorder::on_object_change(const emu::MemoryObject& object, emu::Range offsets) {
  const auto known = objects_.find(&object);
  if (known == objects_.end()) return;
  flush();
  std::set<u64>& pages = known->second.pages;
  for (auto page = pages.lower_bound(emu::page_floor(offsets.start)); page != pages.end() && *page < offsets.end;
       page = pages.erase(page)) {
    let_go(object, *page);
    changing_pages_.push_back({&object, *page});
  }
  if (!changing_pages_.empty()) flush_tlb();
}

void MemoryRecorder::on_object_resized(const emu::MemoryObject& object) {
  const auto known = objects_.find(&object);
  if (known != objects_.end()) archive_.log().append(event::ObjectSized{known->second.id, object.size()});
}

void MemoryRecorder::on_object_end(const emu::MemoryObject& object) {
  const auto known = objects_.find(&object);
  if (known == objects_.end()) return;
  // Its file's pages are gone by now. They were brought up to date when their last mapping went.
  std::erase_if(changing_pages_, [&](const FileShadows::Owner& page) { return page.object == &object; });
  for (const u64 offset : known->second.pages) let_go(object, offset);
  archive_.log().append(event::ObjectEnded{known->second.id});
  archive_.note_object_end(known->second.id);
  objects_.erase(known);
}

// The page goes back to showing its file.
void MemoryRecorder::let_go(const emu::MemoryObject& object, u64 offset) {
  emu::Frame& frame = *object.resident_frame(offset);
  if (!frame.is_borrowed) return;
  memory_.announce_write(frame, {0, emu::page_size});
  shadows_.uncover(frame);
}

void MemoryRecorder::on_guarded_write(emu::Frame& frame) {
  archive_.before_write(frame);
  shadows_.before_write(frame);
}

void MemoryRecorder::flush() {
  for (const auto [object, offset] : changing_pages_) {
    const event::ObjectPage page{objects_.at(object).id, offset};
    emu::Frame* const frame = object->resident_frame(offset);
    if (!frame) archive_.log().append(page);
    if (frame && take_in(*object, offset, *frame)) archive_.log().append(page, {frame->bytes, emu::page_size});
  }
  changing_pages_.clear();
  for (const event::SpaceChanged& touch : touches_) archive_.log().append(touch);
  touches_.clear();
  for (const Write& write : writes_) log_write(write);
  writes_.clear();
  if (shadows_.write_back()) flush_tlb();
}

void MemoryRecorder::log_write(const Write& write) {
  const auto& [at, range] = write.write;
  for (u64 address = range.start; address < range.end; address += largest_write) {
    bytes_.resize(std::min(largest_write, range.end - address));
    write.space->peek(address, bytes_);
    archive_.log().append(event::Written{find(*write.space).id, at.tid, at.address, address}, bytes_);
  }
  logged_writes_.push_back(write);
}

void MemoryRecorder::look_at_files(std::size_t most_pages) {
  flush();
  for (const auto [object, offset] : shadows_.find_changed(most_pages)) {
    on_object_change(*object, {offset, offset + emu::page_size});
    flush();
  }
}

void MemoryRecorder::flush_tlb() {
  for (const auto& [space, known] : spaces_) flush_writes(*space);
}

void MemoryRecorder::add_to(Snapshot& snapshot) {
  PageStore& store = archive_.pages();
  for (const auto& [object, known] : objects_) {
    auto& [size, pages] = snapshot.objects[known.id];
    size = object->size();
    pages.reserve(known.pages.size());
    for (const u64 offset : known.pages) pages.push_back({offset, store.keep(*object->resident_frame(offset))});
  }
  for (const auto& [space, known] : spaces_) {
    snapshot.spaces.try_emplace(
        known.id, *space, known.image, [this](const emu::Region& region) { return name_object(region); },
        [&](emu::PageEntry& entry) { return store.keep(*entry.frame()); });
  }
}

}  // namespace rex64::history
