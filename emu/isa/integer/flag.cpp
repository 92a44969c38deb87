// Instructions that read or write RFLAGS itself.
#include "emu/isa/integer/forms.hpp"

namespace rex64::emu {
namespace {

template <bool value>
struct SetCarry {
  static void run(Machine auto& m) { m.flags.set_carry(value); }
};

struct ComplementCarry {
  static void run(Machine auto& m) { m.flags.set_carry(!m.flags.carry()); }
};

template <bool value>
struct SetDirection {
  static void run(Machine auto& m) {
    m.cpu().rflags = (m.cpu().rflags & ~flag::direction) | (value ? flag::direction : 0);
  }
};

struct LoadFromFlags {
  static void run(Machine auto& m, auto ah) { m.write(ah, m.flags.status() | flag::always_one); }
};

struct StoreToFlags {
  static void run(Machine auto& m, auto ah) { m.flags.set_status(m.read(ah) | m.flags.overflow() * flag::overflow); }
};

template <class T>
void push_flags(CarefulMachine& m, const Decoded& /*instruction*/) {
  m.store<T>(m.cpu().gpr[rsp] - sizeof(T), m.rflags() & ~flag::resume, true);
  m.cpu().gpr[rsp] -= sizeof(T);
}

template <class T>
void pop_flags(CarefulMachine& m, const Decoded& instruction) {
  m.set_rflags(m.load<T>(m.cpu().gpr[rsp], true) | (m.rflags() & ~u64{T(~0)}));
  m.cpu().gpr[rsp] += sizeof(T);
  if (m.rflags() & (flag::trap | flag::alignment_check)) {
    m.jump(instruction.next_address());
    m.leave(Flow::restart);
  }
}

constexpr Instruction flag_instructions[] = {
    {ZYDIS_MNEMONIC_CLC, forms<Op<SetCarry<false>>>},
    {ZYDIS_MNEMONIC_STC, forms<Op<SetCarry<true>>>},
    {ZYDIS_MNEMONIC_CMC, forms<Op<ComplementCarry>>},
    {ZYDIS_MNEMONIC_CLD, forms<Op<SetDirection<false>>>},
    {ZYDIS_MNEMONIC_STD, forms<Op<SetDirection<true>>>},
    {ZYDIS_MNEMONIC_LAHF, forms<Op<LoadFromFlags, AccumulatorHigh<u8>>>},
    {ZYDIS_MNEMONIC_SAHF, forms<Op<StoreToFlags, AccumulatorHigh<u8>>>},
    {ZYDIS_MNEMONIC_PUSHF, plain<push_flags<u16>>},
    {ZYDIS_MNEMONIC_PUSHFQ, plain<push_flags<u64>>},
    {ZYDIS_MNEMONIC_POPF, plain<pop_flags<u16>>},
    {ZYDIS_MNEMONIC_POPFQ, plain<pop_flags<u64>>},
};

}  // namespace

void add_flag_instructions(Catalog& catalog) { catalog.add(flag_instructions); }

}  // namespace rex64::emu
