#include "emu/isa/x87/rows.hpp"

namespace rex64::emu {

void add_x87_instructions(Catalog& catalog) {
  x87::add_arithmetic(catalog);
  x87::add_compare(catalog);
  x87::add_control(catalog);
  x87::add_functions(catalog);
  x87::add_transfer(catalog);
}

}  // namespace rex64::emu
