// The rules, one function for each family of instructions.
#include "tests/differential/undefined.hpp"

#include <bit>
#include <cmath>
#include <cstddef>

#include "tests/differential/save_image.hpp"

namespace rex64::differential {
namespace {

namespace flag = emu::flag;

constexpr u16 x87_c0 = 0x100, x87_c1 = 0x200, x87_c2 = 0x400, x87_c3 = 0x4000;

template <class T>
void copy_bits(u64 mask, T from, T& to) {
  to ^= (to ^ from) & mask;
}

bool is_shift(const Instruction& instruction) {
  return instruction.is_any_of({ZYDIS_MNEMONIC_SHL, ZYDIS_MNEMONIC_SHR, ZYDIS_MNEMONIC_SAR});
}
bool is_double_shift(const Instruction& instruction) {
  return instruction.is_any_of({ZYDIS_MNEMONIC_SHLD, ZYDIS_MNEMONIC_SHRD});
}
bool is_rotate(const Instruction& instruction) {
  return instruction.is_any_of({ZYDIS_MNEMONIC_ROL, ZYDIS_MNEMONIC_ROR, ZYDIS_MNEMONIC_RCL, ZYDIS_MNEMONIC_RCR});
}
bool is_estimate(const Instruction& instruction) {
  return instruction.is_any_of({ZYDIS_MNEMONIC_RCPPS, ZYDIS_MNEMONIC_RCPSS, ZYDIS_MNEMONIC_RSQRTPS,
                                ZYDIS_MNEMONIC_RSQRTSS, ZYDIS_MNEMONIC_VRCPPS, ZYDIS_MNEMONIC_VRCPSS,
                                ZYDIS_MNEMONIC_VRSQRTPS, ZYDIS_MNEMONIC_VRSQRTSS});
}
bool is_transcendental(const Instruction& instruction) {
  return instruction.is_any_of({ZYDIS_MNEMONIC_FSIN, ZYDIS_MNEMONIC_FCOS, ZYDIS_MNEMONIC_FSINCOS, ZYDIS_MNEMONIC_FPTAN,
                                ZYDIS_MNEMONIC_FPATAN, ZYDIS_MNEMONIC_F2XM1, ZYDIS_MNEMONIC_FYL2X,
                                ZYDIS_MNEMONIC_FYL2XP1});
}
bool reads_surroundings(const Instruction& instruction) {
  return instruction.is_any_of({ZYDIS_MNEMONIC_CPUID, ZYDIS_MNEMONIC_RDTSC, ZYDIS_MNEMONIC_RDTSCP,
                                ZYDIS_MNEMONIC_RDRAND, ZYDIS_MNEMONIC_XGETBV});
}

// Orders the numbers of one sign, so that neighbours differ by one.
i128 rank(const emu::X87Register& value) { return i128{value.sign_and_exponent} << 63 | (value.significand << 1 >> 1); }

class Judge {
 public:
  Judge(const SingleCase& single, const Outcome& emulator, Outcome& cpu)
      : test_(single.test), instruction_(single.instruction), emulator_(emulator), cpu_(cpu) {}

  void accept() {
    if (has_other_fault()) cpu_ = emulator_;
    if (cpu_.has_faulted()) return accept_partial_work();

    if (is_shift(instruction_) || is_double_shift(instruction_) || is_rotate(instruction_)) return accept_shift();
    accept_flags(possibly_undefined_flags(instruction_), emulator_, cpu_);
    if (instruction_.is_x87()) accept_undefined_conditions();
    if (is_transcendental(instruction_)) accept_transcendental();
    if (is_estimate(instruction_)) accept_estimate();
    if (reads_surroundings(instruction_)) accept_results();
    if (instruction_.mnemonic == ZYDIS_MNEMONIC_BSWAP && instruction_.operand_width == 16) accept_results();
    if (instruction_.name().find("xsave") != std::string_view::npos) accept_mxcsr_mask();
  }

 private:
  const Operand& operand(u32 i) const { return instruction_.operands[i]; }
  u64 address_of(const Operand& op) const { return linear_address(instruction_, op, test_.cpu); }

