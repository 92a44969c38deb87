// Data transfer: moves, extensions, conditional moves and the stack.
#pragma once

#include "emu/isa/instruction.hpp"

namespace rex64::emu {

// Also MOVZX and LEA, whose operands do the rest.
struct Move {
  static constexpr FlagUse flag_use = FlagUse::passes;
  static void run(Machine auto& m, auto to, auto from) { m.write(to, m.read(from)); }
};

struct MoveSignExtended {
  static constexpr FlagUse flag_use = FlagUse::passes;
  template <class From>
  static void run(Machine auto& m, auto to, From from) {
    m.write(to, static_cast<Signed<ValueOf<From>>>(m.read(from)));
  }
};

// CWD, CDQ and CQO.
struct SpreadSign {
  static constexpr FlagUse flag_use = FlagUse::passes;
  template <class From, class T = ValueOf<From>>
  static void run(Machine auto& m, auto to, From from) {
    m.write(to, static_cast<Signed<T>>(m.read(from)) >> (bits_in<T> - 1));
  }
};

// It writes either way, so a 32-bit destination always loses its upper half.
template <Condition condition>
struct MoveIf {
  static void run(Machine auto& m, auto to, auto from) {
    m.write(to, m.select(m.flags.template holds<condition>(), m.read(from), m.read(to)));
  }
};

template <Condition condition>
struct SetIf {
  static void run(Machine auto& m, auto to) { m.write(to, m.flags.template holds<condition>()); }
};

struct Push {
  template <class Slot>
  static void run(Machine auto& m, auto from, Slot slot, auto stack_pointer, auto... /*size*/) {
    const auto top = m.read(stack_pointer) - bits_in<ValueOf<Slot>> / 8;
    m.write(slot, m.read(from));
    m.write(stack_pointer, top);
  }
};

struct Pop {
  template <class Slot>
  static void run(Machine auto& m, auto to, Slot slot, auto stack_pointer) {
    const auto value = m.read(slot);
    m.write(stack_pointer, m.read(stack_pointer) + bits_in<ValueOf<Slot>> / 8);
    m.write(to, value);  // Last, for POP RSP.
  }
};

struct Leave {
  static void run(Machine auto& m, auto slot, auto frame_pointer, auto stack_pointer, auto size) {
    m.write(stack_pointer, m.gpr(rbp) + m.read(size));
    m.write(frame_pointer, m.read(slot));
  }
};

template <class T>
using LeaveFrame = Op<Leave, StackSlot<T, Access::read, rbp, 0>, Fixed<rbp, T>, Fixed<rsp>, Sized<T>>;
// Loads of every width fill the whole register, so MOV and MOVZX share them.
template <class T, class Addressing>
using Load = Op<Move, Reg<std::conditional_t<sizeof(T) == 8, u64, u32>>, Mem<T, Addressing>>;
template <class T, class Addressing = Indexed>
using LoadAddress = Op<Move, Reg<T>, AddressOf<T, Addressing>>;
template <class T>
using PushRegister = Op<Push, Reg<T>, BelowStack<T>, Fixed<rsp>>;
template <class T>
using PopRegister = Op<Pop, Reg<T>, StackTop<T>, Fixed<rsp>>;

}  // namespace rex64::emu
