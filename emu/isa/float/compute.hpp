// Applies a lane operation under MXCSR. An operation has these members:
//
//   is_safe(operands...)          The host's result is x86's, and no exception but inexact arises, in any lane.
//   on_host(operands...)          That result, rounded to nearest.
//   is_exact(result, operands...) Nothing was rounded. It may err towards false. Absent if nothing ever is.
//   in_software(unit, lanes...)   One lane, whatever the operands and the modes.
//
// The fast machine uses the first three and never changes MXCSR. The careful machine uses only the last.
#pragma once

#include "emu/float/control.hpp"
#include "emu/float/soft_float.hpp"
#include "emu/isa/float/host_lanes.hpp"
#include "emu/isa/instruction.hpp"

namespace rex64::emu::simd {

// MXCSR, unpacked for the length of an instruction.
struct Unit : fp::Environment {
  bool denormals_are_zero;

  explicit Unit(u32 csr)
      : Environment{.rounding = fp::Rounding(csr >> mxcsr::rounding_shift & 3),
                    .masked = u8(csr >> mxcsr::masks_shift & fp::exception::all),
                    .flush_to_zero = (csr & mxcsr::flush_to_zero) != 0},
        denormals_are_zero(csr & mxcsr::denormals_are_zero) {}

  template <fp::Format F>
  fp::Number operator()(F operand) const {
    return fp::unpack(operand, denormals_are_zero);
  }

  // Sets the flags, and faults if one is unmasked. A fault on any lane's operands comes before all lanes' results.
  void report(CarefulMachine& m) const {
    m.cpu().mxcsr |= unmasked() & fp::exception::of_operands ? raised & fp::exception::of_operands : raised;
    if (unmasked()) CarefulMachine::raise(Trap::simd_exception);
  }
};

// Rounding is to nearest, and an inexact result would change nothing: the flag is already set, and masked.
REX64_INLINE bool may_round_silently(u32 csr) {
  constexpr u32 inexact = fp::exception::inexact | fp::exception::inexact << mxcsr::masks_shift;
  return (csr & (mxcsr::rounding | inexact)) == inexact;
}

template <class Operation, class... V>
REX64_INLINE auto compute(FastMachine& m, Operation operation, V... operands) {
  using Result = decltype(operation.on_host(operands...));
  if (operation.is_safe(operands...)) [[likely]] {
    const Result result = operation.on_host(operands...);
    if constexpr (requires { operation.is_exact(result, operands...); }) {
      const u32 csr = m.cpu().mxcsr;
      if (may_round_silently(csr)) [[likely]]
        return result;
      if (!(csr & mxcsr::rounding) && operation.is_exact(result, operands...)) return result;
    } else {
      return result;
    }
  }
  m.defer();
  return Result{};
}

// Soft float sees a lane as its bits: signed lanes are integers, and the others have a format.
template <class Lane>
using SoftLane = std::conditional_t<std::is_integral_v<Lane> && std::is_signed_v<Lane>, Lane, FormatOf<Lane>>;

template <class Operation, class... V>
[[gnu::noinline]] auto compute(CarefulMachine& m, Operation operation, const V&... operands) {
  decltype(operation.on_host(operands...)) result{};
  Unit unit(m.cpu().mxcsr);
#pragma GCC unroll 1
  for (std::size_t i = 0; i < lane_count<decltype(result)>; ++i) {
    const auto lane = operation.in_software(unit, std::bit_cast<SoftLane<LaneOf<V>>>(LaneOf<V>{operands[i]})...);
    result[i] = std::bit_cast<LaneOf<decltype(result)>>(lane);
  }
  unit.report(m);
  return result;
}

// Writes a result over the first lanes of `rest`. Always the whole operand: a later, wider read would stall otherwise.
template <class To>
REX64_INLINE void deliver(Machine auto& m, To to, auto result, ValueOf<To> rest = ValueOf<To>()) {
  if (!m.has_deferred()) m.write(to, with_low_lanes(rest, result));
}

// The shapes of instruction. The last source has as many lanes as are computed, so a shape serves scalar and packed
// forms alike. An immediate goes to the operation.

template <class Operation>
struct Unary {
  REX64_INLINE static void run(Machine auto& m, auto to, auto from, auto... immediate) {
    deliver(m, to, compute(m, Operation{m.read(immediate)...}, m.read(from)));
  }
};

template <class Operation>
struct MergingUnary {
  REX64_INLINE static void run(Machine auto& m, auto to, auto rest, auto from, auto... immediate) {
    deliver(m, to, compute(m, Operation{m.read(immediate)...}, m.read(from)), m.read(rest));
  }
};

template <class Operation>
struct Binary {
  template <class Second>
  REX64_INLINE static void run(Machine auto& m, auto to, auto first, Second second, auto... immediate) {
    const auto whole = m.read(first);
    const auto a = low_lanes<ValueOf<Second>>(whole);
    deliver(m, to, compute(m, Operation{m.read(immediate)...}, a, m.read(second)), whole);
  }
};

// Without VEX, the destination is also the first source.
template <class Definition>
struct InPlace {
  REX64_INLINE static void run(Machine auto& m, auto to, auto... others) { Definition::run(m, to, to, others...); }
};

// The registers that hold a V, as a whole to be written and as a source of just V.
template <class V>
using WholeOf = Lanes<LaneOf<V>, sizeof(V) == 32 ? 32 : 16>;
template <class V>
using SseRegister = Xmm<WholeOf<V>>;
template <class V>
using VexRegister = std::conditional_t<sizeof(V) == 32, Ymm<WholeOf<V>>, VexXmm<WholeOf<V>>>;
template <class V>
using Source = std::conditional_t<sizeof(V) == 32, Ymm<V>, Xmm<V>>;

// The register and memory forms of a source V, which comes after the `Leading` operands.
template <class Definition, class... Leading>
struct Taking {
  template <class V, class... Immediate>
  static constexpr auto source =
      forms<Op<Definition, Leading..., Source<V>, Immediate...>, Op<Definition, Leading..., Mem<V>, Immediate...>>;
};

// With two sources, for the shapes that have them.
template <class Definition, class V, class... Immediate>
constexpr auto& sse = Taking<InPlace<Definition>, SseRegister<V>>::template source<V, Immediate...>;
template <class Definition, class V, class... Immediate>
constexpr auto& vex = Taking<Definition, VexRegister<V>, VexRegister<V>>::template source<V, Immediate...>;
template <class Definition, class Lane, class... Immediate>
constexpr auto& vex_packed =
    joined<vex<Definition, Lanes<Lane, 16>, Immediate...>, vex<Definition, Lanes<Lane, 32>, Immediate...>>;

// With one source.
template <class Operation, class To, class V, class... Immediate>
constexpr auto& unary = Taking<Unary<Operation>, To>::template source<V, Immediate...>;
template <class Operation, class V, class... Immediate>
constexpr auto& sse_unary = unary<Operation, SseRegister<V>, V, Immediate...>;
template <class Operation, class Lane, class... Immediate>
constexpr auto& vex_unary = joined<unary<Operation, VexXmm<Lanes<Lane, 16>>, Lanes<Lane, 16>, Immediate...>,
                                   unary<Operation, Ymm<Lanes<Lane, 32>>, Lanes<Lane, 32>, Immediate...>>;

}  // namespace rex64::emu::simd
