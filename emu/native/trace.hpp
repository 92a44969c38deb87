// The unit of compilation: instructions in the order of their addresses, within one page. It goes on past conditional
// jumps and calls, and ends where it meets code that is compiled already.
#pragma once

#include "emu/decode/decoder.hpp"
#include "emu/interpreter/code_cache.hpp"
#include "emu/native/compiled_code.hpp"

namespace rex64::emu::native {

struct Trace {
  static constexpr u32 max_instructions = 128;

  // What a plan is within the trace.
  struct Role {
    bool is_entry = false;
    bool is_taken = false;     // It is a conditional jump that has been seen to jump.
    bool needs_flags = false;  // They are looked at, or could be, before they are replaced.
    u8 stretch_length = 0;     // The interpreter performs this many instructions from here.
  };

  u64 start = 0;
  u64 end = 0;
  std::vector<Plan> plans;
  std::vector<Role> roles;
  std::vector<Step> steps;

  std::optional<std::size_t> index_of(u64 address) const;
  bool are_flags_observed_after(std::size_t index) const {
    return index + 1 == roles.size() || roles[index + 1].needs_flags;
  }
};

class TraceReader {
 public:
  TraceReader(CpuModel model, const CodeCache& cache, BackEnd& back_end)
      : decoder_(model), cache_(cache), back_end_(back_end) {}

  // `bytes` start at `address`. A variant is a second copy of its first instructions, which makes no entry for them.
  // The result holds until the next call.
  const Trace& read(std::span<const u8> bytes, u64 address, CompiledPage& page, bool is_variant);
  bool crosses_pages(std::span<const u8> bytes, u64 address);

 private:
  bool goes_on_after(const Plan& plan) const;
  void find_entries(bool is_variant);
  void find_stretches();
  void find_flag_needs();

  Decoder decoder_;
  const CodeCache& cache_;
  BackEnd& back_end_;
  Trace trace_;
};

}  // namespace rex64::emu::native
