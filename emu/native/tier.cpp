// The native tier's loop: it runs compiled code where there is some, and finds what to compile while it interprets.
#include <asmjit/core.h>

#include <exception>

#include "emu/interpreter/interpreter.hpp"
#include "emu/native/compiler.hpp"
#include "emu/native/trace_writer.hpp"

namespace rex64::emu {
namespace native {
namespace {

static_assert(max_unchecked_instructions + 2 * Translator::max_instructions <= Accelerator::margin);

// On x86-64 the frame is the top of a stack, on which the host may deliver signals.
constexpr std::size_t stack_size = 256 << 10;

// Costs, as numbers of interpreted instructions. Code is compiled once it has cost about what compiling it does.
constexpr u32 visit_cost = 64;
constexpr u32 hot_cost = 2'000;
constexpr u32 commit_cost = 12'000;

// Between two stretches. Where native code does less than this, as among x87 instructions, it is better left out.
constexpr u64 shortest_useful_visit = 24;

// The same between two syscalls. Leaving native code there also upsets the host's prediction of returns.
constexpr u64 shortest_useful_run = 300;

// The interpreter gets longer turns for as long as it meets no compiled code, up to this.
constexpr i64 longest_sample = 250;

// A large program that has only just started, such as a compiler on a small file, runs most of its code too few times
// to repay compiling it. While the average instruction has run few times, the costs and turns above are multiplied by
// this.
u32 caution_for(const ProcessorStatistics& statistics) {
  constexpr double mature_run_count = 400;
  const double youth =
      mature_run_count * double(statistics.instructions_decoded) / double(statistics.instructions_retired + 1);
  return static_cast<u32>(std::clamp(youth * youth, 1.0, 30.0));
}

std::unique_ptr<BackEnd> make_host_back_end(Frame& frame, Core& core) {
#ifdef __aarch64__
  return make_aarch64_back_end(frame, core);
#else
  const auto& features = asmjit::CpuInfo::host().features().x86();
  const bool is_able = features.hasAVX2() && features.hasBMI2() && features.hasFMA();
  return is_able ? make_x86_64_back_end(frame, core) : nullptr;
#endif
}

// How much the interpreter has spent from each address on. A newcomer wears down the one that has its slot.
class Heat {
 public:
  bool becomes_hot(u64 address, u32 cost, u32 enough) {
    Slot& slot = slots_[(address ^ address >> 12) % slots_.size()];
    if (slot.address != static_cast<u32>(address)) {
      if (slot.cost > cost) {
        slot.cost -= cost / 2;
        return false;
      }
      slot = {static_cast<u32>(address), 0};
    }
    slot.cost += cost;
    return slot.cost >= enough && std::exchange(slot.cost, 0);
  }

 private:
  struct Slot {
    u32 address;
    u32 cost;
  };
  std::array<Slot, 1 << 13> slots_{};
};

class Tier final : public Accelerator {
 public:
  Tier(Interpreter& interpreter, Core& core, Frame& frame, std::unique_ptr<BackEnd> back_end, CodeCache& cache,
       ProcessorStatistics& statistics, bool is_eager)
      : interpreter_(interpreter),
        core_(core),
        frame_(frame),
        back_end_(std::move(back_end)),
        cache_(cache),
        statistics_(statistics),
        is_eager_(is_eager),
        compiler_({*back_end_, rules_, frame, core}, cache, interpreter.model(), statistics),
        enter_(compiler_.write_doors(dispatch, this)) {}

  bool is_usable() const { return enter_ != nullptr; }

