#include "emu/memory/memory_object.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "emu/memory/journal.hpp"

namespace rex64::emu {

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

// It brings no page in, so reading a program's symbols takes none of the guest's memory.
std::size_t MemoryObject::read(u64 offset, std::span<u8> bytes) {
  if (offset + bytes.size() > size_) refresh_size();
  std::array<u8, page_size> loaded;
  std::size_t done = 0;
  for (u64 at = offset; done < bytes.size() && at < size_; at = offset + done) {
    const Frame* const frame = resident_frame(page_floor(at));
    const u8* const page = frame ? frame->bytes : lend(page_floor(at));
    if (!page) loaded.fill(0);
    if (!page && !load(page_floor(at), loaded)) break;
    const auto count = std::min<u64>({bytes.size() - done, page_size - page_offset(at), size_ - at});
    std::memcpy(&bytes[done], (page ? page : loaded.data()) + page_offset(at), count);
    done += count;
  }
  return done;
}

std::size_t MemoryObject::write(u64 offset, std::span<const u8> bytes) {
  journal({offset, offset + bytes.size()});
  std::size_t done = 0;
  for (u64 at = offset; done < bytes.size(); at = offset + done) {
    Frame* const frame = frame_at(at);
    if (!frame || at >= size_) break;
    const u64 start = page_offset(at);
    const auto count = std::min<u64>({bytes.size() - done, page_size - start, size_ - at});
    memory_.announce_write(*frame, {start, start + count});
    std::memmove(frame->bytes + start, &bytes[done], count);
    done += count;
  }
  return done;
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
