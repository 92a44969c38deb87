// Counts what the interpreter runs, with one extra record at the start of each block: its probe.
//
// While there is a profiler, blocks are entered only at their start. A *run* is what is executed of a block, and
// the budget tells the next probe how long that was. So it finds the run's Exit, and adds one to that. However else
// a run ends, by a fault, a syscall or the end of the budget, end_run() does the same.
#pragma once

#include <memory>
#include <unordered_map>

#include "emu/interpreter/translator.hpp"
#include "emu/profile/simulation.hpp"

namespace rex64::emu {

class Profiler {
 public:
  Profiler(Core& core, ProfileListener& listener, const ProfileOptions& options);

  // Chooses the instructions of a new block, and gives their bytes. None means that it must be a single instruction.
  std::span<const u8> plan(std::span<const u8> bytes, u64 address, BlockKind kind);
  // Adds records to the block that the translator made of the latest plan. Returns how many it has now.
  u32 instrument(Record* records, Origin* origins, u32 record_count);

  // The next probe is the first of a thread's turn.
  void begin_turn() { is_new_turn_ = true; }
  // Call these two only while rip and the budget are exact.
  void end_run();
  // Reports the counts of all instructions, whose records are about to go.
  void forget_blocks();

 private:
  // A block has one of these for each length that a run can have, from zero. The Site of the same index is the run's
  // last instruction.
  struct alignas(32) Exit {
    u64 count = 0;
    u64 from = 0;
    u32 key = 0;                 // The block's place, which makes leaving for another one a Transfer; or as below.
    std::array<u8, 4> counts{};  // The first four of Counts.
    Script script{};
  };
  static constexpr u32 batch_size = 64;
  static constexpr u32 first_kind_key = 1 << 31;  // Plus the kind of Transfer that the exit always is.
  static constexpr u32 careful_key = ~u32{0};     // Only leave_block() knows what to do.

  template <bool simulates>
  REX64_HANDLER_ABI static void probe(REX64_HANDLER_PARAMETERS);
  static void probe_carefully(CarefulMachine& m, const Record& record);
  struct Capture;
  struct SaveRegisters;

  REX64_INLINE void count(Exit& exit);
  REX64_INLINE void add_transfer(Transfer::Kind kind, u64 from, u64 to, u32 place);
  void leave_block(u32 next_place);
  void count_irregular(u32 index, bool is_complete);
  void tell_transfers();
  void tell_counts();

  std::vector<Exit> exits_;
  i64 first_exit_ = 0;       // Of the running block.
  i64 entry_budget_ = 0;     // At its probe.
  bool is_running_ = false;  // Whether those two hold.
  bool is_counting_ = true;
  u32 transfer_count_ = 0;
  u32 most_transfers_;  // That may wait to be told.
  alignas(32) Counts totals_{};
  std::array<Transfer, batch_size> transfers_;

  Core& core_;
  ProfileListener& listener_;
  std::unique_ptr<Simulation> simulation_;
  std::vector<Site> sites_;
  std::vector<u32> places_;                    // By exit.
  std::unordered_map<u32, Counts> irregular_;  // What an instruction has counted beyond its footprint, by site.
  std::vector<Site> planned_;
  u32 planned_place_ = 0;
  CpuState saved_;  // Before the latest irregular instruction.
  bool is_new_turn_ = true;
  bool has_met_start_marker_ = false;
};

}  // namespace rex64::emu
