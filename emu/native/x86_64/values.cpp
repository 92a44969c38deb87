// Moves, arithmetic and comparisons.
#include "emu/native/x86_64/back_end.hpp"

namespace rex64::emu::native {

namespace x86 = asmjit::x86;
namespace Inst = x86::Inst;

namespace {

bool fits_32_bits(i64 value) { return value == static_cast<i32>(value); }

}  // namespace

x86::Gp X86BackEnd::sized(u8 number, u8 size) {
  if (size >= 4) return size == 8 ? x86::gpq(number) : x86::Gp(x86::gpd(number));
  return size == 2 ? x86::gpw(number) : x86::Gp(x86::gpb(number));
}

asmjit::Operand X86BackEnd::sized(Place place, u8 size) {
  if (place.is_register()) return sized(place.number, size);
  if (place.is_constant()) return asmjit::Imm(place.value);
  return x86::ptr(x86::gpq(place.number), static_cast<i32>(place.value) - (place.number == rsp ? frame_bias : 0), size);
}

// Never a narrow write, which would wait for the register's old value, and never a change to the flags.
void X86BackEnd::load(u8 size, Place to_register, Place from) {
  if (from == to_register) return;
  if (from.is_constant()) {
    const bool is_short = size < 8 || from.value == static_cast<u32>(from.value);
    as_.mov(sized(to_register.number, is_short ? 4 : 8), is_short ? static_cast<u32>(from.value) : from.value);
  } else if (size < 4 && from.is_in_memory()) {
    as_.emit(Inst::kIdMovzx, sized(to_register, 4), sized(from, size));
  } else {
    as_.emit(Inst::kIdMov, sized(to_register, std::max<u8>(size, 4)), sized(from, std::max<u8>(size, 4)));
  }
}

// Where to work out a result: in its destination if that spoils nothing.
Place X86BackEnd::work_register(u8 size, Place to, Place still_needed) {
  return to.is_register() && size >= 4 && !still_needed.uses_register(to.number) ? to : scratch;
}

// An operation of 4 bytes has cleared the upper half of `work`.
void X86BackEnd::deliver(u8 size, Place to, Place work) {
  if (to == work) return;
  if (size == 4 && to.kind == Place::Kind::slot) size = 8;
  as_.emit(Inst::kIdMov, sized(to, size), sized(work, size));
}

void X86BackEnd::move(u8 size, Place to, Place from) {
  if (to == from && size != 4) return;
  if (to.is_register() && size >= 4) {
    if (from == Place::constant(0)) {
      as_.xor_(x86::gpd(to.number), x86::gpd(to.number));
    } else if (to == from) {
      as_.mov(x86::gpd(to.number), x86::gpd(to.number));
    } else {
      load(size, to, from);
    }
    return;
  }
  const bool clears_rest = size == 4 && to.kind == Place::Kind::slot;
  if (clears_rest && from.is_constant()) return move(8, to, Place::constant(static_cast<u32>(from.value)));
  const bool is_direct =
      from.is_constant() ? fits_32_bits(from.value) : !clears_rest && (from.is_register() || to.is_register());
  if (is_direct) {
    as_.emit(Inst::kIdMov, sized(to, size), sized(from, size));
  } else {
    load(size, scratch, from);
    deliver(size, to, scratch);
  }
}

void X86BackEnd::extend(u8 size, Place to, u8 from_size, Place from, bool is_signed) {
  const Place work = work_register(size, to);
  if (is_signed) {
    as_.emit(from_size == 4 ? Inst::kIdMovsxd : Inst::kIdMovsx, sized(work, size), sized(from, from_size));
  } else {
    as_.emit(from_size == 4 ? Inst::kIdMov : Inst::kIdMovzx, sized(work, 4), sized(from, from_size));
  }
  deliver(size, to, work);
}

// An instruction whose first operand is also its destination.
void X86BackEnd::combine(asmjit::InstId id, u8 size, Place to, Place a, Place b) {
  if (id != Inst::kIdSub && (to == b || a.is_constant())) std::swap(a, b);
  const bool is_in_place =
      to == a && (to.is_register() || (id != Inst::kIdImul && !(size == 4 && to.kind == Place::Kind::slot)));
  if (is_in_place) {
    if (to.is_in_memory() && b.is_in_memory()) load(size, scratch, std::exchange(b, scratch));
    as_.emit(id, sized(to, size), sized(b, size));
    return;
  }
  if (id == Inst::kIdAdd && size >= 4 && a.is_register() && !b.is_in_memory()) {
    return add_up(size, to, b.is_constant() ? AddressSum{.base = a, .displacement = b.value} : AddressSum{a, b});
  }
  const Place work = work_register(size, to, b);
  if (id == Inst::kIdImul && b.is_constant()) {
    as_.emit(id, sized(work, size), sized(a, size), sized(b, size));
  } else {
    load(size, work, a);
    as_.emit(id, sized(work, size), sized(b, size));
  }
  deliver(size, to, work);
}

void X86BackEnd::shift(Operation operation, u8 size, Place to, Place value, Place count) {
  constexpr std::array<asmjit::InstId, 5> plain{Inst::kIdShl, Inst::kIdShr, Inst::kIdSar, Inst::kIdRol, Inst::kIdRor};
  constexpr std::array<asmjit::InstId, 3> by_register{Inst::kIdShlx, Inst::kIdShrx, Inst::kIdSarx};
  const std::size_t kind = static_cast<u8>(operation) - static_cast<u8>(Operation::shift_left);
  const bool rotates = operation >= Operation::rotate_left;
  Place work = work_register(size, to);
  if (count.is_constant() && rotates) {
    const i64 right = operation == Operation::rotate_left ? -count.value : count.value;
    as_.emit(Inst::kIdRorx, sized(work, size), sized(value, size), asmjit::Imm(right & (8 * size - 1)));
  } else if (count.is_constant()) {
    const i64 bits = count.value & (8 * size - 1);
    bits == 0 ? move(size, work, value) : load(size, work, value);
    if (bits != 0) as_.emit(plain[kind], sized(work, size), asmjit::Imm(bits));
  } else if (!rotates) {
    if (!count.is_register()) load(1, scratch, std::exchange(count, scratch));
    as_.emit(by_register[kind], sized(work, size), sized(value, size), sized(count, size));
  } else {
    work = scratch;
    load(size, work, value);
    as_.mov(in_frame(frame_.spare.data()), x86::rcx);
    load(1, Place::reg(rcx), count);
    as_.emit(plain[kind], sized(work, size), x86::cl);
    as_.mov(x86::rcx, in_frame(frame_.spare.data()));
  }
  deliver(size, to, work);
}

// The instructions that use RDX and RAX, of which the first is a temporary.
void X86BackEnd::use_rdx(Operation operation, u8 size, Place to, Place a, Place b) {
  const bool divides = operation >= Operation::divide;
  const bool is_signed = operation == Operation::signed_divide || operation == Operation::signed_high_product;
  if (b.uses_register(rdx)) {
    const Place copy = Place::memory(rsp, offset_of(&frame_.spare[1]));
    move(size, copy, std::exchange(b, copy));
  }
  load(size, scratch, a);
  as_.mov(in_frame(frame_.spare.data()), x86::rdx);
  if (!divides) {
    as_.emit(is_signed ? Inst::kIdImul : Inst::kIdMul, sized(b, size));
    as_.mov(x86::rax, x86::rdx);
  } else {
    is_signed ? as_.emit(size == 8 ? Inst::kIdCqo : Inst::kIdCdq) : as_.xor_(x86::edx, x86::edx);
    as_.emit(is_signed ? Inst::kIdIdiv : Inst::kIdDiv, sized(b, size));
  }
  as_.mov(x86::rdx, in_frame(frame_.spare.data()));
  deliver(size, to, scratch);
}

void X86BackEnd::compute(Operation operation, u8 size, Place to, Place a, Place b) {
  constexpr std::array<asmjit::InstId, 6> combining{Inst::kIdAdd, Inst::kIdSub, Inst::kIdAnd,
                                                    Inst::kIdOr,  Inst::kIdXor, Inst::kIdImul};
  constexpr std::array<asmjit::InstId, 3> counting{Inst::kIdLzcnt, Inst::kIdTzcnt, Inst::kIdPopcnt};
  if (operation <= Operation::multiply) return combine(combining[static_cast<u8>(operation)], size, to, a, b);
  if (operation <= Operation::signed_divide) return use_rdx(operation, size, to, a, b);
  if (operation <= Operation::rotate_right) return shift(operation, size, to, a, b);

  const Place work = work_register(size, to);
  if (operation == Operation::swap_bytes) {
    load(size, work, a);
    as_.bswap(sized(work.number, size));
  } else {
    as_.emit(counting[static_cast<u8>(operation) - static_cast<u8>(Operation::leading_zeros)], sized(work, size),
             sized(a, size));
  }
  deliver(size, to, work);
}

void X86BackEnd::add_up(u8 size, Place to, const AddressSum& sum) {
  auto [base, index, shift, displacement] = sum;
  if (base == Place::reg(rsp)) displacement -= frame_bias;
  if (!base && !index) return move(size, to, Place::constant(displacement));
  if (!fits_32_bits(displacement)) {
    add_up(8, to, {base, index, shift, displacement / 2});
    return add_up(size, to, {.base = to, .displacement = displacement - displacement / 2});
  }
  if (!index && displacement == 0) return move(size, to, base);

  if (index && (!index.is_register() || shift > 3)) {
    load(8, scratch, std::exchange(index, scratch));
    if (shift > 3 || (base && !base.is_register())) {
      if (shift > 0) as_.shl(x86::rax, std::exchange(shift, 0));
      if (base) as_.emit(Inst::kIdAdd, x86::rax, sized(base, 8));
      base = std::exchange(index, {});
    }
  }
  if (base && !base.is_register()) load(8, scratch, std::exchange(base, scratch));
  const auto offset = static_cast<i32>(displacement);
  x86::Mem address = base ? x86::ptr(x86::gpq(base.number), offset) : x86::ptr(static_cast<u64>(displacement));
  if (index) address.setIndex(x86::gpq(index.number), shift);
  const Place work = work_register(size, to);
  as_.lea(sized(work.number, size), address);
  deliver(size, to, work);
}

x86::CondCode X86BackEnd::compare(const Comparison& comparison) {
  auto [of, condition, size, a, b] = comparison;
  if (of == Comparison::Of::product) {
    combine(Inst::kIdImul, size, scratch, a, b);
    return x86::CondCode(condition);
  }
  if (of == Comparison::Of::conjunction && (a.is_constant() || b.is_in_memory())) std::swap(a, b);
  if (of == Comparison::Of::sum || a.is_constant() || (a.is_in_memory() && b.is_in_memory())) {
    if (of == Comparison::Of::conjunction && !a.is_constant()) {
      load(size, scratch, std::exchange(b, scratch));
    } else {
      load(size, scratch, std::exchange(a, scratch));
    }
  }
  if (of == Comparison::Of::difference && a.is_register() && b == Place::constant(0)) {
    as_.test(sized(a.number, size), sized(a.number, size));
  } else {
    constexpr std::array<asmjit::InstId, 3> ids{Inst::kIdCmp, Inst::kIdAdd, Inst::kIdTest};
    as_.emit(ids[static_cast<u8>(of)], sized(a, size), sized(b, size));
  }
  return x86::CondCode(condition);
}

void X86BackEnd::add_with_carry(u8 size, Place to, Place a, Place b, Place carry) {
  as_.emit(Inst::kIdBt, sized(carry, 4), asmjit::Imm(0));
  combine(Inst::kIdAdc, size, to, a, b);
  as_.emit(Inst::kIdSetc, sized(carry, 1));
}

void X86BackEnd::set_if(u8 size, Place to, const Comparison& comparison) {
  const asmjit::InstId id = Inst::setccFromCond(compare(comparison));
  if (size == 1 && to.kind != Place::Kind::slot) {
    as_.emit(id, sized(to, 1));
    return;
  }
  as_.emit(id, x86::al);
  extend(std::max<u8>(size, 4), size < 4 ? scratch : to, 1, scratch, false);
  if (size < 4) deliver(size, to, scratch);
}

void X86BackEnd::select(u8 size, Place to, const Comparison& comparison, Place yes, Place no) {
  x86::CondCode condition = compare(comparison);
  if (to == yes) {
    std::swap(yes, no);
    condition = x86::negateCond(condition);
  }
  const Place work = work_register(size, to, yes);
  load(size, work, no);
  as_.emit(Inst::cmovccFromCond(condition), sized(work, size), sized(yes, size));
  deliver(size, to, work);
}

}  // namespace rex64::emu::native
