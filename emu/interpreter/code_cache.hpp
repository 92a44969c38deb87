// The decoded blocks of a machine, and the links between them.
#pragma once

#include <bitset>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "emu/interpreter/translator.hpp"
#include "emu/memory/range_set.hpp"
#include "emu/processor.hpp"
#include "host/pages.hpp"

namespace rex64::emu {

// Blocks are kept by frame and address, so every process that maps the same code at the same place shares them.
// A page of blocks is *active* while the running address space is known to map it. Only active pages can be reached
// through the jump table or through links from other pages.
class CodeCache {
 public:
  CodeCache(Core& core, CpuModel model, ProcessorStatistics& statistics);
  CodeCache(const CodeCache&) = delete;
  CodeCache& operator=(const CodeCache&) = delete;
  ~CodeCache() { clear(); }

  // Where to start for the instruction at `address`. Throws a Fault if it cannot be fetched.
  EntryPoint find(AddressSpace& space, u64 address) {
    const EntryPoint point = core_.jumps.find(address);
    return point ? point : find_and_remember(space, address);
  }
  EntryPoint find_single(AddressSpace& space, u64 address);
  // As find(), for the target of a direct jump, which goes straight there from now on.
  EntryPoint link(AddressSpace& space, const Record& jump);

  const Origin& origin(const Record& record) const { return origins_[&record - records_]; }
  // Changes whenever records may have stopped being valid for the running address space.
  u64 generation() const { return generation_; }

  // No block runs into these addresses, so execution gets there only through a slow path. Ask only for single steps
  // there. Setting them empties the cache.
  void set_barriers(RangeSet barriers);
  bool is_barrier(u64 address) const { return !barriers_.is_empty() && barriers_.contains(address); }

  // Superinstructions cost a short program more to choose, and to page in, than they save it. They wait for this call.
  void warm_up() {
    if (!translator_.joins_records()) join_all_records();
  }

  void switch_to(const AddressSpace& space);
  void deactivate(Range range);
  void discard(Frame& frame, Range offsets);

 private:
  struct Block {
    u16 start;  // Offsets in the page.
    u16 end;
    u32 first_record;
  };
  struct Entry {
    u16 key;  // The offset in the page; a single step's has page_size added.
    EntryPoint point;
  };
  // The code of one page, or the *seam*: instructions that start in one page and end in the next.
  struct Page {
    u64 address = 0;
    std::array<Frame*, 2> frames{};  // The second is a seam's.
    std::bitset<page_size> decoded;  // For a seam, bytes of both pages: they cannot have the same offsets.
    std::vector<Block> blocks;
    std::vector<Entry> entries;  // Sorted.
    std::vector<u32> linked_from;

    bool is_seam() const { return frames[1] != nullptr; }
    u64 key() const { return address + is_seam(); }
  };
  struct Found {
    Page* page;
    EntryPoint point;
  };
  using ActivePages = std::map<u64, Page*>;  // By Page::key().

  EntryPoint find_and_remember(AddressSpace& space, u64 address);
  Found find_slowly(AddressSpace& space, u64 address, bool is_single);
  EntryPoint find_in(Page& page, u16 offset, bool is_single);
  EntryPoint find_within_blocks(const Page& page, u16 offset) const;
  EntryPoint translate(Page& page, u16 offset, bool is_single);
  Page& activate(AddressSpace& space, u64 address, bool is_seam);
  ActivePages::iterator deactivate(ActivePages::iterator active);
  void discard(const std::shared_ptr<Page>& page);
  void join_all_records();
  void clear();

  Core& core_;
  ProcessorStatistics& statistics_;
  Translator translator_;
  host::Pages record_memory_;
  host::Pages origin_memory_;
  Record* records_;
  Origin* origins_;
  u32 record_count_ = 1;  // The first is never used, so that zero can mean none.
  u64 generation_ = 0;
  u32 page_count_ = 0;
  std::unordered_map<Frame*, std::vector<std::shared_ptr<Page>>> pages_by_frame_;
  ActivePages active_;
  RangeSet barriers_;
};

}  // namespace rex64::emu
