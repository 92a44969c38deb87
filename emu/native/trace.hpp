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
    bool reads_flags = false;  // A condition reads them before the next jump.
    u8 stretch_length = 0;     // The interpreter performs this many instructions from here.
  };

  bool is_variant = false;  // A second copy of its first instructions, for one site. It makes no entry for them.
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

  // `bytes` start at `address`. It becomes a variant too if it reads flags that are known. The result holds until the
  // next call.
  const Trace& read(std::span<const u8> bytes, u64 address, CompiledPage& page, bool is_variant, bool knows_flags);
  bool crosses_pages(std::span<const u8> bytes, u64 address);

 private:
  bool goes_on_after(const Plan& plan) const;
  void find_entries();
  void find_stretches();
  void find_flag_needs();

  Decoder decoder_;
  const CodeCache& cache_;
  BackEnd& back_end_;
  Trace trace_;
};

}  // namespace rex64::emu::native
