// A machine's History. The kernel stays in the present, and a replica stands in for it in the past.
#pragma once

#include "api/history/recorder.hpp"
#include "api/history/replica.hpp"

namespace rex64::history {

class Timeline final : public History {
 public:
  // `selected_tid` is the machine's: 0, or the thread that it shows.
  Timeline(sys::Kernel& kernel, api::Relay& relay, int& selected_tid, const HistoryLimits& limits);

  u64 first_step() const override { return archive_.has_snapshots() ? archive_.oldest().place.step : last_step(); }
  u64 last_step() const override { return archive_.present().step; }
  u64 step() const override { return here().step; }
  bool is_in_past() const override { return !replica_.is_clear(); }
  HistoryLimits usage() const override { return archive_.usage(); }

  Arrival go_to(u64 step, u64 budget) override;
  void go_to_present() override;
  Arrival step_back(int tid) override;
  Arrival run_back(u64 budget) override;
  std::optional<Writer> last_writer(AddressRange bytes) override;

  // The rest is for the Machine.
  Recorder& recorder() { return recorder_; }
  Replica& replica() { return replica_; }
  bool is_telling() const { return is_telling_present_ || replica_.is_telling(); }
  void follow_observer();
  void pause();
  // Replays up to this many instructions. Gives those that are left for the kernel, unless the machine is to stop.
  std::optional<u64> replay(u64 instructions);

 private:
  struct Search {
    std::optional<u64> step_to_skip;
    std::optional<Replica::Mark> hit{};
  };

  const Place& here() const { return is_in_past() ? replica_.place() : archive_.present(); }
  void get_ready();
  template <class Action>
  auto move(Action action);
  Arrival travel(const Replica::Goal& goal, u64 last_step, u64 budget = no_budget);
  void travel(const Replica::Mark& mark);
  std::optional<Replica::Mark> find_last_instruction(int tid);
  void leave_snapshot();
  void arrive();

  sys::Kernel& kernel_;
  api::Relay& relay_;
  int& selected_tid_;
  Archive archive_;
  Recorder recorder_;
  Replica replica_;
  std::optional<Search> search_;
  std::optional<Position> unfinished_search_;
  bool is_telling_present_ = false;
  bool is_pausing_ = false;
};

}  // namespace rex64::history
