// The frames of snapshots and of replays. They are apart from the guest's, whose tables and limit they leave alone.
#pragma once

#include <unordered_map>
#include <utility>

#include "emu/memory/physical_memory.hpp"

namespace rex64::history {

// One reference to a frame, or none.
class FrameRef {
 public:
  FrameRef() = default;
  // Takes over a reference that the caller has.
  FrameRef(emu::PhysicalMemory& memory, emu::Frame* frame) : memory_(&memory), frame_(frame) {}
  FrameRef(const FrameRef& other)
      : memory_(other.memory_), frame_(other.frame_ ? emu::PhysicalMemory::retain(other.frame_) : nullptr) {}
  FrameRef(FrameRef&& other) noexcept : memory_(other.memory_), frame_(std::exchange(other.frame_, nullptr)) {}
  FrameRef& operator=(FrameRef other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~FrameRef() {
    if (frame_) memory_->release(frame_);
  }

  emu::Frame* get() const { return frame_; }

 private:
  emu::PhysicalMemory* memory_ = nullptr;
  emu::Frame* frame_ = nullptr;
};

// A snapshot's frame borrows the bytes of the guest's own, and gets a copy only when those are about to change.
class PageStore {
 public:
  emu::PhysicalMemory& memory() { return memory_; }
  u64 bytes_in_use() const { return memory_.in_use() + borrowers_.size() * bytes_per_borrower; }
  u64 copies_made() const { return copies_made_; }

  // What a frame of the guest holds now. It guards the frame, so flush the TLB afterwards.
  FrameRef keep(emu::Frame& live) {
    live.is_guarded = true;
    if (const auto known = borrowers_.find(&live); known != borrowers_.end()) return known->second;
    return borrowers_[&live] = FrameRef(memory_, memory_.borrow(live.bytes));
  }

  FrameRef copy(const u8* bytes) { return {memory_, memory_.allocate_copy({.bytes = const_cast<u8*>(bytes)})}; }

  // Returns whether that took a copy.
  bool before_write(emu::Frame& live) {
    const auto borrower = borrowers_.extract(&live);
    emu::Frame* const frame = borrower ? borrower.mapped().get() : nullptr;
    if (!frame || frame->references == 1) return false;
    const FrameRef spare = copy(frame->bytes);
    std::swap(frame->bytes, spare.get()->bytes);
    std::swap(frame->is_borrowed, spare.get()->is_borrowed);
    ++copies_made_;
    return true;
  }

  void drop_unused() {
    std::erase_if(borrowers_, [](const auto& borrower) { return borrower.second.get()->references == 1; });
  }

 private:
  static constexpr u64 bytes_per_borrower = 56;  // A node and a bucket.

  emu::PhysicalMemory memory_;
  std::unordered_map<const emu::Frame*, FrameRef> borrowers_;  // By the guest's frame.
  u64 copies_made_ = 0;
};

}  // namespace rex64::history
