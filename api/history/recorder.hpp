// Logs a run while the kernel makes it, and takes a snapshot now and then.
#pragma once

#include "api/history/memory_recorder.hpp"
#include "syscalls/recorder.hpp"

namespace rex64::api {
class Relay;
}

namespace rex64::history {

class Recorder final : sys::Recorder {
 public:
  // How far apart snapshots are in Place::cost(), unless they are dear. A step back replays at most as much.
  static constexpr u64 snapshot_spacing = 10'000'000;

  Recorder(sys::Kernel& kernel, api::Relay& relay, Archive& archive);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() override;

  void note(sys::Task& task, const TaskEvent& event);
  void note(sys::Task& task, const SignalEvent& event);
  // Logs how the thread differs from what the record says of it.
  void update(sys::Task& task);
  // Logs what has been done while the machine stood still, and makes sure of a snapshot.
  void settle();
  // The machine has stood still, so other processes have had time to change its files.
  void wake_up();

  Snapshot take_snapshot();

 private:
  void before_work(sys::Task& task) override;
  void after_work() override;
  emu::Stop run(sys::Task& task, u64 budget) override;
  void on_sensed(u64 value) override { sensed_.push_back(value); }

  SpaceId space_of(const sys::Memory& memory);
  void log_registers(i32 tid, emu::CpuState& known, const emu::CpuState& cpu);
  Moment culprit() const;

  sys::Kernel& kernel_;
  api::Relay& relay_;
  Archive& archive_;
  Log& log_;
  MemoryRecorder memory_;
  Threads threads_;  // As the record has them.
  sys::Task* working_ = nullptr;
  i32 working_tid_ = 0;  // It changes when a thread executes a program.
  bool awaits_kernel_ = false;
  std::vector<u64> sensed_;
  std::vector<u8> payload_;

  u64 last_snapshot_cost_ = 0;
  u64 last_snapshot_bytes_ = 0;
  u64 copies_before_snapshot_ = 0;
};

}  // namespace rex64::history
