// The files of this folder that have rows.
#pragma once

#include "emu/isa/catalog.hpp"

namespace rex64::emu::x87 {

void add_arithmetic(Catalog& catalog);
void add_compare(Catalog& catalog);
void add_control(Catalog& catalog);
void add_functions(Catalog& catalog);
void add_transfer(Catalog& catalog);

}  // namespace rex64::emu::x87
