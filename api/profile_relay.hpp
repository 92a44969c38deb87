// Hears the processor's profiler, and tells a public one.
#pragma once

#include <vector>

#include "emu/profile/profile.hpp"
#include "rex64/profile.hpp"
#include "syscalls/kernel.hpp"

namespace rex64::api {

class ProfileRelay final : emu::ProfileListener {
 public:
  // Throws Error for a model that cannot be built.
  ProfileRelay(sys::Kernel& kernel, Profiler& profiler, const ProfileOptions& options);

 private:
  emu::Place place_at(u64 address) override;
  bool on_transfers(std::span<const emu::Transfer> transfers, Counts& totals) override;
  void on_counts(u32 place, u64 address, const Counts& counts) override { profiler_.on_counts(place, address, counts); }
  u64 space_number() override { return kernel_.current_task()->memory->id; }

  sys::Kernel& kernel_;
  Profiler& profiler_;
  std::vector<Transfer> transfers_;
};

}  // namespace rex64::api
