#include "api/history/past_object.hpp"

#include <algorithm>
#include <cstring>

namespace rex64::history {

PastObject::PastObject(Archive& archive, const Place& now, ObjectId id, const ObjectSnapshot& snapshot)
    : MemoryObject(archive.pages().memory(), std::numeric_limits<i64>::max()),
      archive_(archive),
      now_(now),
      id_(id),
      shown_size_(snapshot.size) {
  for (const auto& [offset, frame] : snapshot.pages) pages_.emplace_hint(pages_.end(), offset, frame);
}

void PastObject::set_page(u64 offset, std::span<const u8> bytes) {
  if (bytes.empty()) {
    pages_.erase(offset);
    evict(offset);
  } else {
    pages_[offset] = archive_.pages().copy(bytes.data());
    reload({offset, offset + emu::page_size});
  }
}

ObjectSnapshot PastObject::take_snapshot() {
  std::vector<KeptPage> kept;
  kept.reserve(pages_.size());
  for (auto& [offset, frame] : pages_) {
    const emu::Frame* const mapped = resident_frame(offset);
    if (mapped && mapped->has_aliases && std::memcmp(mapped->bytes, frame.get()->bytes, emu::page_size) != 0) {
      frame = archive_.pages().copy(mapped->bytes);
    }
    kept.push_back({offset, frame});
  }
  return {shown_size_, std::move(kept)};
}

const u8* PastObject::peek(u64 offset) {
  if (pages_.contains(offset)) return MemoryObject::peek(offset);
  return offset < shown_size_ ? archive_.untouched_page(id_, offset, now_.position) : nullptr;
}

bool PastObject::load(u64 offset, std::span<u8> page) {
  const auto known = pages_.find(offset);
  if (known != pages_.end()) std::copy_n(known->second.get()->bytes, page.size(), page.data());
  return known != pages_.end();
}

}  // namespace rex64::history
