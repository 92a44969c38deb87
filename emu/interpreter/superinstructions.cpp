#include "emu/interpreter/superinstructions.hpp"

namespace rex64::emu {
namespace {

u64 key_of(const Form* form) { return reinterpret_cast<std::uintptr_t>(form); }
u64 key_of(const Superinstruction& run) { return run.key; }

// The table's slot for the item with this key: its position plus one, or zero if the list has none.
auto& slot_for(u64 key, auto& table, auto list) {
  constexpr u64 golden_ratio = 0x9e37'79b9'7f4a'7c15;
  std::size_t place = key * golden_ratio >> (64 - std::countr_zero(table.size()));
  while (table[place] != 0 && key_of(list[table[place] - 1]) != key) place = (place + 1) % table.size();
  return table[place];
}

void fill(auto& table, auto list) {
  for (std::size_t i = 0; i < list.size(); ++i) slot_for(key_of(list[i]), table, list) = i + 1;
}

}  // namespace

Superinstructions::Superinstructions() {
  fill(parts_by_form_, parts_);
  fill(runs_by_key_, runs_);
}

void Superinstructions::choose_handlers(std::span<const Form* const> forms, Record* records) const {
  std::array<u16, max_records + 1> parts;
  std::array<u8, max_records + 1> dispatches;  // From each record to the end.
  parts[forms.size()] = dispatches[forms.size()] = 0;
  for (std::size_t first = forms.size(); first-- > 0;) {
    parts[first] = slot_for(key_of(forms[first]), parts_by_form_, parts_);
    records[first].handler = forms[first]->handler;
    u8 fewest_after = dispatches[first + 1];
    u64 key = 0;
    for (u32 length = 1; length <= Superinstruction::max_parts && parts[first + length - 1] != 0; ++length) {
      key = Superinstruction::extend(key, parts[first + length - 1]);
      if (length < Superinstruction::min_parts || dispatches[first + length] > fewest_after) continue;
      if (const u16 run = slot_for(key, runs_by_key_, runs_)) {
        records[first].handler = runs_[run - 1].handler;
        fewest_after = dispatches[first + length];
      }
    }
    dispatches[first] = fewest_after + 1;
  }
}

}  // namespace rex64::emu
