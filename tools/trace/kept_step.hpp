// A Step that outlives its callback.
#pragma once

#include <algorithm>
#include <vector>

#include "output.hpp"
#include "rex64/observer.hpp"

namespace rex64::trace {

class KeptStep {
 public:
  KeptStep() = default;
  explicit KeptStep(const Step& step) { keep(step); }

  void keep(const Step& step) {
    at_ = step.at;
    next_address_ = step.next_address;
    kind_ = step.kind;
    is_complete_ = step.is_complete;
    bytes_.assign(step.bytes.begin(), step.bytes.end());
    std::ranges::copy(step.before.gpr, before_.begin());
    std::ranges::copy(step.after.gpr, after_.begin());
    flags_before_ = step.before.rflags;
    flags_after_ = step.after.rflags;
    accesses_.assign(step.accesses.begin(), step.accesses.end());
    changes_.assign(step.other_changes.begin(), step.other_changes.end());
    values_.resize(changes_.size());
    for (std::size_t i = 0; i < changes_.size(); ++i) std::ranges::copy(changes_[i].value, values_[i].begin());
  }

  void set_after(gpr::Number number, u64 value) { after_[number] = value; }

  // It points into this object.
  Step step() const {
    for (std::size_t i = 0; i < changes_.size(); ++i) changes_[i].value = {values_[i].data(), changes_[i].value.size()};
    return {at_,      next_address_, bytes_, kind_, is_complete_, {before_, flags_before_}, {after_, flags_after_},
            changes_, accesses_};
  }

 private:
  Moment at_;
  u64 next_address_ = 0;
  InstructionKind kind_ = InstructionKind::other;
  bool is_complete_ = true;
  std::vector<u8> bytes_;
  std::array<u64, 16> before_{};
  std::array<u64, 16> after_{};
  u32 flags_before_ = 0;
  u32 flags_after_ = 0;
  std::vector<MemoryAccess> accesses_;
  std::vector<std::array<u8, 32>> values_;
  mutable std::vector<RegisterChange> changes_;  // step() points them into `values_`.
};

}  // namespace rex64::trace
