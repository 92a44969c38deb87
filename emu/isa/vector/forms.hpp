// From a lane function to the forms of its MMX, SSE and AVX instructions. A lane function is a type such as
//
//   struct Add {
//     static auto of(auto a, auto b) { return a + b; }
//   };
//
// whose arguments are whole registers, as Lanes of any size. A row names it with its two mnemonics and its lane type:
//
//   {ZYDIS_MNEMONIC_PADDW, ZYDIS_MNEMONIC_VPADDW, binary<Add, u16, also::mmx>}
#pragma once

#include "emu/isa/catalog.hpp"
#include "emu/isa/vector/toolkit.hpp"

namespace rex64::emu::vector {

// to = Function(sources...)
template <class Function>
struct Assign {
  static constexpr FlagUse flag_use = FlagUse::passes;
  template <class To>
  REX64_INLINE static void run(Machine auto& m, To to, auto... sources) {
    const auto result = Function::of(m.read(sources)...);
    if constexpr (std::is_integral_v<decltype(result)>) {
      m.write(to, result);
    } else {
      m.write(to, std::bit_cast<ValueOf<To>>(result));
    }
  }
};

// to = Function(to, sources...), as in MMX and SSE.
template <class Function>
struct Update {
  static constexpr FlagUse flag_use = FlagUse::passes;
  REX64_INLINE static void run(Machine auto& m, auto to, auto... sources) {
    Assign<Function>::run(m, to, to, sources...);
  }
};

// Whole registers.
template <class Lane>
using M = Mmx<Lanes<Lane, 8>>;
template <class Lane>
using X = Xmm<Lanes<Lane, 16>>;
template <class Lane>
using VexX = VexXmm<Lanes<Lane, 16>>;
template <class Lane>
using Y = Ymm<Lanes<Lane, 32>>;

// XMM0, where an instruction implies it.
template <class Register>
struct Implied : Register {
  static constexpr u64 needs = 0;
  REX64_INLINE Implied(Machine auto& m, const Record& record, int /*position*/) : Register(m, record, 0) {
    this->place = m.core().vector_register(slot::vector(0));
  }
};

// The forms of a legacy mnemonic and of its VEX twin.
struct Family {
  std::span<const Form* const> legacy;
  std::span<const Form* const> vex;
};

struct TwinRow {
  ZydisMnemonic legacy;
  ZydisMnemonic vex;
  Family family;
};

template <std::size_t count>
constexpr std::array<Instruction, 2 * count> rows_of(const TwinRow (&twins)[count]) {
  std::array<Instruction, 2 * count> rows{};
  for (std::size_t i = 0; i < count; ++i) {
    rows[2 * i] = {twins[i].legacy, twins[i].family.legacy};
    rows[2 * i + 1] = {twins[i].vex, twins[i].family.vex};
  }
  return rows;
}

// The forms that a family has beside those on XMM and YMM registers.
namespace also {
constexpr u32 nothing = 0;
constexpr u32 mmx = 1;
constexpr u32 memory = 2;  // Saves a dispatch; for common instructions only, as each form takes time to compile.
}  // namespace also

template <bool is_wanted, class... Operations>
inline constexpr std::array<const Form*, 0> forms_if{};
template <class... Operations>
inline constexpr auto forms_if<true, Operations...> = forms<Operations...>;

template <class Function, class Lane, class... Extra>
inline constexpr auto vex_binary = forms<Op<Assign<Function>, VexX<Lane>, X<Lane>, X<Lane>, Extra...>,
                                         Op<Assign<Function>, Y<Lane>, Y<Lane>, Y<Lane>, Extra...>>;
template <class Function, class Lane, class... Extra>
inline constexpr auto vex_unary =
    forms<Op<Assign<Function>, VexX<Lane>, X<Lane>, Extra...>, Op<Assign<Function>, Y<Lane>, Y<Lane>, Extra...>>;

// Function(a, b, extra...) on two registers of one size.
template <class Function, class Lane, u32 options = also::nothing, class... Extra>
inline constexpr Family binary{
    joined<forms<Op<Update<Function>, X<Lane>, X<Lane>, Extra...>>,
           forms_if<(options & also::memory) != 0, Op<Update<Function>, X<Lane>, Mem<Lanes<Lane, 16>>, Extra...>>,
           forms_if<(options & also::mmx) != 0, Op<Update<Function>, M<Lane>, M<Lane>, Extra...>>>,
    joined<vex_binary<Function, Lane, Extra...>,
           forms_if<(options & also::memory) != 0,
                    Op<Assign<Function>, VexX<Lane>, X<Lane>, Mem<Lanes<Lane, 16>>, Extra...>,
                    Op<Assign<Function>, Y<Lane>, Y<Lane>, Mem<Lanes<Lane, 32>>, Extra...>>>};

// Function(a, extra...).
template <class Function, class Lane, u32 options = also::nothing, class... Extra>
inline constexpr Family unary{
    joined<forms<Op<Assign<Function>, X<Lane>, X<Lane>, Extra...>>,
           forms_if<(options & also::mmx) != 0, Op<Assign<Function>, M<Lane>, M<Lane>, Extra...>>>,
    vex_unary<Function, Lane, Extra...>};

// The same two, for instructions that have no YMM form. Their last operands can be of any kind.
template <class Function, class Lane, class... Sources>
inline constexpr Family binary_xmm{forms<Op<Update<Function>, X<Lane>, Sources...>>,
                                   forms<Op<Assign<Function>, VexX<Lane>, X<Lane>, Sources...>>};
template <class Function, class Lane, class... Sources>
inline constexpr Family unary_xmm{forms<Op<Assign<Function>, X<Lane>, Sources...>>,
                                  forms<Op<Assign<Function>, VexX<Lane>, Sources...>>};

// For instructions that write no vector register, so that VEX makes no difference.
template <class... Operations>
inline constexpr Family alike{forms<Operations...>, forms<Operations...>};

// One for each file of this folder.
void add_moves(Catalog& catalog);
void add_masked_moves(Catalog& catalog);
void add_arithmetic(Catalog& catalog);
void add_logic(Catalog& catalog);
void add_shuffles(Catalog& catalog);
void add_string_comparisons(Catalog& catalog);
void add_aes(Catalog& catalog);
void add_sha(Catalog& catalog);
void add_polynomials(Catalog& catalog);

}  // namespace rex64::emu::vector
