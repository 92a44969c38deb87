// Registers, the ways in and out, the TLB and jumps.
#include "emu/native/x86_64/back_end.hpp"

namespace rex64::emu::native {

namespace x86 = asmjit::x86;
namespace Inst = x86::Inst;

namespace {

constexpr std::array<u8, 3> temporary_registers{rcx, rdx, rbx};
constexpr x86::Gpq budget = x86::r15;
constexpr std::array<x86::Gpq, 6> callee_saved{x86::rbx, x86::rbp, x86::r12, x86::r13, x86::r14, x86::r15};

// Compilers use these most.
constexpr std::array<std::pair<Gpr, u8>, 10> guests_in_registers{{{rax, rsi},
                                                                  {rdx, rdi},
                                                                  {rcx, rbp},
                                                                  {rsi, r8},
                                                                  {rdi, r9},
                                                                  {rbx, r10},
                                                                  {rbp, r11},
                                                                  {rsp, r12},
                                                                  {r8, r13},
                                                                  {r12, r14}}};

constexpr auto homes = [] {
  std::array<Place, 16> places{};
  for (const auto& [guest, host] : guests_in_registers) places[guest] = {Place::Kind::reg, host};
  i64 offset = offsetof(Frame, registers);
  for (Place& place : places) {
    if (place.kind == Place::Kind::none) place = {Place::Kind::slot, rsp, std::exchange(offset, offset + 8)};
  }
  return places;
}();

}  // namespace

std::unique_ptr<BackEnd> make_x86_64_back_end(Frame& frame, Core& core) {
  return std::make_unique<X86BackEnd>(frame, core);
}

std::span<const u8> X86BackEnd::temporaries() const { return temporary_registers; }

Place X86BackEnd::home(Gpr guest) const { return homes[guest]; }

void X86BackEnd::store_guest() {
  for (u8 i = 0; i < 16; ++i) {
    move(8, Place::memory(rsp, offset_of(&core_.cpu.gpr[i])), homes[i]);
    as_.vmovaps(in_frame(&core_.cpu.ymm[i], 32), x86::ymm(i));
  }
  as_.vzeroupper();
  as_.mov(in_frame(&core_.budget), budget);

  const asmjit::Label done = as_.newLabel();
  as_.cmp(in_frame(&frame_.computes_floats, 1), 0);
  as_.je(done);
  as_.stmxcsr(in_frame(&core_.cpu.mxcsr, 4));
  as_.mov(x86::eax, in_frame(&core_.cpu.mxcsr, 4));
  as_.xor_(x86::eax, in_frame(&frame_.host_float_control, 4));
  as_.test(x86::eax, ~0x3f);  // Exception flags may stay raised.
  as_.jz(done);
  as_.ldmxcsr(in_frame(&frame_.host_float_control, 4));
  as_.bind(done);
}

void X86BackEnd::load_guest() {
  const asmjit::Label has_mode = as_.newLabel();
  as_.cmp(in_frame(&frame_.computes_floats, 1), 0);
  as_.je(has_mode);
  as_.ldmxcsr(in_frame(&core_.cpu.mxcsr, 4));
  as_.bind(has_mode);
  as_.mov(budget, in_frame(&core_.budget));
  for (u8 i = 0; i < 16; ++i) move(8, homes[i], Place::memory(rsp, offset_of(&core_.cpu.gpr[i])));

  // Intel's processors run SSE slowly once an upper half has been written, even with zeroes.
  const auto upper_half = [this](u8 i) { return in_frame(&core_.cpu.ymm[i].bytes[16], 16); };
  const asmjit::Label has_upper_halves = as_.newLabel();
  as_.vmovaps(x86::xmm0, upper_half(0));
  for (u8 i = 1; i < 16; ++i) as_.vorps(x86::xmm0, x86::xmm0, upper_half(i));
  as_.vptest(x86::xmm0, x86::xmm0);
  as_.jnz(has_upper_halves);
  for (u8 i = 0; i < 16; ++i) as_.vmovaps(x86::xmm(i), in_frame(&core_.cpu.ymm[i], 16));
  as_.jmp(x86::rcx);
  as_.bind(has_upper_halves);
  for (u8 i = 0; i < 16; ++i) as_.vmovaps(x86::ymm(i), in_frame(&core_.cpu.ymm[i], 32));
  as_.jmp(x86::rcx);
}

const u8* X86BackEnd::write_doors(Dispatcher dispatcher, void* context) {
  const asmjit::Label resume = as_.newLabel();
  for (const x86::Gpq& each : callee_saved) as_.push(each);
  as_.push(x86::rax);  // Aligns the stack.
  as_.mov(x86::rax, asmjit::Imm(&frame_));
  as_.mov(x86::ptr(x86::rax, offsetof(Frame, host_stack)), x86::rsp);
  as_.stmxcsr(x86::ptr(x86::rax, offsetof(Frame, host_float_control)));
  as_.mov(x86::rax, x86::rdi);
  as_.bind(resume);
  as_.mov(x86::rcx, x86::rax);
  as_.mov(x86::rax, asmjit::Imm(&frame_));
  as_.lea(x86::rsp, x86::ptr(x86::rax, frame_bias));
  load_guest();

  way_out_ = here();
  as_.mov(x86::ecx, x86::eax);
  store_guest();
  as_.mov(x86::rsp, in_frame(&frame_.host_stack));
  as_.mov(x86::rdi, asmjit::Imm(context));
  as_.mov(x86::esi, x86::ecx);
  as_.mov(x86::rax, asmjit::Imm(std::bit_cast<std::uintptr_t>(dispatcher)));
  as_.call(x86::rax);
  as_.test(x86::rax, x86::rax);
  as_.jnz(resume);
  as_.pop(x86::rax);
  for (std::size_t i = callee_saved.size(); i-- > 0;) as_.pop(callee_saved[i]);
  as_.ret();
  return way_out_;
}

void X86BackEnd::leave(u32 site, bool through_cell) {
  as_.mov(x86::eax, site);
  through_cell ? as_.jmp(in_frame(&frame_.cells[site])) : as_.jmp(asmjit::Imm(way_out_));
}

void X86BackEnd::find_slot(u8 address) {
  static_assert(Tlb::entry_count * page_size == u64{1} << 32);
  as_.shrx(x86::eax, x86::gpd(address), x86::esp);
}

void X86BackEnd::prefetch(u8 temporary, const AddressSum& address) {
  add_up(4, Place::reg(temporary), address);
  find_slot(temporary);
  as_.and_(x86::gpd(temporary), page_size - 1);
  as_.add(x86::gpq(temporary), by_scratch(core_.tlb.frames()));
  as_.prefetcht0(x86::ptr(x86::gpq(temporary)));
}

void X86BackEnd::translate(u8 pointer, const AddressSum& address, u32 size, Access access, Label miss) {
  const x86::Gpq offset = x86::gpq(pointer);
  add_up(8, Place::reg(pointer), address);
  find_slot(pointer);
  as_.sub(offset, by_scratch(core_.tlb.pages(access)));
  as_.cmp(offset, page_size - size);
  as_.emit(Inst::kIdJa, operand_for(miss));
  as_.add(offset, by_scratch(core_.tlb.frames()));
}

void X86BackEnd::translate_page(u8 pointer, u64 page, Access access, Label miss) {
  const u32 slot = Tlb::slot(page);
  Place wanted = Place::constant(static_cast<i64>(page));
  if (wanted.value != static_cast<i32>(wanted.value)) load(8, scratch, std::exchange(wanted, scratch));
  as_.emit(Inst::kIdCmp, in_frame(core_.tlb.pages(access) + slot), sized(wanted, 8));
  as_.emit(Inst::kIdJne, operand_for(miss));
  as_.mov(x86::gpq(pointer), in_frame(core_.tlb.frames() + slot));
}

void X86BackEnd::jump(Label target) { as_.emit(Inst::kIdJmp, operand_for(target)); }

void X86BackEnd::jump_if(const Comparison& comparison, Label target) {
  as_.emit(Inst::jccFromCond(compare(comparison)), operand_for(target));
}

// The call puts back the word that is popped before it.
void X86BackEnd::call(Label target) {
  as_.pop(x86::rax);
  as_.emit(Inst::kIdCall, operand_for(target));
}

void X86BackEnd::transfer(Transfer kind, u8 code) {
  if (kind == Transfer::jump) {
    as_.jmp(x86::gpq(code));
  } else if (kind == Transfer::call) {
    as_.pop(x86::rax);
    as_.call(x86::gpq(code));
  } else {
    as_.push(x86::gpq(code));
    as_.ret();
  }
}

std::optional<u32> X86BackEnd::redirect(const u8* end, const u8* target) const {
  return static_cast<u32>(target - end);
}

void X86BackEnd::look_up(u8 code, u8 address, Label miss) {
  const SecondLook& second = second_looks_.emplace_back(SecondLook{as_.newLabel(), as_.newLabel(), miss, address});
  as_.movzx(x86::eax, x86::gpw(address));
  as_.add(x86::eax, x86::eax);
  as_.cmp(x86::gpq(address), by_scratch(&frame_.table.entries()->address));
  as_.jne(second.start);
  as_.bind(second.found);
  as_.mov(x86::gpq(code), by_scratch(&frame_.table.entries()->code));
}

std::span<const u8> X86BackEnd::finish() {
  for (const SecondLook& second : second_looks_) {
    as_.bind(second.start);
    as_.add(x86::eax, 2);
    as_.cmp(x86::gpq(second.address), by_scratch(&frame_.table.entries()->address));
    as_.je(second.found);
    jump(second.miss);
  }
  second_looks_.clear();
  return Assembling::finish();
}

void X86BackEnd::charge(u32 instructions, std::optional<Label> spent) {
  as_.sub(budget, instructions);
  if (spent) as_.emit(Inst::kIdJl, operand_for(*spent));
}

}  // namespace rex64::emu::native
