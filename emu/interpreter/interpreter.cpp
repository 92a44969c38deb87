#include "emu/interpreter/interpreter.hpp"

#include "emu/interpreter/observation.hpp"
#include "emu/interpreter/page_fault.hpp"
#include "emu/profile/profiler.hpp"

namespace rex64::emu {
namespace {

// Handlers come back to the loop this often. Without guaranteed tail calls that also bounds the host's stack.
constexpr i64 max_grant = REX64_TAIL_CALLS_ARE_GUARANTEED ? 30'000 : 500;
static_assert(max_grant + Translator::max_instructions < Record::unlinked);

constexpr u64 cold_instructions = 500'000;  // Well past the start-up of a C program, and under a millisecond.

template <const Record* (Interpreter::*slow_path)(const Record&)>
REX64_INLINE const Record* take_slow_path(REX64_HANDLER_PARAMETERS) {
  core->flags = {left, right, mode};
  core->budget = budget;
  return (core->interpreter->*slow_path)(*record);
}

}  // namespace

REX64_HANDLER_ABI void run_carefully(REX64_HANDLER_PARAMETERS) {
  record = take_slow_path<&Interpreter::perform_carefully>(core, record, budget, left, right, mode);
  if (!record) return;
  REX64_TAIL_CALL return record->handler(core, record, core->budget, core->flags.left, core->flags.right,
                                         core->flags.mode);
}

REX64_HANDLER_ABI void follow_branch(REX64_HANDLER_PARAMETERS) {
  record = take_slow_path<&Interpreter::follow_branch>(core, record, budget, left, right, mode);
  if (!record) return;
  REX64_TAIL_CALL return record->handler(core, record, core->budget, left, right, mode);
}

Interpreter::Interpreter(PhysicalMemory& memory, Surroundings& surroundings, CpuModel model, Engine engine)
    : memory_(memory),
      surroundings_(surroundings),
      model_(model),
      core_memory_(accelerator_room + sizeof(Core)),
      core_(*reinterpret_cast<Core*>(core_memory_.data() + accelerator_room)),
      engine_(accelerator_room > 0 ? engine : Engine::interpreter),
      cache_(core_, model, statistics_, engine_ != Engine::interpreter) {
  core_.interpreter = this;
  core_.tlb.initialise();
  memory_.set_watcher(this);
}

Interpreter::~Interpreter() {
  cache_.set_profiler(nullptr);
  memory_.set_watcher(nullptr);
}

void Interpreter::profile(ProfileListener* listener, const ProfileOptions& options) {
  if (profiler_) profiler_->forget_blocks();
  profiler_ = listener ? std::make_unique<Profiler>(core_, *listener, options) : nullptr;
  cache_.set_profiler(profiler_.get());
}

Stop Interpreter::run(CpuState& cpu, AddressSpace& space, u64 budget) {
  if (space_ != &space) {
    space_ = &space;
    core_.tlb.flush();
    cache_.switch_to(space);
  }
  core_.cpu = cpu;
  core_.flags.set_status(cpu.rflags);
  stop_ = {};
  has_stopped_ = false;
  is_running_ = true;
  if (profiler_) profiler_->begin_turn();

  const auto settle = [&] {
    count_retired();
    statistics_.instructions_retired += stop_.retired;
    settle_flags();
    cpu = core_.cpu;
    is_running_ = false;
    access_log_ = nullptr;
  };
  try {
    if (observation_) run_observed(budget);
    while (!has_stopped_ && stop_.retired < budget) run_handlers(budget - stop_.retired);
  } catch (const Fault& fault) {
    stop_.reason = Stop::Reason::fault;
    stop_.fault = fault;
  } catch (...) {
    settle();
    throw;
  }
  settle();
  return stop_;
}

// Handlers look at the budget only when they jump, so they get it less the longest block, and the last instructions
// are single steps. Whenever anything here throws, rip and core_.budget are exact.
void Interpreter::run_handlers(u64 remaining) {
  accelerated_budget_ = stop_.retired + remaining;
  if (is_warm()) cache_.warm_up();
  if (is_accelerated() && spare_budget() > 0) return accelerator_->run(*space_);

  const bool is_single =
      remaining < Translator::max_instructions || (core_.cpu.rflags & (flag::trap | flag::alignment_check));
  grant(is_single ? 0 : static_cast<i64>(std::min<u64>(remaining - Translator::max_instructions, max_grant)));

  const u64 rip = core_.cpu.rip;
  run_from(is_single ? cache_.find_single(*space_, rip) : cache_.find(*space_, rip));
}

bool Interpreter::is_warm() const { return statistics_.instructions_retired + stop_.retired >= cold_instructions; }

bool Interpreter::is_accelerated() {
  if (is_profiling()) return false;
  if (accelerator_ || engine_ == Engine::interpreter) return accelerator_ != nullptr;
  if (engine_ == Engine::automatic && !is_warm()) return false;
  accelerator_ = make_accelerator(*this, core_, cache_, statistics_, engine_);
  cache_.set_accelerator(accelerator_.get());
  if (!accelerator_) engine_ = Engine::interpreter;
  return accelerator_ != nullptr;
}

i64 Interpreter::spare_budget() const {
  const bool needs_single_steps = core_.cpu.rflags & (flag::trap | flag::alignment_check);
  if (has_stopped_ || needs_single_steps || accelerated_budget_ < stop_.retired + Accelerator::margin) return 0;
  if (cache_.is_barrier(core_.cpu.rip)) return 0;
  return static_cast<i64>(std::min<u64>(accelerated_budget_ - stop_.retired - Accelerator::margin, 1 << 20));
}

u64 Interpreter::interpret(i64 budget, EntryPoint point) {
  grant(std::min(budget, max_grant));
  return run_from(point ? point : cache_.find(*space_, core_.cpu.rip));
}

u64 Interpreter::run_from(EntryPoint point) {
  const bool traps = core_.cpu.rflags & flag::trap;
  const Record* const record = enter(point);
  record->handler(&core_, record, core_.budget, core_.flags.left, core_.flags.right, core_.flags.mode);

  const u64 retired = count_retired();
  if (traps && stop_.reason == Stop::Reason::budget) {
    stop_.fault = {Trap::debug, Cause::single_step};
    stop(Stop::Reason::fault);
  }
  return retired;
}

u64 Interpreter::count_retired() {
  const u64 retired = std::exchange(granted_, core_.budget) - core_.budget;
  stop_.retired += retired;
  if (profiler_) profiler_->end_run();
  return retired;
}

const Record* Interpreter::enter(EntryPoint point) {
  core_.budget += point.position;
  return core_.records->offset_by(point.offset);
}

const Record* Interpreter::go_to(u64 address) {
  core_.cpu.rip = address;
  return core_.budget < 0 || cache_.is_barrier(address) ? nullptr : enter(cache_.find(*space_, address));
}

const Record* Interpreter::stop(Stop::Reason reason) {
  stop_.reason = reason;
  has_stopped_ = true;
  return nullptr;
}

const Record* Interpreter::follow_branch(const Record& record) {
  const Origin& origin = cache_.origin(record);
  core_.budget += record.cost - origin.retired;
  core_.cpu.rip = origin.target();
  return core_.budget < 0 || cache_.is_barrier(origin.target()) ? nullptr : enter(cache_.link(*space_, record));
}

const Record* Interpreter::perform_carefully(const Record& record) {
  const Origin& origin = cache_.origin(record);
  const u64 generation = cache_.generation();
  core_.cpu.rip = origin.address;
  core_.budget -= origin.position;

  CarefulMachine m(core_, origin.target());
  origin.form->perform_carefully(m, record);
  m.commit();

  const bool completes_instruction = origin.retired > origin.position;
  if (m.flow() == Flow::next && (cache_.generation() == generation || !completes_instruction)) {
    core_.budget += origin.position;
    return &record + 1;
  }
  if (m.flow() == Flow::pause) return stop(Stop::Reason::budget);

  core_.budget -= completes_instruction;
  core_.cpu.rip = origin.next_address();
  switch (m.flow()) {
    case Flow::next:  // The instruction wrote to code, perhaps to the rest of this block.
      return go_to(origin.next_address());
    case Flow::branch:
    case Flow::jump:
      return go_to(m.target());
    case Flow::rest:
      stop_.is_resting = true;
      return stop(Stop::Reason::budget);
    case Flow::syscall:
      return stop(Stop::Reason::syscall);
    case Flow::legacy_syscall:
      return stop(Stop::Reason::legacy_syscall);
    case Flow::trap:
      stop_.fault = {m.trap()};
      return stop(Stop::Reason::fault);
    default:
      core_.cpu.rip = m.target();
      return nullptr;
  }
}

u8* Interpreter::translate(const MemoryAccess& request) {
  const PageEntry entry = translate_or_fault(*space_, request.address, request.access, request.is_on_stack);
  Frame& frame = *entry.frame();
  const u64 offset = page_offset(request.address);
  if (request.access == Access::write) memory_.announce_write(frame, {offset, offset + request.size});
  const bool is_writable = entry.is_ready_for(Access::write) && !frame.announces_writes();
  if (observation_) {
    fill_tlb_observed(request, frame, is_writable);
  } else {
    fill_tlb(request, frame, is_writable);
  }
  return frame.bytes + offset;
}

void Interpreter::fill_tlb(const MemoryAccess& request, Frame& frame, bool is_writable) {
  core_.tlb.fill(request.address, frame.bytes, is_writable);
  ++statistics_.tlb_fills;
  const u64 page = page_floor(request.address);
  space_->report({PageEvent::Kind::tlb_filled, {page, page + page_size}, request.access, &frame});
}

void Interpreter::on_remap(const AddressSpace& space, Range range) {
  if (&space != space_) return;
  core_.tlb.flush(range);
  cache_.deactivate(range);
}

void Interpreter::on_write_protect(const AddressSpace& space, Range range) {
  if (&space == space_) core_.tlb.flush(range);
}

void Interpreter::on_destroy(const AddressSpace& space) {
  if (&space == space_) space_ = nullptr;
}

void Interpreter::on_code_write(Frame& frame, Range offsets) { cache_.discard(frame, offsets); }

}  // namespace rex64::emu
