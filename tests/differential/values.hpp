// Operand values, drawn mostly from the edges where instructions go wrong.
#pragma once

#include "tests/differential/instruction.hpp"
#include "tests/differential/random.hpp"

namespace rex64::differential {

u64 edge_integer(Random& random, u32 bits);

// The values of one case. Many repeat an earlier one, or nearly, so that comparisons tie and differences cancel.
class Values {
 public:
  explicit Values(Random& random) : random_(random), is_tame_(random.one_in(3)) {}

  u64 integer(u32 bits);
  emu::X87Register extended();
  // Fills `bytes` with elements of the given type.
  void fill(std::span<u8> bytes, ZydisElementType type, u32 element_bits);
  // Text from a small alphabet, often with a terminator.
  void fill_with_text(std::span<u8> bytes, u32 element_bits);

  u32 mxcsr();
  emu::X87State x87();
  // All registers but rip. Vectors hold noise.
  emu::CpuState cpu();

 private:
  struct Float {
    bool is_negative;
    u32 exponent;
    u64 fraction;
  };

  Float floating(u32 exponent_bits, u32 fraction_bits);
  u32 exponent(u32 exponent_bits, u32 fraction_bits);
  u64 fraction(u32 bits);
  u64 ieee(u32 bits);
  void fill_with_decimal(std::span<u8> bytes);

  Random& random_;
  bool is_tame_;  // Ordinary numbers under the default controls: the case for the emulator's short cuts.
  std::vector<u64> integers_;
  std::vector<Float> floats_;
};

}  // namespace rex64::differential
