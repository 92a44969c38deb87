// The integer instructions that are compiled, each with its definition from emu/isa and its operands.
#include "emu/native/planner.hpp"

#include "emu/interpreter/simplify.hpp"
#include "emu/isa/integer/bit.hpp"
#include "emu/isa/integer/branch.hpp"
#include "emu/isa/integer/exchange.hpp"
#include "emu/isa/integer/multiply.hpp"
#include "emu/isa/integer/shift.hpp"
#include "emu/memory/paging.hpp"
#include "emu/native/recorder.hpp"

namespace rex64::emu::native {
namespace {

// Gives false for a form that is left to the interpreter.
using Recording = bool(Recorder& m, const Decoded& instruction);

// Calls `run` with a zero of the first operand's type, if that is 4 or 8 bytes.
bool when_wide(const Decoded& instruction, auto run) {
  const u32 size = instruction.operands[0].size;
  if (size == 4) run(u32{});
  if (size == 8) run(u64{});
  return size >= 4;
}

// Operands of one width.
template <class Definition, int... positions>
bool any_width(Recorder& m, const Decoded& instruction) {
  with_width(instruction.operands[0].size, [&]<class T>(T) { Definition::run(m, m.operand<T>(positions)...); });
  return true;
}
template <class Definition, int... positions>
bool wide(Recorder& m, const Decoded& instruction) {
  return when_wide(instruction, [&]<class T>(T) { Definition::run(m, m.operand<T>(positions)...); });
}
template <class Definition, Gpr... implied>
bool with_implied(Recorder& m, const Decoded& instruction) {
  return when_wide(instruction, [&]<class T>(T) { Definition::run(m, m.operand<T>(0), m.fixed<T>(implied)...); });
}

template <class Definition>
bool extension(Recorder& m, const Decoded& instruction) {
  return when_wide(instruction, [&]<class T>(T) {
    with_width(instruction.operands[1].size,
               [&]<class From>(From) { Definition::run(m, m.operand<T>(0), m.operand<From>(1)); });
  });
}

template <class Definition, Gpr to, class To, class From = To>
bool from_accumulator(Recorder& m, const Decoded& /*instruction*/) {
  Definition::run(m, m.fixed<To>(to), m.fixed<From>(rax));
  return true;
}

template <class Kind>
bool shift(Recorder& m, const Decoded& instruction) {
  with_width(instruction.operands[0].size, [&]<class T>(T) { Shift<Kind>::run(m, m.operand<T>(0), m.operand<u8>(1)); });
  return true;
}

template <bool is_left>
bool shift_pair(Recorder& m, const Decoded& instruction) {
  return when_wide(instruction,
                   [&]<class T>(T) { ShiftPair<is_left>::run(m, m.operand<T>(0), m.operand<T>(1), m.operand<u8>(2)); });
}

template <BitChange change>
bool test_bit(Recorder& m, const Decoded& instruction) {
  const bool reaches_further =
      instruction.operands[0].kind == OperandKind::memory && instruction.operands[1].kind == OperandKind::gpr;
  return !reaches_further && wide<TestBit<change>, 0, 1>(m, instruction);
}

u32 operand_count(const Decoded& instruction) {
  return 4 - std::ranges::count(instruction.operands, OperandKind::none, &Operand::kind);
}

bool load_address(Recorder& m, const Decoded& instruction) {
  return when_wide(instruction,
                   [&]<class T>(T) { Move::run(m, m.operand<T>(0), Argument<T>{{Location::Kind::address}}); });
}

bool exclusive_or(Recorder& m, const Decoded& instruction) {
  return operand_count(instruction) == 1 ? wide<Clear, 0>(m, instruction) : any_width<Xor, 0, 1>(m, instruction);
}

bool signed_multiply(Recorder& m, const Decoded& instruction) {
  if (operand_count(instruction) == 1) return with_implied<MultiplyWide<true>, rax, rdx>(m, instruction);
  return operand_count(instruction) == 2 ? wide<Multiply, 0, 1>(m, instruction)
                                         : wide<Multiply, 0, 1, 2>(m, instruction);
}

bool multiply_without_flags(Recorder& m, const Decoded& instruction) {
  return when_wide(instruction, [&]<class T>(T) {
    MultiplyWithoutFlags::run(m, m.operand<T>(0), m.operand<T>(1), m.operand<T>(2), m.fixed<T>(rdx));
  });
}

bool compare_and_exchange(Recorder& m, const Decoded& instruction) {
  return when_wide(instruction,
                   [&]<class T>(T) { CompareAndExchange::run(m, m.operand<T>(0), m.operand<T>(1), m.fixed<T>(rax)); });
}

bool push(Recorder& m, const Decoded& instruction) {
  Push::run(m, m.operand<u64>(0), m.stack_slot(rsp, -8, Access::write), m.fixed(rsp));
  return instruction.operand_size == 8;
}

bool pop(Recorder& m, const Decoded& instruction) {
  Pop::run(m, m.operand<u64>(0), m.stack_slot(rsp, 0, Access::read), m.fixed(rsp));
  return instruction.operand_size == 8 && instruction.operands[0].kind == OperandKind::gpr;
}

bool leave(Recorder& m, const Decoded& instruction) {
  Leave::run(m, m.stack_slot(rbp, 0, Access::read), m.fixed(rbp), m.fixed(rsp), m.constant(8));
  return instruction.operand_size == 8;
}

bool jump(Recorder& m, const Decoded& /*instruction*/) {
  Jump::run(m, m.operand<u64>(0));
  return true;
}

bool call(Recorder& m, const Decoded& instruction) {
  Call::run(m, m.operand<u64>(0), m.constant(instruction.next_address()), m.stack_slot(rsp, -8, Access::write),
            m.fixed(rsp));
  return true;
}

bool return_near(Recorder& m, const Decoded& instruction) {
  Return::run(m, m.constant(static_cast<u16>(instruction.immediate)), m.stack_slot(rsp, 0, Access::read), m.fixed(rsp));
  return true;
}

// The low four bits of the opcode are the condition.
template <template <Condition> class Family>
bool conditional(Recorder& m, const Decoded& instruction) {
  constexpr auto members = []<std::size_t... i>(std::index_sequence<i...>) {
    return std::array<Recording*, 16>{Family<Condition{i}>::record...};
  }(std::make_index_sequence<16>());
  return members[instruction.opcode % 16](m, instruction);
}
template <Condition condition>
struct Branches {
  static bool record(Recorder& m, const Decoded& /*instruction*/) {
    BranchIf<condition>::run(m, m.operand<u64>(0));
    return true;
  }
};
template <Condition condition>
struct Moves {
  static constexpr Recording* record = wide<MoveIf<condition>, 0, 1>;
};
template <Condition condition>
struct Sets {
  static bool record(Recorder& m, const Decoded& /*instruction*/) {
    SetIf<condition>::run(m, m.operand<u8>(0));
    return true;
  }
};

constexpr auto records = [] {
  constexpr std::pair<ZydisMnemonic, Recording*> rows[] = {
      {ZYDIS_MNEMONIC_MOV, any_width<Move, 0, 1>},
      {ZYDIS_MNEMONIC_MOVNTI, wide<Move, 0, 1>},
      {ZYDIS_MNEMONIC_MOVZX, extension<Move>},
      {ZYDIS_MNEMONIC_MOVSX, extension<MoveSignExtended>},
      {ZYDIS_MNEMONIC_MOVSXD, extension<MoveSignExtended>},
      {ZYDIS_MNEMONIC_LEA, load_address},
      {ZYDIS_MNEMONIC_CWDE, from_accumulator<MoveSignExtended, rax, u32, u16>},
      {ZYDIS_MNEMONIC_CDQE, from_accumulator<MoveSignExtended, rax, u64, u32>},
      {ZYDIS_MNEMONIC_CDQ, from_accumulator<SpreadSign, rdx, u32>},
      {ZYDIS_MNEMONIC_CQO, from_accumulator<SpreadSign, rdx, u64>},
      {ZYDIS_MNEMONIC_PUSH, push},
      {ZYDIS_MNEMONIC_POP, pop},
      {ZYDIS_MNEMONIC_LEAVE, leave},
      {ZYDIS_MNEMONIC_XCHG, any_width<Exchange, 0, 1>},
      {ZYDIS_MNEMONIC_XADD, any_width<ExchangeAndAdd, 0, 1>},
      {ZYDIS_MNEMONIC_CMPXCHG, compare_and_exchange},

      {ZYDIS_MNEMONIC_ADD, any_width<Add, 0, 1>},
      {ZYDIS_MNEMONIC_SUB, any_width<Subtract, 0, 1>},
      {ZYDIS_MNEMONIC_AND, any_width<And, 0, 1>},
      {ZYDIS_MNEMONIC_OR, any_width<Or, 0, 1>},
      {ZYDIS_MNEMONIC_XOR, exclusive_or},
      {ZYDIS_MNEMONIC_CMP, any_width<Compare, 0, 1>},
      {ZYDIS_MNEMONIC_TEST, any_width<Test, 0, 1>},
      {ZYDIS_MNEMONIC_ADC, any_width<Alu<SumWithCarry>, 0, 1>},
      {ZYDIS_MNEMONIC_SBB, any_width<Alu<DifferenceWithBorrow>, 0, 1>},
      {ZYDIS_MNEMONIC_ADCX, wide<AddInChain<false>, 0, 1>},
      {ZYDIS_MNEMONIC_ADOX, wide<AddInChain<true>, 0, 1>},
      {ZYDIS_MNEMONIC_INC, any_width<Increment, 0>},
      {ZYDIS_MNEMONIC_DEC, any_width<Decrement, 0>},
      {ZYDIS_MNEMONIC_NEG, any_width<Negate, 0>},
      {ZYDIS_MNEMONIC_NOT, any_width<Not, 0>},

      {ZYDIS_MNEMONIC_IMUL, signed_multiply},
      {ZYDIS_MNEMONIC_MUL, with_implied<MultiplyWide<false>, rax, rdx>},
      {ZYDIS_MNEMONIC_MULX, multiply_without_flags},
      {ZYDIS_MNEMONIC_DIV, with_implied<Divide<false>, rax, rdx>},
      {ZYDIS_MNEMONIC_IDIV, with_implied<Divide<true>, rax, rdx>},

      {ZYDIS_MNEMONIC_SHL, shift<Left>},
      {ZYDIS_MNEMONIC_SHR, shift<Right>},
      {ZYDIS_MNEMONIC_SAR, shift<RightSigned>},
      {ZYDIS_MNEMONIC_ROL, shift<RoundLeft>},
      {ZYDIS_MNEMONIC_ROR, shift<RoundRight>},
      {ZYDIS_MNEMONIC_SHLD, shift_pair<true>},
      {ZYDIS_MNEMONIC_SHRD, shift_pair<false>},
      {ZYDIS_MNEMONIC_SHLX, wide<ShiftInto<Left>, 0, 1, 2>},
      {ZYDIS_MNEMONIC_SHRX, wide<ShiftInto<Right>, 0, 1, 2>},
      {ZYDIS_MNEMONIC_SARX, wide<ShiftInto<RightSigned>, 0, 1, 2>},
      {ZYDIS_MNEMONIC_RORX, wide<ShiftInto<RoundRight>, 0, 1, 2>},

      {ZYDIS_MNEMONIC_BT, test_bit<BitChange::none>},
      {ZYDIS_MNEMONIC_BTS, test_bit<BitChange::set>},
      {ZYDIS_MNEMONIC_BTR, test_bit<BitChange::reset>},
      {ZYDIS_MNEMONIC_BTC, test_bit<BitChange::complement>},
      {ZYDIS_MNEMONIC_BSF, wide<ScanBits<true>, 0, 1>},
      {ZYDIS_MNEMONIC_BSR, wide<ScanBits<false>, 0, 1>},
      {ZYDIS_MNEMONIC_TZCNT, wide<CountZeros<true>, 0, 1>},
      {ZYDIS_MNEMONIC_LZCNT, wide<CountZeros<false>, 0, 1>},
      {ZYDIS_MNEMONIC_POPCNT, wide<CountOnes, 0, 1>},
      {ZYDIS_MNEMONIC_ANDN, wide<AndNot, 0, 1, 2>},
      {ZYDIS_MNEMONIC_BLSI, wide<UseLowestBit<LowestBit::isolate>, 0, 1>},
      {ZYDIS_MNEMONIC_BLSMSK, wide<UseLowestBit<LowestBit::mask>, 0, 1>},
      {ZYDIS_MNEMONIC_BLSR, wide<UseLowestBit<LowestBit::reset>, 0, 1>},
      {ZYDIS_MNEMONIC_BZHI, wide<KeepLowBits, 0, 1, 2>},
      {ZYDIS_MNEMONIC_BSWAP, wide<SwapBytes, 0>},
      {ZYDIS_MNEMONIC_MOVBE, wide<SwapBytes, 0, 1>},

      {ZYDIS_MNEMONIC_JMP, jump},
      {ZYDIS_MNEMONIC_CALL, call},
      {ZYDIS_MNEMONIC_RET, return_near},
  };
  std::array<Recording*, ZYDIS_MNEMONIC_MAX_VALUE + 1> all{};
  for (const auto& [mnemonic, record] : rows) all[mnemonic] = record;
  return all;
}();

// Mnemonics are in alphabetical order, so each family lies between its first and its last.
Recording* record_for(const Decoded& instruction) {
  const auto is_between = [&](u16 first, u16 last) {
    return first <= instruction.mnemonic && instruction.mnemonic <= last;
  };
  if (Recording* const record = records[instruction.mnemonic]) return record;
  if (is_between(ZYDIS_MNEMONIC_CMOVB, ZYDIS_MNEMONIC_CMOVZ)) return conditional<Moves>;
  if (is_between(ZYDIS_MNEMONIC_SETB, ZYDIS_MNEMONIC_SETZ)) return conditional<Sets>;
  const bool counts_in_rcx = instruction.opcode == 0xe3;
  return is_between(ZYDIS_MNEMONIC_JB, ZYDIS_MNEMONIC_JZ) && !counts_in_rcx ? conditional<Branches> : nullptr;
}

// Whether the operands are of kinds that compiled code can reach.
bool has_usual_operands(const Decoded& instruction) {
  const MemoryAddress& memory = instruction.memory;
  const auto is_usual = [&](const Operand& operand) {
    if (operand.kind == OperandKind::target) return is_canonical(instruction.immediate);
    if (operand.kind != OperandKind::memory) return operand.kind < OperandKind::x87 && operand.kind != OperandKind::mmx;
    const bool has_three_registers = memory.base != no_register && memory.index != no_register;
    const bool is_far_off = i64(memory.displacement) != i32(memory.displacement);
    if (memory.segment >= Segment::fs && (has_three_registers || is_far_off)) return false;
    return instruction.address_size == 8 && !memory.is_gathered;
  };
  return !instruction.is_far && std::ranges::all_of(instruction.operands, is_usual);
}

bool plan_vector(Plan& plan, Recorder& m, BackEnd& back_end) {
  plan.means = Plan::Means::vector;
  plan.vector = back_end.vector_support(plan.instruction);
  plan.replaces_flags = plan.vector.sets_flags;
  plan.can_defer = plan.vector.needs_float_mode || plan.vector.can_give_up;
  for (int position = 0; const Operand& operand : plan.instruction.operands) {
    if (operand.kind == OperandKind::memory) m.locate(position);
    if (operand.kind == OperandKind::gpr && operand.is_written) plan.written_registers |= 1 << operand.number;
    ++position;
  }
  return plan.vector.is_supported;
}

}  // namespace

Plan plan_instruction(const Decoded& instruction, BackEnd& back_end, std::vector<Step>& steps) {
  Plan plan{.instruction = instruction, .first_step = static_cast<u32>(steps.size())};
  if (does_nothing(instruction)) {
    const bool prefetches =
        instruction.mnemonic >= ZYDIS_MNEMONIC_PREFETCH && instruction.mnemonic <= ZYDIS_MNEMONIC_PREFETCHWT1;
    if (prefetches && instruction.memory.base != no_register) plan.means = Plan::Means::prefetch;
    return plan;
  }
  simplify(plan.instruction);
  if (has_usual_operands(plan.instruction)) {
    Recorder m(plan, steps);
    Recording* const record = record_for(plan.instruction);
    if (record ? record(m, plan.instruction) : plan_vector(plan, m, back_end)) {
      m.finish();
      return plan;
    }
  }
  return {.instruction = instruction, .means = Plan::Means::interpreter, .can_defer = true};
}

}  // namespace rex64::emu::native
