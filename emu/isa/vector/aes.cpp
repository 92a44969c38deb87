// AES-NI, as FIPS 197 defines its steps. A state is four columns, each a word whose low byte is in the top row.
#include "emu/isa/vector/forms.hpp"

namespace rex64::emu::vector {
namespace {

using State = Lanes<u32, 16>;
using Box = std::array<u8, 256>;

// In the field of polynomials modulo x^8 + x^4 + x^3 + x + 1.
constexpr u8 times(u8 a, u8 b) {
  u8 product = 0;
  for (; b != 0; b >>= 1, a = a << 1 ^ (top_bit(a) ? 0x1b : 0)) product ^= b & 1 ? a : 0;
  return product;
}

constexpr Box substitution = [] {
  constexpr u8 generator = 3, its_inverse = 0xf6, constant = 0x63;
  Box box{constant};
  for (u8 i = 0, power = 1, inverse = 1; i < 255; ++i) {
    box[power] = inverse ^ std::rotl(inverse, 1) ^ std::rotl(inverse, 2) ^ std::rotl(inverse, 3) ^
                 std::rotl(inverse, 4) ^ constant;
    power = times(power, generator);
    inverse = times(inverse, its_inverse);
  }
  return box;
}();

constexpr Box inverse_substitution = [] {
  Box box{};
  for (u32 i = 0; i < box.size(); ++i) box[substitution[i]] = i;
  return box;
}();

// What a byte in each row adds to its column, once substituted and mixed.
using RoundTable = std::array<std::array<u32, 256>, 4>;

constexpr RoundTable make_table(const Box& box, std::array<u8, 4> mixer) {
  RoundTable table{};
  for (u32 byte = 0; byte < box.size(); ++byte) {
    u32 column = 0;
    for (u32 row = 0; row < 4; ++row) column |= u32{times(box[byte], mixer[row])} << 8 * row;
    for (int row = 0; row < 4; ++row) table[row][byte] = std::rotl(column, 8 * row);
  }
  return table;
}

constexpr RoundTable encryption = make_table(substitution, {2, 1, 1, 3});
constexpr RoundTable last_encryption = make_table(substitution, {1, 0, 0, 0});
constexpr RoundTable decryption = make_table(inverse_substitution, {14, 9, 13, 11});
constexpr RoundTable last_decryption = make_table(inverse_substitution, {1, 0, 0, 0});

// Row r of a column comes from the column r * shift further on. `byte_at` gives the state's bytes.
// Left to itself, the compiler does this in vector registers, at 1.6 times the cost.
template <const RoundTable& table, u32 shift>
REX64_INLINE State mix(auto byte_at) {
  const auto column = [&](u32 c) __attribute__((always_inline)) -> u64 {
    const auto row = [&](u32 r) { return table[r][byte_at((c + r * shift) % 4 * 4 + r)]; };
    return opaque(row(0) ^ row(1) ^ row(2) ^ row(3));
  };
  return as<u32>(Lanes<u64, 16>{opaque(column(0) | column(1) << 32), opaque(column(2) | column(3) << 32)});
}

template <const RoundTable& table, u32 shift>
struct Round {
  static constexpr FlagUse flag_use = FlagUse::passes;
  REX64_INLINE static void run(Machine auto& m, auto to, auto state, auto key) {
    m.write(to, mix<table, shift>([&](u32 i) { return state.place[i]; }) ^ m.read(key));
  }
  REX64_INLINE static void run(Machine auto& m, auto state, auto key) { run(m, state, state, key); }
};

template <const RoundTable& table, u32 shift>
constexpr Family rounds{forms<Op<Round<table, shift>, X<u32>, X<u32>>>,
                        forms<Op<Round<table, shift>, VexX<u32>, X<u32>, X<u32>>>};

struct InverseMixColumns {
  static State of(State state) {
    return mix<decryption, 0>([&](u32 i) { return substitution[as<u8>(state)[i]]; });
  }
};

struct AssistKeyGeneration {
  static State of(State key, u8 round_constant) {
    const State words = mix<last_encryption, 0>([&](u32 i) { return as<u8>(key)[i]; });
    return State{words[1], std::rotr(words[1], 8) ^ round_constant, words[3], std::rotr(words[3], 8) ^ round_constant};
  }
};

constexpr auto aes_twins = rows_of({
    {ZYDIS_MNEMONIC_AESENC, ZYDIS_MNEMONIC_VAESENC, rounds<encryption, 1>},
    {ZYDIS_MNEMONIC_AESENCLAST, ZYDIS_MNEMONIC_VAESENCLAST, rounds<last_encryption, 1>},
    {ZYDIS_MNEMONIC_AESDEC, ZYDIS_MNEMONIC_VAESDEC, rounds<decryption, 3>},
    {ZYDIS_MNEMONIC_AESDECLAST, ZYDIS_MNEMONIC_VAESDECLAST, rounds<last_decryption, 3>},
    {ZYDIS_MNEMONIC_AESIMC, ZYDIS_MNEMONIC_VAESIMC, unary_xmm<InverseMixColumns, u32, X<u32>>},
    {ZYDIS_MNEMONIC_AESKEYGENASSIST, ZYDIS_MNEMONIC_VAESKEYGENASSIST,
     unary_xmm<AssistKeyGeneration, u32, X<u32>, Imm<u8>>},
});

}  // namespace

void add_aes(Catalog& catalog) { catalog.add(aes_twins); }

}  // namespace rex64::emu::vector
