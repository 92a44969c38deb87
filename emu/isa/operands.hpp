// The kinds of operand. Each knows what it matches, where a record keeps it, and how it is read and written, so that
// instructions need not know about AH, zero extension or addressing.
//
// Making an operand binds it: one in memory is translated then, so nothing can fault once a definition starts.
#pragma once

#include "emu/interpreter/machine.hpp"
#include "emu/isa/lanes.hpp"
#include "emu/isa/pattern.hpp"

namespace rex64::emu {

template <class Operand>
using ValueOf = typename Operand::Value;

// What an operand's type says about it, with the defaults.
template <class T, u64 needed_bits>
struct OperandTraits {
  using Value = T;
  static constexpr u64 needs = needed_bits;  // Zero for an operand that assembly does not show; those come last.
  static constexpr u64 needs_operand_size = 0;
  static constexpr bool can_fault = false;
};

REX64_INLINE u8 slot_at(const Record& record, int position) {
  return position < 3 ? record.slots[position] : static_cast<u8>(record.immediate);
}

template <class T>
REX64_INLINE void write_general_register(u8* place, T value) {
  if constexpr (sizeof(T) >= 4) {
    store_unaligned<u64>(place, value);
  } else {  // A whole word is stored, or the next full read would stall on the narrow store.
    store_unaligned<u64>(place, (load_unaligned<u64>(place) & ~u64{T(~0)}) | value);
  }
}

// A general register. The slot of AH is one byte past the slot of AL.
template <class T>
struct Reg : OperandTraits<T, pattern::gpr | sizeof(T)> {
  u8* place;
  REX64_INLINE Reg(Machine auto& m, const Record& record, int position)
      : place(m.core().general_register(slot_at(record, position))) {}
  REX64_INLINE T read() const { return load_unaligned<T>(place); }
  REX64_INLINE void write(T value) const { write_general_register(place, value); }
};

// A general register that the instruction implies.
template <Gpr number, class T = u64, bool is_high_byte = false>
struct Fixed : OperandTraits<T, 0> {
  u8* place;
  REX64_INLINE Fixed(Machine auto& m, const Record& /*record*/, int /*position*/)
      : place(m.core().general_register(slot::gpr(number) + is_high_byte)) {}
  REX64_INLINE T read() const { return load_unaligned<T>(place); }
  REX64_INLINE void write(T value) const { write_general_register(place, value); }
};

// An immediate of any encoded size, extended or cut to T.
template <class T>
struct Imm : OperandTraits<T, pattern::narrow> {
  T value;
  REX64_INLINE Imm(Machine auto& /*m*/, const Record& record, int /*position*/)
      : value(static_cast<T>(record.immediate)) {}
  REX64_INLINE T read() const { return value; }
};

// A constant of 64 bits, in an instruction that has no memory operand.
template <u64 needed_bits>
struct Wide : OperandTraits<u64, needed_bits> {
  u64 value;
  REX64_INLINE Wide(Machine auto& /*m*/, const Record& record, int /*position*/) : value(record.displacement) {}
  REX64_INLINE u64 read() const { return value; }
};
using Imm64 = Wide<pattern::constant>;
using ReturnAddress = Wide<0>;

// Where a direct jump goes. Only the machine knows: the definition just calls branch().
struct Target : OperandTraits<u64, pattern::constant> {
  REX64_INLINE Target(Machine auto& /*m*/, const Record& /*record*/, int /*position*/) {}
};

// Matches the operand size, for an instruction whose operands do not show it. Its value is that size.
template <class T>
struct Sized : OperandTraits<T, 0> {
  static constexpr u64 needs_operand_size = sizeof(T);
  REX64_INLINE Sized(Machine auto& /*m*/, const Record& /*record*/, int /*position*/) {}
  REX64_INLINE T read() const { return sizeof(T); }
};

// Ways to compute an address. Indexed serves for every address; Based is quicker and matches those without an index.
struct Based {
  static constexpr u64 needs = pattern::memory | pattern::unindexed;
  REX64_INLINE static u64 address(Core& core, const Record& record) {
    return load_unaligned<u64>(core.general_register(record.base)) + record.displacement;
  }
};
struct Indexed {
  static constexpr u64 needs = pattern::memory;
  REX64_INLINE static u64 address(Core& core, const Record& record) {
    return Based::address(core, record) + (load_unaligned<u64>(core.general_register(record.index)) << record.shift);
  }
};

REX64_INLINE bool is_on_stack(const Record& record) {
  return record.base == slot::gpr(rsp) || record.base == slot::gpr(rbp);
}

// The address of the memory operand, which is not accessed.
template <class T, class Addressing = Indexed>
struct AddressOf : OperandTraits<T, Addressing::needs> {
  T value;
  REX64_INLINE AddressOf(Machine auto& m, const Record& record, int /*position*/)
      : value(static_cast<T>(Addressing::address(m.core(), record))) {}
  REX64_INLINE T read() const { return value; }
};

template <class T, Access access, u64 needed_bits>
struct InMemory : OperandTraits<T, needed_bits> {
  static constexpr bool can_fault = true;
  u8* place;
  REX64_INLINE InMemory(Machine auto& m, u64 address, u32 misaligned_bits, bool uses_ss)
      : place(m.locate({address, sizeof(T), access, misaligned_bits, uses_ss})) {}
  REX64_INLINE T read() const { return load_unaligned<T>(place); }
  REX64_INLINE void write(T value) const
    requires(access == Access::write)
  {
    store_unaligned(place, value);
  }
};

template <class T, Access access, class Addressing>
struct Addressed : InMemory<T, access, Addressing::needs | sizeof(T)> {
  REX64_INLINE Addressed(Machine auto& m, const Record& record, int /*position*/)
      : Addressed::InMemory(m, Addressing::address(m.core(), record), sizeof(T) >= 16 ? record.misaligned_bits : 0,
                            is_on_stack(record)) {}
};

// The memory operand, as any trivially copyable T of its size. The decoder's alignment rule is checked for you.
template <class T, class Addressing = Indexed>
using Mem = Addressed<T, Access::read, Addressing>;
template <class T, class Addressing = Indexed>
using MutableMem = Addressed<T, Access::write, Addressing>;

// The stack slot at `offset` from a register.
template <class T, Access access, Gpr base, int offset>
struct StackSlot : InMemory<T, access, 0> {
  REX64_INLINE StackSlot(Machine auto& m, const Record& /*record*/, int /*position*/)
      : StackSlot::InMemory(m, m.cpu().gpr[base] + offset, 0, true) {}
};
template <class T>
using StackTop = StackSlot<T, Access::read, rsp, 0>;
template <class T>
using BelowStack = StackSlot<T, Access::write, rsp, -int{sizeof(T)}>;

// The first sizeof(T) bytes of a vector register. A write clears the register up to `cleared_size` bytes.
template <class T, u64 kind, std::size_t cleared_size>
struct InVectorRegister : OperandTraits<T, kind> {
  u8* place;
  REX64_INLINE InVectorRegister(Machine auto& m, const Record& record, int position)
      : place(m.core().vector_register(slot_at(record, position))) {}
  REX64_INLINE T read() const { return load_unaligned<T>(place); }
  REX64_INLINE void write(T value) const {
    // In one plain store where possible: a later read of the register would stall on a split or a masked one.
    if constexpr (cleared_size == 32 && sizeof(T) == 16) {
      const auto low = std::bit_cast<Lanes<u64, 16>>(value);
      store_unaligned(place, opaque_vector(__builtin_shufflevector(low, Lanes<u64, 16>{}, 0, 1, 2, 3)));
    } else if constexpr (sizeof(T) >= 16) {
      store_unaligned(place, opaque_vector(std::bit_cast<Lanes<u64, sizeof(T)>>(value)));
    } else {
      store_unaligned(place, value);
      if constexpr (cleared_size > sizeof(T)) std::memset(place + sizeof(T), 0, cleared_size - sizeof(T));
    }
  }
};

// SSE keeps what it does not write; VEX clears it.
template <class T>
using Xmm = InVectorRegister<T, pattern::xmm, 0>;
template <class T>
using VexXmm = InVectorRegister<T, pattern::xmm, sizeof(VectorRegister)>;
template <class T>
using Ymm = InVectorRegister<T, pattern::ymm, sizeof(VectorRegister)>;

// An MMX register is an x87 register's significand. Using one resets the x87 stack and marks it full.
template <class T>
struct Mmx : OperandTraits<T, pattern::mmx> {
  static constexpr bool can_fault = true;
  u8* place;
  X87State& x87;
  REX64_INLINE Mmx(Machine auto& m, const Record& record, int position)
      : place(m.core().vector_register(slot_at(record, position))), x87(m.cpu().x87) {
    if (x87.has_pending_exception()) [[unlikely]]
      m.raise(Trap::x87_exception);
  }
  REX64_INLINE T read() const {
    x87.enter_mmx();
    return load_unaligned<T>(place);
  }
  REX64_INLINE void write(T value) const {
    static_assert(sizeof(T) == sizeof(u64));
    x87.enter_mmx();
    store_unaligned(place, value);
    store_unaligned<u16>(place + offsetof(X87Register, sign_and_exponent), 0xffff);
  }
};

}  // namespace rex64::emu
