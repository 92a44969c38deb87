// Each step out of a frame follows the call frame tables. Code that has none is left by the top of the stack, by the
// frame pointer or else by a search for something like a return address.
#include "api/unwind.hpp"

#include <set>

#include "api/debug_info/call_frames.hpp"

namespace rex64::api {
namespace {

using dwarf::frame_pointer;
using dwarf::program_counter;
using dwarf::stack_pointer;

constexpr u64 most_frames = 1 << 21;  // An 8 MiB stack holds half as many of the smallest.
constexpr std::size_t most_listed = 200;
constexpr u64 most_steps = 1 << 24;  // Of tables' programs and of searches, together.
constexpr u64 longest_search = 8192;
constexpr u64 longest_unfolded = 3;

constexpr gpr::Number by_dwarf_number[] = {gpr::rax, gpr::rdx, gpr::rcx, gpr::rbx, gpr::rsi, gpr::rdi,
                                           gpr::rbp, gpr::rsp, gpr::r8,  gpr::r9,  gpr::r10, gpr::r11,
                                           gpr::r12, gpr::r13, gpr::r14, gpr::r15};

struct Position {
  dwarf::FrameRegisters registers;
  bool is_after_call = true;
  bool is_guess = false;

  u64 address() const { return registers[program_counter]; }
  // A call that never returns can be the last instruction of its function.
  u64 code() const { return address() - is_after_call; }
};

class Unwinder {
 public:
  explicit Unwinder(const ProcessView& process) : process_(process) {}

  bool is_exhausted() const { return fuel_.is_spent(); }

  std::optional<Position> caller_of(const Position& callee) {
    const std::optional<dwarf::FrameRules>& rules = rules_at(callee.code());
    if (rules && rules->is_outermost()) return std::nullopt;
    std::optional<Position> caller;
    if (rules) unless_damaged([&] { caller = follow(*rules, callee); });
    if (!caller) unless_damaged([&] { caller = improvise(callee); });
    return caller;
  }

  void lay_out(StackFrame& frame, const Position& callee, const std::optional<Position>& caller) {
    const std::optional<dwarf::FrameRules>& rules = rules_at(callee.code());
    // The kernel and the C library plant return addresses for signal handlers, and at the bottom of a new stack.
    const bool is_planted = !caller || (rules && rules->is_signal_frame);
    frame.follows_no_call = callee.is_after_call && !is_planted && !process_.follows_call(callee.address());
    frame.stack_pointer = callee.registers[stack_pointer];
    if (!caller || !caller->is_after_call) return;
    const u64 cfa = caller->registers[stack_pointer];
    frame.return_slot = cfa - word_size;
    for (std::size_t i = 0; rules && i < std::size(by_dwarf_number); ++i) {
      const dwarf::FrameRules::Rule& rule = rules->registers[i];
      if (rule.kind != dwarf::FrameRules::Rule::Kind::saved_at_offset) continue;
      frame.saved_registers.push_back({by_dwarf_number[i], cfa + rule.number});
    }
  }

 private:
  const std::optional<dwarf::FrameRules>& rules_at(u64 address) {
    constexpr std::size_t most_kept = 4096;
    if (rules_.size() == most_kept) rules_.clear();
    const auto [entry, is_new] = rules_.try_emplace(address);
    if (const Module* const module = is_new ? process_.module_at(address) : nullptr) {
      entry->second = dwarf::CallFrames::of(*module->file).rules_at(address - module->bias, fuel_);
    }
    return entry->second;
  }

  u64 read_word(u64 address) const {
    const auto word = process_.word_at(address);
    if (!word) throw Damaged{};
    return *word;
  }

  Position follow(const dwarf::FrameRules& rules, const Position& callee) {
    const auto registers = rules.caller_of(callee.registers, [this](u64 at) { return read_word(at); }, fuel_);
    // Only a signal handler can be on another stack than its caller.
    if (!rules.is_signal_frame && registers[stack_pointer] <= callee.registers[stack_pointer]) throw Damaged{};
    return {registers, !rules.is_signal_frame, callee.is_guess};
  }

