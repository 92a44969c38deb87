// Observers hear what a machine does while it runs. See docs/library.md.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rex64/instruction.hpp"
#include "rex64/state.hpp"

namespace rex64 {

struct AddressRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;  ///< The first address past it.

  bool contains(std::uint64_t address) const { return start <= address && address < end; }
  bool overlaps(AddressRange other) const { return start < other.end && other.start < end; }
  bool operator==(const AddressRange&) const = default;
};

/// Which instructions an observer hears of, in every process. The others run at full speed.
/// Changing `code` or `breakpoints` makes the machine decode its code again; the rest are cheap to change.
struct Interest {
  bool every_instruction = false;
  std::vector<AddressRange> code{};    ///< The instructions that start here.
  std::vector<AddressRange> reads{};   ///< The instructions that read these addresses.
  std::vector<AddressRange> writes{};  ///< The instructions that write them.
  std::vector<std::uint64_t> breakpoints{};
  bool page_touches = false;  ///< The kinds of PageEvent from `stack_grown` on.
  bool tlb_fills = true;      ///< Whether those include `tlb_filled`, which can come with every access.
  bool syscalls = true;       ///< Describing them takes time.

  bool operator==(const Interest&) const = default;
};

/// When and where something happened.
struct Moment {
  std::uint64_t step =
      0;  ///< Of the instruction in progress, or else the last one. All threads share one count, from 1.
  int pid = 0;
  int tid = 0;
  std::uint64_t address = 0;  ///< Of the instruction in progress, or else of the thread's next one.
};

/// All the elements that a repeated string instruction moves through one pointer are one access.
struct MemoryAccess {
  std::uint64_t address;
  std::uint32_t size;
  bool is_write;
  std::array<std::uint8_t, 32> value;     ///< As many of its first bytes as fit.
  std::array<std::uint8_t, 32> previous;  ///< The same bytes before a write.
};

struct RegisterChange {
  std::string_view name;  ///< Such as "xmm3", "ymm3", "st0", "mm1", "mxcsr" or "fs_base".
  std::span<const std::uint8_t> value;
};

/// An instruction that has run. Its spans last only as long as the call.
struct Step {
  struct State {
    std::span<const std::uint64_t, 16> gpr;  ///< By gpr::Number.
    std::uint32_t rflags;
  };

  Moment at;
  std::uint64_t next_address;  ///< Where the thread goes on.
  std::span<const std::uint8_t> bytes;
  InstructionKind kind;
  bool is_complete;  ///< False when a long string instruction has paused. It comes again, with the same step number.
  State before;
  State after;
  std::span<const RegisterChange> other_changes;
  std::span<const MemoryAccess> accesses;  ///< In the order in which the instruction made them.
};

struct SyscallEvent {
  /// Each call is `entered`, perhaps `blocked`, and then either `returned` or, if its thread ends, `abandoned`.
  enum class Phase { entered, blocked, returned, abandoned };

  Moment at;  ///< Of the syscall instruction, in every phase.
  Phase phase = Phase::entered;
  std::string name;
  std::uint32_t number = 0;
  std::array<std::uint64_t, 6> words{};  ///< The registers that hold arguments.
  /// As strace writes them. What the kernel fills in is an address until the call has returned.
  std::vector<std::string> arguments{};
  std::int64_t result = 0;    ///< As in rax.
  std::string result_text{};  ///< Such as "3" or "-1 ENOENT (No such file or directory)".
  std::string error{};        ///< Such as "ENOENT".
};

/// A change in the life of the thread or process that `at` names.
struct TaskEvent {
  /// After `exited` or `killed`, each of the process's threads ends.
  enum class Kind { thread_started, process_started, program_started, thread_ended, exited, killed };

  Moment at;
  Kind kind = Kind::thread_started;
  int creator = 0;  ///< The thread that started it.
  int status = 0;
  int signal = 0;
};

/// A thread takes a signal. Its registers are still those of the code that was interrupted.
struct SignalEvent {
  Moment at;
  int signal = 0;
  bool is_fault = false;  ///< An instruction of this thread raised it.
  bool has_handler = false;
  std::string details{};  ///< Its siginfo, as strace writes it.
  std::array<std::uint8_t, 128> siginfo{};
};

/// The kernel has written to memory, for a syscall or a signal of the thread that `at` names.
struct SystemWrite {
  Moment at;
  AddressRange range;
};

struct PageEvent {
  enum class Kind {
    mapped,
    unmapped,
    protection_changed,
    stack_grown,
    zero_page_shared,    ///< A first touch that only reads anonymous memory gets the one frame of zeroes.
    zero_page_made,      ///< A first touch that writes it gets a frame of its own.
    object_page_mapped,  ///< A first touch of a file, or of shared memory.
    page_copied,         ///< A write to a copy-on-write page.
    page_reclaimed,      ///< The same, but nobody shared the frame any more.
    tlb_filled,          ///< The TLB missed, and the page table was walked.
  };
  enum class Access { read, write, execute };

  Moment at;
  Kind kind = Kind::mapped;
  AddressRange range{};
  Mapping mapping{};  ///< The one that now holds the range's start, if any.
  Access access = Access::read;
  std::uint64_t frame = 0;  ///< Frames are numbered from 1, in the order in which events first name them.
};

/// Observing makes no difference to what the guest does. While an observer is called it may read the machine, whose
/// registers, memory and mappings are then those of the event's thread, and call Machine::observe() and pause().
/// It must not throw.
class Observer {
 public:
  virtual ~Observer() = default;

  /// An instruction that faults has not run, and comes to on_signal() instead.
  virtual void on_step(const Step& /*step*/) {}
  /// The instruction at a breakpoint is about to run.
  virtual void on_breakpoint(const Moment& /*at*/) {}
  virtual void on_syscall(const SyscallEvent& /*call*/) {}
  virtual void on_task(const TaskEvent& /*event*/) {}
  virtual void on_signal(const SignalEvent& /*event*/) {}
  virtual void on_page(const PageEvent& /*event*/) {}
  /// Comes often, even while a few string instructions or syscalls take long, but not in a replay. It may only pause().
  virtual void on_tick() {}

  /// These two come only while a run is recorded. The first is for writes that overlap Interest::writes.
  virtual void on_system_write(const SystemWrite& /*write*/) {}
  /// A replay has reached the end of the record. Unless it is paused, the machine runs on for real.
  virtual void on_present() {}
};

}  // namespace rex64
