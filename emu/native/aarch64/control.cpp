// Pieces of code, the TLB and jumps.
#include <cstring>

#include "emu/native/aarch64/back_end.hpp"

namespace rex64::emu::native {

std::unique_ptr<BackEnd> make_aarch64_back_end(Frame& frame, Core& core) {
  return std::make_unique<aarch64::A64BackEnd>(frame, core);
}

namespace aarch64 {
namespace {

// The field of a jump that holds its distance, in instructions.
struct DistanceField {
  u32 position;
  u32 width;

  bool holds(std::ptrdiff_t distance) const { return distance >> (width - 1) == distance >> 63; }
  u32 mask() const { return ((1U << width) - 1) << position; }
};
constexpr DistanceField far_field{0, 26};   // Of B and BL.
constexpr DistanceField near_field{5, 19};  // Of B.cond, CBZ and CBNZ.

std::ptrdiff_t distance_between(const u8* jump, const u8* target) { return (target - jump) / 4; }

Gp pages_for(Access access) { return access == Access::write ? writable_pages : readable_pages; }

}  // namespace

void A64BackEnd::start(const u8* address) {
  Assembling::start(address);
  vector_facts_ = {};
}

void A64BackEnd::bind(Label label) {
  Assembling::bind(label);
  vector_facts_ = {};
}

std::span<const u8> A64BackEnd::finish() {
  for (const SecondLook& second : second_looks_) {
    as_.bind(second.start);
    as_.add(scratch, scratch, sizeof(CodeTable::Entry));
    as_.ldr(second_scratch, a64::ptr(scratch, offset_of(&frame_.table.entries()->address)));
    as_.cmp(second_scratch, a64::x(second.address));
    branch(a64::CondCode::kNE, second.miss);
    as_.b(second.found);
  }
  second_looks_.clear();

  as_.align(asmjit::AlignMode::kData, sizeof(Block));
  for (const Literal& literal : literals_) {
    as_.bind(literal.label);
    as_.embed(literal.bytes.data(), literal.bytes.size());
  }
  literals_.clear();
  return Assembling::finish();
}

// Puts the number of the TLB's slot in `scratch`, and gives a register that has the address.
Gp A64BackEnd::find_slot(u8 spare, const AddressSum& address) {
  const bool is_plain = address.base.is_register() && !address.index && address.displacement == 0;
  if (!is_plain) add_up(8, Place::reg(spare), address);
  const Gp guest = a64::x(is_plain ? address.base.number : spare);
  as_.ubfx(scratch, guest, std::countr_zero(page_size), std::countr_zero(Tlb::entry_count));
  return guest;
}

void A64BackEnd::prefetch(u8 temporary, const AddressSum& address) {
  as_.and_(second_scratch, find_slot(temporary, address), page_size - 1);
  as_.ldr(scratch, a64::ptr(page_frames, scratch, a64::lsl(3)));
  constexpr u32 prfm_pldl1keep = 0xf8a0'6800;  // Of the sum of two registers. asmjit lacks the instruction.
  as_.embedUInt32(prfm_pldl1keep | second_scratch.id() << 16 | scratch.id() << 5);
}

void A64BackEnd::translate(u8 pointer, const AddressSum& address, u32 size, Access access, Label miss) {
  const Gp guest = find_slot(pointer, address);
  as_.ldr(second_scratch, a64::ptr(pages_for(access), scratch, a64::lsl(3)));
  as_.ldr(scratch, a64::ptr(page_frames, scratch, a64::lsl(3)));
  as_.sub(second_scratch, guest, second_scratch);
  as_.cmp(second_scratch, page_size - size);
  branch(a64::CondCode::kHI, miss);
  as_.add(a64::x(pointer), scratch, second_scratch);
}

void A64BackEnd::translate_page(u8 pointer, u64 page, Access access, Label miss) {
  const u32 slot = Tlb::slot(page);
  const bool is_near = slot < 1 << 12;
  if (!is_near) as_.mov(a64::w(pointer), slot);
  const auto in = [&](const Gp& array) {
    return is_near ? a64::ptr(array, static_cast<i32>(slot * sizeof(u64)))
                   : a64::ptr(array, a64::x(pointer), a64::lsl(3));
  };
  as_.ldr(scratch, in(pages_for(access)));
  as_.ldr(a64::x(pointer), in(page_frames));
  compare_wide(Comparison::Of::difference, 8, scratch, Place::constant(static_cast<i64>(page)));
  branch(a64::CondCode::kNE, miss);
}

// The interpreter may come back to just after a jump, and a callee to just after a call.
void A64BackEnd::jump(Label target) {
  as_.emit(Inst::kIdB, operand_for(target));
  vector_facts_ = {};
}

void A64BackEnd::call(Label target) {
  as_.emit(Inst::kIdBl, operand_for(target));
  vector_facts_ = {};
}

void A64BackEnd::transfer(Transfer kind, u8 code) {
  as_.emit(kind == Transfer::jump ? Inst::kIdBr : kind == Transfer::call ? Inst::kIdBlr : Inst::kIdRet, a64::x(code));
  vector_facts_ = {};
}

void A64BackEnd::branch(a64::CondCode condition, Label target) {
  as_.emit(asmjit::BaseInst::composeARMInstId(Inst::kIdB, condition), operand_for(target));
}

void A64BackEnd::jump_if(const Comparison& comparison, Label target) {
  constexpr std::ptrdiff_t longest_comparison = 64;
  if (target.code && !near_field.holds(distance_between(here() + longest_comparison, target.code))) {
    const Label stays = new_label();
    Comparison reverse = comparison;
    reverse.condition = opposite(comparison.condition);
    jump_if(reverse, stays);
    as_.emit(Inst::kIdB, operand_for(target));
    return Assembling::bind(stays);
  }

  const auto& [of, condition, size, a, b] = comparison;
  const bool looks_at_one_value = of == Comparison::Of::difference ? b == Place::constant(0) : a == b;
  const bool needs_no_mask = size >= 4 || a.is_in_memory();
  if (looks_at_one_value && needs_no_mask && (condition == Condition::z || condition == Condition::nz)) {
    as_.emit(condition == Condition::z ? Inst::kIdCbz : Inst::kIdCbnz, read(size, a, scratch), operand_for(target));
  } else {
    branch(compare(comparison), target);
  }
}

// A conditional jump that cannot reach its target keeps going through its cell.
std::optional<u32> A64BackEnd::redirect(const u8* end, const u8* target) const {
  const u8* const place = end - sizeof(u32);
  u32 instruction = 0;
  std::memcpy(&instruction, place, sizeof instruction);
  const bool is_unconditional = (instruction >> 26 & 0x1f) == 0b00101;
  const DistanceField field = is_unconditional ? far_field : near_field;
  const std::ptrdiff_t distance = distance_between(place, target);
  if (!field.holds(distance)) return std::nullopt;
  return (instruction & ~field.mask()) | (static_cast<u32>(distance) << field.position & field.mask());
}

void A64BackEnd::look_up(u8 code, u8 address, Label miss) {
  static_assert(sizeof(CodeTable::Entry) == 16);
  const SecondLook& second = second_looks_.emplace_back(SecondLook{as_.newLabel(), as_.newLabel(), miss, address});
  as_.add(scratch, frame_base, a64::x(address), a64::uxth(4));
  as_.ldr(second_scratch, a64::ptr(scratch, offset_of(&frame_.table.entries()->address)));
  as_.cmp(second_scratch, a64::x(address));
  as_.b_ne(second.start);
  as_.bind(second.found);
  as_.ldr(a64::x(code), a64::ptr(scratch, offset_of(&frame_.table.entries()->code)));
}

void A64BackEnd::charge(u32 instructions, std::optional<Label> spent) {
  as_.emit(spent ? Inst::kIdSubs : Inst::kIdSub, budget, budget, instructions);
  if (spent) branch(a64::CondCode::kLT, *spent);
}

}  // namespace aarch64
}  // namespace rex64::emu::native
