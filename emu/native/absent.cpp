// Stands in for this folder on a host that has no back end.
#include "emu/interpreter/accelerator.hpp"

namespace rex64::emu {

const std::size_t accelerator_room = 0;

std::unique_ptr<Accelerator> make_accelerator(Interpreter& /*interpreter*/, Core& /*core*/, CodeCache& /*cache*/,
                                              ProcessorStatistics& /*statistics*/, Engine /*engine*/) {
  return nullptr;
}

}  // namespace rex64::emu