  void run(AddressSpace& space) override {
    space_ = &space;
    caution_ = is_eager_ ? 1 : caution_for(statistics_);
    const u64 last_run = statistics_.instructions_retired - std::exchange(run_start_, statistics_.instructions_retired);
    if (last_run < shortest_useful_run && !is_eager_) {
      interpreter_.interpret(std::min<i64>(shortest_useful_run, interpreter_.spare_budget()));
    }
    if (const u8* const code = find_code(is_eager_)) enter_(code);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  void on_deactivate(u32 index, u64 address) override { compiler_.deactivate(index, address); }
  void on_discard(u32 index) override {
    compiler_.discard(index);
    hot_sites_.clear();
  }
  void on_clear() override {
    compiler_.clear();
    hot_sites_.clear();
  }

 private:
  // No exception can pass through compiled code, so run() throws it again.
  REX64_NATIVE_ABI static const u8* dispatch(void* context, u32 site) {
    Tier& tier = *static_cast<Tier*>(context);
    try {
      return tier.leave_through(site);
    } catch (...) {
      tier.failure_ = std::current_exception();
      return nullptr;
    }
  }

  const u8* leave_through(u32 index) {
    Site& site = compiler_.site(index);
    site.flags.store_now(frame_.flags, core_.cpu);
    core_.flags = rules_.read(frame_.flags);
    if (site.kind >= Site::Kind::status) {
      store_status();
      frame_.flags.has_carry = site.kind == Site::Kind::carry;
      frame_.flags.words[PendingFlags::carry] = core_.flags.carry();
      return site.code;
    }

    core_.cpu.rip = site.address;
    core_.budget -= site.uncharged;
    const u64 retired = interpreter_.count_retired();
    statistics_.native_instructions_retired += retired;
    if (interpreter_.spare_budget() <= 0) return nullptr;

    if (site.kind == Site::Kind::link) {
      if (const u8* const code = compiler_.link(*space_, index)) return start(code);
    }
    if (site.kind == Site::Kind::stretch) {
      short_visits_ = retired < shortest_useful_visit ? short_visits_ + 1 : 0;
      if (short_visits_ < 4 || is_eager_) return run_stretch(site);
      interpreter_.interpret(std::min(4 * longest_sample, interpreter_.spare_budget()));
      return find_code(false);
    }
    if (site.kind != Site::Kind::interpret && (++site.visits % (caution_ * hot_cost / visit_cost) == 0 || is_eager_))
      hot_sites_.push_back(index);
    if (site.kind <= Site::Kind::shared) interpreter_.interpret(0);
    return find_code(site.kind <= Site::Kind::shared);
  }

  const u8* run_stretch(Site& site) {
    const u64 generation = cache_.generation();
    if (!site.stretch) site.stretch = cache_.translate_stretch(site.address, site.stretch_size);
    const u64 end = site.address + site.stretch_size;
    interpreter_.interpret(0, site.stretch);
    if (cache_.generation() != generation || core_.cpu.rip != end || interpreter_.spare_budget() <= 0 ||
        needs_float_guards()) {
      return find_code(true);
    }
    start(site.code);
    if (site.needs_status) store_status();
    return site.code;
  }

  bool needs_float_guards() const {
    return !compiler_.guards_floats() && !back_end_->can_compute_floats(core_.cpu.mxcsr);
  }

  void store_status() {
    const u32 status = core_.flags.status();
    const bool is_less = !(status & flag::sign) != !(status & flag::overflow);
    rules_.write(frame_.flags, status_rule, {status | is_less * FlagRule::less_bit});
  }

  // Interprets until it comes to compiled code. Gives null when the interpreter has to do the rest.
  const u8* find_code(bool counts_first_address) {
    for (i64 sample = visit_cost * (caution_ - 1); interpreter_.spare_budget() > 0;
         sample = std::min(2 * sample + 16, caution_ * longest_sample)) {
      if (needs_float_guards()) {
        compiler_.start_guarding_floats();
        cache_.clear();
      }
      const u64 address = core_.cpu.rip;
      if (is_eager_ && counts_first_address && !compiler_.find(*space_, address)) hot_addresses_.push_back(address);
      if (is_eager_ || waiting_cost_ >= caution_ * commit_cost) compile_hot_code();
      if (const u8* const code = compiler_.find(*space_, address)) return start(code);

      const u32 cost =
          visit_cost + interpreter_.interpret(is_eager_ ? 0 : std::min(sample, interpreter_.spare_budget()));
      if (std::exchange(counts_first_address, true) && heat_.becomes_hot(address, cost, caution_ * hot_cost))
        hot_addresses_.push_back(address);
      note_waiting(cost);
    }
    return nullptr;
  }

  void note_waiting(u32 cost) {
    if (!hot_addresses_.empty() || !hot_sites_.empty()) waiting_cost_ += cost;
  }

  void compile_hot_code() {
    if (compiler_.is_full()) {
      ++statistics_.cache_flushes;
      cache_.clear();
    }
    for (const u32 site : hot_sites_) compiler_.compile_from(site);
    for (const u64 address : hot_addresses_) compiler_.compile(address);
    hot_sites_.clear();
    hot_addresses_.clear();
    waiting_cost_ = 0;
  }

  // Readies the frame for running `code`.
  const u8* start(const u8* code) {
    note_waiting(visit_cost);
    compiler_.commit();
    if (statistics_.native_instructions_retired >= next_patch_) {
      // The more code there is, the more pages a round of patches has to unlock.
      next_patch_ = statistics_.native_instructions_retired + 1'000'000 + 8 * compiler_.code_size();
      compiler_.patch_links();
      compiler_.commit();
    }
    frame_.computes_floats = back_end_->can_compute_floats(core_.cpu.mxcsr);
    rules_.write(frame_.flags, interpreter_rule, {core_.flags.left, core_.flags.right, core_.flags.mode});
    interpreter_.grant(interpreter_.spare_budget());
    return code;
  }

  Interpreter& interpreter_;
  Core& core_;
  Frame& frame_;
  std::unique_ptr<BackEnd> back_end_;
  CodeCache& cache_;
  ProcessorStatistics& statistics_;
  const bool is_eager_;
  RuleBook rules_;
  Compiler compiler_;
  const Entrance enter_;

  AddressSpace* space_ = nullptr;
  std::exception_ptr failure_;
  Heat heat_;
  std::vector<u64> hot_addresses_;  // These wait to be compiled together, with one change of permissions.
  std::vector<u32> hot_sites_;
  u32 caution_ = 1;
  u32 waiting_cost_ = 0;
  u32 short_visits_ = 0;  // In a row.
  u64 next_patch_ = 0;
  u64 run_start_ = 0;
};

}  // namespace
}  // namespace native

const std::size_t accelerator_room = native::stack_size + sizeof(native::Frame);

std::unique_ptr<Accelerator> make_accelerator(Interpreter& interpreter, Core& core, CodeCache& cache,
                                              ProcessorStatistics& statistics, Engine engine) try {
  native::Frame& frame = reinterpret_cast<native::Frame*>(&core)[-1];
  auto back_end = native::make_host_back_end(frame, core);
  if (!back_end) return nullptr;
  auto tier = std::make_unique<native::Tier>(interpreter, core, frame, std::move(back_end), cache, statistics,
                                             engine == Engine::native);
  return tier->is_usable() ? std::move(tier) : nullptr;
} catch (const std::bad_alloc&) {
  return nullptr;
}

}  // namespace rex64::emu
