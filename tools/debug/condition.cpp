// A stack machine. The GDB manual describes it under "Agent Expressions".
#include "condition.hpp"

#include <algorithm>

#include "registers.hpp"

namespace rex64::debug {
namespace {

using i64 = std::int64_t;

// clang-format off
enum class Op : u8 {
  add = 0x02, sub, mul, div_signed, div_unsigned, rem_signed, rem_unsigned, lsh, rsh_signed, rsh_unsigned,
  log_not = 0x0e, bit_and, bit_or, bit_xor, bit_not, equal, less_signed, less_unsigned, ext,
  ref8 = 0x17, ref16, ref32, ref64,
  if_goto = 0x20, go_to, const8, const16, const32, const64, reg, end, dup, pop, zero_ext, swap,
  pick = 0x32, rot,
};
// clang-format on

// GDB's conditions have no loops, and it sends none longer than a packet.
constexpr std::size_t most_operations = 10'000;

[[noreturn]] void give_up() { throw Refusal{Refusal::malformed}; }

u64 divide(Op op, u64 a, u64 b) {
  if (b == 0) give_up();
  if (op == Op::div_unsigned) return a / b;
  if (op == Op::rem_unsigned) return a % b;
  if (i64(b) == -1) return op == Op::div_signed ? 0 - a : 0;
  return u64(op == Op::div_signed ? i64(a) / i64(b) : i64(a) % i64(b));
}

u64 combine(Op op, u64 a, u64 b) {
  // clang-format off
  switch (op) {
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return a * b;
    case Op::div_signed: case Op::div_unsigned: case Op::rem_signed: case Op::rem_unsigned: return divide(op, a, b);
    case Op::lsh: return b < 64 ? a << b : 0;
    case Op::rsh_signed: return u64(i64(a) >> std::min<u64>(b, 63));
    case Op::rsh_unsigned: return b < 64 ? a >> b : 0;
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::equal: return a == b;
    case Op::less_signed: return i64(a) < i64(b);
    case Op::less_unsigned: return a < b;
    default: give_up();
  }
  // clang-format on
}

class Evaluation {
 public:
  Evaluation(std::string_view bytecode, const Machine& machine)
      : bytecode_(bytecode), next_(bytecode), machine_(machine) {}

  u64 result() {
    for (std::size_t count = 0; count < most_operations; ++count) {
      const auto op = static_cast<Op>(operand(1));
      if (op == Op::end) return pop();
      perform(op);
    }
    give_up();
  }

 private:
  void perform(Op op) {
    const auto width_from = [op](Op narrowest) { return std::size_t{1} << (u8(op) - u8(narrowest)); };
    // clang-format off
    switch (op) {
      case Op::const8: case Op::const16: case Op::const32: case Op::const64: return push(operand(width_from(Op::const8)));
      case Op::ref8: case Op::ref16: case Op::ref32: case Op::ref64: return push(load(pop(), width_from(Op::ref8)));
      case Op::reg: return push(load_register(operand(2)));
      case Op::log_not: return push(pop() == 0);
      case Op::bit_not: return push(~pop());
      case Op::ext: return extend(Op::rsh_signed);
      case Op::zero_ext: return extend(Op::rsh_unsigned);
      case Op::if_goto: return jump_if(pop() != 0);
      case Op::go_to: return jump_if(true);
      case Op::dup: return push(*below_top(0));
      case Op::pick: return push(*below_top(operand(1)));
      case Op::pop: return void(pop());
      case Op::swap: return std::iter_swap(below_top(0), below_top(1));
      case Op::rot: return void(std::rotate(below_top(2), below_top(0), stack_.end()));
      default: break;
    }
    // clang-format on
    const u64 right = pop();
    push(combine(op, pop(), right));
  }

  // Most significant byte first.
  u64 operand(std::size_t size) {
    u64 value = 0;
    for (const u8 byte : next_.take(size)) value = value << 8 | byte;
    return value;
  }

  void jump_if(bool is_taken) {
    const u64 target = operand(2);
    if (!is_taken) return;
    next_ = Fields(bytecode_);
    next_.take(target);
  }

  void extend(Op shift_back) {
    const u64 spare_bits = 64 - std::min<u64>(operand(1), 64);
    push(combine(shift_back, combine(Op::lsh, pop(), spare_bits), spare_bits));
  }

  u64 load(u64 address, std::size_t size) const {
    u64 value = 0;
    if (machine_.read_memory(address, std::as_writable_bytes(std::span(&value, 1)).first(size)) != size) give_up();
    return value;
  }

  u64 load_register(u64 number) {
    if (!registers_) registers_ = machine_.registers();
    return register_as_number(*registers_, number);
  }

  std::vector<u64>::iterator below_top(u64 depth) {
    if (depth >= stack_.size()) give_up();
    return stack_.end() - 1 - static_cast<std::ptrdiff_t>(depth);
  }
  void push(u64 value) { stack_.push_back(value); }
  u64 pop() {
    const u64 value = *below_top(0);
    stack_.pop_back();
    return value;
  }

  std::string_view bytecode_;
  Fields next_;
  const Machine& machine_;
  std::optional<Registers> registers_;
  std::vector<u64> stack_;
};

}  // namespace

bool may_hold(std::string_view bytecode, const Machine& machine) {
  try {
    return Evaluation(bytecode, machine).result() != 0;
  } catch (const Refusal&) {
    return true;
  }
}

}  // namespace rex64::debug
