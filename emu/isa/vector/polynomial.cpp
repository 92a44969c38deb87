// Arithmetic on polynomials over GF(2): carry-less multiplication and CRC32.
#include "emu/isa/vector/forms.hpp"

namespace rex64::emu::vector {
namespace {

// Ordinary products of every fourth bit: each sum of at most 15 ones stays in its own four bits, whose lowest is the
// exclusive or. Leaving out a's lowest four bits keeps the sums that small, and those four cause no carries at all.
REX64_INLINE u128 multiply_without_carries(u64 a, u64 b) {
  constexpr u64 every_fourth = 0x1111'1111'1111'1111;
  u128 product = 0;
#pragma GCC unroll 4
  for (u32 phase = 0; phase < 4; ++phase) {
    u128 sums = 0;
#pragma GCC unroll 4
    for (u32 i = 0; i < 4; ++i) sums ^= u128{a & every_fourth << 4 << i} * (b & every_fourth << (phase - i) % 4);
    product ^= sums & (u128{every_fourth} << 64 | every_fourth) << phase;
    product ^= u128{a & 15} * (b & every_fourth << phase);
  }
  return product;
}

struct MultiplyWithoutCarries {
  using V = Lanes<u64, 16>;
  REX64_INLINE static V of(V a, V b, u8 control) {
    const u128 product = multiply_without_carries(control & 1 ? a[1] : a[0], control & 0x10 ? b[1] : b[0]);
    return V{u64(product), u64(product >> 64)};
  }
};

// remainders[n][byte] is what is left of the byte followed by n zero bytes.
constexpr auto remainders = [] {
  constexpr u32 castagnoli = 0x82f6'3b78;  // With its bits reversed, like everything in this CRC.
  std::array<std::array<u32, 256>, 8> table{};
  for (u32 byte = 0; byte < 256; ++byte) {
    u32 remainder = byte;
    for (auto& row : table) {
      for (u32 bit = 0; bit < 8; ++bit) remainder = remainder >> 1 ^ (remainder & 1) * castagnoli;
      row[byte] = remainder;
    }
  }
  return table;
}();

struct Crc32 {
  template <class T>
  REX64_INLINE static u32 of(u32 crc, T data) {
    const u64 bytes = u64{data} ^ crc;
    u32 remainder = sizeof(T) < sizeof crc ? crc >> bits_in<T> % 32 : 0;
#pragma GCC unroll 8
    for (u32 i = 0; i < sizeof(T); ++i) remainder ^= remainders[sizeof(T) - 1 - i][u8(bytes >> 8 * i)];
    return remainder;
  }
};

template <class Crc, class Data>
constexpr auto crc_of = forms<Op<Update<Crc32>, Reg<Crc>, Reg<Data>>, Op<Update<Crc32>, Reg<Crc>, Mem<Data>>>;

constexpr Family carryless = binary_xmm<MultiplyWithoutCarries, u64, X<u64>, Imm<u8>>;

constexpr Instruction rows[] = {
    {ZYDIS_MNEMONIC_PCLMULQDQ, carryless.legacy},
    {ZYDIS_MNEMONIC_VPCLMULQDQ, carryless.vex},
    {ZYDIS_MNEMONIC_CRC32,
     joined<crc_of<u32, u8>, crc_of<u32, u16>, crc_of<u32, u32>, crc_of<u64, u8>, crc_of<u64, u64>>},
};

}  // namespace

void add_polynomials(Catalog& catalog) { catalog.add(rows); }

}  // namespace rex64::emu::vector
