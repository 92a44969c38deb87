#include "emu/isa/catalog.hpp"

namespace rex64::emu {

Catalog::Catalog() {
  add_integer_instructions(*this);
  add_float_instructions(*this);
  add_x87_instructions(*this);
  add_vector_instructions(*this);
}

void Catalog::add(std::span<const Instruction> rows) {
  for (const Instruction& row : rows) {
    links_.push_back({&row, newest_[row.mnemonic]});
    newest_[row.mnemonic] = links_.size() - 1;
  }
}

template <class Predicate>
const Form* Catalog::find_if(u16 mnemonic, Predicate predicate) const {
  for (u16 link = newest_[mnemonic]; link != 0; link = links_[link].older) {
    for (const Form* form : links_[link].row->forms) {
      if (predicate(form->needs)) return form;
    }
  }
  return nullptr;
}

const Form* Catalog::find(u16 mnemonic, u64 offered) const {
  return find_if(mnemonic, [offered](u64 needs) { return needs != 0 && (needs & ~offered) == 0; });
}

const Form* Catalog::find_plain(u16 mnemonic) const {
  return find_if(mnemonic, [](u64 needs) { return needs == 0; });
}

}  // namespace rex64::emu
