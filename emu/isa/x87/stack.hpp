// One instruction's use of the x87's register stack: its operands, the exceptions that it meets, and its result.
#pragma once

#include "emu/float/control.hpp"
#include "emu/float/soft_float.hpp"

namespace rex64::emu::x87 {

using fp::Extended;
using fp::Number;

constexpr Extended indefinite = fp::indefinite<Extended>;

class Stack {
 public:
  fp::Environment env;  // At full precision, since only five operations obey precision control.

  explicit Stack(X87State& fpu)
      : env{.rounding = fp::Rounding(fpu.control >> rounding_shift & 3), .masked = u8(fpu.control & exceptions)},
        fpu_(fpu),
        top_(fpu.top),
        occupied_(fpu.occupied) {}

  void obey_precision_control() {
    constexpr u8 bits[] = {24, 64, 53, 64};
    env.precision = bits[fpu_.control >> precision_shift & 3];
  }

  X87State& state() const { return fpu_; }
  // The i of the current instruction's ST(i).
  u32 named() const { return fpu_.last_opcode & 7; }
  bool is_empty(u32 i) const { return !(occupied_ >> place(i) & 1); }
  Extended peek(u32 i) const {
    return {fpu_.registers[place(i)].significand, fpu_.registers[place(i)].sign_and_exponent};
  }

  // ST(i) as it is. An empty register is a stack fault, whose masked response is the indefinite NaN.
  Extended bits(u32 i) { return underflows(i) ? indefinite : peek(i); }
  // ST(i) for arithmetic, which treats an empty register as it does an unsupported encoding.
  Number number(u32 i) { return underflows(i) ? Number{.kind = Number::Kind::unsupported} : fp::unpack(peek(i)); }

  bool underflows(u32 i) {
    if (!is_empty(i)) [[likely]]
      return false;
    fault(stack_fault);
    return true;
  }
  bool overflows() {
    if (is_empty(7)) [[likely]]
      return false;
    fault(stack_fault | c1);
    return true;
  }

  // Puts the exceptions and C1 in the status word. False when an unmasked one stops the instruction: then the stack
  // stays as it was, and the next waiting instruction traps.
  [[nodiscard]] bool report() {
    const bool proceeds = !(env.unmasked() & fp::exception::of_operands);
    const u16 news = proceeds ? env.raised | env.rounded_up * c1 : env.raised & fp::exception::of_operands;
    fpu_.status = (fpu_.status & ~c1) | news | fault_;
    return proceeds;
  }
  // A result in memory has no room for a wrapped exponent, so overflow and underflow stop it too.
  [[nodiscard]] bool report_store() {
    const bool out_of_range = env.unmasked() & (fp::exception::overflow | fp::exception::underflow);
    if (out_of_range) {
      env.raised &= ~fp::exception::inexact;
      env.rounded_up = false;
    }
    return report() && !out_of_range;
  }
  void set_codes(u16 which, u16 values) const { fpu_.status = (fpu_.status & ~which) | values; }

  void set(u32 i, Extended value) {
    overwrite(i, value);
    fpu_.occupied = occupied_ |= 1 << place(i);
  }
  // Of a register that is not empty.
  void overwrite(u32 i, Extended value) const {
    fpu_.registers[place(i)].significand = value.low;
    fpu_.registers[place(i)].sign_and_exponent = value.high;
  }
  void free(u32 i) { fpu_.occupied = occupied_ &= ~(1 << place(i)); }
  void rotate(u32 steps) { fpu_.top = top_ = place(steps); }
  void push(Extended value) {
    rotate(7);
    set(0, value);
  }
  void pop(int count = 1) {
    for (; count > 0; --count) {
      free(0);
      rotate(1);
    }
  }

  // The usual endings.
  void finish(u32 i, Extended result, int pops = 0) {
    if (!report()) [[unlikely]]
      return;
    set(i, result);
    pop(pops);
  }
  void finish_push(Extended result) {
    if (overflows()) result = indefinite;
    if (report()) [[likely]]
      push(result);
  }

 private:
  u32 place(u32 i) const { return (top_ + i) % 8; }

  // Only the first fault counts, and it hides any other exception.
  void fault(u16 status) {
    env.raised = fp::exception::invalid;
    if (fault_ == 0) fault_ = status;
  }

  X87State& fpu_;
  u32 top_;  // Copies, which the compiler can keep in registers across stores to guest memory.
  u32 occupied_;
  u16 fault_ = 0;
};

}  // namespace rex64::emu::x87
