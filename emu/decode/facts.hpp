// What an observer needs to know of an instruction without running it.
#pragma once

#include "emu/observer.hpp"

namespace rex64::emu {

struct WholeInstruction;

InstructionKind kind_of(const WholeInstruction& instruction);

// The length is zero when the bytes do not start with a whole, valid instruction.
InstructionFacts facts_of(std::span<const u8> bytes);

}  // namespace rex64::emu
