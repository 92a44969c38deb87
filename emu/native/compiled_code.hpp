// What is remembered of compiled code: where it can be entered, and where it leaves.
#pragma once

#include <bitset>

#include "emu/native/pending_flags.hpp"

namespace rex64::emu::native {

// A place where the flags are in the frame, the budget is settled and no temporary holds anything.
struct Entry {
  u16 offset = 0;           // Of the guest's instruction in its page.
  bool needs_flags = true;  // Or it replaces them before anything can look.
  bool reads_flags = false;
  const u8* code = nullptr;
  // If a call comes before the instruction: the host's call, which every copy of the guest's shares, and what follows
  // it.
  u64 called_from = 0;
  const u8* call = nullptr;
  const u8* after_call = nullptr;
};

// The compiled code of a page of the CodeCache. Jumps within it are direct, and those from other pages can be undone.
class CompiledPage {
 public:
  Entry* find(u16 offset) {
    return has_entry_[offset] ? &*std::ranges::lower_bound(entries_, offset, {}, &Entry::offset) : nullptr;
  }
  void add(const Entry& entry) {
    has_entry_[entry.offset] = true;
    entries_.insert(std::ranges::lower_bound(entries_, entry.offset, {}, &Entry::offset), entry);
  }

  // The entries that may be in the CodeTable.
  void note_in_table(u16 offset) {
    if (!is_in_table_[offset]) in_table_.push_back(offset);
    is_in_table_[offset] = true;
  }
  void take_from_table(auto erase) {
    for (const u16 offset : in_table_) erase(offset);
    in_table_.clear();
    is_in_table_.reset();
  }

  std::vector<u32> linked_from;    // Sites.
  std::optional<u16> seam_offset;  // Of an instruction that ends in the next page.

 private:
  std::bitset<page_size> has_entry_;
  std::vector<Entry> entries_;
  std::bitset<page_size> is_in_table_;
  std::vector<u16> in_table_;
};

// A way out of compiled code. It has all that is needed to make the guest's state exact.
struct Site {
  enum class Kind : u8 {
    interpret,  // The instruction needs the interpreter, this time.
    shared,     // A look at the TLB for several accesses failed. If that goes on, they get one each.
    side_exit,  // A branch that had never been taken. If that changes, it gets a trace of its own.
    link,       // A jump to code that was not compiled yet, or is in another page.
    stretch,    // Instructions that only the interpreter has. From here on, sites resume where they left.
    status,     // A condition needs the flags to be worked out.
    carry,
  };

  u64 address = 0;
  const u8* code = nullptr;  // The end of the jump that leads here, which for the last three is also where to resume.
  PendingFlags flags;
  Kind kind = Kind::interpret;
  bool may_pass_flags = false;  // If its target reads them, it gets a variant that knows how they were set.
  bool needs_status = false;    // After the stretch.
  bool awaits_patch = false;
  bool is_patched = false;
  i16 uncharged = 0;  // Instructions that have retired, but have not been taken from the budget.
  u16 visits = 0;
  u16 stretch_size = 0;
  u32 page = 0;
  u32 unpatched_bytes = 0;
  EntryPoint stretch{};
};

}  // namespace rex64::emu::native
