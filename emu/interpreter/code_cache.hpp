// The decoded blocks of a machine, and the links between them.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "emu/interpreter/accelerator.hpp"
#include "emu/interpreter/code_page.hpp"
#include "emu/interpreter/translator.hpp"
#include "emu/memory/range_set.hpp"
#include "emu/processor.hpp"
#include "host/pages.hpp"

namespace rex64::emu {

class Profiler;

// Blocks are kept by frame and address, so every process that maps the same code at the same place shares them.
// A page of blocks is *active* while the running address space is known to map it. Only active pages can be reached
// through the jump table or through links from other pages.
class CodeCache {
 public:
  CodeCache(Core& core, CpuModel model, ProcessorStatistics& statistics, bool is_large);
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

  // Empties the cache. The profiler, unless it is null, shapes all blocks from now on and adds its records to them.
  void set_profiler(Profiler* profiler);

  // Superinstructions cost a short program more to choose, and to page in, than they save it. They wait for this call.
  void warm_up() {
    if (!translator_.joins_records()) join_all_records();
  }

  void switch_to(const AddressSpace& space);
  void deactivate(Range range);
  void discard(Frame& frame, Range offsets);
  void clear();

  // The rest is for the accelerator, whose code lives and dies with these pages.
  void set_accelerator(Accelerator* accelerator) { accelerator_ = accelerator; }
  CodePage& activate(AddressSpace& space, u64 address, bool is_seam);  // Throws a Fault if it cannot be fetched.
  CodePage* active_page(u64 address, bool is_seam) const;
  bool is_jump_target(u64 address) const;  // A direct jump has been seen to go there.
  // A block of just these bytes of an active page. None if the cache is full, or they are a seam's.
  EntryPoint translate_stretch(u64 address, u32 size);

 private:
  using Page = CodePage;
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
  Translation translate_profiled(std::span<const u8> bytes, u64 address, BlockKind kind);
  ActivePages::iterator deactivate(ActivePages::iterator active);
  void discard(const std::shared_ptr<Page>& page);
  EntryPoint add_block(Page& page, u16 offset, std::span<const u8> bytes, BlockKind kind, bool is_listed);
  bool is_full() const;
  void join_all_records();

  Core& core_;
  ProcessorStatistics& statistics_;
  Accelerator* accelerator_ = nullptr;
  const u32 scale_;  // Of the limits.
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
  mutable std::array<Page*, 1024> lately_active_{};  // Spares a walk down the map.
  RangeSet barriers_;
  Profiler* profiler_ = nullptr;
};

}  // namespace rex64::emu
