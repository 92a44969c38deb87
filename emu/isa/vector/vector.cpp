// All vector instructions that are not floating-point arithmetic.
#include "emu/isa/vector/forms.hpp"

namespace rex64::emu {

void add_vector_instructions(Catalog& catalog) {
  vector::add_moves(catalog);
  vector::add_masked_moves(catalog);
  vector::add_arithmetic(catalog);
  vector::add_logic(catalog);
  vector::add_shuffles(catalog);
  vector::add_string_comparisons(catalog);
  vector::add_aes(catalog);
  vector::add_sha(catalog);
  vector::add_polynomials(catalog);
}

}  // namespace rex64::emu
