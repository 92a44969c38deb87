// The computer that a repeatable run sees: its identity, memory and randomness.
#pragma once

#include <random>

#include "host/deterministic/inodes.hpp"
#include "host/host.hpp"

namespace rex64::host::deterministic {

class FixedComputer : public Host {
 public:
  static constexpr i32 first_pid = 1000;

  explicit FixedComputer(u64 seed) : random_(seed) {}

  void fill_random(std::span<u8> bytes) override {
    u64 word = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i, word >>= 8) {
      if (i % sizeof word == 0) word = random_();
      bytes[i] = u8(word);
    }
  }

  StartingState starting_state() override {
    constexpr Ids ids{guest_user, guest_user, guest_user, guest_user};
    StartingState state;
    state.pid = state.group_id = first_pid;
    state.parent_pid = state.session_id = first_pid - 1;
    state.credentials = {ids, ids, {guest_user}};
    return state;
  }

  SystemInfo system_info() override { return {"localhost", memory_size, memory_size}; }

  Result<> act_as(const Credentials& /*credentials*/) override { return Errno::eperm; }
  // The ids that a guest knows mean nothing on the host.
  Result<> send_signal(i32 /*pid*/, i32 /*signal*/) override { return Errno::esrch; }

 private:
  static constexpr u64 memory_size = u64{16} << 30;

  std::mt19937_64 random_;  // The standard fixes its every output.
};

}  // namespace rex64::host::deterministic
