#include "emu/native/short_strings.hpp"

#include <Zydis/Mnemonic.h>

namespace rex64::emu::native {
namespace {

constexpr i64 most_elements = 128;

// MOVSD is also a vector instruction, but then it has operands.
bool copies(const Decoded& instruction) {
  constexpr std::array names{ZYDIS_MNEMONIC_MOVSB, ZYDIS_MNEMONIC_MOVSW, ZYDIS_MNEMONIC_MOVSD, ZYDIS_MNEMONIC_MOVSQ};
  return std::ranges::count(names, instruction.mnemonic) != 0 && instruction.operands[0].kind == OperandKind::none;
}

bool fills(const Decoded& instruction) {
  return instruction.mnemonic >= ZYDIS_MNEMONIC_STOSB && instruction.mnemonic <= ZYDIS_MNEMONIC_STOSW;
}

}  // namespace

bool may_be_short_string(const Decoded& instruction) {
  return instruction.repeat == Repeat::always && (copies(instruction) || fills(instruction)) &&
         instruction.address_size == 8 && instruction.memory.segment < Segment::fs;
}

void write_short_string(const Workshop& shop, Temporaries& temporaries, const Decoded& instruction, Label otherwise) {
  using Of = Comparison::Of;
  BackEnd& out = shop.out;
  const u8 size = instruction.operand_size;
  const auto add = [&](Place to, Place amount) { out.compute(Operation::add, 8, to, to, amount); };
  const auto take_register = [&] { return Place::reg(temporaries.take_register().number); };
  const Place length = take_register();
  const Place to = take_register();
  const Place from = copies(instruction) ? take_register() : Place{};
  const Place spare = temporaries.take();

  out.jump_if({Of::conjunction, Condition::nz, 4, shop.slot(&shop.core.cpu.rflags), Place::constant(flag::direction)},
              otherwise);
  out.add_up(8, length, {.base = shop.home(rcx), .displacement = -1});
  out.jump_if({Of::difference, Condition::nb, 8, length, Place::constant(most_elements)}, otherwise);
  out.add_up(8, length, {.index = shop.home(rcx), .shift = static_cast<u8>(std::countr_zero(size))});
  const auto translate = [&](Place pointer, Gpr guest, Access access) {
    // The TLB may have only the start of a page, if the rest is watched.
    out.translate(pointer.number, {shop.home(guest), length, 0, -size}, size, access, otherwise);
    out.translate(pointer.number, {shop.home(guest)}, size, access, otherwise);
    out.compute(Operation::bit_and, 8, spare, pointer, Place::constant(page_size - 1));
    add(spare, length);
    out.jump_if({Of::difference, Condition::nbe, 8, spare, Place::constant(page_size)}, otherwise);
  };
  if (from) translate(from, rsi, Access::read);
  translate(to, rdi, Access::write);

  if (from) add(shop.home(rsi), length);
  add(shop.home(rdi), length);
  out.move(8, shop.home(rcx), Place::constant(0));
  const Place end = length;
  add(end, to);
  const Label again = out.new_label();
  out.bind(again);
  out.move(size, Place::memory(to.number, 0), from ? Place::memory(from.number, 0) : shop.home(rax));
  if (from) add(from, Place::constant(size));
  add(to, Place::constant(size));
  out.jump_if({Of::difference, Condition::nz, 8, to, end}, again);
}

}  // namespace rex64::emu::native
