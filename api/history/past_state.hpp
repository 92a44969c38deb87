// The threads and memory of a moment in the past, and what each event does to them.
#pragma once

#include "api/history/past_object.hpp"
#include "syscalls/task.hpp"

namespace rex64::history {

// Its frames borrow from the guest's, so it must be gone before the guest runs again.
class PastState {
 public:
  struct Space {
    sys::Memory memory;
    std::shared_ptr<const Image> image;
  };

  // Whoever applies the events keeps `now` up to date.
  PastState(Archive& archive, const Place& now, const Snapshot& snapshot);
  Snapshot take_snapshot();

  Threads& threads() { return threads_; }
  std::vector<Thread> list_threads() const;
  const std::map<SpaceId, Space>& spaces() const { return spaces_; }
  Space& space(SpaceId id);
  const std::shared_ptr<PastObject>& object(ObjectId id);
  u64 resident_bytes() const;

  using Payload = std::span<const u8>;
  void apply(const event::ThreadSetUp& event, Payload name);
  void apply(const event::ThreadEnded& event, Payload /*none*/) { threads_.erase(event.tid); }
  void apply(const event::RegistersChanged& event, Payload words);
  void apply(const event::ProgramLoaded& event, Payload payload);
  void apply(const event::Forked& event, Payload /*none*/);
  void apply(const event::Mapped& event, Payload name);
  void apply(const event::SpaceChanged& event, Payload /*none*/);
  void apply(const event::Written& event, Payload bytes);
  void apply(const event::ObjectPage& event, Payload bytes) { object(event.object)->set_page(event.offset, bytes); }
  void apply(const event::ObjectSized& event, Payload /*none*/) { object(event.object)->set_size(event.size); }
  void apply(const event::ObjectEnded& event, Payload /*none*/) { objects_.erase(event.object); }

 private:
  emu::AddressSpace& address_space(SpaceId id) { return *space(id).memory.space; }
  void restore(SpaceId id, const SpaceSnapshot& snapshot);
  void set_image(SpaceId id, std::shared_ptr<const Image> image);

  Archive& archive_;
  const Place& now_;
  Threads threads_;
  std::map<ObjectId, std::shared_ptr<PastObject>> objects_;
  std::map<SpaceId, Space> spaces_;
};

inline ObjectId object_of(const emu::Region& region) {
  return region.object ? static_cast<const PastObject&>(*region.object).id() : ObjectId{};
}

}  // namespace rex64::history
