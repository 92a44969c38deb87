// Hears the processor, the MMU and the kernel, and tells a public Observer.
#pragma once

#include <unordered_map>

#include "emu/observer.hpp"
#include "rex64/observer.hpp"
#include "syscalls/kernel.hpp"

namespace rex64::history {
class Recorder;
}

namespace rex64::api {

constexpr u64 syscall_length = 2;

class StepMaker {
 public:
  // It holds until the next call.
  Step make(const Moment& at, const emu::ObservedInstruction& instruction);

 private:
  std::vector<MemoryAccess> accesses_;
  std::vector<RegisterChange> changes_;
};

class Relay final : emu::ProcessorObserver, emu::PageObserver, sys::KernelObserver {
 public:
  explicit Relay(sys::Kernel& kernel);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() override;

  void connect(Observer* observer, const Interest& interest);
  Observer* observer() const { return observer_; }
  const Interest& interest() const { return interest_; }

  void set_recorder(history::Recorder* recorder) { recorder_ = recorder; }
  void tell_write(sys::Task& task, const SystemWrite& write);

  // The thread of the event that is being told; null between events.
  sys::Task* subject() const { return subject_; }

 private:
  void on_instruction(const emu::ObservedInstruction& instruction) override;
  void on_breakpoint() override;
  void on_page(const emu::AddressSpace& space, const emu::PageEvent& event) override;
  void on_switch(sys::Task& task) override { running_ = &task; }
  void on_tick() override;
  void on_call_entered(sys::Task& task) override;
  void on_call_parked(sys::Task& task) override;
  void on_call_ended(sys::Task& task, i64 result) override;
  void on_clone(sys::Task& child) override;
  void on_exec(sys::Task& task) override;
  void on_thread_end(sys::Task& task) override;
  void on_process_end(sys::Task& task, sys::ChildEvent end) override;
  void on_signal(sys::Task& task, const sys::abi::Siginfo& info, bool is_fault) override;

  void abandon_call(sys::Task& task);

  template <class Event>
  void tell(sys::Task& task, void (Observer::*hear)(const Event&), const Event& event);

  sys::Kernel& kernel_;
  Observer* observer_ = nullptr;
  Interest interest_;
  history::Recorder* recorder_ = nullptr;
  sys::Task* running_;
  sys::Task* subject_ = nullptr;
  std::unordered_map<const sys::Task*, SyscallEvent> calls_;  // Those in progress.
  std::unordered_map<const emu::Frame*, u64> frame_numbers_;
  StepMaker steps_;
};

emu::Interest processor_interest(const Interest& interest);

// With the processor's own registers and count while it runs.
const emu::CpuState& live_registers(sys::Task& task);
Moment moment_of(sys::Task& task);
Mapping mapping_of(const emu::Region& region);

}  // namespace rex64::api
