// What the type of a handler's parameter says about it, kept as data so that a call can be described.
#pragma once

#include <typeinfo>

#include "syscalls/arguments.hpp"

namespace rex64::sys {

struct Parameter {
  enum class Kind : u8 { signed_number, unsigned_number, code, string, pointer };

  Kind kind;
  const std::type_info* type;  // For a pointer, these two are of what it points to.
  u32 size;
  Direction direction = Direction::in;
};

template <class T>
inline constexpr Parameter parameter_of{!std::is_integral_v<T> ? Parameter::Kind::code
                                        : std::is_signed_v<T>  ? Parameter::Kind::signed_number
                                                               : Parameter::Kind::unsigned_number,
                                        &typeid(T), sizeof(T)};

template <class T, Direction direction>
inline constexpr Parameter parameter_of<Pointer<T, direction>>{Parameter::Kind::pointer, &typeid(T), sizeof(T),
                                                               direction};

template <>
inline constexpr Parameter parameter_of<InString>{Parameter::Kind::string, &typeid(char), sizeof(char)};

template <class... Types>
inline constexpr std::array<Parameter, sizeof...(Types)> parameter_list{parameter_of<Types>...};

}  // namespace rex64::sys
