// Pages and their permissions.
#pragma once

#include "host/integers.hpp"

namespace rex64::emu {

constexpr u32 page_bits = 12;
constexpr u64 page_size = u64{1} << page_bits;
constexpr u64 address_space_end = u64{1} << 47;

constexpr u64 page_offset(u64 address) { return address & (page_size - 1); }
constexpr u64 page_floor(u64 address) { return address & ~(page_size - 1); }
constexpr u64 page_ceiling(u64 address) { return page_floor(address + page_size - 1); }
constexpr bool is_canonical(u64 address) { return (address + address_space_end) >> 48 == 0; }

enum class Access : u8 { read, write, execute };

struct Protection {
  bool read = false;
  bool write = false;
  bool execute = false;

  // An x86 page that can be reached at all can be read.
  constexpr bool allows(Access access) const {
    return access == Access::read ? read || write || execute : access == Access::write ? write : execute;
  }
  bool operator==(const Protection&) const = default;
};

// The addresses from `start` up to, but without, `end`.
struct Range {
  u64 start = 0;
  u64 end = 0;

  constexpr u64 size() const { return end - start; }
  constexpr bool contains(u64 address) const { return start <= address && address < end; }
  bool operator==(const Range&) const = default;
};

}  // namespace rex64::emu
