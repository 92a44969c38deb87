// Instructions that only move bytes. Their lane functions, run on numbered bytes, say where each byte comes from.
#include "emu/isa/vector/move.hpp"
#include "emu/isa/vector/shuffle.hpp"
#include "emu/native/aarch64/vector_writer.hpp"

namespace rex64::emu::native::aarch64 {
namespace {

// A pick is the number of a byte. Its upper digit names a block of 16: one of zeroes, or a half of a source.
constexpr u8 zero_block = 0;
constexpr u8 block_of(u8 pick) { return pick / 16; }

WholeRegister numbered(u8 source) {
  WholeRegister bytes;
  for (u8 number = 16 + 32 * source; u8& byte : bytes) byte = number++;
  return bytes;
}

// Whether `picks` is what an instruction makes of the blocks x and y, if its lane i is their lane pick(i).
bool matches(const Block& picks, u8 x, u8 y, u32 lane_size, auto pick) {
  for (u32 i = 0; i < picks.size(); ++i) {
    const u32 from = pick(i / lane_size) * lane_size + i % lane_size;
    const u8 block = from < 16 ? x : y;
    if (picks[i] != (block == zero_block ? 0 : 16 * block + from % 16)) return false;
  }
  return true;
}

// Instructions with two sources of n lanes each.
struct Interleaving {
  InstId id;
  u32 (*pick)(u32 i, u32 n);
};
constexpr Interleaving interleavings[] = {
    {Inst::kIdZip1_v, vector::low_lanes_in_turn},
    {Inst::kIdZip2_v, vector::high_lanes_in_turn},
    {Inst::kIdUzp1_v, vector::even_lane},
    {Inst::kIdUzp2_v, vector::odd_lane},
    {Inst::kIdTrn1_v, [](u32 i, u32 n) { return i % 2 * n + (i & ~1U); }},
    {Inst::kIdTrn2_v, [](u32 i, u32 n) { return i % 2 * n + (i | 1); }},
};

struct Input {
  u8 block;
  Vec value;
};

// Writes the one instruction that makes `picks` of x and y, if there is one.
bool write_single(a64::Assembler& as, const Vec& to, const Block& picks, const Input& x, const Input& y) {
  const auto is = [&](u32 size, auto pick) { return matches(picks, x.block, y.block, size, pick); };
  for (const u32 size : {8, 4, 2, 1}) {
    const u32 count = 16 / size;
    const u32 first = picks[0] % 16 / size;
    if (is(size, [&](u32 /*i*/) { return first; })) return as.dup(lanes(to, size), lane_at(x.value, size, first)), true;
    for (const Interleaving& each : interleavings) {
      if (is(size, [&](u32 i) { return each.pick(i, count); }))
        return as.emit(each.id, lanes(to, size), lanes(x.value, size), lanes(y.value, size)), true;
    }
    if (size < 8 && is(size, [&](u32 i) { return i ^ (count / 2 - 1); }))
      return as.rev64(lanes(to, size), lanes(x.value, size)), true;
    for (u32 changed = 0; to.id() == x.value.id() && changed < count; ++changed) {
      const u32 from = picks[changed * size] % 16 / size;
      if (is(size, [&](u32 i) { return i == changed ? count + from : i; }))
        return as.ins(lane_at(to, size, changed), lane_at(y.value, size, from)), true;
    }
  }
  for (u32 offset = 1; offset < 16; ++offset) {
    if (is(1, [&](u32 i) { return i + offset; })) return as.ext(to.b16(), x.value.b16(), y.value.b16(), offset), true;
  }
  return false;
}

template <class V>
V read_as(const WholeRegister& bytes) {
  return load_unaligned<V>(bytes.data());
}

// Function::of takes the last operands as `Sources`, and perhaps the immediate.
template <class Function, class... Sources>
WholeRegister apply(const WholeRegister& a, const WholeRegister& b, u8 immediate) {
  const auto call = [immediate](auto... sources) {
    if constexpr (requires { Function::of(sources..., immediate); }) {
      return Function::of(sources..., immediate);
    } else {
      return Function::of(sources...);
    }
  };
  const std::array operands{&a, &b};
  const auto result = [&]<std::size_t... i>(std::index_sequence<i...>) {
    return call(read_as<Sources>(*operands[2 - sizeof...(i) + i])...);
  }(std::index_sequence_for<Sources...>());
  WholeRegister bytes{};
  store_unaligned(bytes.data(), result);
  return bytes;
}

template <class Function, class... Sources>
constexpr VectorRow row(std::string_view name, VectorRow::When when = VectorRow::When::always) {
  return {.name = name, .write = &VectorWriter::permute, .when = when, .permutation = apply<Function, Sources...>};
}

// Rearrange takes one source or two, and so must not be offered the immediate as its second.
template <auto pick>
struct Duplicate {
  static auto of(auto a) { return vector::Rearrange<pick>::of(a); }
};

template <class Lane>
using X = Lanes<Lane, 16>;
template <class Lane>
using Y = Lanes<Lane, 32>;

}  // namespace

Vec VectorWriter::permute_half(Half half, const Block& picks) {
  std::vector<Input> inputs;
  for (const u8 pick : picks) {
    const u8 block = block_of(pick);
    if (std::ranges::count(inputs, block, &Input::block) > 0) continue;
    inputs.push_back(
        {block, block == zero_block ? constant::zero.home : read(Source((block - 1) / 2), Half((block - 1) % 2))});
  }
  const Input x = inputs.front();
  const Input y = inputs.back();
  if (matches(picks, x.block, x.block, 1, [](u32 i) { return i; })) return x.value;
  if (write_single(as_, target(half), picks, x, y) || write_single(as_, target(half), picks, y, x)) return target(half);

  // A table has consecutive registers, and gives zero beyond its end.
  std::erase_if(inputs, [](const Input& input) { return input.block == zero_block; });
  Block indices;
  std::ranges::transform(picks, indices.begin(), [&](u8 pick) {
    return 16 * (std::ranges::find(inputs, block_of(pick), &Input::block) - inputs.begin()) + pick % 16;
  });
  literal(indices, t2);
  if (inputs.size() == 1) {
    as_.tbl(target(half).b16(), inputs[0].value.b16(), t2.b16());
  } else {
    as_.mov(t0.b16(), inputs[0].value.b16());
    as_.mov(t1.b16(), inputs[1].value.b16());
    as_.emit(Inst::kIdTbl_v, target(half).b16(), t0.b16(), t1.b16(), t2.b16());
  }
  return target(half);
}

void VectorWriter::permute() {
  WholeRegister whole = row_.permutation(numbered(second_last), numbered(last), immediate_);
  const bool is_one_register = operand_count_ > 1 && operand(last).kind != OperandKind::memory &&
                               operand(second_last).kind != OperandKind::memory &&
                               operand(last).number == operand(second_last).number;
  for (u8& pick : whole) {
    if (is_one_register && pick >= numbered(second_last)[0]) pick -= whole.size();
  }
  const auto picks = std::bit_cast<std::array<Block, 2>>(whole);
  if (halves().size() == 1) return deliver(lower, permute_half(lower, picks[lower]));

  // The lower half may need what the upper one replaces.
  for (const u8 pick : picks[lower]) {
    if (block_of(pick) != zero_block && block_of(pick) % 2 == 0) read(Source(block_of(pick) / 2 - 1), upper);
  }
  if (picks[upper] == picks[lower]) {
    const Vec both = permute_half(lower, picks[lower]);
    for (const Half half : halves()) deliver(half, both);
  } else {
    for (const Half half : halves()) deliver(half, permute_half(half, picks[half]));
  }
}

void VectorWriter::shuffle_bytes() {
  as_.movi(t1.b16(), 0x8f);
  for_each_half([this](const Vec& to, const Vec& table, const Vec& indices) {
    as_.and_(t0.b16(), indices.b16(), t1.b16());
    as_.tbl(to.b16(), table.b16(), t0.b16());
  });
}

// Each index becomes the numbers of its lane's four bytes.
void VectorWriter::permute_by_indices() {
  as_.mov(t0.b16(), read(last, lower).b16());
  as_.mov(t1.b16(), read(last, upper).b16());
  for (const Half half : halves()) {
    const Vec to = target(half);
    as_.movi(t2.s4(), 7);
    as_.and_(to.b16(), read(second_last, half).b16(), t2.b16());
    as_.movi(t2.b16(), 4);
    as_.mul(to.s4(), to.s4(), t2.s4());
    as_.orr(to.b16(), to.b16(), literal({0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3}, t2).b16());
    as_.emit(Inst::kIdTbl_v, to.b16(), t0.b16(), t1.b16(), to.b16());
    deliver(half, to);
  }
}

std::span<const VectorRow> permutation_rows() {
  using namespace vector;
  using enum VectorRow::When;
  using aarch64::X;
  using aarch64::Y;
  static constexpr VectorRow rows[] = {
      row<UnpackLow, Y<u8>, Y<u8>>("punpcklbw"),
      row<UnpackLow, Y<u16>, Y<u16>>("punpcklwd"),
      row<UnpackLow, Y<u32>, Y<u32>>("punpckldq"),
      row<UnpackLow, Y<u64>, Y<u64>>("punpcklqdq"),
      row<UnpackLow, Y<u32>, Y<u32>>("unpcklps"),
      row<UnpackLow, Y<u64>, Y<u64>>("unpcklpd"),
      row<UnpackHigh, Y<u8>, Y<u8>>("punpckhbw"),
      row<UnpackHigh, Y<u16>, Y<u16>>("punpckhwd"),
      row<UnpackHigh, Y<u32>, Y<u32>>("punpckhdq"),
      row<UnpackHigh, Y<u64>, Y<u64>>("punpckhqdq"),
      row<UnpackHigh, Y<u32>, Y<u32>>("unpckhps"),
      row<UnpackHigh, Y<u64>, Y<u64>>("unpckhpd"),
      row<Duplicate<even_lanes_twice>, Y<u32>>("movsldup"),
      row<Duplicate<odd_lanes_twice>, Y<u32>>("movshdup"),
      row<Duplicate<even_lanes_twice>, Y<u64>>("movddup"),

      row<ShiftBytesLeft, Y<u8>>("pslldq"),
      row<ShiftBytesRight, Y<u8>>("psrldq"),
      row<AlignRight, Y<u8>, Y<u8>>("palignr"),
      row<Shuffle, Y<u32>>("pshufd"),
      row<ShuffleWords<0>, Y<u16>>("pshuflw"),
      row<ShuffleWords<4>, Y<u16>>("pshufhw"),
      row<Shuffle, Y<u32>, Y<u32>>("shufps"),
      row<Shuffle, Y<u64>, Y<u64>>("shufpd"),
      row<Shuffle, Y<u32>>("permilps", immediate),
      row<Shuffle, Y<u64>>("permilpd", immediate),
      row<PermuteAcrossBlocks, Y<u32>>("permq"),
      row<PermuteAcrossBlocks, Y<u32>>("permpd"),
      row<PermuteBlocks, Y<u64>, Y<u64>>("perm2f128"),
      row<PermuteBlocks, Y<u64>, Y<u64>>("perm2i128"),
      row<Blend, Y<u16>, Y<u16>>("pblendw"),
      row<Blend, Y<u32>, Y<u32>>("pblendd"),
      row<Blend, Y<u32>, Y<u32>>("blendps"),
      row<Blend, Y<u64>, Y<u64>>("blendpd"),

      // integers.cpp has the other forms of the moves.
      row<ExtractHigh, X<u64>>("movh*", storing),
      row<InsertAt<1>, X<u64>, u64>("movh*"),
      row<InsertAt<0>, X<u64>, u64>("movl*"),
      row<ZeroExtend, u64>("movq"),
      row<InsertAt<0>, X<u32>, u32>("movss"),
      row<InsertAt<0>, X<u64>, u64>("movsd"),
      row<InsertAt<1>, X<u64>, u64>("movlhps"),
      row<HighToLow, X<u64>, X<u64>>("movhlps"),
      row<InsertSingle, X<u32>, u32>("insertps", in_memory),
      row<InsertSingle, X<u32>, X<u32>>("insertps"),
      row<InsertBlock, Y<u64>, X<u64>>("insertf128"),
      row<InsertBlock, Y<u64>, X<u64>>("inserti128"),
      row<ExtractBlock, Y<u64>>("extractf128"),
      row<ExtractBlock, Y<u64>>("extracti128"),

      row<Broadcast<32>, u8>("pbroadcastb"),
      row<Broadcast<32>, u16>("pbroadcastw"),
      row<Broadcast<32>, u32>("pbroadcastd"),
      row<Broadcast<32>, u64>("pbroadcastq"),
      row<Broadcast<32>, u32>("broadcastss"),
      row<Broadcast<32>, u64>("broadcastsd"),
      row<BroadcastBlock, X<u64>>("broadcastf128"),
      row<BroadcastBlock, X<u64>>("broadcasti128"),

      {"pshufb", &VectorWriter::shuffle_bytes},
      {"permd", &VectorWriter::permute_by_indices},
      {"permps", &VectorWriter::permute_by_indices},
  };
  return rows;
}

}  // namespace rex64::emu::native::aarch64
