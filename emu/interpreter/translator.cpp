#include "emu/interpreter/translator.hpp"

#include "emu/decode/disassemble.hpp"
#include "emu/interpreter/simplify.hpp"
#include "emu/isa/integer/branch.hpp"
#include "emu/isa/integer/move.hpp"
#include "emu/isa/lanes.hpp"
#include "emu/isa/refuse.hpp"

namespace rex64::emu {
namespace {

constexpr u8 no_register = MemoryAddress::no_register;

bool has_segment_base(const MemoryAddress& memory) { return memory.segment >= Segment::fs; }

// The size of an 80-bit float also offers the sizes 8 and 2, so rows list its form first.
u64 size_bits(const Operand& operand) { return operand.size <= sizeof(VectorRegister) ? operand.size : 0; }

u64 offered_by(const Decoded& instruction, const Operand& operand) {
  switch (operand.kind) {
    case OperandKind::none:
    case OperandKind::x87:  // Its number is in the opcode.
      return pattern::absent;
    case OperandKind::gpr:
      return pattern::gpr | size_bits(operand);
    case OperandKind::xmm:
      return pattern::xmm;
    case OperandKind::ymm:
      return pattern::ymm;
    case OperandKind::mmx:
      return pattern::mmx;
    case OperandKind::memory: {
      const MemoryAddress& memory = instruction.memory;
      if (memory.is_gathered) return 0;
      const bool has_own_base = memory.base != no_register || instruction.address_size == 4;
      const bool is_unindexed = memory.index == no_register && !(has_segment_base(memory) && has_own_base);
      return pattern::memory | (is_unindexed ? pattern::unindexed : 0) | size_bits(operand);
    }
    case OperandKind::immediate: {
      const bool fits = instruction.operand_size < 8 || i64(instruction.immediate) == i32(instruction.immediate);
      return pattern::constant | (fits ? pattern::narrow : 0);
    }
    case OperandKind::target:
      return pattern::constant;
    default:
      return 0;
  }
}

u64 offered_by(const Decoded& instruction) {
  if (instruction.is_far) return 0;
  u64 bits = pattern::operand_size(instruction.operand_size % 16);
  for (u32 i = 0; i < pattern::operand_count; ++i)
    bits |= pattern::at(i, offered_by(instruction, instruction.operands[i]));
  return bits;
}

// The position of the memory operand, or -1.
int memory_position(const Decoded& instruction) {
  for (int i = 0; i < int{pattern::operand_count}; ++i) {
    if (instruction.operands[i].kind == OperandKind::memory) return i;
  }
  return -1;
}

// Whether the instruction would do the same with a copy of its memory operand. BT reaches beyond its operand.
bool can_load_first(const Decoded& instruction, int position) {
  const bool reaches_further =
      instruction.mnemonic == ZYDIS_MNEMONIC_BT && instruction.operands[1].kind == OperandKind::gpr;
  return !instruction.operands[position].is_written && !reaches_further;
}

// The form that loads `size` bytes into a scratch register, zero-extended.
template <class Addressing>
const Form& scratch_load(u32 size, bool is_vector) {
  if (!is_vector) {
    return with_width(size, []<class T>(T) -> const Form& { return form_of<Load<T, Addressing>>; });
  }
  if (size == 32) return form_of<Op<Move, Ymm<Lanes<u8, 32>>, Mem<Lanes<u8, 32>, Addressing>>>;
  if (size == 16) return form_of<Op<Move, Xmm<Lanes<u8, 16>>, Mem<Lanes<u8, 16>, Addressing>>>;
  return with_width(size, []<class T>(T) -> const Form& { return form_of<Op<Move, VexXmm<T>, Mem<T>>>; });
}

void set_slot(Record& record, int position, u8 slot) {
  if (position < std::ssize(record.slots)) {
    record.slots[position] = slot;
  } else {
    record.immediate = slot;
  }
}

const Form& refusal(DecodeStatus status) {
  switch (status) {
    case DecodeStatus::too_long:
      return plain_form<refuse<Trap::general_protection, Cause::bad_operand>, true>;
    case DecodeStatus::privileged:
      return plain_form<refuse<Trap::general_protection, Cause::privileged>, true>;
    case DecodeStatus::unsupported:
      return plain_form<refuse<Trap::invalid_opcode, Cause::unsupported>, true>;
    default:
      return plain_form<refuse<Trap::invalid_opcode, Cause::undefined>, true>;
  }
}

}  // namespace

// The records of the block that is being translated.
class Translator::Block {
 public:
  Block(Record* records, Origin* origins) : records_(records), origins_(origins) {}

