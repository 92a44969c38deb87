#include "emu/isa/integer/move.hpp"

#include "emu/isa/integer/forms.hpp"
#include "emu/isa/integer/segment.hpp"

namespace rex64::emu {
namespace {

template <class T>
struct MoveForms {
  static constexpr auto& value =
      forms<Op<Move, Reg<T>, Reg<T>>, Op<Move, Reg<T>, Mem<T, Based>>, Op<Move, MutableMem<T, Based>, Reg<T>>,
            Op<Move, Reg<T>, Mem<T>>, Op<Move, MutableMem<T>, Reg<T>>, Op<Move, MutableMem<T, Based>, Imm<T>>,
            Op<Move, MutableMem<T>, Imm<T>>>;
};
// Wider constants are all simplified to the first of these.
constexpr auto& constant_forms =
    forms<Op<Move, Reg<u64>, Imm64>, Op<Move, Reg<u8>, Imm<u8>>, Op<Move, Reg<u16>, Imm<u16>>>;

template <class Definition, class To, class From>
constexpr auto& extensions = forms<Op<Definition, Reg<To>, Reg<From>>, Op<Definition, Reg<To>, Mem<From, Based>>,
                                   Op<Definition, Reg<To>, Mem<From>>>;
template <class Definition>
constexpr auto& extension_forms = joined<extensions<Definition, u32, u8>, extensions<Definition, u32, u16>,
                                         forms<Op<Definition, Reg<u16>, Reg<u8>>, Op<Definition, Reg<u16>, Reg<u16>>>>;

template <class T>
struct AddressForms {
  static constexpr auto& value = forms<LoadAddress<T, Based>, LoadAddress<T>>;
};

template <Condition condition>
struct MoveIfForms {
  static constexpr auto& value = word_forms<MoveIf<condition>, Reg, Reg>;
};
template <Condition condition>
struct SetIfForms {
  static constexpr auto& value = forms<Op<SetIf<condition>, Reg<u8>>, Op<SetIf<condition>, MutableMem<u8>>>;
};

template <class T>
using PushConstant = Op<Push, Imm<T>, BelowStack<T>, Fixed<rsp>, Sized<T>>;

// MOVSXD without REX.W extends nothing.
void move_plainly(CarefulMachine& m, const Decoded& instruction) { m.write(instruction, 0, m.read(instruction, 1)); }

// The destination's address is computed after the stack pointer has moved.
void pop_to_memory_or_segment(CarefulMachine& m, const Decoded& instruction) {
  const u32 size = instruction.operand_size;
  u64 value = 0;
  m.load({m.cpu().gpr[rsp], size, Access::read, 0, true}, reinterpret_cast<u8*>(&value));
  if (instruction.operands[0].kind == OperandKind::segment) {
    load_segment(m, Segment{instruction.operands[0].number}, value);
  } else {
    Decoded after_pop = instruction;
    if (instruction.memory.base == rsp) after_pop.memory.displacement += size;
    m.write(after_pop, 0, value);
  }
  m.cpu().gpr[rsp] += size;
}

template <class T>
void enter_frame(CarefulMachine& m, u16 frame_size, u32 nesting) {
  auto& gpr = m.cpu().gpr;
  u64 top = gpr[rsp];
  const auto push = [&](u64 value) { m.store(top -= sizeof(T), static_cast<T>(value), true); };
  push(gpr[rbp]);
  const u64 frame = top;
  for (u32 level = 1; level < nesting; ++level) push(m.load<T>(gpr[rbp] - level * sizeof(T), true));
  if (nesting > 0) push(frame);
  m.check({top - frame_size, sizeof(T), Access::write, 0, true});
  m.set_gpr(rbp, sizeof(T), frame);
  gpr[rsp] = top - frame_size;
}

void enter(CarefulMachine& m, const Decoded& instruction) {
  const auto enter_at_width = instruction.operand_size == 2 ? enter_frame<u16> : enter_frame<u64>;
  enter_at_width(m, instruction.immediate, instruction.second_immediate % 32);
}

void translate_byte(CarefulMachine& m, const Decoded& instruction) {
  Decoded table = instruction;
  table.memory.base = rbx;
  m.set_gpr(rax, 1, m.load<u8>(m.address_of(table, static_cast<u8>(m.cpu().gpr[rax]))));
}

constexpr Instruction moves[] = {
    {ZYDIS_MNEMONIC_MOV, joined<constant_forms, all_widths<MoveForms>>},
    {ZYDIS_MNEMONIC_MOVNTI, wide_widths<MoveForms>},
    {ZYDIS_MNEMONIC_MOVZX, extension_forms<Move>},  // A 64-bit destination is simplified to 32.
    {ZYDIS_MNEMONIC_MOVSX, joined<extension_forms<MoveSignExtended>, extensions<MoveSignExtended, u64, u8>,
                                  extensions<MoveSignExtended, u64, u16>>},
    {ZYDIS_MNEMONIC_MOVSXD, extensions<MoveSignExtended, u64, u32>},
    {ZYDIS_MNEMONIC_MOVSXD, plain<move_plainly>},
    {ZYDIS_MNEMONIC_LEA, word_widths<AddressForms>},
    {ZYDIS_MNEMONIC_CBW, forms<Op<MoveSignExtended, Fixed<rax, u16>, Fixed<rax, u8>>>},
    {ZYDIS_MNEMONIC_CWDE, forms<Op<MoveSignExtended, Fixed<rax, u32>, Fixed<rax, u16>>>},
    {ZYDIS_MNEMONIC_CDQE, forms<Op<MoveSignExtended, Fixed<rax, u64>, Fixed<rax, u32>>>},
    {ZYDIS_MNEMONIC_CWD, forms<Op<SpreadSign, Fixed<rdx, u16>, Fixed<rax, u16>>>},
    {ZYDIS_MNEMONIC_CDQ, forms<Op<SpreadSign, Fixed<rdx, u32>, Fixed<rax, u32>>>},
    {ZYDIS_MNEMONIC_CQO, forms<Op<SpreadSign, Fixed<rdx, u64>, Fixed<rax, u64>>>},
    {ZYDIS_MNEMONIC_XLAT, plain<translate_byte>},
    {ZYDIS_MNEMONIC_PUSH, forms<PushRegister<u64>, PushConstant<u64>, PushRegister<u16>, PushConstant<u16>>},
    {ZYDIS_MNEMONIC_POP, forms<PopRegister<u64>, PopRegister<u16>>},
    {ZYDIS_MNEMONIC_POP, plain<pop_to_memory_or_segment>},
    {ZYDIS_MNEMONIC_ENTER, plain<enter>},
    {ZYDIS_MNEMONIC_LEAVE, forms<LeaveFrame<u64>, LeaveFrame<u16>>},
};

constexpr auto conditional_moves = conditional_rows<MoveIfForms>({
    ZYDIS_MNEMONIC_CMOVO,
    ZYDIS_MNEMONIC_CMOVNO,
    ZYDIS_MNEMONIC_CMOVB,
    ZYDIS_MNEMONIC_CMOVNB,
    ZYDIS_MNEMONIC_CMOVZ,
    ZYDIS_MNEMONIC_CMOVNZ,
    ZYDIS_MNEMONIC_CMOVBE,
    ZYDIS_MNEMONIC_CMOVNBE,
    ZYDIS_MNEMONIC_CMOVS,
    ZYDIS_MNEMONIC_CMOVNS,
    ZYDIS_MNEMONIC_CMOVP,
    ZYDIS_MNEMONIC_CMOVNP,
    ZYDIS_MNEMONIC_CMOVL,
    ZYDIS_MNEMONIC_CMOVNL,
    ZYDIS_MNEMONIC_CMOVLE,
    ZYDIS_MNEMONIC_CMOVNLE,
});

constexpr auto conditional_sets = conditional_rows<SetIfForms>({
    ZYDIS_MNEMONIC_SETO,
    ZYDIS_MNEMONIC_SETNO,
    ZYDIS_MNEMONIC_SETB,
    ZYDIS_MNEMONIC_SETNB,
    ZYDIS_MNEMONIC_SETZ,
    ZYDIS_MNEMONIC_SETNZ,
    ZYDIS_MNEMONIC_SETBE,
    ZYDIS_MNEMONIC_SETNBE,
    ZYDIS_MNEMONIC_SETS,
    ZYDIS_MNEMONIC_SETNS,
    ZYDIS_MNEMONIC_SETP,
    ZYDIS_MNEMONIC_SETNP,
    ZYDIS_MNEMONIC_SETL,
    ZYDIS_MNEMONIC_SETNL,
    ZYDIS_MNEMONIC_SETLE,
    ZYDIS_MNEMONIC_SETNLE,
});

}  // namespace

void add_move_instructions(Catalog& catalog) {
  catalog.add(moves);
  catalog.add(conditional_moves);
  catalog.add(conditional_sets);
}

}  // namespace rex64::emu
