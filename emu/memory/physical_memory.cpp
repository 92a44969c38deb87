#include "emu/memory/physical_memory.hpp"

#include <algorithm>
#include <cstring>

#include "emu/memory/journal.hpp"

namespace rex64::emu {
namespace {

// A small guest pays only for the pages that it touches. Past the first chunk, large host pages save faults.
constexpr std::size_t first_chunk_size = 2 << 20;
constexpr std::size_t chunk_size = 32 << 20;

}  // namespace

PhysicalMemory::PhysicalMemory(u64 limit) : limit_(limit) {
  zero_frame_ = take_fresh_frame();
  zero_frame_->references = 1;
}

void PhysicalMemory::charge(u64 bytes) {
  if (bytes > room()) throw MemoryLimitReached();
  in_use_ += bytes;
  peak_ = std::max(peak_, in_use_);
}

void PhysicalMemory::lift_guard(Frame& frame) const {
  frame.is_guarded = false;
  if (journal_) journal_->on_guarded_write(frame);
}

Frame* PhysicalMemory::take_free_frame() {
  Frame* const frame = free_frames_;
  std::memcpy(static_cast<void*>(&free_frames_), frame->bytes, sizeof(Frame*));
  return frame;
}

Frame* PhysicalMemory::take_fresh_frame() {
  if (untouched_.empty()) {
    const host::Pages& chunk = chunks_.empty() ? chunks_.emplace_back(first_chunk_size)
                                               : chunks_.emplace_back(chunk_size, host::Pages::Use::dense);
    untouched_ = {chunk.data(), chunk.size()};
  }
  Frame& frame = frames_.emplace_back(Frame{.bytes = untouched_.data()});
  untouched_ = untouched_.subspan(page_size);
  return &frame;
}

Frame* PhysicalMemory::allocate_zeroed() {
  charge(page_size);
  if (!free_frames_) return retain(take_fresh_frame());
  Frame* const frame = take_free_frame();
  std::memset(frame->bytes, 0, page_size);
  return retain(frame);
}

Frame* PhysicalMemory::allocate_copy(const Frame& original) {
  if (&original == zero_frame_) return allocate_zeroed();
  charge(page_size);
  Frame* const frame = free_frames_ ? take_free_frame() : take_fresh_frame();
  std::memcpy(frame->bytes, original.bytes, page_size);
  return retain(frame);
}

Frame* PhysicalMemory::borrow(u8* bytes) {
  charge(sizeof(Frame));
  Frame* frame = free_borrowers_;
  if (frame) {
    free_borrowers_ = reinterpret_cast<Frame*>(frame->bytes);
  } else {
    frame = &frames_.emplace_back();
  }
  *frame = {.bytes = bytes, .is_borrowed = true};
  return retain(frame);
}

void PhysicalMemory::release(Frame* frame) {
  if (--frame->references > 0) return;
  announce_write(*frame, {0, page_size});
  if (frame->is_borrowed) {
    refund(sizeof(Frame));
    frame->bytes = reinterpret_cast<u8*>(std::exchange(free_borrowers_, frame));
  } else {
    refund(page_size);
    frame->has_aliases = false;
    std::memcpy(frame->bytes, static_cast<void*>(&free_frames_), sizeof(Frame*));
    free_frames_ = frame;
  }
}

}  // namespace rex64::emu
