// How instructions are declared. A definition says what an instruction does, once:
//
//   struct Move {
//     static void run(Machine auto& m, auto to, auto from) { m.write(to, m.read(from)); }
//   };
//
// An Op gives it operand types, and a row lists the Ops of a mnemonic:
//
//   {ZYDIS_MNEMONIC_MOV, forms<Op<Move, Reg<u32>, Reg<u32>>, Op<Move, Reg<u32>, Mem<u32>>>}
//
// The first form that fits the operands is taken. If none does and the memory operand is only read, it is loaded into
// a scratch register and the register forms are tried. A row of `plain<function>` is the last resort.
#pragma once

#include <Zydis/Mnemonic.h>

#include <algorithm>
#include <span>
#include <utility>

#include "emu/interpreter/handler.hpp"
#include "emu/isa/operands.hpp"

namespace rex64::emu {

// What a definition does with the flags that came before it. It may say so in `static constexpr FlagUse flag_use`.
enum class FlagUse : u8 {
  needs,     // It reads them, or can fault or leave the block. This is the default.
  passes,    // It neither reads nor changes them.
  updates,   // It changes some or all, at a cost worth saving when nothing will look at the result.
  replaces,  // It sets all of them, cheaply.
};

// An Op at run time.
struct Form {
  Handler handler;
  void (*perform_carefully)(CarefulMachine& m, const Record& record);
  const Form* without_flags;  // For FlagUse::updates.
  u64 needs;                  // See pattern.hpp. Zero for a plain function.
  FlagUse flag_use;
  bool can_fault;
  bool ends_block;  // Execution never reaches the next record. A definition says so in `ends_block`.
};

template <class Definition, class... Operands>
struct Op {
  static constexpr FlagUse flag_use = [] {
    if constexpr (requires { Definition::flag_use; }) return Definition::flag_use;
    return FlagUse::needs;
  }();
  static constexpr bool can_fault = (Operands::can_fault || ...);
  static constexpr bool ends_block = requires { Definition::ends_block; };
  static constexpr u64 needs = [] {
    constexpr std::array<u64, sizeof...(Operands) + pattern::operand_count> operands{Operands::needs...};
    u64 bits = pattern::operand_size((Operands::needs_operand_size | ... | 0));
    for (u32 i = 0; i < pattern::operand_count; ++i)
      bits |= pattern::at(i, operands[i] ? operands[i] : pattern::absent);
    return bits;
  }();

  REX64_INLINE static void perform(Machine auto& m, const Record& record) {
    bind_and_run(m, record, std::make_integer_sequence<int, sizeof...(Operands)>());
  }

 private:
  template <int... positions>
  REX64_INLINE static void bind_and_run(Machine auto& m, const Record& record,
                                        std::integer_sequence<int, positions...> /*all*/) {
    Run{m, Operands(m, record, positions)...};  // Braces bind the operands from left to right.
  }

  struct Run {
    [[gnu::flatten]] REX64_INLINE explicit Run(Machine auto& m, Operands... operands) {
      if (!m.has_deferred()) Definition::run(m, operands...);
    }
  };
};

// The same operation where its flags are dead. The compiler drops the work of making them.
template <class Operation>
struct WithoutFlags : Operation {
  static constexpr FlagUse flag_use = FlagUse::passes;

  REX64_INLINE static void perform(Machine auto& m, const Record& record) {
    const Flags before = m.flags;
    Operation::perform(m, record);
    m.flags = before;
  }
};

template <class Operation>
void perform_carefully(CarefulMachine& m, const Record& record) {
  Operation::perform(m, record);
}

template <class Operation>
constexpr const Form* form_without_flags();

template <class Operation>
inline constexpr Form form_of{
    .handler = handle<Operation>,
    .perform_carefully = perform_carefully<Operation>,
    .without_flags = form_without_flags<Operation>(),
    .needs = Operation::needs,
    .flag_use = Operation::flag_use,
    .can_fault = Operation::can_fault,
    .ends_block = Operation::ends_block,
};

template <class Operation>
constexpr const Form* form_without_flags() {
  if constexpr (Operation::flag_use == FlagUse::updates && !Operation::can_fault) {
    return &form_of<WithoutFlags<Operation>>;
  }
  return nullptr;
}

template <class... Operations>
inline constexpr std::array<const Form*, sizeof...(Operations)> forms{&form_of<Operations>...};

// Several lists of forms as one.
template <const auto&... lists>
inline constexpr auto joined = [] {
  std::array<const Form*, (lists.size() + ...)> all{};
  auto end = all.begin();
  ((end = std::copy(lists.begin(), lists.end(), end)), ...);
  return all;
}();

// A rare instruction: one function for all its forms, which sees the whole decoded instruction.
using PlainFunction = void(CarefulMachine& m, const Decoded& instruction);

template <PlainFunction function>
void perform_plainly(CarefulMachine& m, const Record& record) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a plain record has no displacement, and keeps this pointer there.
  function(m, *reinterpret_cast<const Decoded*>(static_cast<std::uintptr_t>(record.displacement)));
}

template <PlainFunction function, bool ends_block = false>
inline constexpr Form plain_form{run_carefully, perform_plainly<function>, nullptr, 0, FlagUse::needs, true,
                                 ends_block};

template <PlainFunction function>
inline constexpr std::array<const Form*, 1> plain{&plain_form<function>};

// For a function that always jumps, stops or faults.
template <PlainFunction function>
inline constexpr std::array<const Form*, 1> plain_exit{&plain_form<function, true>};

// A row. A mnemonic may have several, in any files, but only one that is plain.
struct Instruction {
  ZydisMnemonic mnemonic;
  std::span<const Form* const> forms;
};

}  // namespace rex64::emu