  u32 size() const { return size_; }
  u32 instruction_count() const { return position_; }
  bool has_ended() const { return size_ > 0 && origins_[size_ - 1].form->ends_block; }

  // A record that prepares an operand for the instruction, or that only leaves the block.
  Record& add_helper(const Form& form, const Decoded& instruction) {
    origins_[size_] = {instruction.address, &form, 0, instruction.length, position_, position_};
    return records_[size_++] = {.handler = form.handler};
  }

  // The record that completes the instruction.
  Record& add(const Form& form, const Decoded& instruction) {
    Record& record = add_helper(form, instruction);
    origins_[size_ - 1].retired = ++position_;
    record.cost = position_;
    return record;
  }

  void skip_instruction() { ++position_; }

  void add_exit(u64 address) { add_helper(form_of<Op<Branch, Target>>, {.address = address}).cost = Record::unlinked; }

  // The operand fields of a record.
  void add_operands(Record& record, const Decoded& instruction) {
    for (int i = 0; i < int{pattern::operand_count}; ++i) {
      const Operand& operand = instruction.operands[i];
      switch (operand.kind) {
        case OperandKind::gpr:
          set_slot(record, i, slot::gpr(operand.number) + operand.is_high_byte);
          break;
        case OperandKind::xmm:
        case OperandKind::ymm:
          set_slot(record, i, slot::vector(operand.number));
          break;
        case OperandKind::mmx:
          set_slot(record, i, slot::mmx(operand.number));
          break;
        case OperandKind::immediate:
          record.immediate = static_cast<i32>(instruction.immediate);
          break;
        case OperandKind::target:
          record.cost = Record::unlinked;
          origins_[size_ - 1].target_distance = static_cast<i32>(instruction.immediate - instruction.next_address());
          break;
        default:
          break;
      }
    }
  }

  // The address fields for the memory operand. What does not fit one record goes through the scratch address.
  Record address_fields(const Decoded& instruction) {
    const MemoryAddress& memory = instruction.memory;
    const auto slot_of = [](u8 number) { return number == no_register ? slot::zero : slot::gpr(number); };
    Record fields{.displacement = memory.displacement,
                  .base = slot_of(memory.base),
                  .index = slot_of(memory.index),
                  .shift = memory.shift};
    const bool is_short = instruction.address_size == 4;
    if (is_short || (has_segment_base(memory) && memory.index != no_register && memory.base != no_register)) {
      Record& sum = add_helper(is_short ? form_of<LoadAddress<u32>> : form_of<LoadAddress<u64>>, instruction);
      copy_address(fields, sum);
      sum.slots[0] = slot::scratch_address;
      fields = {.base = slot::scratch_address, .index = slot::zero};
    }
    if (has_segment_base(memory)) {
      if (fields.base != slot::zero) fields.index = fields.base;
      fields.base = memory.segment == Segment::fs ? slot::fs_base : slot::gs_base;
    }
    fields.misaligned_bits = memory.alignment - 1;
    return fields;
  }

  static void copy_address(const Record& from, Record& to) {
    to.displacement = from.displacement;
    to.base = from.base;
    to.index = from.index;
    to.shift = from.shift;
    to.misaligned_bits = from.misaligned_bits;
  }

  // Flags that a later instruction replaces, before anything can read them, fault or leave, are not computed.
  void drop_dead_flags() {
    bool are_live = true;
    for (u32 i = size_; i-- > 0;) {
      const Form*& form = origins_[i].form;
      if (!are_live && form->without_flags) form = form->without_flags;
      if (form->flag_use == FlagUse::replaces) are_live = false;
      if (form->flag_use == FlagUse::needs || form->can_fault) are_live = true;
    }
  }

