// All rows, by mnemonic.
#pragma once

#include <vector>

#include "emu/isa/instruction.hpp"

namespace rex64::emu {

class Catalog {
 public:
  Catalog();

  void add(std::span<const Instruction> rows);

  bool has(u16 mnemonic) const { return newest_[mnemonic] != 0; }
  // The first form that needs no more than is offered, or null.
  const Form* find(u16 mnemonic, u64 offered) const;
  const Form* find_plain(u16 mnemonic) const;

 private:
  struct Link {
    const Instruction* row;
    u16 older;
  };

  template <class Predicate>
  const Form* find_if(u16 mnemonic, Predicate predicate) const;

  std::array<u16, ZYDIS_MNEMONIC_MAX_VALUE + 1> newest_{};  // Into links_, whose first element ends every chain.
  std::vector<Link> links_{1};
};

// Each folder of definitions adds its own rows.
void add_integer_instructions(Catalog& catalog);
void add_float_instructions(Catalog& catalog);
void add_x87_instructions(Catalog& catalog);
void add_vector_instructions(Catalog& catalog);

}  // namespace rex64::emu
