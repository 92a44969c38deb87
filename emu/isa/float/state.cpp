// Saving and restoring MXCSR and whole register files.
#include "emu/float/control.hpp"
#include "emu/isa/float/rows.hpp"
#include "emu/save_area.hpp"

namespace rex64::emu::simd {
namespace {

struct LoadMxcsr {
  static void run(Machine auto& m, auto from) {
    const u32 value = m.read(from);
    if (value & ~mxcsr::defined) return m.raise(Trap::general_protection, Cause::bad_operand);
    m.cpu().mxcsr = value;
  }
};

struct StoreMxcsr {
  static void run(Machine auto& m, auto to) { m.write(to, m.cpu().mxcsr); }
};

// A copy of the first `size` bytes of the operand.
class Area {
 public:
  Area(CarefulMachine& m, const Decoded& instruction, u32 size, u32 alignment, Access access)
      : m_(m), place_(m.operand_access(instruction, size, access)) {
    place_.misaligned_bits = alignment - 1;
    m.check(place_);
    MemoryAccess reading = place_;
    reading.access = Access::read;
    m.load(reading, bytes_.data());
  }

  FxsaveArea legacy() { return whole().first<fxsave_area_size>(); }
  XsaveArea whole() { return bytes_; }
  void store() { m_.store(place_, bytes_.data()); }

 private:
  CarefulMachine& m_;
  MemoryAccess place_;
  std::array<u8, xsave_area_size> bytes_{};
};

u64 requested_components(CarefulMachine& m) { return m.cpu().gpr[rax] & xsave_components(m.model()); }

// The area ends with its header unless it is to hold the upper halves of the YMM registers.
Area extended_area(CarefulMachine& m, const Decoded& instruction, Access access) {
  const bool has_avx = requested_components(m) & component::avx;
  return {m, instruction, has_avx ? xsave_area_size : fxsave_area_size + 64, 64, access};
}

template <Pointers pointers>
void save_legacy(CarefulMachine& m, const Decoded& instruction) {
  Area area(m, instruction, fxsave_area_size, 16, Access::write);
  fxsave(m.cpu(), area.legacy(), pointers);
  area.store();
}

template <Pointers pointers>
void restore_legacy(CarefulMachine& m, const Decoded& instruction) {
  Area area(m, instruction, fxsave_area_size, 16, Access::read);
  if (!fxrstor(m.cpu(), area.legacy(), pointers)) CarefulMachine::raise(Trap::general_protection, Cause::bad_operand);
}

template <auto save, Pointers pointers>
void save_extended(CarefulMachine& m, const Decoded& instruction) {
  Area area = extended_area(m, instruction, Access::write);
  save(m.cpu(), area.whole(), requested_components(m), pointers);
  area.store();
}

template <Pointers pointers>
void restore_extended(CarefulMachine& m, const Decoded& instruction) {
  Area area = extended_area(m, instruction, Access::read);
  if (!xrstor(m.cpu(), area.whole(), requested_components(m), pointers)) {
    CarefulMachine::raise(Trap::general_protection, Cause::bad_operand);
  }
}

constexpr Instruction state_rows[] = {
    {ZYDIS_MNEMONIC_LDMXCSR, forms<Op<LoadMxcsr, Mem<u32>>>},
    {ZYDIS_MNEMONIC_VLDMXCSR, forms<Op<LoadMxcsr, Mem<u32>>>},
    {ZYDIS_MNEMONIC_STMXCSR, forms<Op<StoreMxcsr, MutableMem<u32>>>},
    {ZYDIS_MNEMONIC_VSTMXCSR, forms<Op<StoreMxcsr, MutableMem<u32>>>},
    {ZYDIS_MNEMONIC_FXSAVE, plain<save_legacy<Pointers::segmented>>},
    {ZYDIS_MNEMONIC_FXSAVE64, plain<save_legacy<Pointers::flat>>},
    {ZYDIS_MNEMONIC_FXRSTOR, plain<restore_legacy<Pointers::segmented>>},
    {ZYDIS_MNEMONIC_FXRSTOR64, plain<restore_legacy<Pointers::flat>>},
    {ZYDIS_MNEMONIC_XSAVE, plain<save_extended<xsave, Pointers::segmented>>},
    {ZYDIS_MNEMONIC_XSAVE64, plain<save_extended<xsave, Pointers::flat>>},
    {ZYDIS_MNEMONIC_XSAVEOPT, plain<save_extended<xsave, Pointers::segmented>>},
    {ZYDIS_MNEMONIC_XSAVEOPT64, plain<save_extended<xsave, Pointers::flat>>},
    {ZYDIS_MNEMONIC_XSAVEC, plain<save_extended<xsavec, Pointers::segmented>>},
    {ZYDIS_MNEMONIC_XSAVEC64, plain<save_extended<xsavec, Pointers::flat>>},
    {ZYDIS_MNEMONIC_XRSTOR, plain<restore_extended<Pointers::segmented>>},
    {ZYDIS_MNEMONIC_XRSTOR64, plain<restore_extended<Pointers::flat>>},
};

}  // namespace

void add_state(Catalog& catalog) { catalog.add(state_rows); }

}  // namespace rex64::emu::simd
