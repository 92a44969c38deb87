// A file or a piece of shared memory as it was. It has the pages that the record has given it, and no others.
#pragma once

#include "api/history/archive.hpp"

namespace rex64::history {

class PastObject final : public emu::MemoryObject {
 public:
  PastObject(Archive& archive, const Place& now, ObjectId id, const ObjectSnapshot& snapshot = {});

  ObjectId id() const { return id_; }
  // The present's object, if it is still there.
  std::shared_ptr<emu::MemoryObject> origin() const { return archive_.origin_of(id_); }

  // Without bytes, it loses the page.
  void set_page(u64 offset, std::span<const u8> bytes);
  void set_size(u64 size) { shown_size_ = size; }
  ObjectSnapshot take_snapshot();

  const u8* peek(u64 offset) override;

 private:
  bool load(u64 offset, std::span<u8> page) override;

  Archive& archive_;
  const Place& now_;
  ObjectId id_;
  u64 shown_size_;  // Only a debugger needs it: a page that the guest could not reach is not in the record.
  std::map<u64, FrameRef> pages_;  // Snapshots share these, so mappings get copies.
};

}  // namespace rex64::history
