// The loop around the handlers, and the slow paths that they fall back on.
#pragma once

#include "emu/interpreter/code_cache.hpp"

namespace rex64::emu {

class AccessLog;
struct Observation;

class Interpreter final : private MemoryWatcher {
 public:
  Interpreter(PhysicalMemory& memory, Surroundings& surroundings, CpuModel model, Engine engine);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter() override;

  Stop run(CpuState& cpu, AddressSpace& space, u64 budget);

  void observe(ProcessorObserver* observer, Interest interest);
  std::optional<Progress> progress();
  void interrupt() { has_stopped_ = true; }
  AccessLog* access_log() const { return access_log_; }  // Null unless an instruction is being observed.

  void profile(ProfileListener* listener, const ProfileOptions& options);
  Profiler* profiler() const { return profiler_.get(); }
  bool is_profiling() const { return profiler_ != nullptr; }

  // The slow paths. They give the record to go on with, or null to leave the handlers.
  const Record* perform_carefully(const Record& record);
  const Record* follow_branch(const Record& record);

  // The host's pointer for the part of an access that lies in one page. Fills the TLB, or throws a Fault.
  u8* translate(const MemoryAccess& request);

  // For the accelerator. It may start instructions while there is a spare budget. grant() puts some in the Core, and
  // count_retired() counts, and gives, what has been taken from there.
  i64 spare_budget() const;
  void grant(i64 budget) { core_.budget = granted_ = budget; }
  u64 count_retired();
  // Runs to the first jump past `budget` instructions, from rip or from a block for it. Gives how many retired.
  u64 interpret(i64 budget, EntryPoint point = {});

  CpuModel model() const { return model_; }
  Surroundings& surroundings() const { return surroundings_; }
  const ProcessorStatistics& statistics() const { return statistics_; }

 private:
  void run_handlers(u64 remaining);
  u64 run_from(EntryPoint point);
  bool is_warm() const;
  bool is_accelerated();
  void settle_flags() { core_.cpu.rflags = (core_.cpu.rflags & ~flag::status) | core_.flags.status(); }
  const Record* enter(EntryPoint point);
  const Record* go_to(u64 address);
  const Record* stop(Stop::Reason reason);
  void fill_tlb(const MemoryAccess& request, Frame& frame, bool is_writable);

  // These are in observation.cpp.
  void run_observed(u64 budget);
  bool passes_breakpoint();
  void step_observed(bool is_wanted);
  void fill_tlb_observed(const MemoryAccess& request, Frame& frame, bool is_writable);

  void on_remap(const AddressSpace& space, Range range) override;
  void on_write_protect(const AddressSpace& space, Range range) override;
  void on_destroy(const AddressSpace& space) override;
  void on_code_write(Frame& frame, Range offsets) override;

  PhysicalMemory& memory_;
  Surroundings& surroundings_;
  CpuModel model_;
  ProcessorStatistics statistics_;
  host::Pages core_memory_;
  Core& core_;
  Engine engine_;                             // Becomes `interpreter` if there is to be no accelerator.
  std::unique_ptr<Accelerator> accelerator_;  // Null until it is needed. The cache reports to it till its own end.
  std::unique_ptr<Profiler> profiler_;
  CodeCache cache_;
  AddressSpace* space_ = nullptr;  // The one that the TLB and the active code belong to.
  Stop stop_;
  u64 accelerated_budget_ = 0;  // The run's budget, or zero to call the accelerator back.
  bool is_running_ = false;
  bool has_stopped_ = false;
  i64 granted_ = 0;                           // The budget that the handlers were last entered with.
  std::unique_ptr<Observation> observation_;  // Null until there is an observer.
  AccessLog* access_log_ = nullptr;
};

}  // namespace rex64::emu
