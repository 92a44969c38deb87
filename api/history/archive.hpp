// What has been recorded, kept within its limits: the log, the snapshots and their frames.
#pragma once

#include <set>

#include "api/history/log.hpp"
#include "api/history/snapshot.hpp"
#include "rex64/history.hpp"

namespace rex64::history {

class Archive {
 public:
  explicit Archive(const HistoryLimits& limits);

  Log& log() { return log_; }
  PageStore& pages() { return pages_; }
  HistoryLimits usage() const;

  // The end of the record.
  const Place& present() const { return present_; }
  void set_present(const Place& place);
  // Whether anything has happened since then.
  bool has_news() const { return log_.end() != news_start_; }

  bool has_snapshots() const { return !snapshots_.empty(); }
  const Snapshot& oldest() const { return snapshots_.begin()->second.snapshot; }
  // The latest one before the position, or before that many instructions have run; null if there is none.
  const Snapshot* snapshot_before(Position position, u64 step = History::no_budget) const;
  void add(Snapshot snapshot);

  // Snapshots are thinned with their distance from the present and from here. A replay's own copy of the guest's memory
  // comes on top of the limit.
  void set_focus(const Place& place, u64 replay_bytes);
  void clear_focus();
  // Drops the snapshots whose log is lost, and thins the rest.
  void trim();
  // A guarded frame of the guest is about to change.
  void before_write(emu::Frame& live);

  // For a debugger, which in the past also reads files in places that nothing had touched by then.
  void note_object(ObjectId id, const emu::Region& region);
  void note_object_end(ObjectId id) { origins_.erase(id); }
  void log_sighting(ObjectId id, u64 offset, std::span<const u8> bytes);
  std::shared_ptr<emu::MemoryObject> origin_of(ObjectId id) const;
  // What the page held when it was next touched, or else holds now. Valid until the next call; null if unknown.
  const u8* untouched_page(ObjectId id, u64 offset, Position position);

 private:
  struct Kept {
    Snapshot snapshot;
    u64 bytes;
  };
  using Snapshots = std::map<Position, Kept>;

  // A page has come into the record.
  struct Sighting {
    ObjectId object;
    u64 offset;
    u64 entry;

    auto operator<=>(const Sighting&) const = default;
  };

  Snapshots::iterator least_useful();
  void drop(Snapshots::iterator kept);

  HistoryLimits limits_;
  Log log_;
  PageStore pages_;
  Place present_;
  u64 news_start_ = 0;
  Snapshots snapshots_;
  u64 snapshot_bytes_ = 0;
  std::optional<Place> focus_;
  u64 replay_bytes_ = 0;
  u64 known_log_start_ = 0;

  std::map<ObjectId, std::weak_ptr<emu::MemoryObject>> origins_;
  std::vector<std::shared_ptr<emu::MemoryObject>> programs_;  // They are still wanted when their processes have ended.
  std::set<Sighting> sightings_;
  std::vector<u8> page_;
};

}  // namespace rex64::history
