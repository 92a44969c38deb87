#include "emu/memory/memory_object.hpp"

#include <algorithm>
#include <cstring>

#include "emu/memory/journal.hpp"

namespace rex64::emu {
namespace {

// Calls `visit(frame, offset in the frame, bytes done, bytes here)` for each page of a transfer, until one is missing.
template <class Visit>
std::size_t for_each_piece(MemoryObject& object, u64 offset, std::size_t size, Visit visit) {
  std::size_t done = 0;
  while (done < size) {
    const u64 at = offset + done;
    Frame* const frame = object.frame_at(at);
    if (!frame || at >= object.size()) break;
    const auto count = std::min<u64>({size - done, page_size - page_offset(at), object.size() - at});
    visit(*frame, page_offset(at), done, count);
    done += count;
  }
  return done;
}

}  // namespace

MemoryObject::~MemoryObject() {
  if (memory_.journal()) memory_.journal()->on_object_end(*this);
  for (const auto& [offset, frame] : frames_) memory_.release(frame);
}

void MemoryObject::journal(Range offsets) const {
  if (memory_.journal()) memory_.journal()->on_object_change(*this, offsets);
}

Frame* MemoryObject::resident_frame(u64 offset) const {
  const auto resident = frames_.find(offset);
  return resident == frames_.end() ? nullptr : resident->second;
}

const u8* MemoryObject::peek(u64 offset) {
  const Frame* const frame = frame_at(offset);
  return frame ? frame->bytes : nullptr;
}

void MemoryObject::evict(u64 offset) {
  journal({offset, offset + page_size});
  if (const auto node = frames_.extract(offset)) memory_.release(node.mapped());
}

Frame* MemoryObject::frame_at(u64 offset) {
  offset = page_floor(offset);
  if (offset >= size_) refresh_size();
  if (offset >= size_) return nullptr;
  if (Frame* const resident = resident_frame(offset)) return resident;

  u8* const lent = lend(offset);
  Frame* const frame = lent ? memory_.borrow(lent) : memory_.allocate_zeroed();
  if (!lent && !load(offset, {frame->bytes, page_size})) {
    memory_.release(frame);
    return nullptr;
  }
  frames_.emplace(offset, frame);
  return frame;
}

void MemoryObject::resize(u64 size) {
  if (size < size_) {
    journal({size, page_ceiling(size_)});
    for (auto it = frames_.lower_bound(size); it != frames_.end(); it = frames_.erase(it)) memory_.release(it->second);
    if (const auto last = frames_.find(page_floor(size)); last != frames_.end() && !last->second->is_borrowed) {
      memory_.announce_write(*last->second, {page_offset(size), page_size});
      std::fill(last->second->bytes + page_offset(size), last->second->bytes + page_size, 0);
    }
  }
  if (std::exchange(size_, size) != size && memory_.journal()) memory_.journal()->on_object_resized(*this);
}

std::size_t MemoryObject::read(u64 offset, std::span<u8> bytes) {
  return for_each_piece(*this, offset, bytes.size(), [&](Frame& frame, u64 start, std::size_t done, u64 count) {
    std::memcpy(bytes.data() + done, frame.bytes + start, count);
  });
}

std::size_t MemoryObject::write(u64 offset, std::span<const u8> bytes) {
  journal({offset, offset + bytes.size()});
  return for_each_piece(*this, offset, bytes.size(), [&](Frame& frame, u64 start, std::size_t done, u64 count) {
    memory_.announce_write(frame, {start, start + count});
    std::memmove(frame.bytes + start, bytes.data() + done, count);
  });
}

void MemoryObject::reload(Range offsets) {
  journal(offsets);
  for (auto it = frames_.lower_bound(page_floor(offsets.start)); it != frames_.end() && it->first < offsets.end; ++it) {
    const auto [page, frame] = *it;
    memory_.announce_write(*frame, {std::max(offsets.start, page) - page, std::min(offsets.end - page, page_size)});
    if (!frame->is_borrowed) load(page, {frame->bytes, page_size});
  }
}

void MemoryObject::punch_hole(Range offsets) {
  journal(offsets);
  auto it = frames_.lower_bound(offsets.start);
  while (it != frames_.end() && it->first + page_size <= offsets.end) {
    Frame& frame = *it->second;
    memory_.announce_write(frame, {0, page_size});
    if (frame.references == 1) {
      memory_.release(&frame);
      it = frames_.erase(it);
    } else {  // A page table still maps it.
      std::memset(frame.bytes, 0, page_size);
      ++it;
    }
  }
}

}  // namespace rex64::emu
