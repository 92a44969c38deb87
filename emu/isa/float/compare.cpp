// Comparisons, minimum and maximum.
#include "emu/isa/float/compare.hpp"

#include "emu/isa/float/rows.hpp"

namespace rex64::emu::simd {
namespace {

template <fp::Comparison comparison, class V>
constexpr auto& into_flags = Taking<CompareIntoFlags<comparison>, Xmm<V>>::template source<V>;

constexpr Instruction compare_rows[] = {
    {ZYDIS_MNEMONIC_MINSS, sse<Binary<Minimum>, Floats<1>>},
    {ZYDIS_MNEMONIC_MINPS, sse<Binary<Minimum>, Floats<4>>},
    {ZYDIS_MNEMONIC_VMINSS, vex<Binary<Minimum>, Floats<1>>},
    {ZYDIS_MNEMONIC_VMINPS, vex_packed<Binary<Minimum>, float>},
    {ZYDIS_MNEMONIC_MINSD, sse<Binary<Minimum>, Doubles<1>>},
    {ZYDIS_MNEMONIC_MINPD, sse<Binary<Minimum>, Doubles<2>>},
    {ZYDIS_MNEMONIC_VMINSD, vex<Binary<Minimum>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VMINPD, vex_packed<Binary<Minimum>, double>},

    {ZYDIS_MNEMONIC_MAXSS, sse<Binary<Maximum>, Floats<1>>},
    {ZYDIS_MNEMONIC_MAXPS, sse<Binary<Maximum>, Floats<4>>},
    {ZYDIS_MNEMONIC_VMAXSS, vex<Binary<Maximum>, Floats<1>>},
    {ZYDIS_MNEMONIC_VMAXPS, vex_packed<Binary<Maximum>, float>},
    {ZYDIS_MNEMONIC_MAXSD, sse<Binary<Maximum>, Doubles<1>>},
    {ZYDIS_MNEMONIC_MAXPD, sse<Binary<Maximum>, Doubles<2>>},
    {ZYDIS_MNEMONIC_VMAXSD, vex<Binary<Maximum>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VMAXPD, vex_packed<Binary<Maximum>, double>},

    {ZYDIS_MNEMONIC_CMPSS, sse<Binary<Predicate<8>>, Floats<1>, Imm<u8>>},
    {ZYDIS_MNEMONIC_CMPPS, sse<Binary<Predicate<8>>, Floats<4>, Imm<u8>>},
    {ZYDIS_MNEMONIC_VCMPSS, vex<Binary<Predicate<32>>, Floats<1>, Imm<u8>>},
    {ZYDIS_MNEMONIC_VCMPPS, vex_packed<Binary<Predicate<32>>, float, Imm<u8>>},
    {ZYDIS_MNEMONIC_CMPSD, sse<Binary<Predicate<8>>, Doubles<1>, Imm<u8>>},
    {ZYDIS_MNEMONIC_CMPPD, sse<Binary<Predicate<8>>, Doubles<2>, Imm<u8>>},
    {ZYDIS_MNEMONIC_VCMPSD, vex<Binary<Predicate<32>>, Doubles<1>, Imm<u8>>},
    {ZYDIS_MNEMONIC_VCMPPD, vex_packed<Binary<Predicate<32>>, double, Imm<u8>>},

    {ZYDIS_MNEMONIC_COMISS, into_flags<fp::Comparison::signalling, Floats<1>>},
    {ZYDIS_MNEMONIC_COMISD, into_flags<fp::Comparison::signalling, Doubles<1>>},
    {ZYDIS_MNEMONIC_VCOMISS, into_flags<fp::Comparison::signalling, Floats<1>>},
    {ZYDIS_MNEMONIC_VCOMISD, into_flags<fp::Comparison::signalling, Doubles<1>>},
    {ZYDIS_MNEMONIC_UCOMISS, into_flags<fp::Comparison::quiet, Floats<1>>},
    {ZYDIS_MNEMONIC_UCOMISD, into_flags<fp::Comparison::quiet, Doubles<1>>},
    {ZYDIS_MNEMONIC_VUCOMISS, into_flags<fp::Comparison::quiet, Floats<1>>},
    {ZYDIS_MNEMONIC_VUCOMISD, into_flags<fp::Comparison::quiet, Doubles<1>>},
};

}  // namespace

void add_compare(Catalog& catalog) { catalog.add(compare_rows); }

}  // namespace rex64::emu::simd
