// The distributions of integers, floating-point numbers and control registers.
#include "tests/differential/values.hpp"

namespace rex64::differential {

u64 edge_integer(Random& random, u32 bits) {
  const u64 near = random.between(-2, 2);
  const u64 value = [&]() -> u64 {
    switch (random.below(8)) {
      case 0:
        return near;
      case 1:
        return (u64{1} << (bits - 1)) + near;
      case 2:
        return random.below(2 * bits + 2);  // A shift count or an index.
      case 3:
        return (u64{1} << random.below(bits)) + near;
      case 4: {
        const u64 limit = u64{1} << random.pick({7, 8, 15, 16, 31, 32});
        return (random.one_in(2) ? limit : -limit) + near;
      }
      case 5: {
        const u32 length = 1 + random.below(bits);
        return sign_extend(random.next(), length);
      }
      default:
        return random.next();
    }
  }();
  return value & low_bits(bits);
}

u64 Values::integer(u32 bits) {
  u64 value = 0;
  if (!integers_.empty() && random_.one_in(4)) {
    const u64 earlier = random_.pick(integers_);
    value = random_.pick({earlier, earlier, earlier, earlier + 1, earlier - 1, -earlier, ~earlier});
  } else {
    value = edge_integer(random_, bits);
  }
  integers_.push_back(value);
  return value & low_bits(bits);
}

u32 Values::exponent(u32 exponent_bits, u32 fraction_bits) {
  const i64 highest = low_bits(exponent_bits);
  const i64 bias = highest / 2;
  const i64 near = random_.between(-2, 2);
  const i64 value = [&]() -> i64 {
    switch (is_tame_ ? 0 : random_.below(12)) {
      case 0:
      case 1:
      case 2:
        return bias + random_.between(-4, 8);
      case 3:
        return 0;
      case 4:
        return highest;
      case 5:
        return random_.pick<i64>({1, highest - 1, bias / 2, bias + bias / 2}) + near;
      case 6:  // The limits of integers and of narrower formats.
        return bias + near +
               random_.pick({15, 23, 31, 52, 59, 63, -14, -24, 127, -126, -149, 1023, -1022, -1074, 13, 14});
      case 7:
        return random_.between(0, fraction_bits + 2);
      case 8:
      case 9:
        return bias + random_.between(-66, 66);
      default:
        return random_.between(0, highest);
    }
  }();
  return std::clamp<i64>(value, 0, highest);
}

u64 Values::fraction(u32 bits) {
  const u64 noise = random_.next();
  const u64 tail = low_bits(random_.below(bits));
  const u64 half = tail + 1;
  return random_.pick<u64>({0, 0, ~u64{0}, half, tail, ~tail, noise & ~tail, (noise & ~tail) | half, noise | tail,
                            noise, noise, noise}) &
         low_bits(bits);
}

Values::Float Values::floating(u32 exponent_bits, u32 fraction_bits) {
  Float value{random_.one_in(2), exponent(exponent_bits, fraction_bits), fraction(fraction_bits)};
  if (!floats_.empty() && random_.one_in(5)) {
    const Float& earlier = random_.pick(floats_);
    value.exponent = (earlier.exponent + random_.pick({0, 0, 0, 1, -1})) & low_bits(exponent_bits);
    value.fraction = (earlier.fraction + random_.pick({0, 0, 0, 1, -1})) & low_bits(fraction_bits);
  }
  floats_.push_back(value);
  return value;
}

u64 Values::ieee(u32 bits) {
  const u32 exponent_bits = bits == 16 ? 5 : bits == 32 ? 8 : 11;
  const u32 fraction_bits = bits - 1 - exponent_bits;
  const Float value = floating(exponent_bits, fraction_bits);
  return u64{value.is_negative} << (bits - 1) | u64{value.exponent} << fraction_bits | value.fraction;
}

emu::X87Register Values::extended() {
  const Float value = floating(15, 63);
  // The wrong integer bit makes an unnormal, a pseudo-NaN or a pseudo-denormal.
  const bool integer_bit = (value.exponent != 0) != (!is_tame_ && random_.one_in(24));
  return {u64{integer_bit} << 63 | value.fraction, u16(value.is_negative << 15 | value.exponent)};
}

void Values::fill_with_decimal(std::span<u8> bytes) {
  std::ranges::fill(bytes, 0);
  for (u32 digit = random_.below(19); digit-- > 0;) bytes[digit / 2] |= random_.below(10) << digit % 2 * 4;
  bytes.back() = random_.pick({0, 0x80});
}

void Values::fill(std::span<u8> bytes, ZydisElementType type, u32 element_bits) {
  if (type == ZYDIS_ELEMENT_TYPE_LONGBCD) return fill_with_decimal(bytes);
  if (type == ZYDIS_ELEMENT_TYPE_FLOAT80) {
    const emu::X87Register value = extended();
    std::memcpy(bytes.data(), &value, bytes.size());
    return;
  }
  const bool is_float =
      type == ZYDIS_ELEMENT_TYPE_FLOAT16 || type == ZYDIS_ELEMENT_TYPE_FLOAT32 || type == ZYDIS_ELEMENT_TYPE_FLOAT64;
  // The decoder's element sizes are not always the instruction's.
  if (!is_float && (element_bits < 8 || element_bits > 64 || (bytes.size() >= 8 && random_.one_in(4)))) {
    element_bits = random_.pick({8, 16, 32, 64});
  }
  const std::size_t size = element_bits / 8;
  const bool is_uniform = random_.one_in(8);  // So that one lane's exception is not always hidden by another's.
  u64 value = 0;
  for (std::size_t at = 0; at < bytes.size(); at += size) {
    if (at == 0 || !is_uniform) value = is_float ? ieee(element_bits) : integer(element_bits);
    std::memcpy(&bytes[at], &value, std::min(size, bytes.size() - at));
  }
}

void Values::fill_with_text(std::span<u8> bytes, u32 element_bits) {
  constexpr std::array<u16, 6> alphabet{'a', 'b', 0xff80, 'z', 0x7f7f, 0x0101};
  const u32 letters = random_.between(1, alphabet.size());
  const std::size_t size = element_bits / 8;
  const u32 typical_length = random_.pick({3, 12, 100});
  for (std::size_t at = 0; at + size <= bytes.size(); at += size) {
    const u16 letter = random_.one_in(typical_length) ? 0 : alphabet[random_.below(letters)];
    std::memcpy(&bytes[at], &letter, size);
  }
}

u32 Values::mxcsr() {
  constexpr u32 flags = 0x3f, inexact = 0x20, masks = 0x1f80, modes = 0xe040;
  if (is_tame_) return masks | (random_.one_in(4) ? 0 : inexact);
  u32 value = random_.one_in(4) ? random_.next() & masks : masks;
  if (random_.one_in(2)) value |= random_.next() & modes;
  return value | random_.pick<u32>({0, 0, inexact, inexact, u32(random_.next()) & flags});
}

emu::X87State Values::x87() {
  constexpr u16 exceptions = 0x3f, inexact = 0x20, stack_fault = 0x40, conditions = 0x4700;
  emu::X87State x87;
  for (emu::X87Register& reg : x87.registers) reg = extended();
  x87.top = random_.below(8);
  const u32 depth = random_.one_in(4) ? random_.below(9) : 7;
  x87.occupied = random_.one_in(16) ? random_.next() : low_bits(depth) * 0x101 << x87.top >> 8;
  x87.status = random_.next() & conditions;
  if (random_.one_in(2)) x87.status |= inexact;
  if (is_tame_) return x87;

  x87.control = 0x40 | random_.pick({0x000, 0x200, 0x300, 0x300});
  x87.control |= random_.one_in(4) ? random_.next() & exceptions : exceptions;
  if (random_.one_in(2)) x87.control |= random_.below(4) << 10;
  if (random_.one_in(4)) x87.status |= random_.next() & (exceptions | stack_fault);
  const bool may_have_pending_exception = random_.one_in(4);
  if (!may_have_pending_exception) x87.status &= x87.control | ~exceptions;
  return x87;
}

emu::CpuState Values::cpu() {
  emu::CpuState cpu;
  for (u64& gpr : cpu.gpr) gpr = edge_integer(random_, 64);
  for (emu::VectorRegister& ymm : cpu.ymm) random_.fill(ymm.bytes);
  cpu.rflags |= random_.next() & emu::flag::status;
  if (random_.one_in(3)) cpu.rflags |= emu::flag::direction;
  cpu.fs_base = random_.below(low_data_base / 2);
  cpu.gs_base = random_.below(low_data_base / 2);
  cpu.mxcsr = mxcsr();
  cpu.x87 = x87();
  integers_.clear();
  floats_.clear();
  return cpu;
}

}  // namespace rex64::differential
