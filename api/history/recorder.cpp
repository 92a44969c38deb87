#include "api/history/recorder.hpp"

#include <cstring>

#include "api/relay.hpp"
#include "syscalls/files/files.hpp"

namespace rex64::history {
namespace {

// Large guests get their snapshots further apart, so that recording stays a small part of their time.
constexpr u64 spacing_per_snapshot_byte = 10;
constexpr u64 spacing_per_page_copied = 4'000;

// How many pages of shared files are compared with the files.
constexpr std::size_t pages_checked_per_run = 16;
constexpr std::size_t pages_checked_after_rest = 1024;

event::Run::Ending ending_of(const emu::Stop& stop) {
  using enum event::Run::Ending;
  if (stop.reason != emu::Stop::Reason::fault) return stop.reason == emu::Stop::Reason::budget ? budget : call;
  const emu::Trap trap = stop.fault.trap;
  return trap == emu::Trap::debug || trap == emu::Trap::breakpoint || trap == emu::Trap::overflow ? call : fault;
}

}  // namespace

Recorder::Recorder(sys::Kernel& kernel, api::Relay& relay, Archive& archive)
    : kernel_(kernel), relay_(relay), archive_(archive), log_(archive.log()), memory_(kernel.memory(), archive, [this] {
        return culprit();
      }) {
  for (const auto& [pid, process] : kernel.processes()) {
    for (const i32 tid : process.threads) {
      memory_.adopt(kernel.find_task(tid)->space());
      update(*kernel.find_task(tid));
    }
  }
  if (const sys::Task* const task = kernel.current_task()) working_tid_ = task->tid;
  awaits_kernel_ = true;
  settle();
  kernel_.set_recorder(this);
  relay_.set_recorder(this);
}

Recorder::~Recorder() {
  kernel_.set_recorder(nullptr);
  relay_.set_recorder(nullptr);
}

void Recorder::before_work(sys::Task& task) {
  working_ = &task;
  working_tid_ = task.tid;
}

emu::Stop Recorder::run(sys::Task& task, u64 budget) {
  memory_.look_at_files(pages_checked_per_run);
  update(task);
  sensed_.clear();
  memory_.set_processor_running(true);
  const emu::Stop stop = kernel_.processor().run(task.cpu, task.space(), budget);
  memory_.set_processor_running(false);
  memory_.flush();

  emu::CpuState& known = threads_.at(task.tid).cpu;
  const event::Run run{
      kernel_.statistics().instructions, stop.retired, task.cpu.rip, task.cpu.gpr[emu::rcx], task.tid, ending_of(stop)};
  awaits_kernel_ = run.ending != event::Run::Ending::budget;
  if (run.retired == 0 && !awaits_kernel_ && run.rcx == known.gpr[emu::rcx]) return stop;
  known = task.cpu;
  log_.append(run, bytes_of(std::span(sensed_)));
  archive_.set_present({.position = {log_.end()}, .step = run.first_step + run.retired, .tid = task.tid});
  return stop;
}

void Recorder::after_work() {
  if (working_) update(*working_);
  settle();
  for (const auto& [space, write] : memory_.take_writes()) {
    if (working_ && write.at.tid == working_->tid && space == &working_->space()) relay_.tell_write(*working_, write);
  }
  working_ = nullptr;
}

void Recorder::wake_up() { memory_.look_at_files(pages_checked_after_rest); }

void Recorder::settle() {
  memory_.flush();
  if (std::exchange(awaits_kernel_, false) || archive_.has_news()) {
    log_.append(event::Settled{});
    archive_.set_present({.position = {log_.end()}, .step = kernel_.statistics().instructions, .tid = working_tid_});
  }
  archive_.trim();

  const u64 copies = archive_.pages().copies_made();
  const u64 spacing = std::max(snapshot_spacing, last_snapshot_bytes_ * spacing_per_snapshot_byte +
                                                     (copies - copies_before_snapshot_) * spacing_per_page_copied);
  if (archive_.has_snapshots() && archive_.present().cost() - last_snapshot_cost_ < spacing) return;
  Snapshot snapshot = take_snapshot();
  last_snapshot_cost_ = snapshot.place.cost();
  last_snapshot_bytes_ = snapshot.bytes();
  copies_before_snapshot_ = copies;
  archive_.add(std::move(snapshot));
  archive_.trim();
}

Snapshot Recorder::take_snapshot() {
  Snapshot snapshot{archive_.present(), threads_};
  memory_.add_to(snapshot);
  return snapshot;
}

void Recorder::note(sys::Task& task, const TaskEvent& event) {
  update(task);
  log_.append(event);
  if (event.kind != TaskEvent::Kind::thread_ended) return;
  log_.append(event::ThreadEnded{task.tid});
  threads_.erase(task.tid);
  if (&task == working_) working_ = nullptr;
}

void Recorder::note(sys::Task& task, const SignalEvent& event) {
  update(task);
  log_.append(event::Signal{event.at, event.signal, event.is_fault, event.has_handler, event.siginfo},
              bytes_of(std::span(event.details)));
}

void Recorder::update(sys::Task& task) {
  memory_.flush();
  if (&task == working_ && task.tid != working_tid_) {
    log_.append(event::ThreadEnded{working_tid_});
    threads_.erase(std::exchange(working_tid_, task.tid));
  }
  ThreadState& known = threads_[task.tid];
  if (const SpaceId space = space_of(*task.memory); known.space != space || known.name != task.name) {
    known = {task.process.pid, space, task.name, known.cpu};
    log_.append(event::ThreadSetUp{task.tid, known.pid, space}, bytes_of(std::span(task.name)));
  }
  log_registers(task.tid, known.cpu, task.cpu);
}

SpaceId Recorder::space_of(const sys::Memory& memory) {
  MemoryRecorder::Space& space = memory_.find(*memory.space);
  if (space.image) return space.id;
  const std::vector<u64>& words = memory.auxiliary_vector;
  const std::string path = memory.executable ? memory.executable->path() : "";
  space.image = std::make_shared<Image>(Image{{path, words}, memory.code, memory.stack_start});
  const std::span<const u8> word_bytes = bytes_of(std::span(words));
  payload_.assign(word_bytes.begin(), word_bytes.end());
  payload_.insert(payload_.end(), path.begin(), path.end());
  log_.append(event::ProgramLoaded{space.id, static_cast<u32>(words.size()), memory.code, memory.stack_start},
              payload_);
  return space.id;
}

void Recorder::log_registers(i32 tid, emu::CpuState& known, const emu::CpuState& cpu) {
  constexpr std::size_t word_size = sizeof(u64);
  static_assert(sizeof cpu % word_size == 0 && sizeof cpu / word_size < 256);
  u8* const before = reinterpret_cast<u8*>(&known);
  const u8* const after = reinterpret_cast<const u8*>(&cpu);
  payload_.clear();
  for (std::size_t at = 0; at < sizeof cpu && std::memcmp(before + at, after + at, sizeof cpu - at) != 0;) {
    while (std::memcmp(before + at, after + at, word_size) == 0) at += word_size;
    std::memcpy(before + at, after + at, word_size);
    payload_.push_back(at / word_size);
    payload_.insert(payload_.end(), after + at, after + at + word_size);
  }
  if (!payload_.empty()) log_.append(event::RegistersChanged{tid}, payload_);
}

Moment Recorder::culprit() const {
  if (!working_) return {};
  Moment at = api::moment_of(*working_);
  if (working_->call.is_active) at.address -= api::syscall_length;
  return at;
}

}  // namespace rex64::history
