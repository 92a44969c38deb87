// Tables that pair Linux's values with the host's.
#pragma once

#include <optional>
#include <span>

#include "host/integers.hpp"

namespace rex64::host {

struct ValuePair {
  u32 guest;
  u64 host;
};
using Translation = std::span<const ValuePair>;

// Flags that the table lacks are dropped.
constexpr u64 flags_to_host(Translation table, u32 flags) {
  u64 result = 0;
  for (const auto [guest, host] : table) result |= (flags & guest) == guest ? host : 0;
  return result;
}
constexpr u32 flags_to_guest(Translation table, u64 flags) {
  u32 result = 0;
  for (const auto [guest, host] : table) result |= (flags & host) == host ? guest : 0;
  return result;
}

constexpr std::optional<int> value_to_host(Translation table, u32 value) {
  for (const auto [guest, host] : table) {
    if (guest == value) return int(host);
  }
  return std::nullopt;
}
constexpr std::optional<u32> value_to_guest(Translation table, u64 value) {
  for (const auto [guest, host] : table) {
    if (host == value) return guest;
  }
  return std::nullopt;
}

}  // namespace rex64::host
