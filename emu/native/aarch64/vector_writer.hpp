// Writes one vector instruction with NEON. An instruction on YMM registers becomes one for each half.
#pragma once

#include <string_view>

#include "emu/native/aarch64/registers.hpp"

namespace rex64::emu::native::aarch64 {

using Block = std::array<u8, 16>;

// Bytes that will lie after the piece of code.
struct Literal {
  asmjit::Label label;
  Block bytes;
};

// Floating-point lanes are zero, or of a magnitude from 2^low to 2^high.
struct Bounds {
  int low = -10'000;
  int high = 10'000;
};

// What is known of a guest's register since the latest place that other code can jump to.
struct RegisterFacts {
  bool is_upper_half_zero = false;
  u8 used_size = 16;  // The rest of its lower half is zero.
  u8 lane_size = 0;
  u8 bounded_size = 0;  // So many of its bytes are lanes within the bounds.
  Bounds bounds{};
};
using VectorFacts = std::array<RegisterFacts, 16>;

class VectorWriter;

// The bytes of the result, given the last two operands.
using WholeRegister = std::array<u8, 32>;
using Permutation = WholeRegister(const WholeRegister& a, const WholeRegister& b, u8 immediate);

struct VectorRow {
  // The forms that a row is for. The first of a name's rows that fits is taken.
  enum class When : u8 { always, in_memory, storing, immediate, general, same_sources, host_has_aes };

  std::string_view name;  // Without the V of AVX. A star stands for the letters that name the lanes.
  void (VectorWriter::*write)() = nullptr;
  InstId id = Inst::kIdNone;
  InstId second_id = Inst::kIdNone;
  u8 number = 0;  // The function that writes the row says what these three mean.
  When when = When::always;
  Permutation* permutation = nullptr;
};

// A row, and what the mnemonic adds to it.
struct VectorForm {
  const VectorRow* row = nullptr;
  u8 lane_size = 1;
  bool is_scalar = false;
  VectorSupport support{};
};

std::span<const VectorRow> integer_rows();
std::span<const VectorRow> permutation_rows();
std::span<const VectorRow> float_rows();

class VectorRows {
 public:
  VectorForm find(const Decoded& instruction);

 private:
  std::vector<std::optional<std::vector<VectorForm>>> by_mnemonic_;
};

class VectorWriter {
 public:
  struct Context {
    a64::Assembler& as;
    VectorFacts& facts;
    std::vector<Literal>& literals;
  };
  VectorWriter(const Context& context, const Decoded& instruction, const VectorForm& form,
               const BackEnd::VectorOperands& places, Label give_up);
  void write();

  // integers.cpp
  void copy();
  void copy_general();
  void clear();
  void clear_upper_halves();
  void insert();
  void extract();
  void extend();
  void gather_signs();
  void test();
  void unary();
  void binary();
  void and_not();
  void pack();
  void multiply_widening();
  void multiply_low_parts();
  void multiply_add_bytes();
  void sum_distances();
  void shift_by_immediate();
  void shift_by_lanes();
  void blend_by_sign();
  void aes_round();
  void multiply_polynomials();

  // permutations.cpp
  void permute();
  void shuffle_bytes();
  void permute_by_indices();

  // floats.cpp
  void add();
  void multiply();
  void divide();
  void square_root();
  void fused();
  void extreme();
  void compare();
  void compare_into_flags();
  void round();
  void from_general();
  void from_integers();
  void to_general();
  void to_integers();
  void widen();
  void narrow();
  void store_mxcsr();

 private:
  // Sources count from the end, which makes SSE's destination the first of two, and AVX's none.
  enum Source : u8 { last, second_last, third_last };
  enum Half : u8 { lower, upper };
  // V0 to V3 hold loaded sources. The next takes a result that is no register of the guest, and the rest serve any use.
  static constexpr Vec spare_result = a64::v4, t0 = a64::v5, t1 = a64::v6, t2 = a64::v7;

  const Operand& operand(Source source) const { return operands_[operand_count_ - 1 - source]; }
  const Operand& destination() const { return operands_[0]; }
  Gp general(u32 size) const { return sized(a64::x(places_.general.number), size); }
  Vec in_lanes(const Vec& whole) const { return lanes(whole, lane_); }
  a64::Mem place_of(const Operand& operand, Half half);
  Vec literal(const Block& bytes, const Vec& to);

  Vec read(Source source, Half half);
  Vec read_narrow(Half half, u32 size);
  Vec target(Half half) const;
  Vec target_apart_from(Half half, const Vec& still_needed) const;
  void deliver(Half half, const Vec& value);
  void deliver_lane(Source rest, u32 size, u32 index, const asmjit::Operand& value);

  // The upper half comes first, as its sources may lie in the lower half of the destination.
  static std::span<const Half> halves_of(const Operand& operand);
  std::span<const Half> halves() const { return halves_of(destination()); }
  // `compute` gets the target and the last two operands, and writes the target last.
  void for_each_half(auto compute) {
    for (const Half half : halves()) {
      const Vec a = read(second_last, half);
      compute(target(half), a, read(last, half));
      deliver(half, target(half));
    }
  }

  Vec permute_half(Half half, const Block& picks);

  struct Range;
  enum class Also : u8 { zero, nothing, no_sign };
  Range usual_range() const;
  Range narrow_range() const;
  u32 computed_size() const;
  Bounds bounds_of(Source source) const;
  std::vector<Vec> gather(std::span<const Source> sources);
  void give_up_unless_within(const Range& range, Also also, std::span<const Source> sources);
  void give_up_unless_ordinary(std::initializer_list<Source> sources, const Constant* least = nullptr);
  void make_safe(std::initializer_list<Source> sources, const Range& range, auto result_bounds);
  void compute_floats(Source rest, auto compute);
  void note_result(Bounds bounds);

  a64::Assembler& as_;
  VectorFacts& facts_;
  std::vector<Literal>& literals_;
  const VectorRow& row_;
  const BackEnd::VectorOperands& places_;
  const asmjit::Label give_up_;
  const u8 lane_;
  const bool is_scalar_;
  const bool is_vex_;
  const u8 immediate_;

  std::array<Operand, 4> operands_{};  // Without the immediate.
  u8 operand_count_ = 0;
  std::array<std::array<std::optional<Vec>, 2>, 3> loaded_{};  // By source and half.
  u8 loaded_count_ = 0;
  RegisterFacts result_facts_{};
};

}  // namespace rex64::emu::native::aarch64