  void accept_memory(u64 address, u64 size) {
    for (u64 i = 0; i < size; ++i) {
      if (const u64 at = address + i - test_.data_base; at < window_size) cpu_.data[at] = emulator_.data[at];
    }
  }

  void accept_results() {
    for (const Operand& op : instruction_.all_operands()) {
      if (!(op.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)) continue;
      if (is_gpr(op)) write_gpr(cpu_.cpu, op.reg.value, read_gpr(emulator_.cpu, op.reg.value));
      if (is_memory(op)) accept_memory(address_of(op), op.size / 8);
    }
  }

  // Whether the emulator, having changed nothing, reports a fault that another processor would.
  bool has_other_fault() const {
    if (!emulator_.has_faulted() || emulator_.cpu != test_.cpu || emulator_.data != test_.data) return false;
    // Intel demands alignment here, and AMD does not.
    if (instruction_.meta.isa_set == ZYDIS_ISA_SET_SHA && is_memory(operand(1)) && address_of(operand(1)) % 16 != 0) {
      return emulator_.ended_with(emu::Trap::general_protection);
    }
    // AMD reads further up the stack before it refuses a far return to the kernel's code.
    if (instruction_.is_far_branch() && cpu_.ended_with(emu::Trap::page_fault) && cpu_.cpu == test_.cpu) return true;
    // A pending x87 exception and a bad address have the same priority.
    const bool has_bad_address = std::ranges::any_of(instruction_.all_operands(), [&](const Operand& op) {
      return is_memory(op) && (address_of(op) - test_.data_base > window_size - op.size / 8 ||
                               (op.size == 128 && address_of(op) % 16 != 0));
    });
    // So have a bad address and the other faults of a save area: its alignment and its header.
    const bool is_save_area = instruction_.operand_count > 0 && operand(0).size >= 8 * 512;
    return (cpu_.ended_with(emu::Trap::x87_exception) || (is_save_area && cpu_.has_faulted())) &&
           (has_bad_address || emulator_.ended_with(emu::Trap::alignment_check));
  }

  void accept_shift() {
    const Operand& amount = operand(is_double_shift(instruction_) ? 2 : 1);
    const u32 width = operand(0).size;
    const u32 count = (is_gpr(amount) ? test_.cpu.gpr[emu::rcx] : amount.imm.value.u) & (width == 64 ? 63 : 31);
    if (count == 0) return;
    u32 flags = count == 1 ? 0 : flag::overflow;
    if (!is_rotate(instruction_)) flags |= flag::adjust;
    if (is_shift(instruction_) && count >= width) flags |= flag::carry;
    if (is_double_shift(instruction_) && count > width) {
      flags = flag::status;
      accept_results();
    }
    accept_flags(flags, emulator_, cpu_);
  }

  void accept_undefined_conditions() {
    constexpr std::array conditions{x87_c0, x87_c1, x87_c2, x87_c3};
    for (u32 i = 0; i < conditions.size(); ++i) {
      if (instruction_.fpu_flags->undefined >> i & 1) accept_x87_status(conditions[i]);
    }
  }

  void accept_x87_status(u16 bits) { copy_bits(bits, emulator_.cpu.x87.status, cpu_.cpu.x87.status); }

  // Intel promises less than 1 ulp when rounding to nearest, and less than 1.5 otherwise.
  void accept_transcendental() {
    accept_x87_status(x87_c1);
    for (u32 i = 0; i < 2; ++i) {
      const u32 slot = (cpu_.cpu.x87.top + i) % 8;
      const emu::X87Register& ours = emulator_.cpu.x87.registers[slot];
      emu::X87Register& theirs = cpu_.cpu.x87.registers[slot];
      const i128 distance = rank(ours) - rank(theirs);
      const bool is_nan = (theirs.sign_and_exponent & 0x7fff) == 0x7fff && theirs.significand << 1 != 0;
      if (!is_nan && distance >= -2 && distance <= 2) theirs = ours;
    }
  }

