// Keeps the compiled code: adds traces to it, links them, and undoes links when a page goes away.
#pragma once

#include "emu/native/code_memory.hpp"
#include "emu/native/trace.hpp"

namespace rex64::emu::native {

class Compiler {
 public:
  Compiler(const Workshop& shop, CodeCache& cache, CpuModel model, ProcessorStatistics& statistics);

  // Gives null if the host refuses executable memory.
  Entrance write_doors(Dispatcher dispatcher, void* context);

  // These two throw a Fault if the instruction cannot be fetched.
  const u8* find(AddressSpace& space, u64 address);
  const u8* link(AddressSpace& space, u32 site);  // Also null if the site should get a trace of its own.

  // Each does nothing unless the page is active. The code can be found after commit().
  void compile(u64 address);
  void compile_from(u32 site);
  void commit();

  // Makes the jumps of the latest links direct. Till then they go through their cells.
  void patch_links();
  std::size_t code_size() const { return memory_.end() - first_trace_; }

  Site& site(u32 index) { return sites_[index]; }
  bool is_full() const;

  bool guards_floats() const { return shop_.guards_floats; }
  void start_guarding_floats() { shop_.guards_floats = true; }  // The cache must be cleared too.

  void deactivate(u32 page, u64 address);
  void discard(u32 page) { pages_[page].reset(); }
  void clear();

 private:
  struct Found {
    u32 page = 0;
    const Entry* entry = nullptr;
  };

  Found find_entry(AddressSpace& space, u64 address);
  CompiledPage& compiled(CodePage& page);
  void compile(u64 address, std::optional<u32> origin);
  void connect(u32 site, const u8* code, u32 page);

  Workshop shop_;
  CodeCache& cache_;
  ProcessorStatistics& statistics_;
  TraceReader reader_;
  CodeMemory memory_;
  const u8* way_out_ = nullptr;
  const u8* first_trace_ = nullptr;
  std::vector<Site> sites_;
  std::vector<std::unique_ptr<CompiledPage>> pages_;  // The first is never used.
  std::vector<u32> unpatched_links_;
};

}  // namespace rex64::emu::native
