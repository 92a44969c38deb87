// The back end for x86-64 hosts that have AVX2, BMI2 and FMA.
#pragma once

#include <asmjit/x86.h>

#include "emu/native/assembling.hpp"

namespace rex64::emu::native {

// RSP points into the frame and never moves, RAX is the back end's own, and R15 is the budget. Ten guest registers and
// three temporaries take the rest. The guest's vector registers and MXCSR are the host's.
class X86BackEnd final : public Assembling<asmjit::x86::Assembler, asmjit::Arch::kX64> {
 public:
  X86BackEnd(Frame& frame, Core& core) : Assembling(frame, core) {}

  u8 frame_register() const override { return rsp; }
  std::span<const u8> temporaries() const override;
  Place home(Gpr guest) const override;

  std::span<const u8> finish() override;
  const u8* write_doors(Dispatcher dispatcher, void* context) override;
  void leave(u32 site, bool through_cell) override;

  void move(u8 size, Place to, Place from) override;
  void extend(u8 size, Place to, u8 from_size, Place from, bool is_signed) override;
  void compute(Operation operation, u8 size, Place to, Place a, Place b) override;
  void add_up(u8 size, Place to, const AddressSum& sum) override;
  void add_with_carry(u8 size, Place to, Place a, Place b, Place carry) override;
  void set_if(u8 size, Place to, const Comparison& comparison) override;
  void select(u8 size, Place to, const Comparison& comparison, Place yes, Place no) override;

  void translate(u8 pointer, const AddressSum& address, u32 size, Access access, Label miss) override;
  void translate_page(u8 pointer, u64 page, Access access, Label miss) override;

  void prefetch(u8 temporary, const AddressSum& address) override;

  void jump(Label target) override;
  void jump_if(const Comparison& comparison, Label target) override;
  void call(Label target) override;
  std::optional<u32> redirect(const u8* end, const u8* target) const override;
  void look_up(u8 code, u8 address, Label miss) override;
  void transfer(Transfer kind, u8 code) override;
  void charge(u32 instructions, std::optional<Label> spent) override;

  bool can_compute_floats(u32 mxcsr) const override;
  VectorSupport vector_support(const Decoded& instruction) override;
  void vector(const Decoded& instruction, const VectorOperands& operands, Label give_up) override;

 private:
  // RSP is this far into the frame. SHRX then takes it for the number of bits in a page offset, which saves an
  // instruction at each look at the TLB.
  static constexpr i32 frame_bias = std::countr_zero(page_size);
  static constexpr Place scratch{Place::Kind::reg, rax};

  // The second look of look_up(), which lies out of the way.
  struct SecondLook {
    asmjit::Label start;
    asmjit::Label found;
    Label miss;
    u8 address;
  };
  struct VectorRow {
    bool is_known = false;
    VectorSupport support{};
    asmjit::InstId id = 0;
  };

  static asmjit::x86::Gp sized(u8 number, u8 size);
  static asmjit::Operand sized(Place place, u8 size);
  asmjit::x86::Mem in_frame(const auto* member, u32 size = 8) const {
    return asmjit::x86::ptr(asmjit::x86::rsp, offset_of(member) - frame_bias, size);
  }
  asmjit::x86::Mem by_scratch(const auto* array) const {
    return asmjit::x86::qword_ptr(asmjit::x86::rsp, asmjit::x86::rax, 3, offset_of(array) - frame_bias);
  }

  void load(u8 size, Place to_register, Place from);
  static Place work_register(u8 size, Place to, Place still_needed = {});
  void deliver(u8 size, Place to, Place work);
  asmjit::x86::CondCode compare(const Comparison& comparison);
  void combine(asmjit::InstId id, u8 size, Place to, Place a, Place b);
  void shift(Operation operation, u8 size, Place to, Place value, Place count);
  void use_rdx(Operation operation, u8 size, Place to, Place a, Place b);

  void find_slot(u8 address);
  void store_guest();
  void load_guest();
  const VectorRow& vector_row(u16 mnemonic);
  static std::size_t vector_operands(const Decoded& instruction, const VectorOperands& places,
                                     std::span<asmjit::Operand, 4> operands);

  std::vector<SecondLook> second_looks_;
  std::vector<VectorRow> vector_rows_;  // By mnemonic.
};

}  // namespace rex64::emu::native
