// Access to a case's memory.
#include "tests/differential/case.hpp"

#include "tests/differential/random.hpp"

namespace rex64::differential {

bool is_harmless(u64 address, u64 data_base) {
  constexpr u64 reach = 64 << 10;
  const bool is_near_data = address - (data_base - reach) < 2 * reach;
  const bool is_near_null = address < page_size;
  // Hosts with five levels of page tables have 57-bit addresses.
  const bool is_never_canonical = i64(address) >> 57 != 0 && i64(address) >> 57 != -1;
  return is_near_data || is_near_null || is_never_canonical;
}

const Window& background() {
  static const Window noise = [] {
    Window bytes;
    Random(0).fill(bytes);
    return bytes;
  }();
  return noise;
}

void Case::store(u64 address, std::span<const u8> bytes) {
  for (const u8 byte : bytes) {
    if (const u64 offset = address++ - data_base; offset < window_size) data[offset] = byte;
  }
}

void Case::store(u64 address, u64 value, u32 size) { store(address, {reinterpret_cast<const u8*>(&value), size}); }

u64 Case::load(u64 address, u32 size) const {
  u64 value = 0;
  for (u32 i = 0; i < size; ++i) {
    if (const u64 offset = address + i - data_base; offset < window_size) value |= u64{data[offset]} << 8 * i;
  }
  return value;
}

void Case::set_code(u64 address, std::span<const u8> bytes) {
  std::copy(bytes.begin(), bytes.end(), &code[address - code_base]);
  code_size = bytes.size();
  cpu.rip = address;
}

}  // namespace rex64::differential
