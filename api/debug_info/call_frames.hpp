// DWARF's call frame information, from .eh_frame and .debug_frame: where each instruction finds its caller.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "api/debug_info/reader.hpp"
#include "rex64/symbols.hpp"

namespace rex64::api::dwarf {

// By the psABI's numbers for DWARF, which differ from those of the instructions.
using FrameRegisters = std::array<u64, 17>;
constexpr u32 frame_pointer = 6;
constexpr u32 stack_pointer = 7;
constexpr u32 program_counter = 16;

// Throws Damaged where there is no memory.
using WordReader = std::function<u64(u64 address)>;

// Bounds the work that tables can cause, since they are programs and can loop.
class Fuel {
 public:
  explicit Fuel(u64 steps) : left_(steps) {}

  bool is_spent() const { return left_ == 0; }
  void burn() {
    if (is_spent()) throw Damaged{};
    --left_;
  }

 private:
  u64 left_;
};

// One row of the table. The CFA, or canonical frame address, is the caller's rsp before its call.
struct FrameRules {
  struct Rule {
    enum class Kind { same, undefined, saved_at_offset, is_offset, in_register, saved_at_expression, is_expression };

    Kind kind = Kind::same;
    u64 number = 0;  // An offset from the CFA, or a register.
    Bytes expression{};
  };

  u64 cfa_register = stack_pointer;
  u64 cfa_offset = 0;
  Bytes cfa_expression{};  // If there is one, it replaces those two.
  std::array<Rule, std::tuple_size_v<FrameRegisters>> registers{};
  bool is_signal_frame = false;  // Its "caller" was interrupted, and made no call.

  bool is_outermost() const { return registers[program_counter].kind == Rule::Kind::undefined; }
  // Throws Damaged.
  FrameRegisters caller_of(const FrameRegisters& callee, const WordReader& read_word, Fuel& fuel) const;
};

class CallFrames {
 public:
  // The file must outlive this.
  explicit CallFrames(const SymbolFile& file);
  // The file's own, which it reads once.
  static const CallFrames& of(const SymbolFile& file);

  // The address is the file's own. Empty when no entry covers it, or its entry is damaged.
  std::optional<FrameRules> rules_at(u64 address, Fuel& fuel) const;

 private:
  struct Table;
  // A CIE: what many functions' entries share.
  struct Common {
    u64 code_factor = 1;
    u64 data_factor = 1;
    u8 pointer_encoding = 0;
    bool has_augmentation_data = false;
    bool is_signal_frame = false;
    Bytes program{};
  };
  // An FDE.
  struct Function {
    AddressRange range;
    Common common;
    Bytes program;
  };
  class RowFinder;

  static Common read_common(Reader entry, u64 end);
  void read_table(const Table& table);

  std::map<u64, Function> functions_;  // By their ends.
};

}  // namespace rex64::api::dwarf
