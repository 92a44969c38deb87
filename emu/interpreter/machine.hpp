// The two machines that perform an instruction's definition.
//
// FastMachine is inlined into handlers and knows only the common case. At anything else (a TLB miss, a fault, an odd
// number) it defers, before it has changed anything, and CarefulMachine performs the same definition from the start.
#pragma once

#include <cstring>
#include <span>

#include "emu/cpu_model.hpp"
#include "emu/decode/decoded.hpp"
#include "emu/fault.hpp"
#include "emu/interpreter/core.hpp"

namespace rex64::emu {

class Surroundings;

// Where execution goes after an instruction.
enum class Flow : u8 {
  next,
  branch,  // To the direct jump's target.
  jump,    // To an address that was computed.
  deferred,
  restart,  // A jump by way of the outer loop, since the flags may now ask for single steps.
  syscall,
  legacy_syscall,
  trap,   // A fault that comes after its instruction.
  pause,  // A repeated string instruction has more to do.
  rest,   // It is done, and has taken long.
};

template <class T>
REX64_INLINE T load_unaligned(const u8* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
REX64_INLINE void store_unaligned(u8* bytes, const T& value) {
  std::memcpy(bytes, &value, sizeof value);
}

// The vocabulary that both machines share.
class MachineBase {
 public:
  Flags flags;

  template <class Source>
  REX64_INLINE static auto read(const Source& source) {
    return source.read();
  }
  template <class Destination>
  REX64_INLINE static void write(const Destination& destination, typename Destination::Value value) {
    destination.write(value);
  }
  template <class Destination>
  REX64_INLINE static void write_if(bool condition, const Destination& destination, typename Destination::Value value) {
    if (condition) destination.write(value);
  }
  REX64_INLINE u64 gpr(Gpr number) const { return core_.cpu.gpr[number]; }
  // Without a host branch, since programs use CMOV where a branch would be mispredicted.
  template <class T>
  REX64_INLINE static T select(bool condition, T if_true, T if_false) {
    return REX64_UNPREDICTABLE(condition) ? if_true : if_false;
  }

  // A hint: it changes nothing that the guest can see.
  REX64_INLINE void expect_return(u64 address) { core_.expected_returns[++core_.call_depth] = address; }

  REX64_INLINE Core& core() const { return core_; }
  REX64_INLINE CpuState& cpu() const { return core_.cpu; }  // Not for rip or the status flags.
  REX64_INLINE Flow flow() const { return flow_; }

 protected:
  REX64_INLINE MachineBase(Core& core, Flags initial_flags) : flags(initial_flags), core_(core) {}

  Core& core_;
  Flow flow_ = Flow::next;
};

// One of the two below, or the native tier's Recorder, for which values are symbols and only `select` can choose.
template <class M>
concept Machine = requires { M::is_careful; };

// What an operand in memory asks for.
struct MemoryAccess {
  u64 address;
  u32 size;
  Access access;
  u32 misaligned_bits = 0;
  bool is_on_stack = false;  // It goes through SS, which has a fault of its own for non-canonical addresses.
};

class FastMachine : public MachineBase {
 public:
  static constexpr bool is_careful = false;

  REX64_INLINE FastMachine(Core& core, const Record& record, i64 budget, Flags initial_flags)
      : MachineBase(core, initial_flags), record_(record), budget_(budget) {}

  // Hands the instruction to the careful machine. Return at once, with nothing changed.
  REX64_INLINE void defer() { flow_ = Flow::deferred; }
  [[nodiscard]] REX64_INLINE bool defer_if(bool condition) {
    if (condition) [[unlikely]]
      defer();
    return condition;
  }
  REX64_INLINE void raise(Trap /*trap*/, Cause /*cause*/ = Cause::none) { defer(); }
  REX64_INLINE bool has_deferred() const { return flow_ == Flow::deferred; }

  REX64_INLINE u8* locate(const MemoryAccess& request) {
    const u64 address = opaque(request.address);
    if (address & request.misaligned_bits) [[unlikely]] {
      defer();
      return nullptr;
    }
    u8* const place = core_.tlb.find(address, request.size, request.access);
    if (!place) [[unlikely]]
      defer();
    return place;
  }

  REX64_INLINE void branch(bool is_taken = true) {
    if (is_taken) flow_ = Flow::branch;
  }

  // A jump can fault, so it comes before the instruction's other effects, which follow only if it returns true.
  [[nodiscard]] REX64_INLINE bool jump(u64 address) {
    const std::size_t slot = JumpTable::slot(address);
    if (core_.jumps.address_at(slot) != address) [[unlikely]] {
      defer();
      return false;
    }
    budget_ = opaque(budget_ - record_.cost);
    if (budget_ < 0) [[unlikely]] {
      defer();
      return false;
    }
    flow_ = Flow::jump;
    const EntryPoint& point = core_.jumps.point_at(opaque(slot));
    target_ = core_.records->offset_by(point.offset);
    budget_ += point.position;
    return true;
  }

  // All that follows a jump waits for the target's record, and a target arrives late: through the TLB, from the stack
  // or a table. These two go on from a guess, which is at hand early, and leave it to a host branch to check.
  [[nodiscard]] REX64_INLINE bool jump_as_before(u64 address) {
    const u64 before = record_.spare_word();
    if (opaque(before) == address) return jump(before);
    record_.set_spare_word(address);
    return jump(address);
  }
  [[nodiscard]] REX64_INLINE bool return_to(u64 address) {
    const u8 depth = core_.call_depth;
    if (!jump(guessed(address, core_.expected_returns[depth]))) return false;
    core_.call_depth = depth - 1;
    return true;
  }

  REX64_INLINE const Record* jump_target() const { return target_; }
  REX64_INLINE i64 budget_after_jump() const { return budget_; }

 private:
  const Record& record_;
  i64 budget_;
  const Record* target_ = nullptr;
};

// Faults leave it as a thrown Fault. Rare instructions are plain functions of it and of their Decoded form.
class CarefulMachine : public MachineBase {
 public:
  static constexpr bool is_careful = true;

  CarefulMachine(Core& core, u64 branch_target) : MachineBase(core, core.flags), target_(branch_target) {}

  [[noreturn]] static void raise(Trap trap, Cause cause = Cause::none, u32 error_code = 0);
  static constexpr bool has_deferred() { return false; }

  // An operand that crosses pages gets a buffer, which commit() writes back.
  u8* locate(const MemoryAccess& request);
  void commit() {
    if (!pending_store_[0].empty()) scatter(buffers_[1].data(), pending_store_);
    core_.flags = flags;
  }

  void branch(bool is_taken = true);
  bool jump(u64 address);
  bool jump_as_before(u64 address) { return jump(address); }
  bool return_to(u64 address) {
    --core_.call_depth;
    return jump(address);
  }
  void leave(Flow flow) { flow_ = flow; }
  void trap_afterwards(Trap trap) {
    flow_ = Flow::trap;
    trap_ = trap;
  }
  u64 target() const { return target_; }
  Trap trap() const { return trap_; }

  // The rest is for plain functions.
  using MachineBase::read;
  using MachineBase::write;

  u32 rflags() const { return (cpu().rflags & ~flag::status) | flags.status(); }
  void set_rflags(u32 bits);  // Only the bits that user mode may change.
  CpuModel model() const;
  Surroundings& surroundings() const;

  // The address of the memory operand, with its segment's base. A gather's has no index; add each lane's through
  // `extra`, which counts before the address size cuts the sum.
  u64 address_of(const Decoded& instruction, u64 extra = 0) const;
  u64 segment_base(Segment segment) const;
  // The memory operand, or its first `size` bytes, with its alignment rule.
  MemoryAccess operand_access(const Decoded& instruction, u32 size, Access access) const;

  // A general register, an immediate, or up to 8 bytes of memory; zero-extended from the operand's size.
  u64 read(const Decoded& instruction, int position);
  void write(const Decoded& instruction, int position, u64 value);
  void set_gpr(u8 number, u32 size, u64 value) const;

  // Of up to a page, and all or nothing.
  void check(const MemoryAccess& request);
  void load(const MemoryAccess& request, u8* bytes);
  void store(const MemoryAccess& request, const u8* bytes);
  // The host's view of an access, cut at the end of the page.
  std::span<u8> view(const MemoryAccess& request);

  template <class T>
  T load(u64 address, bool is_on_stack = false) {
    T value;
    load({address, sizeof(T), Access::read, 0, is_on_stack}, reinterpret_cast<u8*>(&value));
    return value;
  }
  template <class T>
  void store(u64 address, const T& value, bool is_on_stack = false) {
    store({address, sizeof(T), Access::write, 0, is_on_stack}, reinterpret_cast<const u8*>(&value));
  }
  template <class T>
  T load_operand(const Decoded& instruction) {
    T value;
    load(operand_access(instruction, sizeof(T), Access::read), reinterpret_cast<u8*>(&value));
    return value;
  }
  template <class T>
  void store_operand(const Decoded& instruction, const T& value) {
    store(operand_access(instruction, sizeof(T), Access::write), reinterpret_cast<const u8*>(&value));
  }

 private:
  using Pieces = std::array<std::span<u8>, 2>;  // An access, split at the page boundary.

  Pieces translate(const MemoryAccess& request);
  static void gather(const Pieces& pieces, u8* bytes);
  static void scatter(const u8* bytes, const Pieces& pieces);

  u64 target_;
  Trap trap_ = Trap::breakpoint;
  Pieces pending_store_{};
  std::array<std::array<u8, sizeof(VectorRegister)>, 2> buffers_;  // One for reading and one for writing.
};

}  // namespace rex64::emu
