// Moves, arithmetic and comparisons.
#include "emu/native/aarch64/back_end.hpp"

namespace rex64::emu::native::aarch64 {
namespace {

using Of = Comparison::Of;

// ADD, SUB and CMP take 12 bits, which may be shifted by as many.
constexpr u64 low_part = 0xfff;
constexpr u64 high_part = low_part << 12;

u64 magnitude(i64 value) { return value < 0 ? -static_cast<u64>(value) : value; }
bool is_addend(u64 value) { return (value & ~low_part) == 0 || (value & ~high_part) == 0; }

u64 low_bytes(u64 value, u8 size) { return value & ~u64{0} >> (64 - 8 * size); }
bool is_bit_pattern(u64 value, const Gp& operand) {
  return a64::Utils::isLogicalImm(low_bytes(value, operand.size()), 8 * operand.size());
}

InstId by_size(u8 size, InstId byte, InstId half, InstId wide) { return size == 1 ? byte : size == 2 ? half : wide; }

Condition without_negation(Condition condition) { return Condition(static_cast<u8>(condition) & ~1); }

}  // namespace

a64::Mem reach(a64::Assembler& as, const Gp& base, i64 offset, u32 size, const Gp& spare) {
  const auto fits = [size](i64 near) {
    return (near >= -256 && near < 256) || (near >= 0 && near % size == 0 && near / size <= i64{low_part});
  };
  if (fits(offset)) return a64::ptr(base, static_cast<i32>(offset));
  const i64 rest = is_addend(offset) ? 0 : offset & i64{low_part};
  as.add(spare.x(), base, offset - rest);
  return a64::ptr(spare.x(), static_cast<i32>(rest));
}

a64::Mem A64BackEnd::operand_at(Place place, u32 size, const Gp& spare) {
  const i64 in_core = place.value - offset_of(&core_);
  if (place.kind == Place::Kind::slot && in_core >= 0) return reach(as_, core_base, in_core, size, spare);
  return reach(as_, a64::x(place.number), place.value, size, spare);
}

// A register that has the value: its own, or `spare`.
Gp A64BackEnd::read(u8 size, Place from, const Gp& spare) {
  if (from.is_register()) return sized(a64::x(from.number), size);
  const Gp value = sized(spare, size);
  if (from.is_constant()) {
    as_.mov(value, low_bytes(from.value, size));
  } else {
    as_.emit(by_size(size, Inst::kIdLdrb, Inst::kIdLdrh, Inst::kIdLdr), value, operand_at(from, size, spare));
  }
  return value;
}

// For the operands in which register 31 is zero, and not the stack pointer.
Gp A64BackEnd::read_or_zero(u8 size, Place from, const Gp& spare) {
  return from == Place::constant(0) ? sized(a64::xzr, size) : read(size, from, spare);
}

// The result is always in `spare`.
Gp A64BackEnd::read_extended(u8 size, u8 from_size, Place from, bool is_signed, const Gp& spare) {
  const Gp value = sized(spare, size);
  if (is_signed && from.is_in_memory()) {
    as_.emit(by_size(from_size, Inst::kIdLdrsb, Inst::kIdLdrsh, Inst::kIdLdrsw), value,
             operand_at(from, from_size, spare));
  } else if (is_signed) {
    as_.sbfx(value, sized(read(from_size, from, spare), size), 0, 8 * from_size);
  } else if (!from.is_register()) {
    read(from_size, from, spare);
  } else if (from_size == 4) {
    as_.mov(spare.w(), a64::w(from.number));
  } else {
    as_.and_(spare.w(), a64::w(from.number), low_bytes(-1, from_size));
  }
  return value;
}

// Where to work out a result. Nothing needs the rest of a temporary, so only a guest's register takes a narrow result
// by way of the scratch register.
Gp A64BackEnd::work_register(u8 size, Place to) {
  const bool is_direct = to.is_register() && (size >= 4 || to.number >= guest_count);
  return sized(is_direct ? a64::x(to.number) : scratch, size);
}

// For a slot, an operation of 4 bytes has cleared the upper half of `value`.
void A64BackEnd::deliver(u8 size, Place to, const Gp& value) {
  if (to.is_in_memory()) {
    if (size == 4 && to.kind == Place::Kind::slot) size = 8;
    as_.emit(by_size(size, Inst::kIdStrb, Inst::kIdStrh, Inst::kIdStr), sized(value, size),
             operand_at(to, size, second_scratch));
  } else if (to.number != value.id()) {
    as_.bfxil(a64::x(to.number), value.x(), 0, 8 * size);
  }
}

void A64BackEnd::move(u8 size, Place to, Place from) {
  if (to == from && size != 4) return;
  const Gp work = work_register(size, to);
  const bool is_direct = to.is_register() && work.id() == to.number;
  if (from.is_register() && (is_direct || (size == 4 && to.kind == Place::Kind::slot))) {
    as_.mov(work, read(size, from, work));
    return deliver(size, to, work);
  }
  deliver(size, to, to.is_in_memory() ? read_or_zero(size, from, work) : read(size, from, work));
}

void A64BackEnd::extend(u8 size, Place to, u8 from_size, Place from, bool is_signed) {
  deliver(size, to, read_extended(size, from_size, from, is_signed, work_register(size, to)));
}

void A64BackEnd::add_constant(const Gp& to, const Gp& from, i64 value) {
  const InstId id = value < 0 ? Inst::kIdSub : Inst::kIdAdd;
  const u64 amount = magnitude(value);
  if (is_addend(amount)) {
    as_.emit(id, to, from, amount);
  } else if (amount <= (high_part | low_part)) {
    as_.emit(id, to, from, amount & high_part);
    as_.emit(id, to, to, amount & low_part);
  } else {
    as_.add(to, from, read(to.size(), Place::constant(value), second_scratch));
  }
}

void A64BackEnd::combine(Operation operation, u8 size, const Gp& to, Place a, Place b) {
  constexpr std::array<InstId, 8> ids{Inst::kIdAdd, Inst::kIdSub, Inst::kIdAnd,   Inst::kIdOrr,
                                      Inst::kIdEor, Inst::kIdMul, Inst::kIdUmulh, Inst::kIdSmulh};
  if (a.is_constant() && operation != Operation::subtract) std::swap(a, b);
  const Gp first = b.is_constant() ? read(size, a, scratch) : read_or_zero(size, a, scratch);
  InstId id = operation == Operation::divide          ? InstId{Inst::kIdUdiv}
              : operation == Operation::signed_divide ? InstId{Inst::kIdSdiv}
                                                      : ids[static_cast<u8>(operation)];
  const bool takes_pattern = b.is_constant() && operation >= Operation::bit_and && operation <= Operation::bit_xor;

  if (b.is_constant() && operation <= Operation::subtract) {
    add_constant(to, first, operation == Operation::add ? b.value : -b.value);
  } else if (takes_pattern && is_bit_pattern(b.value, to)) {
    as_.emit(id, to, first, low_bytes(b.value, to.size()));
  } else if (operation == Operation::bit_xor && b == Place::constant(-1)) {
    as_.mvn(to, first);
  } else if (size == 4 && (id == Inst::kIdUmulh || id == Inst::kIdSmulh)) {
    id = id == Inst::kIdUmulh ? Inst::kIdUmull : Inst::kIdSmull;
    as_.emit(id, to.x(), first, read(size, b, second_scratch));
    as_.lsr(to.x(), to.x(), 32);
  } else {
    as_.emit(id, to, first, read_or_zero(size, b, second_scratch));
  }
}

void A64BackEnd::shift(Operation operation, u8 size, const Gp& to, const Gp& value, Place count) {
  constexpr std::array<InstId, 5> ids{Inst::kIdLsl, Inst::kIdLsr, Inst::kIdAsr, Inst::kIdRor, Inst::kIdRor};
  const InstId id = ids[static_cast<u8>(operation) - static_cast<u8>(Operation::shift_left)];
  const bool is_reversed = operation == Operation::rotate_left;
  if (count.is_constant()) {
    const i64 bits = (is_reversed ? -count.value : count.value) & (8 * size - 1);
    bits == 0 ? as_.mov(to, value) : as_.emit(id, to, value, bits);
    return;
  }
  Gp bits = read(1, count, second_scratch);
  if (is_reversed) as_.neg(second_scratch.w(), std::exchange(bits, second_scratch));
  as_.emit(id, to, value, sized(bits, size));
}

void A64BackEnd::count(Operation operation, u8 size, const Gp& to, const Gp& value) {
  if (operation == Operation::one_bits) {
    as_.emit(Inst::kIdFmov_v, scalar(a64::v0, size), value);
    as_.cnt(a64::v0.b8(), a64::v0.b8());
    as_.addv(a64::b0, a64::v0.b8());
    as_.fmov(to.w(), a64::s0);
  } else if (operation == Operation::trailing_zeros) {
    as_.rbit(to, value);
    as_.clz(to, to);
  } else {
    as_.clz(to, value);
  }
}

void A64BackEnd::compute(Operation operation, u8 size, Place to, Place a, Place b) {
  const Gp work = work_register(size, to);
  if (operation <= Operation::signed_divide) {
    combine(operation, size, work, a, b);
  } else if (operation <= Operation::rotate_right) {
    shift(operation, size, work, read(size, a, scratch), b);
  } else if (operation <= Operation::one_bits) {
    count(operation, size, work, read(size, a, scratch));
  } else {
    as_.rev(work, read(size, a, scratch));
  }
  deliver(size, to, work);
}

void A64BackEnd::add_up(u8 size, Place to, const AddressSum& sum) {
  auto [base, index, shift, displacement] = sum;
  if (!base && index && shift == 0) std::swap(base, index);
  if (!base) base = Place::constant(std::exchange(displacement, 0));
  if (!index && displacement == 0) return move(size, to, base);

  const Gp work = work_register(size, to);
  Gp total = index ? read_or_zero(size, base, scratch) : read(size, base, scratch);
  if (index) as_.add(work, std::exchange(total, work), read(size, index, second_scratch), a64::lsl(shift));
  if (displacement != 0) add_constant(work, total, displacement);
  deliver(size, to, work);
}

void A64BackEnd::add_with_carry(u8 size, Place to, Place a, Place b, Place carry) {
  const Gp work = work_register(size, to);
  const Gp carry_out = work_register(4, carry);
  as_.cmp(read(1, carry, scratch), 1);
  const Gp first = read_or_zero(size, a, scratch);
  as_.adcs(work, first, read_or_zero(size, b, second_scratch));
  deliver(size, to, work);
  as_.cset(carry_out, a64::CondCode::kCS);
  deliver(4, carry, carry_out);
}

// `a` is not the second scratch register.
void A64BackEnd::compare_wide(Of of, u8 size, const Gp& a, Place b) {
  const InstId id = of == Of::difference ? Inst::kIdCmp : of == Of::sum ? Inst::kIdCmn : Inst::kIdTst;
  if (b.is_constant() && of == Of::conjunction && is_bit_pattern(b.value, a)) {
    as_.tst(a, low_bytes(b.value, size));
  } else if (b.is_constant() && of != Of::conjunction && is_addend(magnitude(b.value))) {
    as_.emit((of == Of::sum) == (b.value < 0) ? Inst::kIdCmp : Inst::kIdCmn, a, magnitude(b.value));
  } else {
    as_.emit(id, a, read_or_zero(size, b, second_scratch));
  }
}

// Order and equality survive an extension. For the other flags the operands move to the top of their registers.
void A64BackEnd::compare_narrow(const Comparison& comparison) {
  const auto& [of, condition, size, a, b] = comparison;
  const Condition plain = without_negation(condition);
  const bool is_with_zero = b == Place::constant(0);
  const bool is_signed = plain >= Condition::s;
  const Place unsigned_b = b.is_constant() ? Place::constant(static_cast<i64>(low_bytes(b.value, size))) : b;

  if (plain == Condition::z && (of == Of::difference ? is_with_zero : b.is_constant())) {
    const Place mask = of == Of::difference ? Place::constant(static_cast<i64>(low_bytes(-1, size))) : unsigned_b;
    compare_wide(Of::conjunction, 4, read(size, a, scratch), mask);
  } else if (of == Of::difference && (is_with_zero || (plain != Condition::s && plain != Condition::o))) {
    const Gp first = read_extended(4, size, a, is_signed, scratch);
    if (b.is_constant()) return compare_wide(of, 4, first, is_signed ? b : unsigned_b);
    const auto extension = is_signed   ? (size == 1 ? a64::sxtb(0) : a64::sxth(0))
                           : size == 1 ? a64::uxtb(0)
                                       : a64::uxth(0);
    as_.cmp(first, read(size, b, second_scratch), extension);
  } else {
    const u32 unused = 32 - 8 * size;
    const InstId id = of == Of::difference ? Inst::kIdCmp : of == Of::sum ? Inst::kIdCmn : Inst::kIdTst;
    as_.lsl(scratch.w(), read(size, a, scratch), unused);
    as_.emit(id, scratch.w(), read_or_zero(size, b, second_scratch), asmjit::Imm(a64::lsl(unused)));
  }
}

// The host's flags say "equal" if the whole product is its own lower half, extended.
void A64BackEnd::compare_product(u8 size, Place a, Place b) {
  if (size == 4) {
    const Gp first = read(4, a, scratch);
    as_.smull(scratch, first, read(4, b, second_scratch));
    as_.cmp(scratch, scratch, a64::sxtw(0));
    return;
  }
  if (!a.is_register()) std::swap(a, b);
  if (!a.is_register()) as_.fmov(a64::d0, budget);  // Its register is borrowed.
  const Gp first = read(8, a, budget);
  const Gp second = read(8, b, second_scratch);
  as_.smulh(scratch, first, second);
  as_.mul(second_scratch, first, second);
  as_.cmp(scratch, second_scratch, a64::asr(63));
  if (!a.is_register()) as_.fmov(budget, a64::d0);
}

a64::CondCode A64BackEnd::compare(const Comparison& comparison) {
  using enum a64::CondCode;
  // After a subtraction, the host's carry says that nothing was borrowed.
  constexpr std::array<a64::CondCode, 16> conditions{kVS, kVC, kLO, kHS, kEQ, kNE, kLS, kHI,
                                                     kMI, kPL, kNA, kNA, kLT, kGE, kLE, kGT};
  const auto& [of, condition, size, a, b] = comparison;
  if (of == Of::product) {
    compare_product(size, a, b);
    return condition == Condition::o ? kNE : kEQ;
  }
  size < 4 ? compare_narrow(comparison) : compare_wide(of, size, read(size, a, scratch), b);
  return conditions[static_cast<u8>(condition)];
}

void A64BackEnd::set_if(u8 size, Place to, const Comparison& comparison) {
  const Gp work = work_register(size, to);
  as_.cset(work, compare(comparison));
  deliver(size, to, work);
}

void A64BackEnd::select(u8 size, Place to, const Comparison& comparison, Place yes, Place no) {
  const a64::CondCode condition = compare(comparison);
  const Gp work = work_register(size, to);
  const Gp first = read(size, yes, scratch);
  as_.csel(work, first, read(size, no, second_scratch), condition);
  deliver(size, to, work);
}

}  // namespace rex64::emu::native::aarch64
