// The string comparisons of SSE4.2. Sets of positions are bit masks.
#include "emu/isa/vector/forms.hpp"

namespace rex64::emu::vector {
namespace {

using Bytes = Lanes<u8, 16>;

// The immediate.
struct Control {
  enum class Aggregation : u8 { equal_any, ranges, equal_each, equal_ordered };

  u8 bits;

  bool has_words() const { return bits & 1; }
  bool is_signed() const { return bits & 2; }
  Aggregation aggregation() const { return Aggregation(bits >> 2 & 3); }
  bool negates() const { return bits & 0x10; }
  bool negates_only_text() const { return bits & 0x20; }
  bool wants_last_index() const { return bits & 0x40; }
  bool wants_lane_mask() const { return bits & 0x40; }
  u32 capacity() const { return has_words() ? 8 : 16; }
};

struct String {
  Bytes bytes;
  u32 length;
};

constexpr u32 first_positions(u32 count) { return (1U << count) - 1; }

String up_to_null(Bytes bytes, Control control) {
  const u32 nulls = control.has_words() ? sign_mask(as<u16>(bytes) == 0) : sign_mask(bytes == 0);
  return {bytes, u32(std::countr_zero(nulls | 1U << control.capacity()))};
}

String of_length(Bytes bytes, i64 length, Control control) {
  const i64 capacity = control.capacity();
  const i64 limited = std::clamp(length, -capacity, capacity);
  return {bytes, u32(limited < 0 ? -limited : limited)};
}

// The positions in `text` that match.
template <class Lane>
u32 aggregate(const String& pattern, const String& text, Control control) {
  using V = Lanes<Lane, 16>;
  constexpr u32 all = first_positions(lane_count<V>);
  const V a = as<Lane>(pattern.bytes);
  const V b = as<Lane>(text.bytes);
  const u32 in_pattern = first_positions(pattern.length);
  const u32 in_text = first_positions(text.length);
  u32 matches = 0;
  switch (control.aggregation()) {
    case Control::Aggregation::equal_any:
      for (u32 i = 0; i < pattern.length; ++i) matches |= sign_mask(b == a[i]);
      return matches & in_text;
    case Control::Aggregation::ranges:
      for (u32 i = 0; i + 1 < pattern.length; i += 2) matches |= sign_mask((b >= a[i]) & (b <= a[i + 1]));
      return matches & in_text;
    case Control::Aggregation::equal_each:
      return (sign_mask(a == b) & in_pattern & in_text) | (all & ~in_pattern & ~in_text);
    case Control::Aggregation::equal_ordered:
      // A match may run past the end of the register, but not past the end of the text.
      matches = all;
      for (u32 i = 0; i < pattern.length; ++i) matches &= ((sign_mask(b == a[i]) & in_text) | ~all) >> i;
  }
  return matches;
}

u32 compare(const String& pattern, const String& text, Control control) {
  constexpr std::array by_format{aggregate<u8>, aggregate<u16>, aggregate<i8>, aggregate<i16>};
  const u32 matches = by_format[control.is_signed() * 2 + control.has_words()](pattern, text, control);
  if (!control.negates()) return matches;
  return matches ^ first_positions(control.negates_only_text() ? text.length : control.capacity());
}

struct AsIndex {
  static u32 of(u32 matches, Control control) {
    if (matches == 0) return control.capacity();
    return control.wants_last_index() ? std::bit_width(matches) - 1 : std::countr_zero(matches);
  }
};

struct AsMask {
  static Bytes of(u32 matches, Control control) {
    if (!control.wants_lane_mask()) return as<u8>(Lanes<u32, 16>{matches});
    return generate<Bytes>([&](u32 i) { return matches >> (i >> control.has_words()) & 1 ? 0xff : 0; });
  }
};

template <class Result>
struct CompareStrings {
  static constexpr FlagUse flag_use = FlagUse::replaces;

  static void run(Machine auto& m, auto pattern, auto text, auto immediate, auto to) {
    const Control control{m.read(immediate)};
    finish(m, up_to_null(m.read(pattern), control), up_to_null(m.read(text), control), control, to);
  }

  static void run(Machine auto& m, auto pattern, auto text, auto immediate, auto to, auto pattern_length,
                  auto text_length, auto /*size*/) {
    const Control control{m.read(immediate)};
    finish(m, of_length(m.read(pattern), m.read(pattern_length), control),
           of_length(m.read(text), m.read(text_length), control), control, to);
  }

 private:
  REX64_INLINE static void finish(Machine auto& m, String pattern, String text, Control control, auto to) {
    const u32 matches = compare(pattern, text, control);
    m.write(to, Result::of(matches, control));
    m.flags.set_status((matches != 0) * flag::carry | (text.length < control.capacity()) * flag::zero |
                       (pattern.length < control.capacity()) * flag::sign | (matches & 1) * flag::overflow);
  }
};

template <class Result, class To, class... Lengths>
using Comparison = Op<CompareStrings<Result>, X<u8>, X<u8>, Imm<u8>, To, Lengths...>;

template <class Result, class To>
constexpr auto implicit_lengths = forms<Comparison<Result, To>>;
template <class Result, class To>
constexpr auto explicit_lengths = forms<Comparison<Result, To, Fixed<rax, i32>, Fixed<rdx, i32>, Sized<u32>>,
                                        Comparison<Result, To, Fixed<rax, i64>, Fixed<rdx, i64>, Sized<u64>>>;

constexpr Instruction string_comparison_rows[] = {
    {ZYDIS_MNEMONIC_PCMPISTRI, implicit_lengths<AsIndex, Fixed<rcx, u32>>},
    {ZYDIS_MNEMONIC_VPCMPISTRI, implicit_lengths<AsIndex, Fixed<rcx, u32>>},
    {ZYDIS_MNEMONIC_PCMPISTRM, implicit_lengths<AsMask, Implied<X<u8>>>},
    {ZYDIS_MNEMONIC_VPCMPISTRM, implicit_lengths<AsMask, Implied<VexX<u8>>>},
    {ZYDIS_MNEMONIC_PCMPESTRI, explicit_lengths<AsIndex, Fixed<rcx, u32>>},
    {ZYDIS_MNEMONIC_VPCMPESTRI, explicit_lengths<AsIndex, Fixed<rcx, u32>>},
    {ZYDIS_MNEMONIC_PCMPESTRM, explicit_lengths<AsMask, Implied<X<u8>>>},
    {ZYDIS_MNEMONIC_VPCMPESTRM, explicit_lengths<AsMask, Implied<VexX<u8>>>},
};

}  // namespace

void add_string_comparisons(Catalog& catalog) { catalog.add(string_comparison_rows); }

}  // namespace rex64::emu::vector
