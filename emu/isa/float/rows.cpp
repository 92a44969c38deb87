#include "emu/isa/float/rows.hpp"

namespace rex64::emu {

void add_float_instructions(Catalog& catalog) {
  simd::add_arithmetic(catalog);
  simd::add_compare(catalog);
  simd::add_convert(catalog);
  simd::add_fused(catalog);
  simd::add_horizontal(catalog);
  simd::add_state(catalog);
}

}  // namespace rex64::emu