  // Each processor is within 1.5 * 2^-12 of the truth.
  void accept_estimate() {
    using Lanes = std::array<float, 8>;
    emu::VectorRegister& result = cpu_.cpu.ymm[index_of(operand(0).reg.value)];
    const auto ours = std::bit_cast<Lanes>(emulator_.cpu.ymm[index_of(operand(0).reg.value)]);
    const auto theirs = std::bit_cast<Lanes>(result);
    const u32 count = instruction_.name().ends_with("ss") ? 1 : operand(0).size / 32;
    for (u32 i = 0; i < count; ++i) {
      // An estimate by the smallest normal number may be flushed to zero.
      const bool is_flushed = theirs[i] == 0 && ours[i] != 0;
      const double ratio = double{ours[i]} / (is_flushed ? std::copysign(0x1p-126, theirs[i]) : theirs[i]);
      if (ratio > 1 - 0x3p-12 && ratio < 1 + 0x3p-12) std::memcpy(&result.bytes[4 * i], &ours[i], 4);
    }
  }

  // AMD has one more bit in MXCSR, and says so in the mask.
  void accept_mxcsr_mask() { accept_memory(address_of(operand(0)) + offsetof(SaveImage, mxcsr_mask) + 2, 1); }

  // An instruction of several accesses may make them in any order, and may have made some when it faults.
  void accept_partial_work() {
    if (instruction_.is_repeated()) accept_flags(flag::status, emulator_, cpu_);
    const bool is_wide = std::ranges::any_of(instruction_.all_operands(), [](const Operand& op) {
      return is_memory(op) && op.size > 64 && op.element_type == ZYDIS_ELEMENT_TYPE_STRUCT;
    });
    if (is_wide || instruction_.is_far_branch() || instruction_.mnemonic == ZYDIS_MNEMONIC_ENTER) {
      cpu_.data = emulator_.data;
      if (emulator_.ended_with(emu::Trap::page_fault) && cpu_.ending) cpu_.ending->address = emulator_.ending->address;
    }
  }

  const Case& test_;
  const Instruction& instruction_;
  const Outcome& emulator_;
  Outcome& cpu_;
};

}  // namespace

u32 possibly_undefined_flags(const Instruction& instruction) {
  const bool may_shift_all_out = is_shift(instruction) && instruction.operands[0].size < 32;
  return instruction.cpu_flags->undefined | (may_shift_all_out ? flag::carry : 0);
}

bool has_loose_result(const Instruction& instruction) {
  const bool needs_32_bits = is_double_shift(instruction) || instruction.mnemonic == ZYDIS_MNEMONIC_BSWAP;
  return is_estimate(instruction) || is_transcendental(instruction) || reads_surroundings(instruction) ||
         (needs_32_bits && instruction.operand_width == 16);
}

void accept_flags(u32 flags, const Outcome& emulator, Outcome& cpu) {
  copy_bits(flags, emulator.cpu.rflags, cpu.cpu.rflags);
}

void accept_x87_conditions(const Outcome& emulator, Outcome& cpu) {
  copy_bits(x87_c0 | x87_c1 | x87_c2 | x87_c3, emulator.cpu.x87.status, cpu.cpu.x87.status);
}

// Some processors keep the last instruction's opcode and addresses only while an exception is pending.
void accept_x87_pointers(const Outcome& emulator, Outcome& cpu) {
  emu::X87State& x87 = cpu.cpu.x87;
  if (x87.has_pending_exception()) return;
  x87.last_opcode = emulator.cpu.x87.last_opcode;
  x87.last_instruction = emulator.cpu.x87.last_instruction;
  x87.last_operand = emulator.cpu.x87.last_operand;
}

// For sequences, whose faulting instruction is not known: a pending x87 exception may come before a bad address.
void accept_fault_order(const Outcome& emulator, Outcome& cpu) {
  const bool is_same_state = emulator.cpu == cpu.cpu && emulator.data == cpu.data;
  if (is_same_state && cpu.ended_with(emu::Trap::x87_exception) && emulator.ended_with(emu::Trap::page_fault))
    cpu = emulator;
}

void accept_undefined(const SingleCase& single, const Outcome& emulator, Outcome& cpu) {
  Judge(single, emulator, cpu).accept();
}

}  // namespace rex64::differential
