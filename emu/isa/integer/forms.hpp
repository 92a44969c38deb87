// The operand forms that integer instructions have in common.
#pragma once

#include "emu/isa/catalog.hpp"

namespace rex64::emu {

// The forms that `List<T>::value` has for each width, commonest first.
template <template <class> class List>
inline constexpr auto& wide_widths = joined<List<u64>::value, List<u32>::value>;
template <template <class> class List>
inline constexpr auto& word_widths = joined<wide_widths<List>, List<u16>::value>;
template <template <class> class List>
inline constexpr auto& all_widths = joined<wide_widths<List>, List<u8>::value, List<u16>::value>;

// OP r/m, where `Rest<T>` are the operands after the first.
template <class Definition, template <class> class... Rest>
struct OnRegisterOrMemory {
  template <class T>
  struct Forms {
    static constexpr auto& value = forms<Op<Definition, Reg<T>, Rest<T>...>, Op<Definition, MutableMem<T>, Rest<T>...>>;
  };
};
template <class Definition, template <class> class... Rest>
inline constexpr auto& updating_forms = all_widths<OnRegisterOrMemory<Definition, Rest...>::template Forms>;

// OP with operands of one width, none of which is memory that it writes.
template <class Definition, template <class> class... Operands>
struct OnRegisters {
  template <class T>
  struct Forms {
    static constexpr auto& value = forms<Op<Definition, Operands<T>...>>;
  };
};
template <class Definition, template <class> class... Operands>
inline constexpr auto& word_forms = word_widths<OnRegisters<Definition, Operands...>::template Forms>;
template <class Definition, template <class> class... Operands>
inline constexpr auto& wide_forms = wide_widths<OnRegisters<Definition, Operands...>::template Forms>;
template <class Definition, template <class> class... Operands>
inline constexpr auto& register_forms = all_widths<OnRegisters<Definition, Operands...>::template Forms>;

// Operands by width, for the lists above.
template <class T>
using Accumulator = Fixed<rax, T>;
template <class T>
using AccumulatorHigh = std::conditional_t<sizeof(T) == 1, Fixed<rax, u8, true>, Fixed<rdx, T>>;
template <class T>
using CountInCl = Reg<u8>;
template <class T>
using Imm8 = Imm<u8>;

// A row for each condition, in the order of Condition.
template <template <Condition> class List>
constexpr auto conditional_rows(const std::array<ZydisMnemonic, 16>& mnemonics) {
  return [&]<std::size_t... i>(std::index_sequence<i...>) {
    return std::array{Instruction{mnemonics[i], List<Condition{i}>::value}...};
  }(std::make_index_sequence<16>());
}

void add_arithmetic_instructions(Catalog& catalog);
void add_bit_instructions(Catalog& catalog);
void add_branch_instructions(Catalog& catalog);
void add_exchange_instructions(Catalog& catalog);
void add_flag_instructions(Catalog& catalog);
void add_move_instructions(Catalog& catalog);
void add_multiply_instructions(Catalog& catalog);
void add_segment_instructions(Catalog& catalog);
void add_shift_instructions(Catalog& catalog);
void add_string_instructions(Catalog& catalog);
void add_system_instructions(Catalog& catalog);

}  // namespace rex64::emu
