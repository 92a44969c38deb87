// One instruction, decoded from its bytes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace rex64 {

enum class Syntax { att, intel };

namespace gpr {
/// The general registers, in the order of their encodings.
enum Number : std::uint8_t { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15 };
}  // namespace gpr

/// A jump may be conditional. INT 0x80 is a syscall too.
enum class InstructionKind : std::uint8_t { other, jump, call, ret, syscall, repeated_string };

struct Instruction {
  /// A memory operand that is a register plus a constant.
  struct Based {
    gpr::Number base;
    std::int64_t displacement;
  };
  /// Any memory operand, or what LEA adds up. One that is relative to rip has only a displacement.
  struct Address {
    std::optional<gpr::Number> base;
    std::optional<gpr::Number> index;
    std::uint8_t scale;
    std::uint64_t displacement;
    std::uint32_t size;
    bool is_thread_local;  ///< It is relative to fs_base.
  };

  std::string text;
  std::string mnemonic;  ///< As in Intel's manual, in lower case and without prefixes.
  std::uint32_t length = 0;
  InstructionKind kind = InstructionKind::other;
  bool is_locked = false;
  std::optional<std::uint64_t> target{};  ///< Of a direct jump or call.
  std::optional<Based> based{};
  std::vector<Address> addresses{};
  std::optional<std::int64_t> immediate{};
  /// Bit n is general register n, and bit 16 + n is vector register n. `xor %eax, %eax` and its kin read nothing.
  std::uint32_t registers_read = 0;
  std::uint32_t registers_written = 0;
  std::uint32_t values_read = 0;  ///< Those that are read other than for an address.
};

/// Empty when the bytes do not start with a whole, valid instruction. `namer` gives the name for an address that the
/// instruction refers to, or an empty string.
std::optional<Instruction> disassemble(std::span<const std::uint8_t> bytes, std::uint64_t address,
                                       Syntax syntax = Syntax::att,
                                       const std::function<std::string(std::uint64_t)>& namer = {});

}  // namespace rex64
