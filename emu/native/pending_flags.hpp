// What the translator knows of the flags at a point in the code. Setting them emits nothing: their words stay where
// they are, and go to the frame only when they would be lost, or before a jump to code that may look at them.
#pragma once

#include "emu/native/flag_rules.hpp"

namespace rex64::emu::native {

// Gives rules the numbers that stand for them in the frame.
class RuleBook {
 public:
  u8 number_of(const FlagRule& rule);
  const FlagRule& operator[](u8 number) const { return *rules_[number]; }

  // Between the frame's flags and the interpreter's.
  Flags read(const FlagWords& stored) const;
  void write(FlagWords& stored, const FlagRule& rule, std::initializer_list<u64> words) {
    stored.rule = number_of(rule);
    stored.has_carry = stored.rotation_rule = stored.is_rotation_newer = stored.count_rule = 0;
    std::ranges::copy(words, stored.words.begin());
  }

 private:
  std::vector<const FlagRule*> rules_{nullptr, &interpreter_rule, &status_rule};
};

// What the parts of the translator share.
struct Workshop {
  BackEnd& out;
  RuleBook& rules;
  Frame& frame;
  Core& core;
  bool guards_floats = false;  // Some thread has had an MXCSR that the back end cannot compute with.

  Place home(u8 guest) const;
  Place slot(const void* member) const;
};

// A comparison whose first operand may have to be worked out: it is then `a` after an operation with `operand`.
struct FlagComparison : Comparison {
  bool is_of_bit = false;  // `a` is a byte of 0 or 1, and is compared with zero.
  std::optional<Operation> operation{};
  Place operand{};
};

class PendingFlags {
 public:
  // In the order of FlagWords::words.
  enum Word : u8 { first, second, third, count, carry, rotation, word_count };
  static Word first_word_of(FlagGroup group);
  static Place stored_place(const Workshop& shop, Word word);

  // By default all is in the frame, and nothing is known of it. These know a little.
  static PendingFlags stored_status(RuleBook& rules);
  void know_stored_carry();

  // Starts a layer, whose words count as stored until they are placed.
  void set(RuleBook& rules, const FlagRule& rule);
  void set_carry();
  void place_constant(Word word, i32 constant);
  void place_in_guest(Word word, u8 guest);
  void note_copy(Word word, u8 temporary) { words_[word].temporary = temporary; }
  void note_result(u8 guest) { result_ = guest; }

  void before_writing(const Workshop& shop, u8 guest);
  void forget_temporary(u8 temporary);
  void forget_temporaries();
  bool has_copy_in(u8 temporary) const;

  // Puts all in the FlagWords that lie where the frame's would, if `base` pointed to the frame.
  void store(const Workshop& shop, std::optional<u8> base = std::nullopt);
  // Does at run time what that code would have done.
  void store_now(FlagWords& stored, const CpuState& cpu) const;

  std::optional<FlagComparison> comparison(const Workshop& shop, Condition condition) const;
  // Whether code that was written for `other` can go on from here, after store().
  bool will_be(const PendingFlags& other) const;
  bool operator==(const PendingFlags&) const = default;
  bool is_anything_known() const { return rule_ != 0 || count_ == Layer::present || carry_ == Layer::present; }
  bool may_have_stored_carry() const { return carry_ == Layer::unknown; }

 private:
  static constexpr u8 none = 0xff;

  enum class Layer : u8 { unknown, absent, present };
  struct Source {
    i32 constant = 0;
    bool is_constant = false;
    bool is_stored = true;
    u8 guest = none;
    u8 temporary = none;
    bool operator==(const Source&) const = default;
  };
  // Bytes of FlagWords that are out of date.
  enum Stale : u8 { all_rules = 1, carry_byte = 2, rotation_byte = 4, order_byte = 8, count_byte = 16 };

  // Calls `store(offset, size, source)` for each part of FlagWords that is out of date.
  void for_each_stale(auto store) const;
  void note_stored();
  Place place(const Workshop& shop, Word word) const;
  std::optional<FlagComparison> first_layer_comparison(const Workshop& shop, Condition condition) const;

  std::array<Source, word_count> words_{};
  u8 rule_ = 0;  // Zero if it is unknown.
  u8 count_rule_ = 0;
  u8 rotation_rule_ = 0;
  Layer count_ = Layer::unknown;
  Layer carry_ = Layer::unknown;
  Layer rotation_ = Layer::unknown;
  bool is_rotation_newer_ = false;
  u8 result_ = none;  // A guest register that still holds what the first layer's ZF and SF are of.
  u8 stale_ = 0;
};

}  // namespace rex64::emu::native
