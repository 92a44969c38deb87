#include "emu/native/compiler.hpp"

#include <cstring>

#include "emu/native/trace_writer.hpp"

namespace rex64::emu::native {
namespace {

// When either limit is near, all code is dropped. With the sites, that bounds the tier at about 90 MiB.
constexpr std::size_t max_code_size = 32 << 20;
constexpr std::size_t most_bytes_for_trace = 128 << 10;
constexpr u32 most_sites_for_trace = 8 * Trace::max_instructions;

}  // namespace

Compiler::Compiler(const Workshop& shop, CodeCache& cache, CpuModel model, ProcessorStatistics& statistics)
    : shop_(shop),
      cache_(cache),
      statistics_(statistics),
      reader_(model, cache, shop.out),
      memory_(max_code_size),
      pages_(1) {
  shop_.frame.table.initialise();
  sites_.reserve(Frame::max_sites);
}

Entrance Compiler::write_doors(Dispatcher dispatcher, void* context) {
  memory_.append(std::array<u8, 16>{});  // Sanitizers read what comes before a function.
  const u8* const way_in = memory_.end();
  shop_.out.start(way_in);
  way_out_ = shop_.out.write_doors(dispatcher, context);
  memory_.append(shop_.out.finish());
  first_trace_ = memory_.end();
  return memory_.commit() ? reinterpret_cast<Entrance>(const_cast<u8*>(way_in)) : nullptr;
}

Compiler::Found Compiler::find_entry(AddressSpace& space, u64 address) {
  const auto offset = static_cast<u16>(page_offset(address));
  u32 index = cache_.activate(space, address, false).accelerator_index;
  if (index != 0 && pages_[index]->seam_offset == offset)
    index = cache_.activate(space, address, true).accelerator_index;
  return {index, index != 0 ? pages_[index]->find(offset) : nullptr};
}

const u8* Compiler::find(AddressSpace& space, u64 address) {
  if (const u8* const code = shop_.frame.table.find(address)) return code;
  const auto [page, entry] = find_entry(space, address);
  if (!entry) return nullptr;
  const u8* const code = entry->after_call ? entry->after_call : entry->code;
  shop_.frame.table.insert(address, code);
  pages_[page]->note_in_table(entry->offset);
  return code;
}

const u8* Compiler::link(AddressSpace& space, u32 site) {
  const auto [page, entry] = find_entry(space, sites_[site].address);
  if (!entry || (entry->reads_flags && sites_[site].may_pass_flags)) return nullptr;
  connect(site, entry->code, page);
  return entry->code;
}

void Compiler::connect(u32 site, const u8* code, u32 page) {
  shop_.frame.cells[site] = code;
  if (page != sites_[site].page) pages_[page]->linked_from.push_back(site);
  if (sites_[site].code && !std::exchange(sites_[site].awaits_patch, true)) unpatched_links_.push_back(site);
}

void Compiler::patch_links() {
  for (const u32 index : unpatched_links_) {
    Site& site = sites_[index];
    site.awaits_patch = false;
    const u8* const target = shop_.frame.cells[index];
    const std::optional<u32> bytes = target == way_out_ ? std::nullopt : shop_.out.redirect(site.code, target);
    if (!bytes) continue;
    std::memcpy(&site.unpatched_bytes, site.code - sizeof(u32), sizeof(u32));
    site.is_patched = true;
    memory_.patch(site.code - sizeof(u32), *bytes);
  }
  unpatched_links_.clear();
}

CompiledPage& Compiler::compiled(CodePage& page) {
  if (page.accelerator_index == 0) {
    page.accelerator_index = pages_.size();
    pages_.push_back(std::make_unique<CompiledPage>());
  }
  return *pages_[page.accelerator_index];
}

void Compiler::compile(u64 address) { compile(address, std::nullopt); }

void Compiler::compile_from(u32 site) {
  if (shop_.frame.cells[site] == way_out_) compile(sites_[site].address, site);
}

void Compiler::compile(u64 address, std::optional<u32> origin) {
  CodePage* page = cache_.active_page(address, false);
  if (!page || is_full()) return;
  CodePage::Buffer buffer;
  const auto offset = static_cast<u16>(page_offset(address));
  if (reader_.crosses_pages(page->bytes_from(offset, buffer), address)) {
    compiled(*page).seam_offset = offset;
    page = cache_.active_page(address, true);
    if (!page) return;
  }
  const Site* const from = origin ? &sites_[*origin] : nullptr;
  const std::span<const u8> bytes = page->bytes_from(offset, buffer);
  const bool is_shared = from && from->kind == Site::Kind::shared;
  const Trace& trace = reader_.read(bytes, address, compiled(*page), is_shared, from && from->may_pass_flags);
  if (trace.plans.empty() && !origin) return;
  page->mark_decoded(offset, trace.end - trace.start);

  const u8* const code = memory_.end();
  const std::size_t first_site = sites_.size();
  shop_.out.start(code);
  TraceWriter writer(shop_, trace, compiled(*page), sites_, from);
  writer.write();
  memory_.append(shop_.out.finish());

  for (std::size_t i = first_site; i < sites_.size(); ++i) {
    sites_[i].page = page->accelerator_index;
    shop_.frame.cells[i] = way_out_;
  }
  shop_.frame.table.erase(trace.end);  // Returns to there may have a better place to go now.
  if (origin) connect(*origin, code, page->accelerator_index);
  statistics_.instructions_compiled += trace.plans.size();
  statistics_.host_instructions_emitted += writer.usual_instruction_count();
}

void Compiler::commit() {
  if (memory_.has_changes() && !memory_.commit()) throw std::bad_alloc();
}

bool Compiler::is_full() const {
  return memory_.room() < most_bytes_for_trace || sites_.size() + most_sites_for_trace > Frame::max_sites ||
         pages_.size() > Frame::max_sites;
}

void Compiler::deactivate(u32 page, u64 address) {
  CompiledPage& leaving = *pages_[page];
  for (const u32 index : leaving.linked_from) {
    Site& site = sites_[index];
    shop_.frame.cells[index] = way_out_;
    if (std::exchange(site.is_patched, false)) memory_.patch(site.code - sizeof(u32), site.unpatched_bytes);
  }
  leaving.linked_from.clear();
  leaving.take_from_table([&](u16 offset) { shop_.frame.table.erase(address + offset); });
}

void Compiler::clear() {
  memory_.truncate(first_trace_);
  sites_.clear();
  pages_.resize(1);
  unpatched_links_.clear();
}

}  // namespace rex64::emu::native
