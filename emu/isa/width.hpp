// Facts about an integer's width that instructions keep needing.
#pragma once

#include <type_traits>

#include "host/integers.hpp"

namespace rex64::emu {

template <class T>
constexpr u32 bits_in = 8 * sizeof(T);

template <class T>
struct SignedOf : std::make_signed<T> {};
template <class T>
using Signed = typename SignedOf<T>::type;

template <class T>
constexpr bool top_bit(T value) {
  return (value >> (bits_in<T> - 1)) & 1;
}

// Calls `function` with a zero of the unsigned type that has `size` bytes.
template <class Function>
decltype(auto) with_width(u32 size, Function function) {
  switch (size) {
    case 1:
      return function(u8{});
    case 2:
      return function(u16{});
    case 4:
      return function(u32{});
    default:
      return function(u64{});
  }
}

}  // namespace rex64::emu
