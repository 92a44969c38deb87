// What definitions do to a word where C++ has no operator. The native tier's Value has functions of the same names.
#pragma once

#include <bit>
#include <concepts>

#include "emu/isa/width.hpp"
#include "host/compiler.hpp"

namespace rex64::emu {

// An integer that holds the product of two T.
template <class T, bool is_signed>
using Doubled = std::conditional_t<sizeof(T) == 8, std::conditional_t<is_signed, i128, u128>,
                                   std::conditional_t<is_signed, i64, u64>>;

template <bool is_signed, class T>
REX64_INLINE Doubled<T, is_signed> widen(T value) {
  return static_cast<std::conditional_t<is_signed, Signed<T>, T>>(value);
}

template <std::integral T>
REX64_INLINE T low_product(T a, T b) {
  return u64(a) * u64(b);
}
template <std::integral T>
REX64_INLINE T high_product(T a, T b) {
  return widen<std::is_signed_v<T>>(a) * widen<std::is_signed_v<T>>(b) >> bits_in<T>;
}

template <std::integral T>
REX64_INLINE T rotated_left(T value, T count) {
  return std::rotl(value, static_cast<int>(count));
}
template <std::integral T>
REX64_INLINE T rotated_right(T value, T count) {
  return std::rotr(value, static_cast<int>(count));
}

template <std::integral T>
REX64_INLINE T leading_zeros(T value) {
  return std::countl_zero(value);
}
template <std::integral T>
REX64_INLINE T trailing_zeros(T value) {
  return std::countr_zero(value);
}
template <std::integral T>
REX64_INLINE T one_bits(T value) {
  return std::popcount(value);
}

template <std::integral T>
REX64_INLINE T swapped_bytes(T value) {
  return __builtin_bswap64(value) >> (64 - bits_in<T>);
}

}  // namespace rex64::emu
