// Floating point. The host's results are x86's unless a NaN or a denormal is involved, so the operands are checked
// first. Bounds on a result follow from those on its operands, which spares most checks in a chain of operations.
#include "emu/isa/float/compare.hpp"
#include "emu/isa/float/convert.hpp"
#include "emu/native/aarch64/back_end.hpp"

namespace rex64::emu::native::aarch64 {
namespace {

int bias_of(u32 lane_size) { return lane_size == 4 ? fp::Single::bias : fp::Double::bias; }
int precision_of(u32 lane_size) { return lane_size == 4 ? fp::Single::precision : fp::Double::precision; }

bool is_known(Bounds bounds) { return bounds.low > Bounds{}.low; }
bool is_within(Bounds inner, Bounds outer) { return inner.low >= outer.low && inner.high <= outer.high; }

// The digits of an FMA mnemonic, which number the operands that are the two factors and the addend.
enum Order : u8 { order_132, order_213, order_231 };

}  // namespace

// Exponents whose number is a power of two. Once `least` is taken from a lane, its top `bits` below the sign are clear.
struct VectorWriter::Range {
  Bounds bounds;
  Constant least;
  u32 bits;
};

// The host raises the flags for an inexact result and for an overflow just as x86 does. No others can arise.
bool A64BackEnd::can_compute_floats(u32 csr) const {
  constexpr u32 masks = (fp::exception::inexact | fp::exception::overflow) << mxcsr::masks_shift;
  static_assert((fpsr_inexact | fpsr_overflow) << 1 == (fp::exception::inexact | fp::exception::overflow));
  return (csr & (mxcsr::rounding | masks)) == masks;
}

// Doubles have room for a range from which several operations can follow unchecked.
VectorWriter::Range VectorWriter::usual_range() const {
  return lane_ == 4 ? Range{{-63, 65}, constant::single_2_to_minus_63, 1} : narrow_range();
}

// No quotient of such numbers is denormal.
VectorWriter::Range VectorWriter::narrow_range() const {
  return lane_ == 4 ? Range{{-31, 33}, constant::single_2_to_minus_31, 2}
                    : Range{{-255, 257}, constant::double_2_to_minus_255, 2};
}

// Of each source.
u32 VectorWriter::computed_size() const { return is_scalar_ ? lane_ : 16 * halves_of(operand(last)).size(); }

Bounds VectorWriter::bounds_of(Source source) const {
  if (operand(source).kind == OperandKind::memory) return {};
  const RegisterFacts& facts = facts_[operand(source).number];
  return facts.lane_size == lane_ && facts.bounded_size >= computed_size() ? facts.bounds : Bounds{};
}

void VectorWriter::note_result(Bounds bounds) {
  if (bounds.high > bias_of(lane_)) return;  // It may be infinite.
  result_facts_.lane_size = lane_;
  result_facts_.bounded_size = is_scalar_ ? lane_ : 16 * halves().size();
  result_facts_.bounds = bounds;
}

// Registers with all the lanes to check. Scalars come two to a register, unless there is only one.
std::vector<Vec> VectorWriter::gather(std::span<const Source> sources) {
  std::vector<Vec> all;
  for (const Source source : sources) {
    for (const Half half : halves_of(operand(source))) all.push_back(read(source, half));
  }
  if (!is_scalar_ || all.size() == 1) return all;
  as_.zip1(in_lanes(spare_result), in_lanes(all[0]), in_lanes(all[1]));
  if (all.size() == 2) return {spare_result};
  as_.dup(in_lanes(a64::v3), lane_at(all[2], lane_, 0));
  return {spare_result, a64::v3};
}

// The upper halves of the lanes say enough, and fit one general register.
void VectorWriter::give_up_unless_within(const Range& range, Also also, std::span<const Source> sources) {
  for (Vec strays = t0; const Vec& each : gather(sources)) {
    Vec least = range.least.home;
    if (also != Also::nothing) {
      as_.fcmeq(in_lanes(t2), in_lanes(each), 0);
      as_.bic(t2.b16(), std::exchange(least, t2).b16(), t2.b16());
    }
    as_.subhn(low_lanes(strays, lane_ / 2), in_lanes(each), in_lanes(least));
    if (std::exchange(strays, t1).id() == t1.id()) as_.orr(t0.b8(), t0.b8(), t1.b8());
  }

  const u32 lane_bits = 4 * lane_;
  const u32 lane_count = is_scalar_ ? std::min<u32>(sources.size(), 2) : 16 / lane_;
  const u64 in_lane = ((u64{1} << (range.bits + (also == Also::no_sign))) - 1) << (lane_bits - 1 - range.bits);
  u64 mask = 0;
  for (u32 i = 0; i < lane_count; ++i) mask |= in_lane << i * lane_bits;
  const u32 size = lane_count * lane_bits > 32 ? 8 : 4;
  as_.fmov(sized(scratch, size), scalar(t0, size));
  as_.tst(sized(scratch, size), mask);
  as_.b_ne(give_up_);
}

// Lanes must be zero or at least `least`, which no NaN is. They may be infinite.
void VectorWriter::give_up_unless_ordinary(std::initializer_list<Source> sources, const Constant* least) {
  std::vector<Source> doubtful;
  for (const Source source : sources) {
    if (least || !is_known(bounds_of(source))) doubtful.push_back(source);
  }
  if (doubtful.empty()) return;
  if (!least) least = lane_ == 4 ? &constant::least_single : &constant::least_double;

  for (Vec passes = t0; const Vec& each : gather(doubtful)) {
    as_.facge(in_lanes(t1), in_lanes(each), in_lanes(least->home));
    as_.fcmeq(in_lanes(t2), in_lanes(each), 0);
    as_.addhn(low_lanes(passes, lane_ / 2), in_lanes(t1), in_lanes(t2));
    if (std::exchange(passes, t1).id() == t1.id()) as_.and_(t0.b8(), t0.b8(), t1.b8());
  }
  const u32 size = is_scalar_ ? doubtful.size() * lane_ / 2 : 8;
  size == 8 ? as_.fmov(scratch, t0.d()) : as_.smov(scratch, lane_at(t0, size, 0));
  as_.cmn(scratch, 1);
  as_.b_ne(give_up_);
}

// Checks the sources unless what is known of them rules out a denormal result. `result_bounds` takes their bounds.
void VectorWriter::make_safe(std::initializer_list<Source> sources, const Range& range, auto result_bounds) {
  std::array<Bounds, 3> bounds;
  for (const Source source : sources) bounds[source] = bounds_of(source);
  if (result_bounds(bounds).low >= 1 - bias_of(lane_)) return note_result(result_bounds(bounds));

  std::vector<Source> doubtful;
  for (const Source source : sources) {
    if (const Bounds latest = bounds_of(source); is_within(latest, range.bounds)) {
      bounds[source] = latest;
      continue;
    }
    doubtful.push_back(source);
    bounds[source] = range.bounds;
    if (operand(source).kind == OperandKind::memory) continue;
    RegisterFacts& facts = facts_[operand(source).number];
    facts = {facts.is_upper_half_zero, facts.used_size, lane_, static_cast<u8>(computed_size()), range.bounds};
  }
  give_up_unless_within(range, Also::zero, doubtful);
  note_result(result_bounds(bounds));
}

// `compute` gets the target, and a function that reads a source in the same shape. A scalar's other lanes are `rest`'s.
void VectorWriter::compute_floats(Source rest, auto compute) {
  if (is_scalar_) {
    // The host clears the other lanes, which is right if they are zero.
    const bool is_alone = facts_[operand(rest).number].used_size <= lane_;
    const auto from = [this](Source source) { return scalar(read(source, lower), lane_); };
    compute(scalar(is_alone ? target(lower) : t0, lane_), from);
    if (!is_alone) return deliver_lane(rest, lane_, 0, lane_at(t0, lane_, 0));
    result_facts_.used_size = lane_;
    return;
  }
  for (const Half half : halves()) {
    compute(in_lanes(target(half)), [this, half](Source source) { return in_lanes(read(source, half)); });
    deliver(half, target(half));
  }
}

void VectorWriter::add() {
  make_safe({second_last, last}, usual_range(), [this](const auto& of) {
    return Bounds{std::min(of[0].low, of[1].low) - precision_of(lane_), std::max(of[0].high, of[1].high) + 1};
  });
  compute_floats(second_last,
                 [this](const Vec& to, auto from) { as_.emit(row_.id, to, from(second_last), from(last)); });
}

void VectorWriter::multiply() {
  make_safe({second_last, last}, usual_range(),
            [](const auto& of) { return Bounds{of[0].low + of[1].low, of[0].high + of[1].high}; });
  compute_floats(second_last, [this](const Vec& to, auto from) { as_.fmul(to, from(second_last), from(last)); });
}

void VectorWriter::divide() {
  const Range range = narrow_range();
  give_up_unless_within(range, Also::nothing, std::array{last});
  const auto quotient = [&](const auto& of) {
    return Bounds{of[second_last].low - range.bounds.high, of[second_last].high - range.bounds.low};
  };
  make_safe({second_last}, range, quotient);
  compute_floats(second_last, [this](const Vec& to, auto from) { as_.fdiv(to, from(second_last), from(last)); });
}

void VectorWriter::square_root() {
  const Range range = usual_range();
  give_up_unless_within(range, Also::no_sign, std::array{last});
  note_result({range.bounds.low / 2 - 1, range.bounds.high / 2 + 1});
  compute_floats(second_last, [this](const Vec& to, auto from) { as_.fsqrt(to, from(last)); });
}

// `id` is the scalar instruction, `second_id` the packed one, and `number` the Order.
void VectorWriter::fused() {
  const Source addend = row_.number == order_132 ? second_last : row_.number == order_213 ? last : third_last;
  const auto a = Source((addend + 1) % 3);
  const auto b = Source((addend + 2) % 3);
  // A sum that cancels has a product about as large as the addend, with twice its digits.
  make_safe({a, b, addend}, usual_range(), [&](const auto& of) {
    return Bounds{std::min(of[a].low + of[b].low, of[addend].low - 2 * precision_of(lane_)),
                  std::max(of[a].high + of[b].high, of[addend].high) + 1};
  });
  if (is_scalar_)
    return compute_floats(third_last,
                          [&](const Vec& to, auto from) { as_.emit(row_.id, to, from(a), from(b), from(addend)); });

  const bool subtracts_addend = row_.id == Inst::kIdFnmadd_v || row_.id == Inst::kIdFnmsub_v;
  for (const Half half : halves()) {
    Vec sum = read(addend, half);
    if (subtracts_addend) {
      as_.fneg(in_lanes(t0), in_lanes(std::exchange(sum, t0)));
    } else if (addend != third_last || sum.id() == constant::zero.home.id()) {
      as_.mov(t0.b16(), std::exchange(sum, t0).b16());
    }
    as_.emit(row_.second_id, in_lanes(sum), in_lanes(read(a, half)), in_lanes(read(b, half)));
    deliver(half, sum);
  }
}

// The last operand wins a tie. `number` is the source that must be greater for the other to win.
void VectorWriter::extreme() {
  give_up_unless_ordinary({second_last, last});
  const Bounds a = bounds_of(second_last);
  const Bounds b = bounds_of(last);
  note_result({std::min(a.low, b.low), std::max(a.high, b.high)});
  compute_floats(second_last, [this](const Vec& to, auto from) {
    const auto greater = Source(row_.number);
    as_.fcmgt(in_lanes(t0), in_lanes(from(greater)), in_lanes(from(Source(1 - greater))));
    as_.bsl(t0.b16(), from(second_last).b16(), from(last).b16());
    if (to.id() != t0.id()) is_scalar_ ? as_.fmov(to, scalar(t0, lane_)) : as_.mov(to.b16(), t0.b16());
  });
}

void VectorWriter::compare() {
  give_up_unless_ordinary({second_last, last});
  const simd::Predicate<32> predicate{static_cast<u8>(is_vex_ ? immediate_ : immediate_ % 8)};
  const bool if_less = predicate.holds(fp::Order::less);
  const bool if_equal = predicate.holds(fp::Order::equal);
  const bool if_greater = predicate.holds(fp::Order::greater);
  compute_floats(second_last, [&](const Vec& to, auto from) {
    const Vec a = from(if_less ? last : second_last);
    const Vec b = from(if_less ? second_last : last);
    if (if_less != if_greater) {
      if_equal ? as_.fcmge(to, a, b) : as_.fcmgt(to, a, b);
      return;
    }
    if_less == if_equal ? as_.fcmeq(to, a, a) : as_.fcmeq(to, a, b);
    if (!if_equal) as_.fcmeq(to, to, 0);  // All ones are a NaN, so this inverts the lanes, and no others.
  });
}

void VectorWriter::compare_into_flags() {
  give_up_unless_ordinary({second_last, last});
  const Gp status = a64::w(places_.status.number);
  as_.fcmp(scalar(read(second_last, lower), lane_), scalar(read(last, lower), lane_));
  as_.cset(scratch.w(), a64::CondCode::kEQ);
  as_.cset(status, a64::CondCode::kMI);  // CF.
  as_.orr(status, status, scratch.w(), a64::lsl(std::countr_zero(flag::zero)));
}

// Only FRINTX raises the flag for an inexact result, and it does so whichever way the result is then rounded.
void VectorWriter::round() {
  constexpr std::array<InstId, 4> ids{Inst::kIdFrintn_v, Inst::kIdFrintm_v, Inst::kIdFrintp_v, Inst::kIdFrintz_v};
  const simd::RoundingControl control{immediate_};
  give_up_unless_ordinary({last});
  note_result({0, std::max(bounds_of(last).high, 0)});
  compute_floats(second_last, [&](const Vec& to, auto from) {
    if (!control.hides_inexact()) as_.frintx(is_scalar_ ? scalar(t1, lane_) : in_lanes(t1), from(last));
    as_.emit(ids[static_cast<u8>(control.rounding())], to, from(last));
  });
}

void VectorWriter::from_general() {
  const Operand& from = operand(last);
  const bool is_in_memory = from.kind == OperandKind::memory;
  if (is_in_memory) as_.ldr(sized(scratch, from.size), place_of(from, lower));
  note_result({0, 63});
  compute_floats(second_last, [&](const Vec& to, auto /*from*/) {
    as_.scvtf(to, is_in_memory ? sized(scratch, from.size) : general(from.size));
  });
}

void VectorWriter::from_integers() {
  note_result({0, 31});
  for (const Half half : halves()) {
    Vec from = lane_ == 4 ? read(last, half) : read_narrow(half, 8);
    if (lane_ == 8) as_.sshll(t0.d2(), std::exchange(from, t0).s2(), 0);
    as_.scvtf(in_lanes(target(half)), in_lanes(from));
    deliver(half, target(half));
  }
}

// The host saturates, and raises no flag that we read when it does.
void VectorWriter::to_general() {
  give_up_unless_ordinary({last});
  const Gp result = sized(scratch, destination().size);
  as_.emit(row_.id, result, scalar(read(last, lower), lane_));
  as_.cmn(result, 1);
  as_.ccmp(result, 1, 0b0001, a64::CondCode::kVC);  // So V is set at either end of the range.
  as_.b_vs(give_up_);
  as_.mov(general(destination().size), result);
}

void VectorWriter::to_integers() {
  constexpr float greatest = 0x1p31F - 128;  // Of the singles that fit.
  const bool is_wide = halves_of(operand(last)).size() > 1;
  give_up_unless_ordinary({last});
  literal(lane_ == 4 ? std::bit_cast<Block>(simd::Floats<4>{} + greatest)
                     : std::bit_cast<Block>(simd::Doubles<2>{} + greatest),
          t2);
  for (const Half half : halves_of(operand(last)))
    as_.facgt(in_lanes(half == upper ? t1 : t0), in_lanes(read(last, half)), in_lanes(t2));
  if (is_wide) as_.orr(t0.b16(), t0.b16(), t1.b16());
  as_.xtn(t0.h4(), t0.s4());
  as_.fmov(scratch, t0.d());
  as_.cbnz(scratch, give_up_);
  if (lane_ == 4) return unary();

  as_.emit(row_.id, t0.d2(), read(last, lower).d2());
  if (is_wide) as_.emit(row_.id, t1.d2(), read(last, upper).d2());
  as_.uzp1(target(lower).s4(), t0.s4(), is_wide ? t1.s4() : constant::zero.home.s4());
}

// The lanes are singles.
void VectorWriter::widen() {
  give_up_unless_ordinary({last});
  if (is_scalar_) {
    as_.fcvt(t0.d(), read(last, lower).s());
    return deliver_lane(second_last, 8, 0, t0.d(0));
  }
  for (const Half half : halves()) {
    as_.fcvtl(target(half).d2(), read_narrow(half, 8).s2());
    deliver(half, target(half));
  }
}

// The lanes are doubles.
void VectorWriter::narrow() {
  give_up_unless_ordinary({last}, &constant::least_single_as_double);
  if (is_scalar_) {
    as_.fcvt(t0.s(), read(last, lower).d());
    return deliver_lane(second_last, 4, 0, t0.s(0));
  }
  as_.fcvtn(target(lower).s2(), read(last, lower).d2());
  if (halves_of(operand(last)).size() > 1) as_.fcvtn2(target(lower).s4(), read(last, upper).d2());
}

void VectorWriter::store_mxcsr() {
  read_mxcsr(as_);
  as_.str(scratch.w(), place_of(destination(), lower));
}

std::span<const VectorRow> float_rows() {
  using enum Inst::Id;
  using W = VectorWriter;
  constexpr InstId none = kIdNone;
  static constexpr VectorRow rows[] = {
      {"add*", &W::add, kIdFadd_v},
      {"sub*", &W::add, kIdFsub_v},
      {"hadd*", &W::add, kIdFaddp_v},
      {"mul*", &W::multiply},
      {"div*", &W::divide},
      {"sqrt*", &W::square_root},
      {"min*", &W::extreme, none, none, 0},
      {"max*", &W::extreme, none, none, 1},
      {"cmp*", &W::compare},
      {"comi*", &W::compare_into_flags},
      {"ucomi*", &W::compare_into_flags},
      {"round*", &W::round},

      {"fmadd132*", &W::fused, kIdFmadd_v, kIdFmla_v, order_132},
      {"fmadd213*", &W::fused, kIdFmadd_v, kIdFmla_v, order_213},
      {"fmadd231*", &W::fused, kIdFmadd_v, kIdFmla_v, order_231},
      {"fmsub132*", &W::fused, kIdFnmsub_v, kIdFmla_v, order_132},
      {"fmsub213*", &W::fused, kIdFnmsub_v, kIdFmla_v, order_213},
      {"fmsub231*", &W::fused, kIdFnmsub_v, kIdFmla_v, order_231},
      {"fnmadd132*", &W::fused, kIdFmsub_v, kIdFmls_v, order_132},
      {"fnmadd213*", &W::fused, kIdFmsub_v, kIdFmls_v, order_213},
      {"fnmadd231*", &W::fused, kIdFmsub_v, kIdFmls_v, order_231},
      {"fnmsub132*", &W::fused, kIdFnmadd_v, kIdFmls_v, order_132},
      {"fnmsub213*", &W::fused, kIdFnmadd_v, kIdFmls_v, order_213},
      {"fnmsub231*", &W::fused, kIdFnmadd_v, kIdFmls_v, order_231},

      {"cvtsi2*", &W::from_general},
      {"cvtdq2*", &W::from_integers},
      {"cvt*2si", &W::to_general, kIdFcvtns_v},
      {"cvtt*2si", &W::to_general, kIdFcvtzs_v},
      {"cvt*2dq", &W::to_integers, kIdFcvtns_v},
      {"cvtt*2dq", &W::to_integers, kIdFcvtzs_v},
      {"cvt*2sd", &W::widen},
      {"cvt*2pd", &W::widen},
      {"cvt*2ss", &W::narrow},
      {"cvt*2ps", &W::narrow},
      {"stmxcsr", &W::store_mxcsr},
  };
  return rows;
}

}  // namespace rex64::emu::native::aarch64
