#include "emu/isa/integer/segment.hpp"

#include "emu/isa/integer/forms.hpp"

namespace rex64::emu {
namespace {

struct Descriptor {
  u16 selector;
  u32 rights;  // As LAR gives them.
  u32 limit;
  bool is_writable;
};

constexpr u16 code_32 = 0x23;
constexpr u16 data = 0x2b;
constexpr u16 code_64 = 0x33;
constexpr u16 privilege_bits = 3;

// The descriptors that user mode can use. The last one's limit is the processor's number.
constexpr Descriptor descriptors[] = {
    {code_32, 0xcffb00, 0xffff'ffff, false},
    {data, 0xcff300, 0xffff'ffff, true},
    {code_64, 0xaffb00, 0xffff'ffff, false},
    {0x7b, 0x40f500, 0, false},
};

const Descriptor* find_descriptor(u16 selector) {
  const auto* const found = std::ranges::find(descriptors, selector | privilege_bits, &Descriptor::selector);
  return found == std::end(descriptors) ? nullptr : found;
}

[[noreturn]] void refuse_selector(u16 selector) {
  CarefulMachine::raise(Trap::general_protection, Cause::bad_operand, selector & ~privilege_bits);
}

// We stay in 64-bit mode.
void check_code_selector(u16 selector) {
  if (selector == code_32) CarefulMachine::raise(Trap::invalid_opcode, Cause::unsupported);
  if (selector != code_64) refuse_selector(selector);
}

u64 load_value(CarefulMachine& m, u64 address, u32 size, bool is_on_stack) {
  u64 value = 0;
  m.load({address, size, Access::read, 0, is_on_stack}, reinterpret_cast<u8*>(&value));
  return value;
}

u64 stack_item(CarefulMachine& m, const Decoded& instruction, u32 index) {
  return load_value(m, m.cpu().gpr[rsp] + index * instruction.operand_size, instruction.operand_size, true);
}

struct FarPointer {
  u64 offset;
  u16 selector;
};

FarPointer load_far_pointer(CarefulMachine& m, const Decoded& instruction) {
  const u64 address = m.address_of(instruction);
  const bool is_on_stack = instruction.memory.segment == Segment::ss;
  return {load_value(m, address, instruction.operand_size, is_on_stack),
          m.load<u16>(address + instruction.operand_size, is_on_stack)};
}

void move_segment(CarefulMachine& m, const Decoded& instruction) {
  const auto& [to, from, third, fourth] = instruction.operands;
  if (to.kind == OperandKind::segment) return load_segment(m, Segment{to.number}, m.read(instruction, 1));
  if (from.kind != OperandKind::segment) m.raise(Trap::general_protection, Cause::privileged);
  m.write(instruction, 0, m.cpu().selectors[from.number]);
}

void push_segment(CarefulMachine& m, const Decoded& instruction) {
  const u64 selector = m.cpu().selectors[instruction.operands[0].number];
  const u32 size = instruction.operand_size;
  m.store({m.cpu().gpr[rsp] - size, size, Access::write, 0, true}, reinterpret_cast<const u8*>(&selector));
  m.cpu().gpr[rsp] -= size;
}

template <Segment segment>
void load_segment_and_offset(CarefulMachine& m, const Decoded& instruction) {
  const FarPointer pointer = load_far_pointer(m, instruction);
  load_segment(m, segment, pointer.selector);
  m.write(instruction, 0, pointer.offset);
}

void jump_far(CarefulMachine& m, const Decoded& instruction) {
  const FarPointer pointer = load_far_pointer(m, instruction);
  check_code_selector(pointer.selector | privilege_bits);
  m.jump(pointer.offset);
}

void call_far(CarefulMachine& m, const Decoded& instruction) {
  jump_far(m, instruction);
  with_width(instruction.operand_size, [&]<class T>(T) {
    const std::array frame{T(instruction.next_address()), T{code_64}};
    m.store(m.cpu().gpr[rsp] - sizeof frame, frame, true);
    m.cpu().gpr[rsp] -= sizeof frame;
  });
}

void return_far(CarefulMachine& m, const Decoded& instruction) {
  const u64 target = stack_item(m, instruction, 0);
  check_code_selector(stack_item(m, instruction, 1));
  m.jump(target);
  m.cpu().gpr[rsp] += 2 * instruction.operand_size + static_cast<u16>(instruction.immediate);
}

void return_from_interrupt(CarefulMachine& m, const Decoded& instruction) {
  if (m.rflags() & flag::nested_task) m.raise(Trap::general_protection, Cause::bad_operand);
  std::array<u64, 5> frame{};
  for (u32 i = 0; i < frame.size(); ++i) frame[i] = stack_item(m, instruction, i);
  const auto [target, code_selector, rflags, stack_pointer, stack_selector] = frame;
  check_code_selector(code_selector);
  if (static_cast<u16>(stack_selector) != data) refuse_selector(stack_selector);
  m.jump(target);
  m.set_rflags(instruction.operand_size == 2 ? (m.rflags() & ~0xffff) | rflags : rflags);
  m.cpu().gpr[rsp] = stack_pointer;
  m.leave(Flow::restart);
}

void set_zero_flag(CarefulMachine& m, bool value) {
  m.flags.set_status((m.flags.status() & ~flag::zero) | (value ? flag::zero : 0));
}

// LAR and LSL.
template <u32 Descriptor::* field>
void read_descriptor(CarefulMachine& m, const Decoded& instruction) {
  const Descriptor* const descriptor = find_descriptor(m.read(instruction, 1));
  if (descriptor) m.write(instruction, 0, descriptor->*field);
  set_zero_flag(m, descriptor != nullptr);
}

// VERR and VERW.
template <Access access>
void verify_segment(CarefulMachine& m, const Decoded& instruction) {
  const Descriptor* const descriptor = find_descriptor(m.read(instruction, 0));
  set_zero_flag(m, descriptor && (access == Access::read || descriptor->is_writable));
}

// Linux answers these itself, with fixed values, on processors that keep them from user mode.
template <u64 base>
void store_table_register(CarefulMachine& m, const Decoded& instruction) {
  std::array<u8, 10> limit_and_base{};
  store_unaligned(&limit_and_base[2], base);
  m.store_operand(instruction, limit_and_base);
}

template <u32 value>
void store_system_word(CarefulMachine& m, const Decoded& instruction) {
  m.write(instruction, 0, value);
}

template <u64 CpuState::* base>
void read_base(CarefulMachine& m, const Decoded& instruction) {
  m.write(instruction, 0, m.cpu().*base);
}

template <u64 CpuState::* base>
void write_base(CarefulMachine& m, const Decoded& instruction) {
  const u64 value = m.read(instruction, 0);
  if (!is_canonical(value)) m.raise(Trap::general_protection, Cause::non_canonical);
  m.cpu().*base = value;
}

constexpr Instruction segments[] = {
    {ZYDIS_MNEMONIC_MOV, plain<move_segment>},
    {ZYDIS_MNEMONIC_PUSH, plain<push_segment>},
    {ZYDIS_MNEMONIC_LSS, plain<load_segment_and_offset<Segment::ss>>},
    {ZYDIS_MNEMONIC_LFS, plain<load_segment_and_offset<Segment::fs>>},
    {ZYDIS_MNEMONIC_LGS, plain<load_segment_and_offset<Segment::gs>>},
    {ZYDIS_MNEMONIC_JMP, plain_exit<jump_far>},
    {ZYDIS_MNEMONIC_CALL, plain_exit<call_far>},
    {ZYDIS_MNEMONIC_RET, plain_exit<return_far>},
    {ZYDIS_MNEMONIC_IRET, plain_exit<return_from_interrupt>},
    {ZYDIS_MNEMONIC_IRETD, plain_exit<return_from_interrupt>},
    {ZYDIS_MNEMONIC_IRETQ, plain_exit<return_from_interrupt>},
    {ZYDIS_MNEMONIC_LAR, plain<read_descriptor<&Descriptor::rights>>},
    {ZYDIS_MNEMONIC_LSL, plain<read_descriptor<&Descriptor::limit>>},
    {ZYDIS_MNEMONIC_VERR, plain<verify_segment<Access::read>>},
    {ZYDIS_MNEMONIC_VERW, plain<verify_segment<Access::write>>},
    {ZYDIS_MNEMONIC_SGDT, plain<store_table_register<0xffff'ffff'fffe'0000>>},
    {ZYDIS_MNEMONIC_SIDT, plain<store_table_register<0xffff'ffff'ffff'0000>>},
    {ZYDIS_MNEMONIC_SLDT, plain<store_system_word<0>>},
    {ZYDIS_MNEMONIC_STR, plain<store_system_word<0x40>>},
    {ZYDIS_MNEMONIC_SMSW, plain<store_system_word<0x8005'0033>>},
    {ZYDIS_MNEMONIC_RDFSBASE, plain<read_base<&CpuState::fs_base>>},
    {ZYDIS_MNEMONIC_RDGSBASE, plain<read_base<&CpuState::gs_base>>},
    {ZYDIS_MNEMONIC_WRFSBASE, plain<write_base<&CpuState::fs_base>>},
    {ZYDIS_MNEMONIC_WRGSBASE, plain<write_base<&CpuState::gs_base>>},
};

}  // namespace

void load_segment(CarefulMachine& m, Segment segment, u16 selector) {
  const bool is_null = selector <= privilege_bits;
  if (segment == Segment::ss ? selector != data : !is_null && !find_descriptor(selector)) refuse_selector(selector);
  m.cpu().selectors[static_cast<int>(segment)] = selector;
  if (segment == Segment::fs) m.cpu().fs_base = 0;
  if (segment == Segment::gs) m.cpu().gs_base = 0;
}

void add_segment_instructions(Catalog& catalog) { catalog.add(segments); }

}  // namespace rex64::emu
