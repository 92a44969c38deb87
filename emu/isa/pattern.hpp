// How forms are matched to instructions: a form needs some bits, and a decoded instruction offers some.
#pragma once

#include "host/integers.hpp"

namespace rex64::emu::pattern {

// One operand's bits. The low six are its size in bytes, which is a power of two.
constexpr u64 sizes = 0x3f;
constexpr u64 absent = 1 << 6;
constexpr u64 gpr = 1 << 7;
constexpr u64 xmm = 1 << 8;
constexpr u64 ymm = 1 << 9;
constexpr u64 mmx = 1 << 10;
constexpr u64 memory = 1 << 11;
constexpr u64 unindexed = 1 << 12;  // Memory at a base and a displacement.
constexpr u64 constant = 1 << 13;   // An immediate of any size, or a direct jump's target.
constexpr u64 narrow = 1 << 14;     // An immediate that fits in Record::immediate.
constexpr u64 any_register = gpr | xmm | ymm | mmx;

constexpr u32 operand_count = 4;
constexpr u32 bits_per_operand = 15;

constexpr u64 at(u32 position, u64 bits) { return bits << (position * bits_per_operand); }
constexpr u64 of(u32 position, u64 whole) { return (whole >> (position * bits_per_operand)) % (1 << bits_per_operand); }
// The instruction's operand size, for forms that have no operand to show it.
constexpr u64 operand_size(u64 bytes) { return at(operand_count, bytes); }

}  // namespace rex64::emu::pattern
