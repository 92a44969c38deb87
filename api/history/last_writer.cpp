#include "api/history/last_writer.hpp"

#include <algorithm>
#include <cstring>

namespace rex64::history {
namespace {

using Change = emu::SpaceChange::Kind;

AddressRange shifted(AddressRange range, u64 distance) { return {range.start + distance, range.end + distance}; }
AddressRange public_range(emu::Range range) { return {range.start, range.end}; }
AddressRange common_part(AddressRange a, AddressRange b) {
  return {std::max(a.start, b.start), std::min(a.end, b.end)};
}

struct Bytes {
  SpaceId space;
  AddressRange range;
};

class Search final : Observer {
 public:
  Search(Archive& archive, Replica& replica, const Snapshot& from, i32 tid, AddressRange range)
      : archive_(archive), replica_(replica), end_(from.place.position), bytes_{from.threads.at(tid).space, range} {
    for (const auto& [region, object] : from.spaces.at(bytes_.space).regions) {
      if (!region.is_shared || !region.range.contains(range.start)) continue;
      object_ = object;
      offsets_ = shifted(range, region.offset - region.range.start);
    }
  }

  std::optional<Writer> run() {
    while (const Snapshot* const snapshot = archive_.snapshot_before(end_)) {
      replica_.restore(*snapshot);
      found_ = std::monostate();
      are_places_stale_ = true;
      replica_.play({end_}, [this](const Log::Entry& entry, std::span<const u8> payload) {
        if (std::exchange(are_places_stale_, false)) find_places();
        std::visit([&](const auto& event) { inspect(event, payload); }, entry.event);
      });
      if (const auto* const writer = std::get_if<Writer>(&found_)) return *writer;
      const auto* const source = std::get_if<Source>(&found_);
      if (source) bytes_ = source->bytes;
      end_ = source ? source->before : snapshot->place.position;
    }
    return std::nullopt;
  }

 private:
  // The bytes came from elsewhere, by fork or mremap.
  struct Source {
    Bytes bytes;
    Position before;
  };

  bool is_shared() const { return object_.number != 0; }

  // Shared bytes can be written through each mapping of them.
  void find_places() {
    places_.clear();
    if (!is_shared()) places_.push_back(bytes_);
    for (const auto& [id, space] : replica_.state().spaces()) {
      for (const auto& [end, region] : space.memory.space->regions().all()) {
        if (!is_shared() || !region.is_shared || object_of(region) != object_) continue;
        const AddressRange range = shifted(offsets_, region.range.start - region.offset);
        const AddressRange shown{region.offset, region.offset_of(end)};
        if (shown.overlaps(offsets_)) places_.push_back({id, common_part(range, public_range(region.range))});
      }
    }
    Interest interest;
    for (const Bytes& place : places_) interest.writes.push_back(place.range);
    replica_.listen(this, interest);
  }

  bool is_hit(SpaceId space, AddressRange range) const {
    return std::ranges::any_of(places_,
                               [&](const Bytes& place) { return place.space == space && place.range.overlaps(range); });
  }

  // Of the syscall that the latest thread is in.
  Moment moment() const {
    if (replica_.state().threads().empty()) return {replica_.place().step};
    Moment at = replica_.view(0).at;
    at.address -= api::syscall_length;
    return at;
  }

  void on_step(const Step& step) override {
    const SpaceId space = replica_.state().threads().at(step.at.tid).space;
    for (const MemoryAccess& access : step.accesses) {
      const AddressRange range{access.address, access.address + access.size};
      if (access.is_write && is_hit(space, range)) found_ = Writer{Writer::Kind::instruction, step.at, range};
    }
  }

  void inspect(const event::Written& written, std::span<const u8> payload) {
    const AddressRange range{written.address, written.address + payload.size()};
    if (!is_hit(written.space, range)) return;
    const auto thread = replica_.state().threads().find(written.tid);
    const i32 pid = thread == replica_.state().threads().end() ? 0 : thread->second.pid;
    found_ =
        Writer{Writer::Kind::system, {replica_.place().step, pid, written.tid, written.instruction_address}, range};
  }

  void inspect(const event::Mapped& mapped, std::span<const u8> /*name*/) {
    if (!mapped.keeps_pages) note_new_pages(mapped.space, public_range(mapped.range));
  }

  void inspect(const event::Forked& forked, std::span<const u8> /*none*/) {
    are_places_stale_ = is_shared();
    if (!is_shared() && forked.space == bytes_.space) {
      found_ = Source{{forked.parent, bytes_.range}, replica_.place().position};
    }
  }

  void inspect(const event::SpaceChanged& change, std::span<const u8> /*none*/) {
    if (change.kind == Change::discard || change.kind == Change::unmap) {
      note_new_pages(change.space, public_range(change.range));
    }
    if (change.kind != Change::move) return;
    are_places_stale_ = is_shared();
    const u64 distance = change.number - change.range.start;
    if (!is_shared() && is_hit(change.space, shifted(public_range(change.range), distance))) {
      found_ = Source{{bytes_.space, shifted(bytes_.range, -distance)}, replica_.place().position};
    }
  }

  // The page is new to the record, or something has written to its file.
  void inspect(const event::ObjectPage& page, std::span<const u8> bytes) {
    const AddressRange offsets{page.offset, page.offset + bytes.size()};
    if (page.object != object_ || bytes.empty() || !offsets.overlaps(offsets_)) return;
    const auto [start, end] = common_part(offsets, offsets_);
    const emu::Frame* const before = replica_.state().object(object_)->frame_at(page.offset);
    const std::size_t skipped = start - page.offset;
    if (before && std::memcmp(before->bytes + skipped, &bytes[skipped], end - start) == 0) return;
    found_ = Writer{before ? Writer::Kind::system : Writer::Kind::mapping, moment(), bytes_.range};
  }

  void inspect(const auto& /*event*/, std::span<const u8> /*payload*/) {}

  void note_new_pages(SpaceId space, AddressRange range) {
    are_places_stale_ = is_shared();
    if (!is_shared() && is_hit(space, range)) found_ = Writer{Writer::Kind::mapping, moment(), range};
  }

  Archive& archive_;
  Replica& replica_;
  Position end_;  // All from here on has been searched.
  Bytes bytes_;
  ObjectId object_;  // These two, when they are shared.
  AddressRange offsets_;
  std::vector<Bytes> places_;
  bool are_places_stale_ = true;
  std::variant<std::monostate, Writer, Source> found_;  // The latest in the stretch that is being replayed.
};

}  // namespace

std::optional<Writer> find_last_writer(Archive& archive, Replica& replica, const Snapshot& from, i32 tid,
                                       AddressRange bytes) {
  return Search(archive, replica, from, tid, bytes).run();
}

}  // namespace rex64::history
