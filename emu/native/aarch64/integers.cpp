// Vector moves, and arithmetic on integer lanes.
#include "emu/native/aarch64/vector_writer.hpp"

namespace rex64::emu::native::aarch64 {

// A load or a store takes as many bytes as its operand has.
void VectorWriter::copy() {
  const Operand& from = operand(last);
  for (const Half half : halves()) {
    if (half == lower && from.kind == OperandKind::memory) {
      as_.ldr(scalar(target(half), std::min<u32>(from.size, 16)), place_of(from, half));
    } else {
      deliver(half, read(last, half));
    }
  }
  result_facts_.used_size = std::min<u16>(from.size, 16);
  if (from.kind == OperandKind::memory) return;
  result_facts_ = facts_[from.number];
  result_facts_.bounded_size = std::min<u8>(result_facts_.bounded_size, 16 * halves().size());
}

void VectorWriter::copy_general() {
  if (destination().kind == OperandKind::gpr) {
    as_.fmov(general(lane_), scalar(read(last, lower), lane_));
  } else {
    as_.fmov(scalar(target(lower), lane_), general(lane_));
    result_facts_.used_size = lane_;
  }
}

void VectorWriter::clear() {
  if (halves().size() > 1) deliver(upper, constant::zero.home);
  as_.movi(target(lower).d2(), 0);
  result_facts_.used_size = 0;
}

void VectorWriter::clear_upper_halves() {
  for (u8 number = 0; RegisterFacts& facts : facts_) {
    const Operand each{OperandKind::ymm, number++};
    if (!std::exchange(facts.is_upper_half_zero, true)) as_.str(constant::zero.home, place_of(each, upper));
  }
}

void VectorWriter::insert() {
  const u32 index = immediate_ % (16 / lane_);
  if (operand(last).kind == OperandKind::gpr) return deliver_lane(second_last, lane_, index, general(lane_));
  deliver_lane(second_last, lane_, index, lane_at(read(last, lower), lane_, 0));
}

void VectorWriter::extract() {
  const Vec lane = lane_at(read(last, lower), lane_, immediate_ % (16 / lane_));
  if (destination().kind == OperandKind::gpr) {
    as_.umov(general(lane_), lane);
  } else {
    as_.dup(scalar(t0, lane_), lane);
    deliver(lower, t0);
  }
}

// `number` is the size of the narrow lanes.
void VectorWriter::extend() {
  for (const Half half : halves()) {
    Vec value = read_narrow(half, 16 / lane_ * row_.number);
    for (u32 size = row_.number; size < lane_; size *= 2)
      as_.emit(row_.id, lanes(target(half), 2 * size), low_lanes(std::exchange(value, target(half)), size), 0);
    deliver(half, value);
  }
}

// Each negative lane leaves its own bit, and the lanes are added up.
void VectorWriter::gather_signs() {
  const std::array<Vec, 2> bits{t0, t1};
  const std::span<const Half> source_halves = halves_of(operand(last));
  for (const Half half : source_halves) {
    Block weights{};
    for (u32 i = 0; lane_ > 1 && i < 16U / lane_; ++i) weights[i * lane_] = 1 << (i + half * 16 / lane_);
    const Vec mask = lane_ == 1 ? constant::bit_of_each_byte.home : literal(weights, t2);
    as_.cmlt(in_lanes(bits[half]), in_lanes(read(last, half)), 0);
    as_.and_(bits[half].b16(), bits[half].b16(), mask.b16());
  }
  const bool is_wide = source_halves.size() > 1;
  if (lane_ == 1) {
    as_.addp(t0.b16(), t0.b16(), is_wide ? t1.b16() : constant::zero.home.b16());
    as_.addp(t0.b16(), t0.b16(), t0.b16());
    as_.addp(t0.b16(), t0.b16(), t0.b16());
  } else {
    if (is_wide) as_.orr(t0.b16(), t0.b16(), t1.b16());
    as_.addv(t0.s(), t0.s4());
  }
  as_.fmov(general(4), t0.s());
}

void VectorWriter::test() {
  for (const auto& [id, bits] : {std::pair{Inst::kIdAnd_v, t0}, {Inst::kIdBic_v, t1}}) {
    for (const Half half : halves()) {
      const Vec a = read(second_last, half);
      as_.emit(id, (half == upper ? t2 : bits).b16(), read(last, half).b16(), a.b16());
    }
    if (halves().size() > 1) as_.orr(bits.b16(), bits.b16(), t2.b16());
  }
  as_.umaxp(t0.s4(), t0.s4(), t1.s4());
  as_.umaxp(t0.s4(), t0.s4(), t0.s4());
  as_.cmeq(t0.s2(), t0.s2(), 0);
  as_.fmov(scratch, t0.d());
  const Gp status = a64::x(places_.status.number);
  as_.and_(status, scratch, flag::zero);
  as_.orr(status, status, scratch, a64::lsr(63));  // CF.
}

void VectorWriter::unary() {
  for (const Half half : halves()) {
    as_.emit(row_.id, in_lanes(target(half)), in_lanes(read(last, half)));
    deliver(half, target(half));
  }
}

// `number` is the size of the lanes, where the name's do not serve.
void VectorWriter::binary() {
  const u32 size = row_.number ? row_.number : lane_;
  for_each_half([&](const Vec& to, const Vec& a, const Vec& b) {
    as_.emit(row_.id, lanes(to, size), lanes(a, size), lanes(b, size));
  });
}

void VectorWriter::and_not() {
  for_each_half([this](const Vec& to, const Vec& a, const Vec& b) { as_.bic(to.b16(), b.b16(), a.b16()); });
}

// The name gives the narrow lanes.
void VectorWriter::pack() {
  for (const Half half : halves()) {
    const Vec b = read(last, half);
    const Vec to = target_apart_from(half, b);
    as_.emit(row_.id, low_lanes(to, lane_), lanes(read(second_last, half), 2 * lane_));
    as_.emit(row_.second_id, in_lanes(to), lanes(b, 2 * lane_));
    deliver(half, to);
  }
}

// Of words. `second_id` makes the result from the whole products.
void VectorWriter::multiply_widening() {
  for_each_half([this](const Vec& to, const Vec& a, const Vec& b) {
    as_.emit(row_.id, t0.s4(), a.h4(), b.h4());
    as_.emit(row_.id == Inst::kIdSmull_v ? Inst::kIdSmull2_v : Inst::kIdUmull2_v, t1.s4(), a.h8(), b.h8());
    if (row_.second_id == Inst::kIdRshrn_v) {
      as_.rshrn(to.h4(), t0.s4(), 15);
      as_.rshrn2(to.h8(), t1.s4(), 15);
    } else {
      as_.emit(row_.second_id, in_lanes(to), in_lanes(t0), in_lanes(t1));
    }
  });
}

void VectorWriter::multiply_low_parts() {
  for_each_half([this](const Vec& to, const Vec& a, const Vec& b) {
    as_.xtn(t0.s2(), a.d2());
    as_.xtn(t1.s2(), b.d2());
    as_.emit(row_.id, to.d2(), t0.s2(), t1.s2());
  });
}

// The even and the odd bytes are multiplied as words.
void VectorWriter::multiply_add_bytes() {
  for_each_half([this](const Vec& to, const Vec& a, const Vec& b) {
    as_.trn1(t0.b16(), a.b16(), constant::zero.home.b16());
    as_.shl(t1.h8(), b.h8(), 8);
    as_.sshr(t1.h8(), t1.h8(), 8);
    as_.mul(t0.h8(), t0.h8(), t1.h8());
    as_.ushr(t1.h8(), a.h8(), 8);
    as_.sshr(t2.h8(), b.h8(), 8);
    as_.mul(t1.h8(), t1.h8(), t2.h8());
    as_.sqadd(to.h8(), t0.h8(), t1.h8());
  });
}

void VectorWriter::sum_distances() {
  for_each_half([this](const Vec& to, const Vec& a, const Vec& b) {
    as_.uabd(to.b16(), a.b16(), b.b16());
    for (const u32 size : {1, 2, 4}) as_.uaddlp(lanes(to, 2 * size), lanes(to, size));
  });
}

void VectorWriter::shift_by_immediate() {
  const u32 last_bit = 8 * lane_ - 1;
  if (immediate_ == 0) return copy();
  if (immediate_ > last_bit && row_.id != Inst::kIdSshr_v) return clear();
  for (const Half half : halves()) {
    as_.emit(row_.id, in_lanes(target(half)), in_lanes(read(last, half)), std::min<u32>(immediate_, last_bit));
    deliver(half, target(half));
  }
}

// The host shifts by the signed low byte of each lane, so counts are saturated to 7 bits, and `second_id` negates them.
// `number` is 8 where one count serves all lanes.
void VectorWriter::shift_by_lanes() {
  const u32 size = row_.number ? row_.number : lane_;
  for (const Half half : halves()) {
    as_.uqshl(lanes(t0, size), lanes(read(last, row_.number ? lower : half), size), 8 * size - 7);
    as_.ushr(lanes(t0, size), lanes(t0, size), 8 * size - 7);
    if (row_.number) as_.dup(t0.b16(), t0.b(0));
    if (row_.second_id) as_.emit(row_.second_id, t0.b16(), t0.b16());
    as_.emit(row_.id, in_lanes(target(half)), in_lanes(read(second_last, half)), in_lanes(t0));
    deliver(half, target(half));
  }
}

void VectorWriter::blend_by_sign() {
  if (operand_count_ == 2) operands_[operand_count_++] = {OperandKind::xmm, 0};
  for (const Half half : halves()) {
    const Vec a = read(third_last, half);
    as_.cmlt(in_lanes(t0), in_lanes(read(last, half)), 0);
    const Vec b = read(second_last, half);
    const bool is_in_place = a.id() == target(half).id();
    is_in_place ? as_.bit(a.b16(), b.b16(), t0.b16()) : as_.bsl(t0.b16(), b.b16(), a.b16());
    deliver(half, is_in_place ? a : t0);
  }
}

// The host adds its key first, and x86 last.
void VectorWriter::aes_round() {
  for_each_half([this](const Vec& to, const Vec& state, const Vec& key) {
    as_.movi(t0.d2(), 0);
    as_.emit(row_.id, t0.b16(), state.b16());
    if (row_.second_id) as_.emit(row_.second_id, t0.b16(), t0.b16());
    as_.eor(to.b16(), t0.b16(), key.b16());
  });
}

void VectorWriter::multiply_polynomials() {
  for_each_half([this](const Vec& to, const Vec& a, const Vec& b) {
    if (immediate_ & 0x01) as_.dup(t0.d(), a.d(1));
    if (immediate_ & 0x10) as_.dup(t1.d(), b.d(1));
    as_.pmull(to.q(), (immediate_ & 0x01 ? t0 : a).d(), (immediate_ & 0x10 ? t1 : b).d());
  });
}

std::span<const VectorRow> integer_rows() {
  using enum VectorRow::When;
  using enum Inst::Id;
  using W = VectorWriter;
  constexpr InstId none = kIdNone;
  static constexpr VectorRow rows[] = {
      {"mova*", &W::copy},
      {"movu*", &W::copy},
      {"movnt*", &W::copy},
      {"movdqa", &W::copy},
      {"movdqu", &W::copy},
      {"movntdq", &W::copy},
      {"movntdqa", &W::copy},
      {"lddqu", &W::copy},
      {.name = "mov*", .write = &W::copy, .when = in_memory},
      {.name = "mov*", .write = &W::copy_general, .when = general},
      {.name = "movl*", .write = &W::copy, .when = storing},
      {"zeroupper", &W::clear_upper_halves},
      {"pinsr*", &W::insert},
      {"pextr*", &W::extract},
      {"extract*", &W::extract},
      {"pmovsxb*", &W::extend, kIdSshll_v, none, 1},
      {"pmovsxw*", &W::extend, kIdSshll_v, none, 2},
      {"pmovsxd*", &W::extend, kIdSshll_v, none, 4},
      {"pmovzxb*", &W::extend, kIdUshll_v, none, 1},
      {"pmovzxw*", &W::extend, kIdUshll_v, none, 2},
      {"pmovzxd*", &W::extend, kIdUshll_v, none, 4},
      {"pmovmsk*", &W::gather_signs},
      {"movmsk*", &W::gather_signs},
      {"ptest", &W::test},

      {.name = "pxor", .write = &W::clear, .when = same_sources},
      {.name = "xor*", .write = &W::clear, .when = same_sources},
      {"pxor", &W::binary, kIdEor_v},
      {"xor*", &W::binary, kIdEor_v, none, 1},
      {"pand", &W::binary, kIdAnd_v},
      {"and*", &W::binary, kIdAnd_v, none, 1},
      {"por", &W::binary, kIdOrr_v},
      {"or*", &W::binary, kIdOrr_v, none, 1},
      {"pandn", &W::and_not},
      {"andn*", &W::and_not},
      {"pblendv*", &W::blend_by_sign},
      {"blendv*", &W::blend_by_sign},

      {"padd*", &W::binary, kIdAdd_v},
      {"padds*", &W::binary, kIdSqadd_v},
      {"paddus*", &W::binary, kIdUqadd_v},
      {"psub*", &W::binary, kIdSub_v},
      {"psubs*", &W::binary, kIdSqsub_v},
      {"psubus*", &W::binary, kIdUqsub_v},
      {"phadd*", &W::binary, kIdAddp_v},
      {"pavg*", &W::binary, kIdUrhadd_v},
      {"pmins*", &W::binary, kIdSmin_v},
      {"pminu*", &W::binary, kIdUmin_v},
      {"pmaxs*", &W::binary, kIdSmax_v},
      {"pmaxu*", &W::binary, kIdUmax_v},
      {"pcmpeq*", &W::binary, kIdCmeq_v},
      {"pcmpgt*", &W::binary, kIdCmgt_v},
      {"pabs*", &W::unary, kIdAbs_v},
      {"psadbw", &W::sum_distances},

      {"pmull*", &W::binary, kIdMul_v},
      {"pmulh*", &W::multiply_widening, kIdSmull_v, kIdUzp2_v},
      {"pmulhu*", &W::multiply_widening, kIdUmull_v, kIdUzp2_v},
      {"pmulhrs*", &W::multiply_widening, kIdSmull_v, kIdRshrn_v},
      {"pmaddw*", &W::multiply_widening, kIdSmull_v, kIdAddp_v},
      {"pmuldq", &W::multiply_low_parts, kIdSmull_v},
      {"pmuludq", &W::multiply_low_parts, kIdUmull_v},
      {"pmaddubsw", &W::multiply_add_bytes},

      {"packssw*", &W::pack, kIdSqxtn_v, kIdSqxtn2_v},
      {"packssd*", &W::pack, kIdSqxtn_v, kIdSqxtn2_v},
      {"packusw*", &W::pack, kIdSqxtun_v, kIdSqxtun2_v},
      {"packusd*", &W::pack, kIdSqxtun_v, kIdSqxtun2_v},

      {"psll*", &W::shift_by_immediate, kIdShl_v, none, 0, immediate},
      {"psrl*", &W::shift_by_immediate, kIdUshr_v, none, 0, immediate},
      {"psra*", &W::shift_by_immediate, kIdSshr_v, none, 0, immediate},
      {"psll*", &W::shift_by_lanes, kIdUshl_v, none, 8},
      {"psrl*", &W::shift_by_lanes, kIdUshl_v, kIdNeg_v, 8},
      {"psra*", &W::shift_by_lanes, kIdSshl_v, kIdNeg_v, 8},
      {"psllv*", &W::shift_by_lanes, kIdUshl_v},
      {"psrlv*", &W::shift_by_lanes, kIdUshl_v, kIdNeg_v},
      {"psrav*", &W::shift_by_lanes, kIdSshl_v, kIdNeg_v},

      {"aesenc", &W::aes_round, kIdAese_v, kIdAesmc_v, 0, host_has_aes},
      {"aesenclast", &W::aes_round, kIdAese_v, none, 0, host_has_aes},
      {"aesdec", &W::aes_round, kIdAesd_v, kIdAesimc_v, 0, host_has_aes},
      {"aesdeclast", &W::aes_round, kIdAesd_v, none, 0, host_has_aes},
      {.name = "pclmulqdq", .write = &W::multiply_polynomials, .when = host_has_aes},
  };
  return rows;
}

}  // namespace rex64::emu::native::aarch64
