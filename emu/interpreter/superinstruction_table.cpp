#include "emu/interpreter/superinstructions.hpp"
namespace rex64::emu {
std::span<const Form* const> superinstruction_parts() { return {}; }
std::span<const Superinstruction> superinstruction_table() { return {}; }
}  // namespace rex64::emu
