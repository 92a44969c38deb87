// A test case, its outcome, and the small world in which the CPU and the emulator both run it.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "emu/cpu_state.hpp"
#include "emu/fault.hpp"

namespace rex64::differential {

using emu::page_size;

constexpr u64 window_size = 2 * page_size;
using Window = std::array<u8, window_size>;

// Code is writable, and surrounded by INT3: every case ends in a fault or a trap.
constexpr u64 code_base = 0x5000'0000;
constexpr u8 int3 = 0xcc;

// A case's data is in one of two windows. Each is followed by a read-only page.
// The addresses lie above the heap of a program that is not position-independent, and below a sanitizer's shadow.
constexpr u64 low_data_base = 0x5010'0000;
constexpr u64 high_data_base = 0x2345'6789'a000;
inline constexpr std::array data_bases{low_data_base, high_data_base};

// Nothing else is mapped within this distance of a data window, even in the tester's own process.
constexpr u64 guard_size = 16 << 20;

// Whether an access near `address` cannot touch code, or the memory of the tester itself.
bool is_harmless(u64 address, u64 data_base);

// What data holds where a case has put nothing. The read-only pages hold its first half.
const Window& background();

struct Case {
  Case() { code.fill(int3); }

  // These skip the bytes that lie outside the data window.
  void store(u64 address, std::span<const u8> bytes);
  void store(u64 address, u64 value, u32 size);
  u64 load(u64 address, u32 size) const;

  // Puts the code in place, with rip at its start.
  void set_code(u64 address, std::span<const u8> bytes);
  std::span<const u8> code_at(u64 address) const { return std::span(code).subspan(address - code_base); }

  emu::CpuState cpu;
  Window code;
  u32 code_size = 0;
  Window data = background();
  u64 data_base = low_data_base;
};

struct Ending {
  emu::Trap trap = emu::Trap::breakpoint;
  emu::Access access = emu::Access::read;  // Of a page fault.
  u64 address = 0;                         // Of a page fault.
  bool operator==(const Ending&) const = default;
};

struct Outcome {
  emu::CpuState cpu;
  Window data;
  std::optional<Ending> ending;  // Empty when the emulator made a syscall or never stopped.
  bool operator==(const Outcome&) const = default;

  bool ended_with(emu::Trap trap) const { return ending && ending->trap == trap; }
  bool has_faulted() const { return !ended_with(emu::Trap::breakpoint) && !ended_with(emu::Trap::debug); }
};

}  // namespace rex64::differential
