// Profilers hear what a machine has counted, and slow it down far less than observers. See docs/library.md.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace rex64 {

/// Instructions, loads, stores, branches, syscalls and string elements; then, with a model, misses of the first-level
/// instruction cache, the first-level data cache, the last-level cache and the branch predictor.
using Counts = std::array<std::uint64_t, 10>;

/// A stretch of code that the profiler takes for one, such as a function.
struct Place {
  std::uint32_t number = 0;  ///< The profiler's own, below 2^31.
  std::uint64_t end = 0;     ///< Addresses from the one that was asked for up to here have the same number.
};

/// A thread goes on somewhere else.
struct Transfer {
  enum class Kind : std::uint32_t {
    jump,  ///< Each way into another place that is none of the others. Some that stay in a place come too.
    call,
    ret,
    resume,  ///< A thread goes on, perhaps another one, and perhaps where the kernel has sent it. It has no `from`.
    start_marker,  ///< See markers.h.
    stop_marker,
  };

  Counts counts;  ///< The running totals, with the instruction at `from`.
  std::uint64_t from;
  std::uint64_t to;
  std::uint64_t stack_pointer;  ///< At `to`.
  std::uint32_t place;          ///< Of `to`.
  Kind kind;
};

/// Its number of sets must be a power of two.
struct CacheShape {
  std::uint32_t size = 0;  ///< In bytes.
  std::uint32_t ways = 0;
};

/// The caches and the branch predictor.
struct ModelShape {
  CacheShape l1i{32 << 10, 8};
  CacheShape l1d{32 << 10, 8};
  CacheShape ll{8 << 20, 16};
  std::uint32_t line_size = 64;
  std::uint32_t predictor_size = 16384;  ///< In entries.
  std::uint32_t history_length = 14;     ///< In jumps.
};

struct ProfileOptions {
  std::optional<ModelShape> model{};
  /// Tells each transfer before the next instruction runs. Otherwise only markers and `resume` are so prompt.
  bool is_prompt = false;
};

/// While it is called it may read the machine's mappings and modules, which are those of the thread concerned.
class Profiler {
 public:
  virtual ~Profiler() = default;

  /// Asked when code is decoded. Processes that map the same file at the same address share the answer.
  virtual Place place_at(std::uint64_t address) = 0;
  /// They are all of one thread, and a `resume` comes alone. The last one before any other event has all counts so far.
  /// Counting goes on from `totals`, which may be changed: to the thread's own, say.
  /// Returns whether to count from here on. The model runs either way.
  virtual bool on_transfers(std::span<const Transfer> transfers, Counts& totals) = 0;
  /// More counts for one instruction. They come at any time, but none is left before the first start marker is told,
  /// or once the profiler has been replaced.
  virtual void on_counts(std::uint32_t place, std::uint64_t address, const Counts& counts) = 0;
};

}  // namespace rex64
