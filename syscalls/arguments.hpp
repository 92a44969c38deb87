// The types of syscall parameters. A handler's signature says how its registers are unpacked, and what they mean.
// Integers and enumerations stand for themselves; so does any struct made from one, such as `struct Fd { i32 n; }`.
#pragma once

#include <concepts>
#include <optional>
#include <string>

#include "emu/memory/address_space.hpp"
#include "host/result.hpp"

namespace rex64::sys {

// A guest address that the call does not read or write through.
enum Address : u64 {};

// Any combination of an enumeration's bits.
template <class Flag>
struct Flags {
  using Bits = std::underlying_type_t<Flag>;
  Bits bits = 0;

  constexpr bool has(Flag flag) const { return (bits & static_cast<Bits>(flag)) != 0; }
  constexpr bool has_any(std::same_as<Flag> auto... flags) const { return (has(flags) || ...); }
  constexpr bool has_only(std::same_as<Flag> auto... flags) const {
    return (bits & ~(static_cast<Bits>(flags) | ...)) == 0;
  }
};

// A guest address that the call goes through. Every access is checked, and fails with EFAULT.
class GuestPointer {
 public:
  GuestPointer(emu::AddressSpace& space, u64 address) : space_(&space), address_(address) {}

  emu::AddressSpace& space() const { return *space_; }
  u64 address() const { return address_; }
  explicit operator bool() const { return address_ != 0; }

 protected:
  Result<> copy_in(std::span<u8> bytes, u64 offset) const {
    return space_->read(address_ + offset, bytes) == bytes.size() ? Result<>{} : Errno::efault;
  }
  Result<> copy_out(std::span<const u8> bytes, u64 offset) const {
    return space_->write(address_ + offset, bytes) == bytes.size() ? Result<>{} : Errno::efault;
  }

 private:
  emu::AddressSpace* space_;
  u64 address_;
};

enum class Direction : u8 { in, out, both };

// Points to a T, or to the first of several.
template <class T, Direction direction>
  requires std::is_trivially_copyable_v<T>
class Pointer : public GuestPointer {
 public:
  using GuestPointer::GuestPointer;

  Pointer operator[](u64 index) const { return {space(), address() + index * sizeof(T)}; }

  Result<> load_all(std::span<T> values) const
    requires(direction != Direction::out)
  {
    return copy_in({reinterpret_cast<u8*>(values.data()), values.size_bytes()}, 0);
  }
  Result<T> load() const {
    T value{};
    REX64_TRY(load_all({&value, 1}));
    return value;
  }
  Result<std::optional<T>> load_unless_null() const {
    if (!*this) return std::optional<T>{};
    return std::optional<T>{REX64_TRY(load())};
  }

  Result<> store_all(std::span<const T> values) const
    requires(direction != Direction::in)
  {
    return copy_out({reinterpret_cast<const u8*>(values.data()), values.size_bytes()}, 0);
  }
  Result<> store(const T& value) const { return store_all({&value, 1}); }
  Result<> store_unless_null(const T& value) const { return *this ? store(value) : Result<>{}; }
};

template <class T>
using In = Pointer<T, Direction::in>;
template <class T>
using Out = Pointer<T, Direction::out>;
template <class T>
using InOut = Pointer<T, Direction::both>;

// Buffers, whose length is the next parameter.
using InBytes = In<u8>;
using OutBytes = Out<u8>;

// Points to text that ends with a zero byte.
class InString : public GuestPointer {
 public:
  using GuestPointer::GuestPointer;

  static constexpr u64 path_max = 4096;

  // Fails with ENAMETOOLONG unless the text and its zero fit in `limit` bytes.
  Result<std::string> load(u64 limit = path_max) const;
};

}  // namespace rex64::sys
