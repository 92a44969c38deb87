// Two ways to learn what a function takes, when there is no debug information.
#pragma once

#include "arguments.hpp"

namespace rex64::trace {

constexpr std::array argument_registers{gpr::rdi, gpr::rsi, gpr::rdx, gpr::rcx, gpr::r8, gpr::r9};
constexpr u32 vector_argument_registers = 8;

// For the functions of the C library that students meet.
std::optional<Prototype> well_known_signature(std::string_view name);
// The values that a printf format asks for.
std::vector<Prototype::Value> values_of_format(std::string_view format);

// Follows the function's first instructions, to see which registers and stack slots it reads before writing them.
Prototype guess_signature(const Machine& machine, u64 function);

}  // namespace rex64::trace
