// The calls that a thread is in the middle of.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rex64/symbols.hpp"

namespace rex64 {

/// Names are the file's bytes, so escape them before printing.
struct StackFrame {
  std::uint64_t depth = 0;    ///< How many frames lie inside this one, folded ones too.
  std::uint64_t address = 0;  ///< Where its function goes on.
  std::string module{};       ///< The path of the file that holds the code, if any.
  std::string function{};     ///< Empty when no symbol covers the code.
  std::uint64_t offset = 0;   ///< Of `address`: in the function, or else in the module.
  std::optional<SourceLine> line{};
  bool is_guess = false;  ///< Found by searching the stack, so it may be left over from a call that has returned.
  /// A return leads here, though no call could have: the return address has probably been overwritten.
  bool follows_no_call = false;
  /// Recursion: this many frames follow and are not listed, since each has the address of an earlier one.
  std::uint64_t folded = 0;

  struct SavedRegister {
    gpr::Number number;
    std::uint64_t slot;
  };
  std::uint64_t stack_pointer = 0;               ///< Its rsp, where it goes on.
  std::uint64_t return_slot = 0;                 ///< Where its return address lies. Zero if no call led to it.
  std::vector<SavedRegister> saved_registers{};  ///< Those of its caller, as far as the call frame tables tell.
};

struct Backtrace {
  std::vector<StackFrame> frames;  ///< Innermost first.
  bool is_cut_short = false;       ///< The stack goes on past 200 listed frames, or two million in all.
  /// What stands in place of the last frame's return address, when that leads to no code.
  std::optional<std::uint64_t> bad_return_address{};
};

}  // namespace rex64
