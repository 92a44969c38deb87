#include "api/history/snapshot.hpp"

namespace rex64::history {

SpaceSnapshot::SpaceSnapshot(const emu::AddressSpace& space, std::shared_ptr<const Image> loaded, const Namer& name,
                             const Keeper& keep)
    : image(std::move(loaded)), stack_limit(space.stack_limit()) {
  regions.reserve(space.regions().all().size());
  pages.reserve(space.pages().present_pages());
  for (const auto& listed : space.regions().all()) {
    const emu::Region& region = listed.second;
    regions.push_back({region, region.object ? name(region) : ObjectId{}});
    regions.back().region.object.reset();
    space.pages().for_each(region.range, [&](u64 address, emu::PageEntry& entry) {
      const emu::Frame* const source =
          region.object ? region.object->resident_frame(region.offset_of(address)) : space.memory().zero_frame();
      pages.push_back({address, entry.frame() == source ? FrameRef() : keep(entry)});
    });
  }
  flush_writes(space);
}

u64 Snapshot::bytes() const {
  constexpr u64 bytes_per_node = 64;
  u64 total = sizeof(Snapshot) + threads.size() * (bytes_per_node + sizeof(ThreadState));
  for (const auto& [id, space] : spaces) {
    total += bytes_per_node + sizeof space + space.pages.size() * sizeof(KeptPage);
    for (const auto& kept : space.regions) total += sizeof kept + kept.region.name.size();
  }
  for (const auto& [id, object] : objects) total += bytes_per_node + object.pages.size() * sizeof(KeptPage);
  return total;
}

void flush_writes(const emu::AddressSpace& space) {
  space.memory().watcher()->on_write_protect(space, {0, emu::address_space_end});
}

}  // namespace rex64::history
