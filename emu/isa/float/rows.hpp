// The files of this folder that have rows.
#pragma once

#include "emu/isa/catalog.hpp"

namespace rex64::emu::simd {

void add_arithmetic(Catalog& catalog);
void add_compare(Catalog& catalog);
void add_convert(Catalog& catalog);
void add_fused(Catalog& catalog);
void add_horizontal(Catalog& catalog);
void add_state(Catalog& catalog);

}  // namespace rex64::emu::simd
