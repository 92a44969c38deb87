// What the processor tells whoever profiles it. include/rex64/profile.hpp has the same types for users, with their
// rules.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "host/integers.hpp"

namespace rex64::emu {

namespace counted {
enum Event : u8 {
  instructions,
  loads,
  stores,
  branches,
  syscalls,
  string_elements,
  l1i_misses,
  l1d_misses,
  ll_misses,
  branch_misses,
  event_count
};
}  // namespace counted

using Counts = std::array<u64, counted::event_count>;

struct Transfer {
  enum class Kind : u32 { jump, call, ret, resume, start_marker, stop_marker };

  Counts counts;
  u64 from;
  u64 to;
  u64 stack_pointer;
  u32 place;
  Kind kind;
};

struct Place {
  u32 number;
  u64 end;
};

struct CacheShape {
  u32 size;
  u32 ways;
};

struct ModelShape {
  CacheShape l1i;
  CacheShape l1d;
  CacheShape ll;
  u32 line_size;
  u32 predictor_size;
  u32 history_length;
};

struct ProfileOptions {
  std::optional<ModelShape> model;
  bool is_prompt = false;
};

class ProfileListener {
 public:
  virtual ~ProfileListener() = default;

  virtual Place place_at(u64 address) = 0;
  // Returns whether to count from here on.
  virtual bool on_transfers(std::span<const Transfer> transfers, Counts& totals) = 0;
  virtual void on_counts(u32 place, u64 address, const Counts& counts) = 0;
  // A number for the running address space that no other has had, from 1. The caches keep their lines apart by it.
  virtual u64 space_number() = 0;
};

}  // namespace rex64::emu
