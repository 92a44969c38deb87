#include "emu/native/pending_flags.hpp"

#include <algorithm>
#include <cstring>

namespace rex64::emu::native {
namespace {

// Above the rule's number, a second word that is a small constant is kept with this added, which saves a store.
constexpr i32 constant_bias = 1 << 22;
constexpr u32 constant_shift = 8;

bool rides_with_rule(i32 constant) { return constant > -constant_bias && constant < constant_bias; }

Condition without_negation(Condition condition) { return Condition(static_cast<u8>(condition) & ~1); }

}  // namespace

u8 RuleBook::number_of(const FlagRule& rule) {
  const auto known = std::ranges::find(rules_, &rule);
  if (known != rules_.end()) return known - rules_.begin();
  rules_.push_back(&rule);
  return rules_.size() - 1;
}

Flags RuleBook::read(const FlagWords& stored) const {
  Flags flags;
  const auto apply = [&](u8 rule, const u64* words) {
    if (rule != 0) rules_[rule]->apply(flags, words);
  };
  const i32 biased = static_cast<i32>(stored.rule >> constant_shift);
  const std::array<u64, 3> words{stored.words[0], biased ? u64(biased - constant_bias) : stored.words[1],
                                 stored.words[2]};
  apply(static_cast<u8>(stored.rule), words.data());
  if (stored.is_rotation_newer) apply(stored.count_rule, &stored.words[PendingFlags::count]);
  apply(stored.rotation_rule, &stored.words[PendingFlags::rotation]);
  if (!stored.is_rotation_newer) apply(stored.count_rule, &stored.words[PendingFlags::count]);
  if (stored.has_carry) flags.set_carry(stored.words[PendingFlags::carry] & 1);
  return flags;
}

Place Workshop::home(u8 guest) const {
  if (guest < fs_base_number) return out.home(Gpr(guest));
  return slot(guest == fs_base_number ? &core.cpu.fs_base : &core.cpu.gs_base);
}

Place Workshop::slot(const void* member) const {
  const i64 offset = reinterpret_cast<std::intptr_t>(member) - reinterpret_cast<std::intptr_t>(&frame);
  return {Place::Kind::slot, out.frame_register(), offset};
}

PendingFlags::Word PendingFlags::first_word_of(FlagGroup group) {
  return group == FlagGroup::all ? first : group == FlagGroup::all_but_carry ? count : rotation;
}

Place PendingFlags::stored_place(const Workshop& shop, Word word) {
  return Place::memory(shop.out.frame_register(), offsetof(Frame, flags.words) + word * sizeof(u64));
}

PendingFlags PendingFlags::stored_status(RuleBook& rules) {
  PendingFlags flags;
  flags.set(rules, status_rule);
  flags.stale_ = 0;
  return flags;
}

void PendingFlags::know_stored_carry() {
  *this = {};
  carry_ = Layer::present;
}

void PendingFlags::set(RuleBook& rules, const FlagRule& rule) {
  const u8 number = rules.number_of(rule);
  if (rule.group == FlagGroup::all) {
    *this = {};
    rule_ = number;
    count_ = carry_ = rotation_ = Layer::absent;
    stale_ = all_rules;
    return;
  }
  words_[first_word_of(rule.group)] = {};
  is_rotation_newer_ = rule.group == FlagGroup::carry_and_overflow;
  if (is_rotation_newer_) {
    rotation_ = Layer::present;
    rotation_rule_ = number;
    stale_ |= rotation_byte | order_byte | (carry_ == Layer::absent ? 0 : carry_byte);
    carry_ = Layer::absent;
    words_[carry] = {};
  } else {
    count_ = Layer::present;
    count_rule_ = number;
    stale_ |= count_byte | (rotation_ == Layer::absent ? 0 : order_byte);
  }
}

void PendingFlags::set_carry() {
  if (carry_ != Layer::present) stale_ |= carry_byte;
  carry_ = Layer::present;
  words_[carry] = {};
}

void PendingFlags::place_constant(Word word, i32 constant) {
  words_[word] = {.constant = constant, .is_constant = true, .is_stored = word == second && rides_with_rule(constant)};
}

void PendingFlags::place_in_guest(Word word, u8 guest) { words_[word] = {.is_stored = false, .guest = guest}; }

void PendingFlags::before_writing(const Workshop& shop, u8 guest) {
  if (result_ == guest) result_ = none;
  for (u8 word = 0; word < word_count; ++word) {
    Source& source = words_[word];
    if (source.guest != guest) continue;
    if (!source.is_stored) shop.out.move(8, stored_place(shop, Word(word)), shop.home(guest));
    source = {};
  }
}

void PendingFlags::forget_temporary(u8 temporary) {
  for (Source& source : words_) {
    if (source.temporary == temporary) source.temporary = none;
  }
}

void PendingFlags::forget_temporaries() {
  for (Source& source : words_) source.temporary = none;
}

bool PendingFlags::has_copy_in(u8 temporary) const {
  return std::ranges::find(words_, temporary, &Source::temporary) != words_.end();
}

void PendingFlags::for_each_stale(auto store) const {
  const auto store_constant = [&](std::size_t offset, u8 size, i32 constant) {
    store(offset, size, Source{.constant = constant, .is_constant = true});
  };
  if (stale_ & all_rules) {  // One store also clears the further layers.
    const Source& other = words_[second];
    const bool rides = other.is_constant && rides_with_rule(other.constant);
    store_constant(offsetof(FlagWords, rule), 8,
                   rule_ | (rides ? other.constant + constant_bias : 0) << constant_shift);
  }
  if (stale_ & carry_byte) store_constant(offsetof(FlagWords, has_carry), 1, carry_ == Layer::present);
  if (stale_ & rotation_byte) store_constant(offsetof(FlagWords, rotation_rule), 1, static_cast<i8>(rotation_rule_));
  if (stale_ & order_byte) store_constant(offsetof(FlagWords, is_rotation_newer), 1, is_rotation_newer_);
  if (stale_ & count_byte) store_constant(offsetof(FlagWords, count_rule), 1, static_cast<i8>(count_rule_));
  for (u8 word = 0; word < word_count; ++word) {
    if (!words_[word].is_stored) store(offsetof(FlagWords, words) + word * sizeof(u64), 8, words_[word]);
  }
}

void PendingFlags::store(const Workshop& shop, std::optional<u8> base) {
  for_each_stale([&](std::size_t offset, u8 size, const Source& source) {
    const Place to = Place::memory(base.value_or(shop.out.frame_register()), offsetof(Frame, flags) + offset);
    shop.out.move(size, to, source.is_constant ? Place::constant(source.constant) : shop.home(source.guest));
  });
  note_stored();
}

void PendingFlags::note_stored() {
  stale_ = 0;
  for (Source& source : words_) source.is_stored = true;
}

bool PendingFlags::will_be(const PendingFlags& other) const {
  PendingFlags stored = *this;
  stored.note_stored();
  stored.forget_temporaries();
  return stored == other;
}

void PendingFlags::store_now(FlagWords& stored, const CpuState& cpu) const {
  for_each_stale([&](std::size_t offset, u8 size, const Source& source) {
    const u64 value = source.is_constant ? source.constant : cpu.gpr[source.guest];
    std::memcpy(reinterpret_cast<u8*>(&stored) + offset, &value, size);
  });
}

Place PendingFlags::place(const Workshop& shop, Word word) const {
  const Source& source = words_[word];
  if (source.is_constant) return Place::constant(source.constant);
  if (source.temporary != none) return Place::reg(source.temporary);
  return source.guest != none ? shop.home(source.guest) : stored_place(shop, word);
}

std::optional<FlagComparison> PendingFlags::comparison(const Workshop& shop, Condition condition) const {
  using enum Condition;
  using Of = Comparison::Of;
  const Condition plain = without_negation(condition);
  const bool reads_carry = plain == b || plain == be;
  const bool reads_overflow = plain == o || plain == l || plain == le;
  const auto is_set = [&](Word word) {
    return FlagComparison{{Of::difference, condition == plain ? nz : z, 1, place(shop, word), Place::constant(0)},
                          true};
  };
  if (plain == b && carry_ == Layer::present) return is_set(carry);
  if (plain == o && is_rotation_newer_ && shop.rules[rotation_rule_].shape == FlagRule::Shape::overflow)
    return is_set(rotation);
  if (reads_carry && (carry_ != Layer::absent || rotation_ != Layer::absent)) return std::nullopt;
  if (plain != b && count_ == Layer::present) {
    const FlagRule& rule = shop.rules[count_rule_];
    const Place after = place(shop, count);
    if (plain == z || plain == s) return {{{Of::difference, condition, rule.size, after, Place::constant(0)}}};
    if (!reads_overflow || is_rotation_newer_) return std::nullopt;
    return {{{Of::sum, condition, rule.size, after, Place::constant(rule.step)},
             false,
             Operation::subtract,
             Place::constant(rule.step)}};
  }
  if (rule_ == 0 || (plain != b && count_ != Layer::absent) || (reads_overflow && rotation_ != Layer::absent)) {
    return std::nullopt;
  }
  return first_layer_comparison(shop, condition);
}

std::optional<FlagComparison> PendingFlags::first_layer_comparison(const Workshop& shop, Condition condition) const {
  using enum Condition;
  using enum FlagRule::Shape;
  using Of = Comparison::Of;
  const FlagRule& rule = shop.rules[rule_];
  const Condition plain = without_negation(condition);
  const Condition is_zero = condition == plain ? z : nz;
  const Place one = place(shop, first);
  const Place other = place(shop, second);
  const auto compare = [&](Of of, Condition which, std::optional<Operation> undo = {}) {
    return FlagComparison{{of, which, rule.size, one, other}, false, undo, other};
  };

  if (rule.shape == status) {
    constexpr u32 less = FlagRule::less_bit;
    constexpr u32 bits[] = {flag::overflow, flag::carry,  flag::zero, flag::carry | flag::zero,
                            flag::sign,     flag::parity, less,       less | flag::zero};
    return {{{Of::conjunction, opposite(is_zero), 4, one, Place::constant(bits[static_cast<u8>(plain) / 2])}}};
  }
  if (plain == p) return std::nullopt;
  if (rule.shape == zero) return {{{Of::difference, condition, 4, Place::constant(0), Place::constant(0)}}};
  if (rule.shape == signed_product && (plain == o || plain == b))
    return compare(Of::product, condition == plain ? o : no);
  if (rule.shape == product && (plain == o || plain == b)) {
    return {{{Of::difference, opposite(is_zero), rule.size, one, Place::constant(0)},
             false,
             Operation::high_product,
             other}};
  }
  if (rule.shape == difference) return compare(Of::difference, condition);
  if (rule.shape == conjunction) {
    if (plain == b || plain == o) return std::nullopt;
    return compare(Of::conjunction, plain == be ? is_zero : condition);
  }
  if (plain == z || plain == s) {
    const bool has_result = rule.shape == difference_after || rule.shape == sum_after;
    if (!has_result && result_ == none) return std::nullopt;
    const Place result = has_result ? one : shop.home(result_);
    return {{{Of::difference, condition, rule.size, result, Place::constant(0)}}};
  }
  if (rule.shape == difference_after) return compare(Of::difference, condition, Operation::add);
  if (rule.shape != sum_after) return std::nullopt;
  if (plain == be) {  // Adding anything but zero gives zero only with a carry.
    if (!other.is_constant() || other.value == 0) return std::nullopt;
    return compare(Of::difference, condition == be ? b : nb);
  }
  return plain == b ? compare(Of::difference, condition) : compare(Of::sum, condition, Operation::subtract);
}

}  // namespace rex64::emu::native
