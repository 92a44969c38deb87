// The SHA extensions, in the names of FIPS 180-4. Working variables lie in a register from the highest lane down.
#include "emu/isa/vector/forms.hpp"

namespace rex64::emu::vector {
namespace {

using Words = Lanes<u32, 16>;

constexpr u32 choice(u32 x, u32 y, u32 z) { return (x & y) ^ (~x & z); }
constexpr u32 majority(u32 x, u32 y, u32 z) { return (x & y) ^ (x & z) ^ (y & z); }
constexpr u32 parity(u32 x, u32 y, u32 z) { return x ^ y ^ z; }

// Of one word or of four.
REX64_INLINE auto rotate_right(auto x, u32 count) { return x >> count | x << (32 - count); }

struct Sha1Rounds {
  REX64_INLINE static Words of(Words state, Words message, u8 stage) {
    switch (stage % 4) {
      case 0:
        return four_rounds<choice, 0x5a82'7999>(state, message);
      case 1:
        return four_rounds<parity, 0x6ed9'eba1>(state, message);
      case 2:
        return four_rounds<majority, 0x8f1b'bcdc>(state, message);
      default:
        return four_rounds<parity, 0xca62'c1d6>(state, message);
    }
  }

 private:
  template <auto function, u32 constant>
  REX64_INLINE static Words four_rounds(Words state, Words message) {
    u32 a = state[3], b = state[2], c = state[1], d = state[0], e = 0;  // The message's first word includes e.
#pragma GCC unroll 4
    for (int i = 3; i >= 0; --i) {
      const u32 next = function(b, c, d) + std::rotl(a, 5) + message[i] + e + constant;
      e = std::exchange(d, std::exchange(c, std::rotl(b, 30)));
      b = std::exchange(a, next);
    }
    return Words{d, c, b, a};
  }
};

struct Sha1NextE {
  static Words of(Words state, Words message) { return message + Words{0, 0, 0, std::rotl(state[3], 30)}; }
};

struct Sha1Message1 {
  static Words of(Words a, Words b) { return a ^ Words{b[2], b[3], a[0], a[1]}; }
};

struct Sha1Message2 {
  static Words of(Words a, Words b) {
    const Words words = rotate_right(a ^ Words{0, b[0], b[1], b[2]}, 31);
    return words ^ Words{std::rotl(words[3], 1)};  // The last word depends on the first.
  }
};

struct Sha256Rounds {
  REX64_INLINE static Words of(Words cdgh, Words abef, Words message) {
    u32 a = abef[3], b = abef[2], c = cdgh[3], d = cdgh[2], e = abef[1], f = abef[0], g = cdgh[1], h = cdgh[0];
#pragma GCC unroll 2
    for (int i = 0; i < 2; ++i) {
      const u32 t1 = h + (std::rotr(e, 6) ^ std::rotr(e, 11) ^ std::rotr(e, 25)) + choice(e, f, g) + message[i];
      const u32 t2 = (std::rotr(a, 2) ^ std::rotr(a, 13) ^ std::rotr(a, 22)) + majority(a, b, c);
      h = std::exchange(g, std::exchange(f, std::exchange(e, d + t1)));
      d = std::exchange(c, std::exchange(b, std::exchange(a, t1 + t2)));
    }
    return Words{f, e, b, a};
  }
};

struct Sha256Message1 {
  static Words of(Words a, Words b) {
    const Words next{a[1], a[2], a[3], b[0]};
    return a + (rotate_right(next, 7) ^ rotate_right(next, 18) ^ next >> 3);
  }
};

struct Sha256Message2 {
  static Words of(Words a, Words b) {
    const auto sigma1 = [](Words x) { return rotate_right(x, 17) ^ rotate_right(x, 19) ^ x >> 10; };
    const Words first_two = a + sigma1(Words{b[2], b[3]});
    return first_two + sigma1(Words{0, 0, first_two[0], first_two[1]});
  }
};

template <class Function, class... Extra>
constexpr auto step = forms<Op<Update<Function>, X<u32>, X<u32>, Extra...>>;

constexpr Instruction sha_rows[] = {
    {ZYDIS_MNEMONIC_SHA1RNDS4, step<Sha1Rounds, Imm<u8>>},
    {ZYDIS_MNEMONIC_SHA1NEXTE, step<Sha1NextE>},
    {ZYDIS_MNEMONIC_SHA1MSG1, step<Sha1Message1>},
    {ZYDIS_MNEMONIC_SHA1MSG2, step<Sha1Message2>},
    {ZYDIS_MNEMONIC_SHA256RNDS2, step<Sha256Rounds, Implied<X<u32>>>},
    {ZYDIS_MNEMONIC_SHA256MSG1, step<Sha256Message1>},
    {ZYDIS_MNEMONIC_SHA256MSG2, step<Sha256Message2>},
};

}  // namespace

void add_sha(Catalog& catalog) { catalog.add(sha_rows); }

}  // namespace rex64::emu::vector
