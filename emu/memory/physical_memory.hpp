// A machine's frames: the counted 4 KiB pieces of memory that pages map.
#pragma once

#include <deque>
#include <limits>
#include <new>
#include <vector>

#include "emu/memory/paging.hpp"
#include "host/pages.hpp"

namespace rex64::emu {

class AddressSpace;
class MemoryJournal;
class PageObserver;

struct alignas(16) Frame {
  u8* bytes = nullptr;
  u32 references = 0;
  bool is_borrowed = false;  // The bytes are a host mapping's, which a MemoryObject keeps alive.
  bool holds_code = false;   // Instructions were decoded from it, so the watcher hears of every write.
  bool has_aliases = false;  // It has been writable through a shared mapping, so at any address.
  bool is_guarded = false;   // The journal hears of the next write.

  // Whether a write must go through announce_write(), and so past the TLB.
  bool announces_writes() const { return holds_code || is_guarded; }
};

// Keeps what the processor has cached (translations, decoded code) true to memory.
class MemoryWatcher {
 public:
  virtual ~MemoryWatcher() = default;
  // The pages in `range` may now have other frames or fewer permissions.
  virtual void on_remap(const AddressSpace& space, Range range) = 0;
  // The pages in `range` keep their frames, but may have stopped being writable.
  virtual void on_write_protect(const AddressSpace& space, Range range) = 0;
  virtual void on_destroy(const AddressSpace& space) = 0;
  // The bytes at `offsets` of a frame that holds code are about to change.
  virtual void on_code_write(Frame& frame, Range offsets) = 0;
};

class MemoryLimitReached : public std::bad_alloc {
 public:
  const char* what() const noexcept override { return "the guest reached its memory limit"; }
};

class PhysicalMemory {
 public:
  explicit PhysicalMemory(u64 limit = std::numeric_limits<u64>::max());
  PhysicalMemory(const PhysicalMemory&) = delete;
  PhysicalMemory& operator=(const PhysicalMemory&) = delete;

  // Each of these gives a frame with one reference, or throws std::bad_alloc.
  Frame* allocate_zeroed();
  Frame* allocate_copy(const Frame& original);
  Frame* borrow(u8* bytes);

  // Stands in, copy-on-write, for anonymous pages that have only been read.
  Frame* zero_frame() const { return zero_frame_; }

  static Frame* retain(Frame* frame) {
    ++frame->references;
    return frame;
  }
  void release(Frame* frame);

  // Call this before writing to a frame's bytes.
  void announce_write(Frame& frame, Range offsets) const {
    if (frame.is_guarded) lift_guard(frame);
    if (frame.holds_code) watcher_->on_code_write(frame, offsets);
  }

  // Counts memory that is held for the guest outside frames (page tables, pipe buffers) towards the limit.
  void charge(u64 bytes);
  void refund(u64 bytes) { in_use_ -= bytes; }

  u64 limit() const { return limit_; }
  void set_limit(u64 limit) { limit_ = limit; }
  u64 in_use() const { return in_use_; }
  u64 room() const { return limit_ > in_use_ ? limit_ - in_use_ : 0; }
  u64 peak() const { return peak_; }

  MemoryWatcher* watcher() const { return watcher_; }
  void set_watcher(MemoryWatcher* watcher) { watcher_ = watcher; }
  PageObserver* observer() const { return observer_; }
  void set_observer(PageObserver* observer) { observer_ = observer; }
  MemoryJournal* journal() const { return journal_; }
  void set_journal(MemoryJournal* journal) { journal_ = journal; }

 private:
  void lift_guard(Frame& frame) const;
  Frame* take_free_frame();
  Frame* take_fresh_frame();

  u64 limit_;
  u64 in_use_ = 0;
  u64 peak_ = 0;
  std::vector<host::Pages> chunks_;
  std::span<u8> untouched_;  // The end of the newest chunk.
  std::deque<Frame> frames_;
  Frame* free_frames_ = nullptr;  // Linked through their first bytes, so that releasing never allocates.
  Frame* free_borrowers_ = nullptr;
  Frame* zero_frame_ = nullptr;
  MemoryWatcher* watcher_ = nullptr;
  PageObserver* observer_ = nullptr;
  MemoryJournal* journal_ = nullptr;
};

}  // namespace rex64::emu
