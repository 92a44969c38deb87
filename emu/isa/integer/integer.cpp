// The general-purpose instructions, all together.
#include "emu/isa/integer/forms.hpp"

namespace rex64::emu {

void add_integer_instructions(Catalog& catalog) {
  // The catalog tries the newest rows first, so MOV's rare forms come before its common ones.
  add_segment_instructions(catalog);
  add_arithmetic_instructions(catalog);
  add_bit_instructions(catalog);
  add_branch_instructions(catalog);
  add_exchange_instructions(catalog);
  add_flag_instructions(catalog);
  add_move_instructions(catalog);
  add_multiply_instructions(catalog);
  add_shift_instructions(catalog);
  add_string_instructions(catalog);
  add_system_instructions(catalog);
}

}  // namespace rex64::emu
