// The ways between the host's code and compiled code.
#include "emu/native/aarch64/back_end.hpp"

namespace rex64::emu::native::aarch64 {
namespace {

namespace SysReg = a64::Predicate::SysReg;

// A frame record, X19 to X28, and D8 to D15.
constexpr i32 host_frame_size = (2 + 10 + 8) * 8;

a64::Mem in_core(std::size_t offset) { return a64::ptr(core_base, static_cast<i32>(offset)); }
a64::Mem guest_register(u8 number) { return in_core(offsetof(Core, cpu.gpr) + number * sizeof(u64)); }
a64::Mem guest_vector(u8 number) { return in_core(offsetof(Core, cpu.ymm) + number * sizeof(VectorRegister)); }

void read_float_flags(a64::Assembler& as) {
  as.mrs(scratch, SysReg::kFPSR);
  as.mov(second_scratch.w(), fpsr_overflow | fpsr_inexact);
  as.and_(scratch.w(), scratch.w(), second_scratch.w());
  as.ldr(second_scratch.w(), in_core(offsetof(Core, cpu.mxcsr)));
}

}  // namespace

void read_mxcsr(a64::Assembler& as) {
  read_float_flags(as);
  as.orr(scratch.w(), second_scratch.w(), scratch.w(), a64::lsl(1));
}

// To or from the host's stack.
void A64BackEnd::move_host_registers(InstId general, InstId vector) {
  i32 offset = 0;
  for (u32 i = 19; i < 29; i += 2) as_.emit(general, a64::x(i), a64::x(i + 1), a64::ptr(a64::sp, offset += 16));
  for (u32 i = 8; i < 16; i += 2) as_.emit(vector, a64::d(i), a64::d(i + 1), a64::ptr(a64::sp, offset += 16));
}

void A64BackEnd::load_guest(const asmjit::Label& constants) {
  // Writing FPSR is slow, so it keeps the flags that MXCSR has anyway.
  const asmjit::Label has_no_other_flags = as_.newLabel();
  read_float_flags(as_);
  as_.bic(scratch.w(), scratch.w(), second_scratch.w(), a64::lsr(1));
  as_.cbz(scratch.w(), has_no_other_flags);
  as_.msr(SysReg::kFPSR, a64::xzr);
  as_.bind(has_no_other_flags);

  as_.adr(scratch, constants);
  for (i32 i = 0; i < std::ssize(constant::all); i += 2)
    as_.ldp(constant::all[i].home, constant::all[i + 1].home, a64::ptr(scratch, 16 * i));
  as_.ldr(budget, in_core(offsetof(Core, budget)));
  for (u8 i = 0; i < guest_count; i += 2) as_.ldp(a64::x(i), a64::x(i + 1), guest_register(i));
  for (u8 i = 0; i < guest_count; ++i) as_.ldr(xmm(i), guest_vector(i));
}

void A64BackEnd::store_guest() {
  as_.str(budget, in_core(offsetof(Core, budget)));
  for (u8 i = 0; i < guest_count; i += 2) as_.stp(a64::x(i), a64::x(i + 1), guest_register(i));
  for (u8 i = 0; i < guest_count; ++i) as_.str(xmm(i), guest_vector(i));
  as_.mov(a64::w1, scratch.w());  // The site, as the dispatcher's argument.
  read_mxcsr(as_);
  as_.str(scratch.w(), in_core(offsetof(Core, cpu.mxcsr)));
}

// The base registers are callee-saved, so they outlast the dispatcher.
const u8* A64BackEnd::write_doors(Dispatcher dispatcher, void* context) {
  const asmjit::Label resume = as_.newLabel();
  const asmjit::Label constants = as_.newLabel();
  const asmjit::Label done = as_.newLabel();
  const a64::Mem host_float_control = a64::ptr(frame_base, offsetof(Frame, host_float_control));

  as_.stp(a64::x29, a64::x30, a64::ptr_pre(a64::sp, -host_frame_size));
  as_.mov(a64::x29, a64::sp);
  move_host_registers(Inst::kIdStp, Inst::kIdStp_v);
  as_.mov(frame_base, asmjit::Imm(&frame_));
  as_.mov(core_base, asmjit::Imm(&core_));
  as_.mov(readable_pages, asmjit::Imm(core_.tlb.pages(Access::read)));
  as_.mov(writable_pages, asmjit::Imm(core_.tlb.pages(Access::write)));
  as_.mov(page_frames, asmjit::Imm(core_.tlb.frames()));
  as_.mrs(scratch, SysReg::kFPCR);
  as_.str(scratch, host_float_control);
  as_.cbz(scratch, resume);
  as_.msr(SysReg::kFPCR, a64::xzr);

  as_.bind(resume);
  const Gp code = a64::x(temporary_registers.front());
  as_.mov(code, a64::x0);
  load_guest(constants);
  as_.br(code);

  way_out_ = here();
  store_guest();
  as_.mov(a64::x0, asmjit::Imm(context));
  as_.mov(scratch, asmjit::Imm(std::bit_cast<std::uintptr_t>(dispatcher)));
  as_.blr(scratch);
  as_.cbnz(a64::x0, resume);

  as_.ldr(scratch, host_float_control);
  as_.cbz(scratch, done);
  as_.msr(SysReg::kFPCR, scratch);
  as_.bind(done);
  move_host_registers(Inst::kIdLdp, Inst::kIdLdp_v);
  as_.ldp(a64::x29, a64::x30, a64::ptr_post(a64::sp, host_frame_size));
  as_.ret(a64::x30);

  as_.align(asmjit::AlignMode::kData, 16);
  as_.bind(constants);
  for (const Constant& each : constant::all) as_.embedUInt64(each.word, 2);
  return way_out_;
}

void A64BackEnd::leave(u32 site, bool through_cell) {
  as_.mov(scratch.w(), site);
  if (!through_cell) return jump({.code = way_out_});
  const Gp code = a64::x(temporary_registers.front());
  as_.ldr(code, reach(as_, frame_base, offset_of(&frame_.cells[site]), sizeof(u64), code));
  as_.br(code);
}

}  // namespace rex64::emu::native::aarch64
