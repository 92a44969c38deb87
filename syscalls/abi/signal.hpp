// Linux's signals: numbers, sets, actions and the information that travels with one.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <initializer_list>

#include "syscalls/abi/types.hpp"

namespace rex64::sys::abi {

enum Signal : i32 {
  no_signal,
  sighup,
  sigint,
  sigquit,
  sigill,
  sigtrap,
  sigabrt,
  sigbus,
  sigfpe,
  sigkill,
  sigusr1,
  sigsegv,
  sigusr2,
  sigpipe,
  sigalrm,
  sigterm,
  sigstkflt,
  sigchld,
  sigcont,
  sigstop,
  sigtstp,
  sigttin,
  sigttou,
  sigurg,
  sigxcpu,
  sigxfsz,
  sigvtalrm,
  sigprof,
  sigwinch,
  sigio,
  sigpwr,
  sigsys,
  sigrtmin,
  sigrtmax = 64,
};

constexpr bool is_valid(Signal signal) { return signal > no_signal && signal <= sigrtmax; }

struct SignalSet {
  u64 bits = 0;

  static constexpr SignalSet of(std::initializer_list<Signal> signals) {
    SignalSet set;
    for (const Signal signal : signals) set.add(signal);
    return set;
  }
  constexpr bool has(Signal signal) const { return (bits >> (signal - 1) & 1) != 0; }
  constexpr bool is_empty() const { return bits == 0; }
  constexpr Signal lowest() const { return Signal{std::countr_zero(bits) + 1}; }
  constexpr void add(Signal signal) { bits |= u64{1} << (signal - 1); }
  constexpr SignalSet operator|(SignalSet other) const { return {bits | other.bits}; }
  constexpr SignalSet operator&(SignalSet other) const { return {bits & other.bits}; }
  constexpr SignalSet operator-(SignalSet other) const { return {bits & ~other.bits}; }
  constexpr SignalSet operator~() const { return {~bits}; }
  bool operator==(const SignalSet&) const = default;

  // A set is its own iterator, from the lowest signal up.
  constexpr SignalSet begin() const { return *this; }
  static constexpr SignalSet end() { return {}; }
  constexpr Signal operator*() const { return lowest(); }
  constexpr void operator++() { bits &= bits - 1; }
};

constexpr auto unblockable_signals = SignalSet::of({sigkill, sigstop});

// The values of si_code. The positive ones mean something different for each signal.
namespace code {
constexpr i32 user = 0, kernel = 0x80, queue = -1, timer = -2, tkill = -6;
constexpr i32 illegal_operand = 2;
constexpr i32 integer_divide = 1, float_divide = 3, float_overflow = 4, float_underflow = 5, float_inexact = 6,
              float_invalid = 7;
constexpr i32 unmapped = 1, forbidden = 2;
constexpr i32 misaligned = 1, no_such_address = 2;
constexpr i32 breakpoint = 1, trace = 2;
constexpr i32 child_exited = 1, child_killed = 2, child_stopped = 5, child_continued = 6;
}  // namespace code

// Linux overlays several layouts; the comments give a field's other meanings.
struct Siginfo {
  Signal signal = no_signal;
  i32 error = 0;
  i32 code = 0;
  i32 padding = 0;
  Pid pid = 0;    // A timer's id. With `uid`, a fault's address or SIGIO's band.
  Uid uid = 0;    // A timer's overruns.
  u64 value = 0;  // A child's status; SIGIO's descriptor.
  i64 user_time = 0;
  i64 system_time = 0;
  std::array<u64, 10> unused{};

  constexpr u64 address() const { return u64{uid} << 32 | static_cast<u32>(pid); }
  static constexpr Siginfo at_address(Signal signal, i32 code, u64 address) {
    return {.signal = signal, .code = code, .pid = static_cast<Pid>(address), .uid = static_cast<Uid>(address >> 32)};
  }
  static constexpr Siginfo from_kernel(Signal signal) { return {.signal = signal, .code = code::kernel}; }
};
static_assert(sizeof(Siginfo) == 128 && offsetof(Siginfo, value) == 24);

enum class ActionFlag : u64 {
  no_child_stop = 1,
  no_child_wait = 2,
  siginfo = 4,
  expose_tag_bits = 0x800,
  restorer = 0x0400'0000,
  on_stack = 0x0800'0000,
  restart = 0x1000'0000,
  no_defer = 0x4000'0000,
  reset_handler = 0x8000'0000,
};

struct Sigaction {
  static constexpr u64 by_default = 0;
  static constexpr u64 ignore = 1;

  u64 handler = by_default;
  u64 flags = 0;
  u64 restorer = 0;
  SignalSet mask{};

  bool has(ActionFlag flag) const { return (flags & static_cast<u64>(flag)) != 0; }
  bool has_handler() const { return handler > ignore; }
};
static_assert(sizeof(Sigaction) == 32);

enum class MaskChange : i32 { block, unblock, set };

struct SignalStack {
  static constexpr u32 in_use = 1;
  static constexpr u32 disabled = 2;
  static constexpr u32 auto_disarm = 1U << 31;
  static constexpr u64 minimum_size = 2048;

  u64 base = 0;
  u32 flags = disabled;
  u32 padding = 0;
  u64 size = 0;
};
static_assert(sizeof(SignalStack) == 24);

struct Sigevent {
  enum class Notify : i32 { signal = 0, none = 1, thread = 2, thread_id = 4 };

  u64 value = 0;
  Signal signal = no_signal;
  Notify notify = Notify::signal;
  Pid thread = 0;
  std::array<u32, 11> unused{};
};
static_assert(sizeof(Sigevent) == 64);

}  // namespace rex64::sys::abi
