// The FMA extension.
#include "emu/isa/float/arithmetic.hpp"
#include "emu/isa/float/rows.hpp"

namespace rex64::emu::simd {
namespace {

template <int order>
using Fmadd = Fused<order, Negate::none, Negate::none>;
template <int order>
using Fmsub = Fused<order, Negate::none, Negate::all>;
template <int order>
using Fnmadd = Fused<order, Negate::all, Negate::none>;
template <int order>
using Fnmsub = Fused<order, Negate::all, Negate::all>;
template <int order>
using Fmaddsub = Fused<order, Negate::none, Negate::even>;
template <int order>
using Fmsubadd = Fused<order, Negate::none, Negate::odd>;

constexpr Instruction fused_rows[] = {
    {ZYDIS_MNEMONIC_VFMADD132SS, vex<Fmadd<132>, Floats<1>>},
    {ZYDIS_MNEMONIC_VFMADD132SD, vex<Fmadd<132>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VFMADD132PS, vex_packed<Fmadd<132>, float>},
    {ZYDIS_MNEMONIC_VFMADD132PD, vex_packed<Fmadd<132>, double>},
    {ZYDIS_MNEMONIC_VFMADD213SS, vex<Fmadd<213>, Floats<1>>},
    {ZYDIS_MNEMONIC_VFMADD213SD, vex<Fmadd<213>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VFMADD213PS, vex_packed<Fmadd<213>, float>},
    {ZYDIS_MNEMONIC_VFMADD213PD, vex_packed<Fmadd<213>, double>},
    {ZYDIS_MNEMONIC_VFMADD231SS, vex<Fmadd<231>, Floats<1>>},
    {ZYDIS_MNEMONIC_VFMADD231SD, vex<Fmadd<231>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VFMADD231PS, vex_packed<Fmadd<231>, float>},
    {ZYDIS_MNEMONIC_VFMADD231PD, vex_packed<Fmadd<231>, double>},

    {ZYDIS_MNEMONIC_VFMSUB132SS, vex<Fmsub<132>, Floats<1>>},
    {ZYDIS_MNEMONIC_VFMSUB132SD, vex<Fmsub<132>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VFMSUB132PS, vex_packed<Fmsub<132>, float>},
    {ZYDIS_MNEMONIC_VFMSUB132PD, vex_packed<Fmsub<132>, double>},
    {ZYDIS_MNEMONIC_VFMSUB213SS, vex<Fmsub<213>, Floats<1>>},
    {ZYDIS_MNEMONIC_VFMSUB213SD, vex<Fmsub<213>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VFMSUB213PS, vex_packed<Fmsub<213>, float>},
    {ZYDIS_MNEMONIC_VFMSUB213PD, vex_packed<Fmsub<213>, double>},
    {ZYDIS_MNEMONIC_VFMSUB231SS, vex<Fmsub<231>, Floats<1>>},
    {ZYDIS_MNEMONIC_VFMSUB231SD, vex<Fmsub<231>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VFMSUB231PS, vex_packed<Fmsub<231>, float>},
    {ZYDIS_MNEMONIC_VFMSUB231PD, vex_packed<Fmsub<231>, double>},

    {ZYDIS_MNEMONIC_VFNMADD132SS, vex<Fnmadd<132>, Floats<1>>},
    {ZYDIS_MNEMONIC_VFNMADD132SD, vex<Fnmadd<132>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VFNMADD132PS, vex_packed<Fnmadd<132>, float>},
    {ZYDIS_MNEMONIC_VFNMADD132PD, vex_packed<Fnmadd<132>, double>},
    {ZYDIS_MNEMONIC_VFNMADD213SS, vex<Fnmadd<213>, Floats<1>>},
    {ZYDIS_MNEMONIC_VFNMADD213SD, vex<Fnmadd<213>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VFNMADD213PS, vex_packed<Fnmadd<213>, float>},
    {ZYDIS_MNEMONIC_VFNMADD213PD, vex_packed<Fnmadd<213>, double>},
    {ZYDIS_MNEMONIC_VFNMADD231SS, vex<Fnmadd<231>, Floats<1>>},
    {ZYDIS_MNEMONIC_VFNMADD231SD, vex<Fnmadd<231>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VFNMADD231PS, vex_packed<Fnmadd<231>, float>},
    {ZYDIS_MNEMONIC_VFNMADD231PD, vex_packed<Fnmadd<231>, double>},

    {ZYDIS_MNEMONIC_VFNMSUB132SS, vex<Fnmsub<132>, Floats<1>>},
    {ZYDIS_MNEMONIC_VFNMSUB132SD, vex<Fnmsub<132>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VFNMSUB132PS, vex_packed<Fnmsub<132>, float>},
    {ZYDIS_MNEMONIC_VFNMSUB132PD, vex_packed<Fnmsub<132>, double>},
    {ZYDIS_MNEMONIC_VFNMSUB213SS, vex<Fnmsub<213>, Floats<1>>},
    {ZYDIS_MNEMONIC_VFNMSUB213SD, vex<Fnmsub<213>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VFNMSUB213PS, vex_packed<Fnmsub<213>, float>},
    {ZYDIS_MNEMONIC_VFNMSUB213PD, vex_packed<Fnmsub<213>, double>},
    {ZYDIS_MNEMONIC_VFNMSUB231SS, vex<Fnmsub<231>, Floats<1>>},
    {ZYDIS_MNEMONIC_VFNMSUB231SD, vex<Fnmsub<231>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VFNMSUB231PS, vex_packed<Fnmsub<231>, float>},
    {ZYDIS_MNEMONIC_VFNMSUB231PD, vex_packed<Fnmsub<231>, double>},

    {ZYDIS_MNEMONIC_VFMADDSUB132PS, vex_packed<Fmaddsub<132>, float>},
    {ZYDIS_MNEMONIC_VFMADDSUB132PD, vex_packed<Fmaddsub<132>, double>},
    {ZYDIS_MNEMONIC_VFMADDSUB213PS, vex_packed<Fmaddsub<213>, float>},
    {ZYDIS_MNEMONIC_VFMADDSUB213PD, vex_packed<Fmaddsub<213>, double>},
    {ZYDIS_MNEMONIC_VFMADDSUB231PS, vex_packed<Fmaddsub<231>, float>},
    {ZYDIS_MNEMONIC_VFMADDSUB231PD, vex_packed<Fmaddsub<231>, double>},

    {ZYDIS_MNEMONIC_VFMSUBADD132PS, vex_packed<Fmsubadd<132>, float>},
    {ZYDIS_MNEMONIC_VFMSUBADD132PD, vex_packed<Fmsubadd<132>, double>},
    {ZYDIS_MNEMONIC_VFMSUBADD213PS, vex_packed<Fmsubadd<213>, float>},
    {ZYDIS_MNEMONIC_VFMSUBADD213PD, vex_packed<Fmsubadd<213>, double>},
    {ZYDIS_MNEMONIC_VFMSUBADD231PS, vex_packed<Fmsubadd<231>, float>},
    {ZYDIS_MNEMONIC_VFMSUBADD231PD, vex_packed<Fmsubadd<231>, double>},
};

}  // namespace

void add_fused(Catalog& catalog) { catalog.add(fused_rows); }

}  // namespace rex64::emu::simd
