// Arithmetic on polynomials over GF(2): carry-less multiplication and CRC32.
#include "emu/isa/vector/forms.hpp"

namespace rex64::emu::vector {
namespace {

// Of four pairs of 32-bit numbers, from ordinary products of every fourth bit. In those, each sum of at most eight ones
// stays in its own four bits, whose lowest is the exclusive or.
REX64_INLINE Lanes<u64, 32> multiply_without_carries(Lanes<u64, 32> a, Lanes<u64, 32> b) {
  const auto every_fourth = [](u32 first) { return u32{0x1111'1111} << first % 4; };
  Lanes<u64, 32> product{};
#pragma GCC unroll 4
  for (u32 phase = 0; phase < 4; ++phase) {
    Lanes<u64, 32> sums{};
#pragma GCC unroll 4
    for (u32 i = 0; i < 4; ++i) sums ^= (a & every_fourth(i)) * (b & every_fourth(phase - i));
    product |= sums & every_fourth(phase) * u64{0x1'0000'0001};
  }
  return product;
}

struct MultiplyWithoutCarries {
  using V = Lanes<u64, 16>;
  REX64_INLINE static V of(V first, V second, u8 control) {
    using Four = Lanes<u64, 32>;
    const Four a = splat<Four>(first[control & 1]) >> Four{0, 32, 0, 32};
    const Four b = splat<Four>(second[control >> 4 & 1]) >> Four{0, 32, 32, 0};
    const Four parts = multiply_without_carries(a, b);
    const u64 middle = parts[2] ^ parts[3];
    return low_half(parts) ^ V { middle << 32, middle >> 32 };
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

constexpr Instruction polynomial_rows[] = {
    {ZYDIS_MNEMONIC_PCLMULQDQ, carryless.legacy},
    {ZYDIS_MNEMONIC_VPCLMULQDQ, carryless.vex},
    {ZYDIS_MNEMONIC_CRC32,
     joined<crc_of<u32, u8>, crc_of<u32, u16>, crc_of<u32, u32>, crc_of<u64, u8>, crc_of<u64, u64>>},
};

}  // namespace

void add_polynomials(Catalog& catalog) { catalog.add(polynomial_rows); }

}  // namespace rex64::emu::vector
