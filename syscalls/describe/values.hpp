// Linux's structures, and what pointers lead to, in the words of strace.
#pragma once

#include <optional>
#include <string>

#include "emu/memory/address_space.hpp"
#include "syscalls/abi/files.hpp"
#include "syscalls/abi/poll.hpp"
#include "syscalls/abi/process.hpp"
#include "syscalls/abi/resource.hpp"
#include "syscalls/abi/signal.hpp"
#include "syscalls/abi/time.hpp"

namespace rex64::sys {

std::string describe_address(u64 address);
std::string describe_permissions(u32 mode);
std::string describe_clone_flags(u64 flags);
std::string describe_wait_status(i32 status);

std::string describe(abi::Timespec time);
std::string describe(abi::Timeval time);
std::string describe(const abi::Itimerspec& setting);
std::string describe(const abi::Itimerval& setting);
std::string describe(abi::Rlimit limit);
std::string describe(abi::SignalSet set);
std::string describe(const abi::Sigaction& action);
std::string describe(const abi::SignalStack& stack);
std::string describe(const abi::Siginfo& info);
std::string describe(const abi::Stat& status);
std::string describe(const abi::Statx& status);
std::string describe(abi::Pollfd request);
std::string describe(const abi::CloneArgs& arguments);

// Reading for a description leaves no trace in the guest.
template <class T>
std::optional<T> peek(const emu::AddressSpace& space, u64 address) {
  T value{};
  const std::size_t size = space.peek(address, {reinterpret_cast<u8*>(&value), sizeof value});
  return size == sizeof value ? std::optional(value) : std::nullopt;
}

// These quote what they can read, cut short as strace does, or else give the address.
std::string describe_string(const emu::AddressSpace& space, u64 address);
std::string describe_bytes(const emu::AddressSpace& space, u64 address, u64 size);
std::string describe_socket_address(const emu::AddressSpace& space, u64 address, u64 size);

}  // namespace rex64::sys