 private:
  Record* records_;
  Origin* origins_;
  u32 size_ = 0;
  u8 position_ = 0;
};

void Translator::add_plain(Block& block, const Form& form, const Decoded& instruction) {
  Record& record = block.add(form, instruction);
  block.add_operands(record, instruction);
  record.displacement = reinterpret_cast<std::uintptr_t>(&plain_instructions_.emplace_back(instruction));
}

void Translator::add_instruction(Block& block, Decoded& instruction) {
  if (does_nothing(instruction)) return block.skip_instruction();
  simplify(instruction);

  const u64 offered = offered_by(instruction);
  const int position = memory_position(instruction);
  const Form* form = catalog_.find(instruction.mnemonic, offered);
  const bool is_loaded_first = !form && position >= 0 && (pattern::of(position, offered) & pattern::sizes) != 0 &&
                               can_load_first(instruction, position);
  if (is_loaded_first)
    form = catalog_.find(instruction.mnemonic, offered | pattern::at(position, pattern::any_register));
  if (!form) {
    form = catalog_.find_plain(instruction.mnemonic);
    return add_plain(block, form ? *form : refusal(DecodeStatus::unsupported), instruction);
  }

  const Record address = position >= 0 ? block.address_fields(instruction) : Record{};
  u8 scratch = 0;
  if (is_loaded_first) {
    const bool is_vector = (pattern::of(position, form->needs) & pattern::gpr) == 0;
    const u32 size = instruction.operands[position].size;
    Record& load = block.add_helper(
        address.index == slot::zero ? scratch_load<Based>(size, is_vector) : scratch_load<Indexed>(size, is_vector),
        instruction);
    Block::copy_address(address, load);
    load.slots[0] = scratch = is_vector ? slot::scratch_vector : slot::scratch;
  }

  Record& record = block.add(*form, instruction);
  block.add_operands(record, instruction);
  if (position >= 0 && !is_loaded_first) {
    Block::copy_address(address, record);
  } else {
    if (is_loaded_first) set_slot(record, position, scratch);
    const bool is_call = instruction.mnemonic == ZYDIS_MNEMONIC_CALL;
    record.displacement = is_call ? instruction.next_address() : instruction.immediate;
  }
  if (instruction.is_x87) {
    record.x87_opcode = (instruction.opcode & 7) << 8 | instruction.modrm;
    record.set_spare_word(instruction.address);
  }
}

Translation Translator::translate(std::span<const u8> bytes, u64 address, BlockKind kind, Record* records,
                                  Origin* origins) {
  Block block(records, origins);
  const u32 most = kind == BlockKind::full ? max_instructions : 1;
  bool is_careful = kind == BlockKind::one_careful;
  u32 used = 0;
  while (!block.has_ended() && block.instruction_count() < most) {
    Decoded instruction;
    const DecodeStatus status = decoder_.decode(bytes.subspan(used), address + used, instruction);
    if (status == DecodeStatus::needs_more_bytes) break;
    if (status != DecodeStatus::ok) {
      add_plain(block, refusal(status), {.address = address + used});
      used = std::min<std::size_t>(used + max_instruction_length, bytes.size());
      break;
    }
    // Only the careful machine checks that a direct jump's target is canonical.
    is_careful |= instruction.operands[0].kind == OperandKind::target && !is_canonical(instruction.immediate);
    used += instruction.length;
    add_instruction(block, instruction);
  }
  if (used == 0) return {};
  if (!block.has_ended()) block.add_exit(address + used);

  block.drop_dead_flags();
  for (u32 i = 0; i < block.size(); ++i) records[i].handler = is_careful ? run_carefully : origins[i].form->handler;
  if (joins_records()) join_records(records, origins);
  return {block.size(), block.instruction_count(), used};
}

void Translator::join_records(Record* records, const Origin* origins) {
  std::array<const Form*, max_records> forms;
  u32 count = 0;
  do {
    forms[count] = origins[count].form;
    if (records[count].handler != forms[count]->handler) return;  // The block is for the careful machine.
  } while (!forms[count++]->ends_block);
  superinstructions_->choose_handlers(std::span(forms).first(count), records);
}

}  // namespace rex64::emu