  bool holds_return_address(u64 slot) {
    fuel_.burn();
    const auto word = process_.word_at(slot);
    if (!word || !process_.allows(*word - 1, emu::Access::execute)) return false;
    const auto [entry, is_new] = follows_call_.try_emplace(*word);
    if (is_new) entry->second = process_.follows_call(*word);
    return entry->second;
  }

  std::optional<Position> improvise(const Position& callee) {
    const auto return_through = [&](u64 slot, u64 saved_rbp, bool is_guess) {
      Position caller{callee.registers, true, callee.is_guess || is_guess};
      caller.registers[program_counter] = read_word(slot);
      caller.registers[stack_pointer] = slot + word_size;
      caller.registers[frame_pointer] = saved_rbp;
      return caller;
    };
    const u64 rsp = callee.registers[stack_pointer];
    const u64 rbp = callee.registers[frame_pointer];
    if (!callee.is_after_call && holds_return_address(rsp)) return return_through(rsp, rbp, false);
    if (rbp >= rsp && holds_return_address(rbp + word_size))
      return return_through(rbp + word_size, read_word(rbp), false);
    for (u64 slot = rsp; slot - rsp < longest_search && slot != process_.memory.stack_start; slot += word_size) {
      if (holds_return_address(slot)) return return_through(slot, rbp, true);
    }
    return std::nullopt;
  }

  const ProcessView& process_;
  dwarf::Fuel fuel_{most_steps};
  std::map<u64, std::optional<dwarf::FrameRules>> rules_;
  std::map<u64, bool> follows_call_;
};

// Lists frames, and folds each run of those whose addresses it has seen before.
class FrameList {
 public:
  FrameList(const ProcessView& process, std::vector<StackFrame>& frames) : process_(process), frames_(frames) {}

  bool is_full() const { return frames_.size() >= most_listed; }

  void add(const Position& position, u64 depth) {
    repeats_ = seen_.insert(position.address()).second ? 0 : repeats_ + 1;
    if (repeats_ <= longest_unfolded) return frames_.push_back(named(position, depth));
    if (repeats_ == longest_unfolded + 1) frames_.resize(frames_.size() - longest_unfolded);
    frames_.back().folded = repeats_;
  }

 private:
  StackFrame named(const Position& position, u64 depth) const {
    StackFrame frame{.depth = depth, .address = position.address(), .is_guess = position.is_guess};
    const Module* const module = process_.module_at(position.code());
    if (!module) return frame;
    const Symbol* const symbol = module->file->symbol_at(position.code() - module->bias);
    frame.module = module->path;
    frame.function = symbol ? symbol->name : "";
    frame.offset = frame.address - module->bias - (symbol ? symbol->range.start : 0);
    frame.line = module->file->line_at(position.code() - module->bias);
    return frame;
  }

  const ProcessView& process_;
  std::vector<StackFrame>& frames_;
  std::set<u64> seen_;
  u64 repeats_ = 0;
};

}  // namespace

Backtrace unwind(const ProcessView& process, const Registers& registers) {
  const Registers& r = registers;
  Position position{{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9, r.r10, r.r11, r.r12, r.r13,
                     r.r14, r.r15, r.rip},
                    false};
  Backtrace backtrace;
  Unwinder unwinder(process);
  FrameList list(process, backtrace.frames);
  for (u64 depth = 0; depth < most_frames && !list.is_full(); ++depth) {
    list.add(position, depth);
    const auto caller = unwinder.caller_of(position);
    if (StackFrame& last = backtrace.frames.back(); last.depth == depth) unwinder.lay_out(last, position, caller);
    if (unwinder.is_exhausted()) break;
    if (!caller || (caller->is_after_call && caller->address() == 0)) return backtrace;
    if (caller->is_after_call && !process.allows(caller->code(), emu::Access::execute)) {
      if (!caller->is_guess) backtrace.bad_return_address = caller->address();
      return backtrace;
    }
    position = *caller;
  }
  backtrace.is_cut_short = true;
  return backtrace;
}

}  // namespace rex64::api
