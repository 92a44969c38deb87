#include "emu/isa/integer/exchange.hpp"

#include "emu/isa/integer/forms.hpp"

namespace rex64::emu {
namespace {

// CMPXCHG8B and CMPXCHG16B change only ZF.
template <class Half>
void compare_and_exchange_pair(CarefulMachine& m, const Decoded& instruction) {
  using Pair = std::array<Half, 2>;
  auto& gpr = m.cpu().gpr;
  m.check(m.operand_access(instruction, sizeof(Pair), Access::write));
  const auto found = m.load_operand<Pair>(instruction);
  const bool is_equal = found == Pair{Half(gpr[rax]), Half(gpr[rdx])};
  if (is_equal) {
    m.store_operand(instruction, Pair{Half(gpr[rbx]), Half(gpr[rcx])});
  } else {
    gpr[rax] = found[0];
    gpr[rdx] = found[1];
  }
  m.flags.set_status((m.flags.status() & ~flag::zero) | (is_equal ? flag::zero : 0));
}

constexpr Instruction exchanges[] = {
    {ZYDIS_MNEMONIC_XCHG, updating_forms<Exchange, Reg>},
    {ZYDIS_MNEMONIC_XADD, updating_forms<ExchangeAndAdd, Reg>},
    {ZYDIS_MNEMONIC_CMPXCHG, updating_forms<CompareAndExchange, Reg, Accumulator>},
    {ZYDIS_MNEMONIC_CMPXCHG8B, plain<compare_and_exchange_pair<u32>>},
    {ZYDIS_MNEMONIC_CMPXCHG16B, plain<compare_and_exchange_pair<u64>>},
};

}  // namespace

void add_exchange_instructions(Catalog& catalog) { catalog.add(exchanges); }

}  // namespace rex64::emu
