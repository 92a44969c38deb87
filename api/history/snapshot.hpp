// All that a replay needs to start in the middle of a record: registers and memory, and nothing of the kernel.
#pragma once

#include <functional>
#include <map>

#include "api/history/events.hpp"
#include "api/history/page_store.hpp"
#include "emu/cpu_state.hpp"

namespace rex64::history {

// A point in the record. It is finer than a step, since much can happen between two instructions.
struct Position {
  u64 entry = 0;  // The next one of the log.
  u64 done = 0;   // If that is a run: how many of its instructions have retired.

  auto operator<=>(const Position&) const = default;
};

// Where a replay stands.
struct Place {
  Position position{};
  u64 step = 0;
  i32 tid = 0;               // Of the latest instruction or event.
  u32 words_sensed = 0;      // Of the run's payload.
  bool is_settling = false;  // The kernel is in the middle of a piece of work.
  bool has_told_breakpoint = false;

  // What it takes to replay up to here. A byte of the log costs about as much as an instruction.
  u64 cost() const { return step + position.entry; }
};

struct ThreadState {
  i32 pid = 0;
  SpaceId space = 0;
  std::string name;
  emu::CpuState cpu;
};
using Threads = std::map<i32, ThreadState>;

// What a debugger asks of the program in an address space.
struct Image {
  LoadedProgram program;
  emu::Range code;
  u64 stack_start = 0;
};

struct KeptPage {
  u64 start;       // An address, or an offset in an object.
  FrameRef frame;  // None when a read would bring it back: the page is still its object's, or zeroes.
};

struct SpaceSnapshot {
  struct KeptRegion {
    emu::Region region;  // Without its object.
    ObjectId object;
  };
  using Namer = std::function<ObjectId(const emu::Region&)>;
  using Keeper = std::function<FrameRef(emu::PageEntry&)>;

  // `keep` gets each page that the space has a frame of its own for. Writes must then miss the TLB, which is seen to.
  SpaceSnapshot(const emu::AddressSpace& space, std::shared_ptr<const Image> loaded, const Namer& name,
                const Keeper& keep);

  std::shared_ptr<const Image> image;
  u64 stack_limit;
  std::vector<KeptRegion> regions;
  std::vector<KeptPage> pages;
};

struct ObjectSnapshot {
  u64 size = 0;
  std::vector<KeptPage> pages{};
};

struct Snapshot {
  Place place;
  Threads threads;
  std::map<SpaceId, SpaceSnapshot> spaces{};
  std::map<ObjectId, ObjectSnapshot> objects{};

  // Without its frames. Taking and restoring it cost in proportion.
  u64 bytes() const;
};

// Makes the next write to each page of the space take the slow path.
void flush_writes(const emu::AddressSpace& space);

}  // namespace rex64::history
