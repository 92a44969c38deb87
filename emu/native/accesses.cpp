#include "emu/native/accesses.hpp"

namespace rex64::emu::native {
namespace {

// The more bytes one look covers, the likelier they are to lie across two pages, and then it fails. An object does that
// unpredictably, and a stack frame always or never.
constexpr i64 widest_in_object = 96;
constexpr i64 widest_on_stack = 320;

constexpr std::size_t furthest_look_ahead = 48;

bool has_constant_address(const Reference& reference) {
  return reference.base == no_register && reference.index == no_register &&
         page_offset(reference.displacement) + reference.size <= page_size;
}

}  // namespace

// Takes in the accesses that follow through the same registers, for as long as the pointer would hold.
void Accesses::widen(Translated& wanted, std::size_t index) const {
  const bool is_whole_page = wanted.end - wanted.start == page_size;
  const i64 widest = is_whole_page ? page_size : wanted.base == rsp ? widest_on_stack : widest_in_object;
  Translated moving = wanted;
  for (std::size_t i = index; i < trace_.plans.size() && i < index + furthest_look_ahead; ++i) {
    const Plan& plan = trace_.plans[i];
    if (i > index && (trace_.roles[i].is_entry || plan.means == Plan::Means::interpreter)) break;
    for (const Reference& reference : plan.all_references()) {
      if (!moving.has_registers_of(reference) || (is_whole_page && !has_constant_address(reference))) continue;
      if (is_whole_page && page_floor(reference.displacement) != u64(wanted.start)) continue;
      const i64 start = std::min(moving.start, reference.displacement);
      const i64 end = std::max(moving.end, reference.displacement + reference.size);
      if (end - start > widest) continue;
      wanted.start += start - std::exchange(moving.start, start);
      wanted.end += end - std::exchange(moving.end, end);
      if (reference.access == Access::write) wanted.access = Access::write;
      wanted.last_user = &plan;
    }
    if (!moving.survives(plan)) break;
  }
}

Temporaries::Register& Accesses::translate(std::size_t index, const Reference& reference, bool may_share) {
  const bool is_constant = has_constant_address(reference);
  const i64 start = is_constant ? static_cast<i64>(page_floor(reference.displacement)) : reference.displacement;
  const Translated needed{.start = start,
                          .end = start + (is_constant ? i64{page_size} : reference.size),
                          .base = reference.base,
                          .index = reference.index,
                          .shift = reference.shift,
                          .access = reference.access,
                          .alignment = static_cast<u8>(is_constant ? sizeof(VectorRegister) : 1),
                          .last_user = &trace_.plans[index]};
  Translated wanted = needed;
  if (may_share) widen(wanted, index);
  const Label miss = miss_(wanted.start != needed.start || wanted.end != needed.end || wanted.access != needed.access);

  Temporaries::Register& pointer = temporaries_.take_register();
  pointer.translated = wanted;
  if (is_constant) {
    shop_.out.translate_page(pointer.number, start, wanted.access, miss);
    return pointer;
  }
  shop_.out.translate(pointer.number,
                      {home_if_any(reference.base), home_if_any(reference.index), reference.shift, wanted.start},
                      wanted.end - wanted.start, wanted.access, miss);
  return pointer;
}

// A guest address and the host's pointer have the same offset in their pages.
void Accesses::check_alignment(Temporaries::Register& pointer, Place place, u8 alignment) {
  Translated& translated = *pointer.translated;  // NOLINT(bugprone-unchecked-optional-access): it was just found.
  const i64 mask = alignment - 1;
  if (alignment <= translated.alignment && ((translated.misalignment + place.value) & mask) == 0) return;

  Place low_bits = Place::reg(pointer.number);
  const bool needs_temporary = (place.value & mask) != 0;
  if (needs_temporary) {
    low_bits = temporaries_.take();
    shop_.out.add_up(4, low_bits, {.base = Place::reg(pointer.number), .displacement = place.value});
  }
  shop_.out.jump_if({Comparison::Of::conjunction, Condition::nz, 4, low_bits, Place::constant(mask)}, miss_(false));
  if (needs_temporary) temporaries_.release(low_bits);
  translated.alignment = alignment;
  translated.misalignment = -place.value & mask;
}

void Accesses::prefetch(const MemoryAddress& address) {
  const AddressSum sum{home_if_any(address.base), home_if_any(address.index), address.shift,
                       static_cast<i64>(address.displacement)};
  shop_.out.prefetch(temporaries_.take_register().number, sum);
}

Place Accesses::locate(std::size_t index, const Reference& reference, bool may_share) {
  Temporaries::Register* pointer = temporaries_.find(reference);
  if (!pointer) pointer = &translate(index, reference, may_share);
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): either way it has one.
  const Place place = Place::memory(pointer->number, reference.displacement - pointer->translated->start);
  check_alignment(*pointer, place, reference.alignment);
  return place;
}

}  // namespace rex64::emu::native
