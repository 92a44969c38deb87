// What a record is made of. Instructions are run again in a replay; everything else that happened is one of these.
#pragma once

#include <variant>

#include "emu/memory/journal.hpp"
#include "rex64/observer.hpp"

namespace rex64::history {

using SpaceId = u32;

// Names an emu::MemoryObject. The number 0 is none.
struct ObjectId {
  u32 number = 0;
  bool is_file = false;  // Otherwise its pages start as zeroes.

  auto operator<=>(const ObjectId&) const = default;
};

// Each may be followed by a payload of bytes.
namespace event {

// The processor has run. The payload has the words that RDTSC and RDRAND gave.
struct Run {
  enum class Ending : u8 {
    budget,
    call,   // The last instruction, a syscall or a trap, has left work for the kernel.
    fault,  // The one after it could not complete.
  };

  u64 first_step;
  u64 retired;
  u64 rip;  // Afterwards. A replay checks both, and rcx tells whether a string instruction has paused.
  u64 rcx;
  i32 tid;
  Ending ending;
};

// The kernel has finished a piece of work, so here the machine can stop.
struct Settled {};

// A thread is new, or has another name or address space. The payload is the name.
struct ThreadSetUp {
  i32 tid;
  i32 pid;
  SpaceId space;
};
struct ThreadEnded {
  i32 tid;
};
// The payload has the words of the emu::CpuState that have changed, each after a byte with its index.
struct RegistersChanged {
  i32 tid;
};

// The payload is the auxiliary vector, and then the program's path.
struct ProgramLoaded {
  SpaceId space;
  u32 auxiliary_words;
  emu::Range code;
  u64 stack_start;
};
struct Forked {
  SpaceId space;
  SpaceId parent;
};
// The payload is the region's name.
struct Mapped {
  SpaceId space;
  ObjectId object;
  u32 attributes;
  emu::Range range;
  u64 offset;
  emu::Protection protection;
  bool is_shared;
  bool grows_down;
  bool keeps_pages;  // Only the labels of what was there have changed.
};
// Any kind of change that has no event of its own.
struct SpaceChanged {
  SpaceId space;
  emu::SpaceChange::Kind kind;
  emu::Protection protection;
  emu::Access access;
  emu::Rights rights;
  emu::Range range;
  u64 number;
};
// The payload is the bytes. The thread is 0 for a debugger.
struct Written {
  SpaceId space;
  i32 tid;
  u64 instruction_address;
  u64 address;
};

// The payload is what the page holds from now on. Without one, the object has lost the page.
struct ObjectPage {
  ObjectId object;
  u64 offset;
};
struct ObjectSized {
  ObjectId object;
  u64 size;
};
struct ObjectEnded {
  ObjectId object;
};

// The payload is SignalEvent::details.
struct Signal {
  Moment at;
  i32 signal;
  bool is_fault;
  bool has_handler;
  decltype(SignalEvent::siginfo) siginfo;
};

}  // namespace event

using Event = std::variant<event::Run, event::Settled, event::ThreadSetUp, event::ThreadEnded, event::RegistersChanged,
                           event::ProgramLoaded, event::Forked, event::Mapped, event::SpaceChanged, event::Written,
                           event::ObjectPage, event::ObjectSized, event::ObjectEnded, event::Signal, TaskEvent>;

}  // namespace rex64::history
