// Instructions as text, with the mnemonics that objdump and GDB use.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "host/integers.hpp"

namespace rex64::emu {

constexpr u32 max_instruction_length = 15;

enum class Syntax : u8 { att, intel };

struct Disassembly {
  std::string text;
  std::string extension;  // The instruction set that it belongs to, such as "SSE2" or "AVX512F_512".
  u32 length = 0;
};

// The name for an address that an instruction refers to, or nothing.
using AddressNamer = std::function<std::string(u64 address)>;

// Empty when the bytes do not start with a whole, valid instruction.
std::optional<Disassembly> disassemble(std::span<const u8> bytes, u64 address, Syntax syntax = Syntax::att,
                                       const AddressNamer& namer = {});

}  // namespace rex64::emu
