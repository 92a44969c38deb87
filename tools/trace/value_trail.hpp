// Follows a value back in time, from one instruction that passed it on to the one before.
#pragma once

#include "format.hpp"
#include "kept_step.hpp"

namespace rex64::trace {

// Some bytes of a register or of memory.
struct Holder {
  std::optional<u32> register_number{};  // As the bits of Instruction::registers_read count them.
  u64 start = 0;                         // An address, or an offset in the register.
  u64 size = sizeof(u64);
};

struct Trail {
  enum class End {
    instruction,  // The oldest of the steps made the value.
    kernel,       // It came with the syscall or signal at `at`.
    never_set,    // It is what `holder` started with.
    lost,         // The trail is too long, or goes past the history.
  };

  std::vector<KeptStep> steps{};  // The latest first.
  End end = End::lost;
  Moment at{};
  Holder holder{};
  bool is_of_number = false;  // Such as the index that was added to a sound pointer.
};

// The search stands in for the machine's observer, and moves it in time.
class ValueTrail final : Observer {
 public:
  // `bad_address` is where a pointer led. Without one, the value is a number.
  ValueTrail(Machine& machine, History& history, std::optional<u64> bad_address)
      : machine_(machine), history_(history), bad_address_(bad_address) {}
  ValueTrail(const ValueTrail&) = delete;
  ValueTrail& operator=(const ValueTrail&) = delete;
  ~ValueTrail() override { machine_.observe(nullptr); }

  // Of the registers that were added up to a bad address, the one to blame.
  std::optional<Holder> culprit_among(u32 registers, std::span<const u64, 16> values);
  // From where the machine stands.
  Trail follow(Holder holder);

 private:
  void on_step(const Step& step) override;
  void on_task(const TaskEvent& event) override;
  void on_present() override { machine_.pause(); }

  std::optional<u64> last_writer_of_register(u32 number);
  std::optional<KeptStep> go_before(u64 step);
  void replay(u64 from, u64 to);
  std::optional<Holder> source_of(const Step& step, Holder holder);
  bool is_sound_pointer(u64 value) const;

  Machine& machine_;
  History& history_;
  std::optional<u64> bad_address_;
  // Arithmetic makes a new number, except on its way from a variable into an address.
  bool is_part_of_address_ = false;

  // What a replay looks for, and the latest that it has found.
  int tid_ = 0;
  std::optional<u32> wanted_register_;
  u64 wanted_value_ = 0;
  std::optional<KeptStep> found_;
  std::optional<TaskEvent> birth_;
  InstructionCache<u32> registers_written_;
};

std::array<u64, 16> general_registers(const Registers& registers);

}  // namespace rex64::trace
