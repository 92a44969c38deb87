// The registers as a debugger numbers them, and the target description that tells it so.
#pragma once

#include "packets.hpp"
#include "rex64/state.hpp"

namespace rex64::debug {

constexpr u64 rbp_number = 6, rsp_number = 7, rip_number = 16;

std::size_t register_count();
std::size_t register_size(u64 number);
std::optional<u64> register_named(std::string_view name);

// Values are bytes, least first. A number or a size that is wrong throws Refusal.
std::string read_register(const Registers& registers, u64 number);
u64 register_as_number(const Registers& registers, u64 number);
void write_register(Registers& registers, u64 number, std::string_view value);

std::string target_description();

}  // namespace rex64::debug
