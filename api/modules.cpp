#include "api/modules.hpp"

#include <algorithm>

#include "api/history/past_object.hpp"
#include "loader/elf.hpp"

namespace rex64::api {
namespace {

constexpr u64 most_bytes_kept = u64{1} << 30;  // Of all files together, since a guest can map any number.

// Empty unless the region maps code of the file.
std::optional<Module> module_at(const emu::Region& region, std::shared_ptr<const SymbolFile> file) {
  const auto segments = file->segments();
  const auto mapped = std::ranges::find_if(segments, [&](const Segment& segment) {
    return segment.executable && AddressRange{segment.file_offset, segment.file_offset + segment.file_size}.overlaps(
                                     {region.offset, region.offset_of(region.range.end)});
  });
  if (mapped == segments.end()) return std::nullopt;
  const u64 bias = (region.range.start - region.offset) - (mapped->range.start - mapped->file_offset);
  AddressRange range{~u64{0}, 0};
  for (const Segment& segment : segments) {
    range = {std::min(range.start, emu::page_floor(segment.range.start + bias)),
             std::max(range.end, emu::page_ceiling(segment.range.end + bias))};
  }
  return Module{region.name, bias, range, std::move(file)};
}

}  // namespace

std::shared_ptr<const SymbolFile> Modules::file_of(const std::shared_ptr<emu::MemoryObject>& object) {
  if (const auto* const past = dynamic_cast<const history::PastObject*>(object.get())) {
    const auto origin = past->origin();
    return origin ? file_of(origin) : std::make_shared<SymbolFile>(std::vector<u8>());
  }
  if (const auto known = files_.find(object); known != files_.end()) return known->second;
  std::erase_if(files_, [](const auto& entry) { return entry.first.expired(); });
  u64 room = most_bytes_kept;
  for (const auto& [owner, file] : files_) room -= std::min<u64>(room, file->contents().size());
  std::vector<u8> contents(loader::elf::magic.size());
  object->read(0, contents);
  if (std::ranges::equal(contents, loader::elf::magic) && object->size() <= room) {
    contents.resize(object->size());
    contents.resize(object->read(0, contents));
  }
  return files_[object] = std::make_shared<SymbolFile>(std::move(contents));
}

std::vector<Module> Modules::of(const sys::Memory& memory) {
  std::vector<Module> modules;
  for (const auto& [end, region] : memory.space->regions().all()) {
    if (!region.object || !region.protection.execute) continue;
    if (!modules.empty() && modules.back().range.contains(region.range.start)) continue;
    if (auto module = module_at(region, file_of(region.object))) modules.push_back(*std::move(module));
  }
  const auto program =
      std::ranges::find_if(modules, [&](const Module& module) { return module.range.contains(memory.code.start); });
  if (program != modules.end()) std::rotate(modules.begin(), program, program + 1);
  return modules;
}

}  // namespace rex64::api
