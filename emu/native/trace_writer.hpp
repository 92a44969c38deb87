// Writes a trace as host code: its entries, its jumps and its ways out.
#pragma once

#include "emu/native/accesses.hpp"
#include "emu/native/lowering.hpp"

namespace rex64::emu::native {

// Compiled code looks at the budget at most this many instructions apart.
constexpr u32 max_unchecked_instructions = 512;

class TraceWriter {
 public:
  // `origin` is the site that will lead here, if the trace goes on from one.
  TraceWriter(const Workshop& shop, const Trace& trace, CompiledPage& page, std::vector<Site>& sites,
              const Site* origin);
  TraceWriter(const TraceWriter&) = delete;
  TraceWriter& operator=(const TraceWriter&) = delete;

  // Between the back end's start() and finish(). It adds to the page's entries and to the sites.
  void write();
  u32 usual_instruction_count() const { return usual_instruction_count_; }

 private:
  // Where a direct jump goes. Without a label, it needs a site.
  struct Destination {
    std::optional<Label> label{};
    bool needs_flags = true;
  };

  void write_entry(std::size_t index);
  void write_instruction(std::size_t index);
  void write_vector(const Plan& plan, std::span<const Place> memory, bool are_flags_observed);
  void write_stretch(std::size_t index);
  void write_branch(std::size_t index, Lowering& lowering);
  void write_jump(u64 target);
  void write_call(const Plan& plan, std::optional<u8> code);
  void write_computed(const Plan& plan, Lowering& lowering);
  void write_sites();

  void make_readable(u16 conditions);
  void charge(u64 target, u64 resume_at, i16 still_to_retire);
  bool may_pass_flags(u64 target) const;
  Destination destination(u64 address) const;
  Entry* entry_at(u64 address) const;
  Label add_site(Site::Kind kind, u64 address);
  void go_through_site(Site::Kind kind, u64 address, auto jump);
  Label give_up();

  const Workshop& shop_;
  BackEnd& out_;
  const Trace& trace_;
  CompiledPage& page_;
  std::vector<Site>& sites_;
  const std::size_t first_site_;
  const bool has_origin_;
  bool may_share_checks_;

  const PendingFlags first_flags_;
  std::optional<Label> first_label_;  // Of a variant that its own loop can come back to.
  PendingFlags flags_;
  Temporaries temporaries_;
  Accesses accesses_;
  const std::function<Label()> give_up_ = [this] { return give_up(); };
  std::vector<Label> labels_;       // By instruction.
  std::vector<Label> site_labels_;  // From first_site_ on.
  std::vector<Entry> new_entries_;

  u64 address_;  // Of the instruction that is being written.
  std::optional<Label> giving_up_;
  i16 uncharged_ = 0;
  u64 last_check_;
  bool is_reachable_ = true;
  bool knows_float_mode_ = false;
  Entry latest_call_{};
  u32 usual_instruction_count_ = 0;
};

}  // namespace rex64::emu::native
