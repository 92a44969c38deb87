#include "api/history/past_state.hpp"

#include <algorithm>
#include <cstring>

namespace rex64::history {

PastState::PastState(Archive& archive, const Place& now, const Snapshot& snapshot)
    : archive_(archive), now_(now), threads_(snapshot.threads) {
  for (const auto& [id, kept] : snapshot.objects) objects_[id] = std::make_shared<PastObject>(archive, now, id, kept);
  for (const auto& [id, kept] : snapshot.spaces) restore(id, kept);
}

void PastState::restore(SpaceId id, const SpaceSnapshot& snapshot) {
  emu::AddressSpace& restored = address_space(id);
  if (snapshot.image) set_image(id, snapshot.image);
  restored.set_stack_limit(snapshot.stack_limit);
  for (auto [region, object_id] : snapshot.regions) {
    if (object_id.number != 0) region.object = object(object_id);
    restored.map(std::move(region));
  }
  for (const auto& [address, frame] : snapshot.pages) {
    if (frame.get()) {
      restored.adopt(address, frame.get());
    } else {
      restored.translate(address, emu::Access::read, emu::Rights::debugger);
    }
  }
}

Snapshot PastState::take_snapshot() {
  Snapshot snapshot{now_, threads_};
  for (const auto& [id, past_object] : objects_) snapshot.objects[id] = past_object->take_snapshot();
  const auto share = [this](emu::PageEntry& entry) {
    entry.make_copy_on_write();
    return FrameRef(archive_.pages().memory(), emu::PhysicalMemory::retain(entry.frame()));
  };
  for (const auto& [id, known] : spaces_) {
    snapshot.spaces.try_emplace(id, *known.memory.space, known.image, object_of, share);
  }
  return snapshot;
}

std::vector<Thread> PastState::list_threads() const {
  std::vector<Thread> listed;
  listed.reserve(threads_.size());
  for (const auto& [tid, thread] : threads_) listed.push_back({thread.pid, tid, thread.name});
  std::ranges::sort(listed, {}, [](const Thread& thread) { return std::pair(thread.pid, thread.tid); });
  return listed;
}

PastState::Space& PastState::space(SpaceId id) {
  Space& found = spaces_[id];
  if (!found.memory.space) found.memory.space = std::make_unique<emu::AddressSpace>(archive_.pages().memory());
  return found;
}

const std::shared_ptr<PastObject>& PastState::object(ObjectId id) {
  std::shared_ptr<PastObject>& found = objects_[id];
  if (!found) found = std::make_shared<PastObject>(archive_, now_, id);
  return found;
}

u64 PastState::resident_bytes() const {
  u64 bytes = 0;
  for (const auto& [id, known] : spaces_) bytes += known.memory.space->pages().present_pages() * emu::page_size;
  return bytes;
}

void PastState::set_image(SpaceId id, std::shared_ptr<const Image> image) {
  Space& loaded = space(id);
  loaded.memory.code = image->code;
  loaded.memory.stack_start = image->stack_start;
  loaded.image = std::move(image);
}

void PastState::apply(const event::ThreadSetUp& event, Payload name) {
  ThreadState& thread = threads_[event.tid];
  thread = {event.pid, event.space, {name.begin(), name.end()}, thread.cpu};
}

void PastState::apply(const event::RegistersChanged& event, Payload words) {
  u8* const cpu = reinterpret_cast<u8*>(&threads_.at(event.tid).cpu);
  for (; !words.empty(); words = words.subspan(1 + sizeof(u64))) {
    std::memcpy(cpu + words[0] * sizeof(u64), &words[1], sizeof(u64));
  }
}

void PastState::apply(const event::ProgramLoaded& event, Payload payload) {
  const Payload words = payload.first(event.auxiliary_words * sizeof(u64));
  const Payload path = payload.subspan(words.size());
  Image image{{{path.begin(), path.end()}, std::vector<u64>(event.auxiliary_words)}, event.code, event.stack_start};
  std::ranges::copy(words, reinterpret_cast<u8*>(image.program.auxiliary_vector.data()));
  set_image(event.space, std::make_shared<Image>(std::move(image)));
}

void PastState::apply(const event::Forked& event, Payload /*none*/) {
  spaces_[event.space].memory.space = address_space(event.parent).fork();
}

void PastState::apply(const event::Mapped& event, Payload name) {
  const auto label = [&](emu::Region& region) {
    region.grows_down = event.grows_down;
    region.attributes = event.attributes;
    region.name.assign(name.begin(), name.end());
  };
  if (event.keeps_pages) return address_space(event.space).relabel(event.range, label);
  emu::Region region{event.range, event.protection, nullptr, event.offset, event.is_shared};
  if (event.object.number != 0) region.object = object(event.object);
  label(region);
  address_space(event.space).map(std::move(region));
}

void PastState::apply(const event::SpaceChanged& event, Payload /*none*/) {
  emu::AddressSpace& changed = address_space(event.space);
  switch (event.kind) {
    using enum emu::SpaceChange::Kind;
    case destroy:
      spaces_.erase(event.space);
      break;
    case unmap:
      return changed.unmap(event.range);
    case protect:
      return changed.protect(event.range, event.protection);
    case discard:
      return changed.discard(event.range);
    case move:
      return changed.move(event.range, event.number);
    case limit_stack:
      return changed.set_stack_limit(event.number);
    case touch:
      for (u64 page = event.range.start; page != event.range.end; page += emu::page_size) {
        changed.translate(page, event.access, event.rights);
      }
      break;
    case fork:
    case map:
    case relabel:
    case write:
      break;  // They have events of their own.
  }
}

void PastState::apply(const event::Written& event, Payload bytes) {
  std::ignore = address_space(event.space).write(event.address, bytes, emu::Rights::debugger);
}

}  // namespace rex64::history
