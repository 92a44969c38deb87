// One instruction's use of the x87's register stack: its operands, the exceptions that it meets, and its result.
#pragma once

#include "emu/float/control.hpp"
#include "emu/float/soft_float.hpp"
#include "emu/interpreter/machine.hpp"

namespace rex64::emu::x87 {

using fp::Extended;
using fp::Number;

constexpr Extended indefinite = fp::indefinite<Extended>;

class Stack {
 public:
  fp::Environment env;  // At full precision, since only five operations obey precision control.

  REX64_INLINE explicit Stack(X87State& fpu)
      : env{.rounding = fp::Rounding(fpu.control >> rounding_shift & 3), .masked = u8(fpu.control & exceptions)},
        fpu_(fpu),
        top_(fpu.top),
        occupied_(fpu.occupied) {}

  REX64_INLINE explicit Stack(CarefulMachine& m) : Stack(m.cpu().x87) {}
  // The fast machine defers at a stack fault or an unmasked exception, so handlers have no code for them.
  REX64_INLINE explicit Stack(FastMachine& m) : Stack(m.cpu().x87) { fast_ = &m; }

  REX64_INLINE void obey_precision_control() {
    constexpr u8 bits[] = {24, 64, 53, 64};
    env.precision = bits[fpu_.control >> precision_shift & 3];
  }

  // The i of the current instruction's ST(i).
  REX64_INLINE u32 named() const { return fpu_.last_opcode & 7; }
  REX64_INLINE bool is_empty(u32 i) const { return !(occupied_ >> place(i) & 1); }
  REX64_INLINE Extended peek(u32 i) const {
    return {fpu_.registers[place(i)].significand, fpu_.registers[place(i)].sign_and_exponent};
  }

  // ST(i) as it is. An empty register is a stack fault, whose masked response is the indefinite NaN.
  REX64_INLINE Extended bits(u32 i) { return underflows(i) ? indefinite : peek(i); }
  // ST(i) for arithmetic, which treats an empty register as it does an unsupported encoding.
  REX64_INLINE Number number(u32 i) {
    return underflows(i) ? Number{.kind = Number::Kind::unsupported} : fp::unpack(peek(i));
  }

  REX64_INLINE bool underflows(u32 i) {
    if (!is_empty(i)) [[likely]]
      return false;
    fault(stack_fault);
    return true;
  }
  REX64_INLINE bool overflows() {
    if (is_empty(7)) [[likely]]
      return false;
    fault(stack_fault | c1);
    return true;
  }

  REX64_INLINE bool has_faulted() const { return fault_ != 0; }

  // Puts the exceptions and C1 in the status word. False when an unmasked one stops the instruction: then the stack
  // stays as it was, and the next waiting instruction traps.
  [[nodiscard]] REX64_INLINE bool report(u16 cleared = c1) {
    if (fast_ && (fault_ || env.unmasked())) [[unlikely]] {
      fast_->defer();
      return false;
    }
    const bool proceeds = !(env.unmasked() & fp::exception::of_operands);
    const u16 news = proceeds ? env.raised | env.rounded_up * c1 : env.raised & fp::exception::of_operands;
    fpu_.status = (fpu_.status & ~cleared) | news | fault_;
    return proceeds;
  }
  // A result in memory has no room for a wrapped exponent, so overflow and underflow stop it too.
  [[nodiscard]] REX64_INLINE bool report_store() {
    const bool out_of_range = env.unmasked() & (fp::exception::overflow | fp::exception::underflow);
    if (out_of_range) {
      env.raised &= ~fp::exception::inexact;
      env.rounded_up = false;
    }
    return report() && !out_of_range;
  }
  REX64_INLINE void set_codes(u16 which, u16 values) const { fpu_.status = (fpu_.status & ~which) | values; }

  REX64_INLINE void set(u32 i, Extended value) {
    overwrite(i, value);
    fpu_.occupied = occupied_ |= 1 << place(i);
  }
  // Of a register that is not empty.
  REX64_INLINE void overwrite(u32 i, Extended value) const {
    fpu_.registers[place(i)].significand = value.low;
    fpu_.registers[place(i)].sign_and_exponent = value.high;
  }
  REX64_INLINE void free(u32 i) { fpu_.occupied = occupied_ &= ~(1 << place(i)); }
  REX64_INLINE void rotate(u32 steps) { fpu_.top = top_ = place(steps); }
  REX64_INLINE void push(Extended value) {
    rotate(7);
    set(0, value);
  }
  REX64_INLINE void pop(int count = 1) {
    for (; count > 0; --count) {
      free(0);
      rotate(1);
    }
  }

  // The usual endings.
  REX64_INLINE void finish(u32 i, Extended result, int pops = 0) {
    if (!report()) [[unlikely]]
      return;
    set(i, result);
    pop(pops);
  }
  REX64_INLINE void finish_push(Extended result) {
    if (overflows()) result = indefinite;
    if (report()) [[likely]]
      push(result);
  }

 private:
  REX64_INLINE u32 place(u32 i) const { return (top_ + i) % 8; }

  // Only the first fault counts, and it hides any other exception.
  REX64_INLINE void fault(u16 status) {
    env.raised = fp::exception::invalid;
    if (fault_ == 0) fault_ = status;
  }

  X87State& fpu_;
  FastMachine* fast_ = nullptr;
  u32 top_;  // Copies, which the compiler can keep in registers across stores to guest memory.
  u32 occupied_;
  u16 fault_ = 0;
};

}  // namespace rex64::emu::x87
