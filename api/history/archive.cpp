#include "api/history/archive.hpp"

#include <algorithm>

namespace rex64::history {
namespace {

constexpr u64 most_log_memory = 16 << 20;
constexpr std::size_t most_snapshots = 1000;
constexpr std::size_t enough_snapshots = 16;
constexpr std::size_t most_programs = 128;  // Each holds a descriptor of the host's.
constexpr u64 bytes_per_sighting = 64;

u64 distance(const Place& a, const Place& b) { return std::max(a.cost(), b.cost()) - std::min(a.cost(), b.cost()); }

}  // namespace

Archive::Archive(const HistoryLimits& limits)
    : limits_(limits),
      log_(std::min(limits.memory / 4, limits.disk == 0 ? limits.memory : most_log_memory), limits.disk) {}

HistoryLimits Archive::usage() const {
  const u64 memory =
      log_.bytes_in_memory() + pages_.bytes_in_use() + snapshot_bytes_ + sightings_.size() * bytes_per_sighting;
  return {memory - std::min(memory, replay_bytes_), log_.bytes_on_disk()};
}

void Archive::set_present(const Place& place) {
  present_ = place;
  news_start_ = log_.end();
}

const Snapshot* Archive::snapshot_before(Position position, u64 step) const {
  for (auto kept = snapshots_.lower_bound(position); kept != snapshots_.begin();) {
    const Snapshot& snapshot = (--kept)->second.snapshot;
    if (snapshot.place.step < step) return &snapshot;
  }
  return nullptr;
}

void Archive::add(Snapshot snapshot) {
  const u64 bytes = snapshot.bytes();
  const Position position = snapshot.place.position;
  if (snapshots_.try_emplace(position, Kept{std::move(snapshot), bytes}).second) snapshot_bytes_ += bytes;
}

void Archive::set_focus(const Place& place, u64 replay_bytes) {
  focus_ = place;
  replay_bytes_ = replay_bytes;
}

void Archive::clear_focus() {
  focus_.reset();
  replay_bytes_ = 0;
}

void Archive::trim() {
  if (std::exchange(known_log_start_, log_.start()) != log_.start()) {
    while (has_snapshots() && oldest().place.position.entry < log_.start()) drop(snapshots_.begin());
    std::erase_if(sightings_, [&](const auto& sighting) { return sighting.entry < log_.start(); });
  }
  const auto room = [this] {
    return snapshots_.size() > enough_snapshots ? std::min(limits_.preferred_memory, limits_.memory) : limits_.memory;
  };
  while (snapshots_.size() > 1 && (snapshots_.size() > most_snapshots || usage().memory > room())) {
    drop(least_useful());
    if (snapshots_.size() == 1) pages_.drop_unused();
  }
}

// Never the oldest, which alone leads to the start. What is left lies ever further apart, away from where we are.
Archive::Snapshots::iterator Archive::least_useful() {
  const auto worth = [this](Snapshots::iterator kept) {
    const Place& place = kept->second.snapshot.place;
    const Place& next = std::next(kept) == snapshots_.end() ? present_ : std::next(kept)->second.snapshot.place;
    const u64 gap = distance(std::prev(kept)->second.snapshot.place, next);
    const u64 remoteness = std::min(distance(place, present_), distance(place, focus_.value_or(present_)));
    return static_cast<double>(gap) / static_cast<double>(remoteness + 1);
  };
  auto least = std::next(snapshots_.begin());
  double least_worth = worth(least);
  for (auto kept = std::next(least); kept != snapshots_.end(); ++kept) {
    if (const double candidate = worth(kept); candidate < least_worth) {
      least = kept;
      least_worth = candidate;
    }
  }
  return least;
}

void Archive::drop(Snapshots::iterator kept) {
  snapshot_bytes_ -= kept->second.bytes;
  snapshots_.erase(kept);
}

// When even the oldest snapshot has grown too large, the history has to start again.
void Archive::before_write(emu::Frame& live) {
  bool is_lost = false;
  try {
    if (!pages_.before_write(live)) return;
    trim();
    is_lost = usage().memory > limits_.memory;
  } catch (const std::bad_alloc&) {
    is_lost = true;
  }
  while (is_lost && has_snapshots()) drop(snapshots_.begin());
}

void Archive::note_object(ObjectId id, const emu::Region& region) {
  origins_.try_emplace(id, region.object);
  const bool is_program = id.is_file && region.protection.execute && !region.is_shared;
  if (is_program && programs_.size() < most_programs && std::ranges::count(programs_, region.object) == 0) {
    programs_.push_back(region.object);
  }
}

// A debugger's first look at a page is no news, so that a step back and a step forward lead to the present again.
void Archive::log_sighting(ObjectId id, u64 offset, std::span<const u8> bytes) {
  const bool is_quiet = !has_news();
  sightings_.insert({id, offset, log_.end()});
  log_.append(event::ObjectPage{id, offset}, bytes);
  if (is_quiet) news_start_ = log_.end();
}

std::shared_ptr<emu::MemoryObject> Archive::origin_of(ObjectId id) const {
  const auto origin = origins_.find(id);
  return origin == origins_.end() ? nullptr : origin->second.lock();
}

const u8* Archive::untouched_page(ObjectId id, u64 offset, Position position) {
  const auto next = sightings_.lower_bound({id, offset, position.entry});
  if (next != sightings_.end() && next->object == id && next->offset == offset) {
    log_.read_payload(log_.entry_at(next->entry), page_);
    return page_.data();
  }
  if (const auto origin = origin_of(id)) return origin->peek(offset);
  return id.is_file ? nullptr : pages_.memory().zero_frame()->bytes;
}

}  // namespace rex64::history
