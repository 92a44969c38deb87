// The back end for AArch64 hosts.
#pragma once

#include "emu/native/aarch64/vector_writer.hpp"
#include "emu/native/assembling.hpp"

namespace rex64::emu::native::aarch64 {

class A64BackEnd final : public Assembling<a64::Assembler, asmjit::Arch::kAArch64> {
 public:
  A64BackEnd(Frame& frame, Core& core) : Assembling(frame, core) {}

  u8 frame_register() const override { return frame_base.id(); }
  std::span<const u8> temporaries() const override { return temporary_registers; }
  Place home(Gpr guest) const override { return Place::reg(guest); }

  void start(const u8* address) override;
  u32 instruction_count() const override { return as_.offset() / sizeof(u32); }
  std::span<const u8> finish() override;
  void bind(Label label) override;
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
  // The second look of look_up(), which lies out of the way.
  struct SecondLook {
    asmjit::Label start;
    asmjit::Label found;
    Label miss;
    u8 address;
  };

  a64::Mem operand_at(Place place, u32 size, const Gp& spare);
  Gp read(u8 size, Place from, const Gp& spare);
  Gp read_or_zero(u8 size, Place from, const Gp& spare);
  Gp read_extended(u8 size, u8 from_size, Place from, bool is_signed, const Gp& spare);
  static Gp work_register(u8 size, Place to);
  void deliver(u8 size, Place to, const Gp& value);

  void add_constant(const Gp& to, const Gp& from, i64 value);
  void combine(Operation operation, u8 size, const Gp& to, Place a, Place b);
  void shift(Operation operation, u8 size, const Gp& to, const Gp& value, Place count);
  void count(Operation operation, u8 size, const Gp& to, const Gp& value);

  a64::CondCode compare(const Comparison& comparison);
  void compare_wide(Comparison::Of of, u8 size, const Gp& a, Place b);
  void compare_narrow(const Comparison& comparison);
  void compare_product(u8 size, Place a, Place b);
  Gp find_slot(u8 spare, const AddressSum& address);
  void branch(a64::CondCode condition, Label target);

  void move_host_registers(InstId general, InstId vector);
  void load_guest(const asmjit::Label& constants);
  void store_guest();

  std::vector<SecondLook> second_looks_;
  VectorRows vector_rows_;
  VectorFacts vector_facts_;
  std::vector<Literal> literals_;
};

}  // namespace rex64::emu::native::aarch64
