// A recorded run, in which a machine can go back and forth. See docs/library.md.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "rex64/observer.hpp"

namespace rex64 {

/// In bytes. Snapshots are thinned to stay within `memory`, and the oldest steps are forgotten to stay within `disk`.
struct HistoryLimits {
  std::uint64_t memory = std::uint64_t{512} << 20;
  std::uint64_t disk = std::uint64_t{4} << 30;
  /// Past this, snapshots are thinned as long as more than 16 are left. Memory that is used again is the cheaper.
  std::uint64_t preferred_memory = std::numeric_limits<std::uint64_t>::max();
};

/// What gave some bytes their value.
struct Writer {
  enum class Kind {
    instruction,
    system,   ///< A syscall, the frame of a signal, or Machine::write_memory().
    mapping,  ///< Nothing has written them since they were mapped.
  };

  Kind kind = Kind::instruction;
  Moment at;             ///< Of the instruction, or of the syscall.
  AddressRange range{};  ///< All that it wrote.
};

/// Machine::record() gives this. While the machine is in the past, all that can be read of it is as it was then, and
/// its functions that run replay the record until they reach the present. A replay touches nothing outside, and its
/// observer hears of everything again but syscalls and pages. Changing registers or memory in the past throws Error.
///
/// An observer may call only the const functions. A `budget` is roughly how many instructions a call may replay: one
/// that spends it leaves the machine somewhere on the way, and calling again goes on from there.
class History {
 public:
  static constexpr std::uint64_t no_budget = std::numeric_limits<std::uint64_t>::max();

  enum class Arrival {
    arrived,
    at_start,  ///< There is nothing earlier.
    unfinished,
  };

  virtual ~History() = default;

  /// The steps that go_to() can reach.
  virtual std::uint64_t first_step() const = 0;
  virtual std::uint64_t last_step() const = 0;
  /// How many instructions have run, where the machine is now. It has an answer when no thread is left, too.
  virtual std::uint64_t step() const = 0;
  virtual bool is_in_past() const = 0;
  /// What counts towards the limits.
  virtual HistoryLimits usage() const = 0;

  /// To where run_for() stops after that many instructions in all. The observer hears nothing on the way.
  /// Throws Error for a step outside the record.
  virtual Arrival go_to(std::uint64_t step, std::uint64_t budget = no_budget) = 0;
  virtual void go_to_present() = 0;

  /// To just before the latest instruction of this thread, or with 0 of any thread.
  virtual Arrival step_back(int tid = 0) = 0;
  /// To the latest event at which the observer calls Machine::pause(); for an instruction or a write, to just before
  /// it. The observer hears earlier and earlier stretches of the run, each of them forwards, so its last call of
  /// pause() is the one that counts.
  virtual Arrival run_back(std::uint64_t budget = no_budget) = 0;

  /// The latest write to any of these bytes of the current thread's memory, even by a parent before fork() or by
  /// another process that shares them. Empty if it lies before the record. The machine stays where it is.
  virtual std::optional<Writer> last_writer(AddressRange bytes) = 0;
};

}  // namespace rex64
