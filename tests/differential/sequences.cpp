// Programs are nested conditions, loops, calls and pushes, so they always end and their addresses stay near the data.
#include "tests/differential/sequences.hpp"

#include <map>

#include "tests/differential/undefined.hpp"
#include "tests/differential/values.hpp"

namespace rex64::differential {
namespace {

// A name that is repeated is drawn more often.
constexpr std::array common_names{"mov",  "mov",    "mov",    "mov",   "mov",    "mov",  "lea", "lea", "add",
                                  "add",  "add",    "sub",    "sub",   "and",    "or",   "xor", "xor", "cmp",
                                  "test", "movzx",  "movzx",  "movsx", "movsxd", "shl",  "shr", "sar", "rol",
                                  "ror",  "imul",   "inc",    "dec",   "neg",    "not",  "adc", "sbb", "setz",
                                  "setb", "setnle", "cmovnz", "cmovl", "cmovbe", "cdqe", "nop", "bt"};
constexpr std::array comparison_names{"cmp", "cmp", "cmp", "cmp", "test", "test", "test", "sub", "add", "and", "dec"};
constexpr std::array common_vector_names{
    "movups",  "movaps",   "movdqu",  "movdqa", "movsd",  "movss",   "movq",   "movd",     "pxor",      "pand",
    "por",     "paddd",    "paddw",   "pshufd", "addsd",  "mulsd",   "subsd",  "addps",    "mulps",     "ucomisd",
    "pcmpeqb", "pmovmskb", "vmovdqu", "vpxor",  "vpaddd", "vpminub", "vmulps", "vpcmpeqb", "vpmovmskb", "vzeroupper"};

// Whether the instruction can go anywhere in a program once its one memory operand is under control.
bool is_self_contained(const Instruction& instruction) {
  const auto is_plain = [](const Operand& op) {
    const ZydisRegisterClass kind = register_class(op);
    const bool is_plain_memory = op.encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM && op.size <= 256 &&
                                 op.element_type != ZYDIS_ELEMENT_TYPE_STRUCT;
    return is_memory(op) ? is_plain_memory : kind != ZYDIS_REGCLASS_SEGMENT;
  };
  constexpr std::array excluded{ZYDIS_CATEGORY_SYSTEM,   ZYDIS_CATEGORY_SYSRET, ZYDIS_CATEGORY_INTERRUPT,
                                ZYDIS_CATEGORY_RDWRFSGS, ZYDIS_CATEGORY_XSAVE,  ZYDIS_CATEGORY_IO};
  const bool may_need_alignment = instruction.meta.isa_set == ZYDIS_ISA_SET_SHA && is_memory(instruction.operands[1]);
  const bool has_far_bit =
      instruction.name().starts_with("bt") && is_memory(instruction.operands[0]) && is_gpr(instruction.operands[1]);
  return std::ranges::all_of(instruction.all_operands(), is_plain) && !has_far_bit && !may_need_alignment &&
         !instruction.is_branch() && !instruction.is_gather() &&
         !(instruction.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) &&
         std::ranges::count(excluded, instruction.meta.category) == 0 && !has_loose_result(instruction) &&
         !instruction.is_any_of({ZYDIS_MNEMONIC_LDMXCSR, ZYDIS_MNEMONIC_VLDMXCSR, ZYDIS_MNEMONIC_FNSTSW});
}

u16 bit(u32 gpr) { return 1 << gpr; }

class Writer {
 public:
  Writer(const Vocabulary& vocabulary, Random& random)
      : vocabulary_(vocabulary), random_(random), values_(random), vector_share_(random.pick({0, 0, 1, 6})) {}

  Sequence write() {
    Sequence sequence;
    Case& test = sequence.test;
    set_up(test);
    block(random_.pick({2, 4, 8, 16}), 0);
    const bool crosses_pages = random_.one_in(4);
    test.set_code(code_base + (crosses_pages ? page_size - random_.below(code_.size() + 1) : 0), code_);
    sequence.undefined_flags = undefined_flags_;
    return sequence;
  }

 private:
  static constexpr u32 deepest = 3;
  static constexpr std::size_t code_limit = 1500;

  void set_up(Case& test) {
    emu::CpuState& cpu = test.cpu;
    cpu = values_.cpu();
    cpu.mxcsr |= emu::CpuState().mxcsr;
    if (random_.one_in(2)) test.data_base = high_data_base;
    for (u64& gpr : cpu.gpr) gpr = values_.integer(random_.pick({32, 64}));
    for (emu::VectorRegister& ymm : cpu.ymm) {
      if (vector_share_ != 0) values_.fill(ymm.bytes, ZYDIS_ELEMENT_TYPE_FLOAT32, random_.pick({32, 64}));
    }
    // Pointers start by the boundary of the two pages, or seldom by the end of the second.
    const auto place = [&] {
      const u64 boundary = test.data_base + (random_.one_in(24) ? window_size : page_size);
      return boundary + 32 * random_.between(-8, 8);
    };
    cpu.gpr[emu::rsp] = place();
    for (u8& pointer : pointers_) {
      pointer = reserve();
      cpu.gpr[pointer] = place();
    }
    index_ = reserve();
    cpu.gpr[index_] = 4 * random_.between(-4, 4);
  }

  u8 free_register() {
    for (;;) {
      if (const u8 gpr = random_.below(16); !(reserved_ & bit(gpr))) return gpr;
    }
  }

  // Random instructions may read a reserved register, but not write it.
  u8 reserve() {
    const u8 gpr = free_register();
    reserved_ |= bit(gpr);
    return gpr;
  }

  void emit(const Encoded& encoded) {
    const Instruction& instruction = encoded.instruction;
    const ZydisAccessedFlags& flags = *instruction.cpu_flags;
    const bool may_keep_flags =
        instruction.meta.category == ZYDIS_CATEGORY_SHIFT || instruction.meta.category == ZYDIS_CATEGORY_ROTATE;
    const bool has_count = (instruction.raw.imm[0].value.u & 31) != 0;
    if (!may_keep_flags || has_count) undefined_flags_ &= ~(flags.modified | flags.set_0 | flags.set_1);
    undefined_flags_ |= possibly_undefined_flags(instruction);
    code_.insert(code_.end(), encoded.bytes.begin(), encoded.bytes.end());
  }

  // The instructions of the program's skeleton, by their opcodes. `reg` is a register or an opcode's extension.
  void emit_plain(u8 byte, u8 low_register = 0, u64 immediate = 0, bool w = false) {
    Fields fields;
    fields.extends_rm = low_register >= 8;
    fields.immediate = immediate;
    emit(encode({.w = w, .byte = u8(byte + low_register % 8), .modrm = {}}, fields).value());
  }
  void emit_on_register(u8 byte, u8 reg, u8 rm, u64 immediate = 0, bool w = true) {
    Fields fields;
    fields.extends_reg = reg >= 8;
    fields.extends_rm = rm >= 8;
    fields.immediate = immediate;
    emit(encode({.w = w, .byte = byte, .modrm = 0xc0 | reg % 8 << 3 | rm % 8}, fields).value());
  }
  void emit_on_memory(u8 byte, u8 reg, const Address& address, u64 immediate = 0) {
    Fields fields;
    fields.extends_reg = reg >= 8;
    fields.address = address;
    fields.immediate = immediate;
    emit(encode({.w = true, .byte = byte, .modrm = reg % 8 << 3}, fields).value());
  }
  void lea(u8 gpr, const Address& address) { emit_on_memory(0x8d, gpr, address); }
  void add(u8 gpr, i8 amount, bool w = true) { emit_on_register(0x83, 0, gpr, amount, w); }
  void subtract(u8 gpr, i8 amount, bool w = true) { emit_on_register(0x83, 5, gpr, amount, w); }
  void compare(u8 gpr, i8 value, bool w) { emit_on_register(0x83, 7, gpr, value, w); }
  void load_constant(u8 gpr, u32 value) { emit_plain(0xb8, gpr, value); }

  // Makes the instruction that ends at `end` with a 32-bit displacement refer to `target`.
  void link(std::size_t end, std::size_t target) {
    const i32 distance = target - end;
    std::memcpy(&code_[end - sizeof distance], &distance, sizeof distance);
  }
  std::size_t jump() {
    emit_plain(0xe9);
    return code_.size();
  }

  Address data_address() {
    Address address;
    address.base = random_.one_in(4) ? u8{emu::rsp} : random_.pick(pointers_);
    address.displacement = random_.one_in(8) ? random_.between(-200, 200) : 16 * random_.between(-3, 3);
    if (random_.one_in(3)) address.index = index_;
    address.scale_bits = random_.below(4);
    return address;
  }

  bool fits(const Instruction& instruction) const {
    const auto writes_reserved = [&](const Operand& op) {
      return op.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE && is_gpr(op) && reserved_ & bit(index_of(op.reg.value));
    };
    return std::ranges::none_of(instruction.all_operands(), writes_reserved) &&
           !(instruction.cpu_flags->tested & undefined_flags_);
  }

  // Nearly always of 32 or 64 bits, as in compiled code.
  const Form& pick_form(const Vocabulary::Words& words) {
    const auto& forms = random_.pick(words);
    const Form* form = random_.pick(forms);
    for (u32 retry = 0; retry < 2 && form->sample.operand_width < 32; ++retry) form = random_.pick(forms);
    return *form;
  }

  void instruction_from(const Vocabulary::Words& words) {
    for (u32 attempt = 0; attempt < 20; ++attempt) {
      const Form& form = pick_form(words);
      Address address = data_address();
      const Address pointed_to = address;
      // A new pointer, which the instruction may then overwrite.
      const bool has_new_pointer = form.has_memory_operand && random_.one_in(6);
      if (has_new_pointer) address = {.base = free_register()};
      const auto encoded = try_encode(form, random_, address);
      if (!encoded || !is_self_contained(encoded->instruction) || !fits(encoded->instruction)) continue;
      if (has_new_pointer) lea(address.base, pointed_to);
      return emit(*encoded);
    }
  }

  std::size_t conditional_jump() {
    if (!random_.one_in(4)) instruction_from(vocabulary_.comparisons);
    if (random_.one_in(6)) instruction_from(vocabulary_.common);
    for (u32 attempt = 0;; ++attempt) {
      if (attempt == 8) compare(free_register(), 0, true);
      const Encoded encoded = encode(random_.pick(vocabulary_.jumps)->opcodes.front(), {}).value();
      if (!fits(encoded.instruction)) continue;
      emit(encoded);
      return code_.size();
    }
  }

  void condition(u32 depth) {
    std::size_t skip = conditional_jump();
    u32 undefined_when_skipped = undefined_flags_;
    block(3, depth);
    if (random_.one_in(3)) {
      const std::size_t to_end = jump();
      link(std::exchange(skip, to_end), to_end);
      std::swap(undefined_flags_, undefined_when_skipped);
      block(3, depth);
    }
    link(skip, code_.size());
    undefined_flags_ |= undefined_when_skipped;
  }

  void loop(u32 depth) {
    constexpr u8 below = 0x82, not_zero = 0x85, less = 0x8c, greater = 0x8f;
    const u8 counter = reserve();
    const u32 rounds = random_.between(1, 5);
    const bool counts_up = random_.one_in(2);
    const bool w = random_.one_in(2);
    const bool keeps_carry = !counts_up && random_.one_in(2);
    load_constant(counter, counts_up ? 0 : rounds);
    const u32 undefined_at_top = undefined_flags_;
    const std::size_t top = code_.size();
    block(4, depth);
    if (counts_up) {
      random_.one_in(2) ? add(counter, 1, w) : emit_on_register(0xff, 0, counter, 0, w);
      compare(counter, rounds, w);
    } else if (keeps_carry && !(undefined_flags_ & ~undefined_at_top & emu::flag::carry)) {
      emit_on_register(0xff, 1, counter, 0, w);
    } else {
      subtract(counter, 1, w);
    }
    const u8 again = counts_up ? random_.pick({below, less, not_zero}) : random_.pick({greater, not_zero});
    emit(encode({.map = 1, .byte = again, .modrm = {}}, {}).value());
    link(code_.size(), top);
    reserved_ &= ~bit(counter);
  }

  // The function's stores may hit its return address, so it keeps a copy in a register and puts it back.
  void call(u32 depth) {
    std::size_t to_function = 0;
    if (random_.one_in(3)) {
      const u8 target = free_register();
      lea(target, {.base = Address::rip});
      to_function = code_.size();
      emit_on_register(0xff, 2, target);
    } else {
      emit_plain(0xe8);
      to_function = code_.size();
    }
    const std::size_t to_end = jump();
    link(to_function, to_end);
    const u8 copy = reserve();
    emit_on_memory(0x8b, copy, {.base = emu::rsp});
    block(3, depth);
    emit_on_memory(0x89, copy, {.base = emu::rsp});
    reserved_ &= ~bit(copy);
    if (random_.one_in(2)) frame(deepest, 0);
    emit_plain(0xc3);
    link(to_end, code_.size());
  }

  void frame(u32 depth, u32 statements) {
    const u32 saved = random_.between(1, 6);
    const i8 locals = random_.pick({0, 0, 8, 40});
    for (u32 i = 0; i < saved; ++i) emit_plain(0x50, random_.below(16));
    if (locals) subtract(emu::rsp, locals);
    block(statements, depth);
    if (locals) add(emu::rsp, locals);
    for (u32 i = 0; i < saved; ++i) emit_plain(0x58, free_register());
  }

  void step_pointer() {
    const u8 pointer = random_.pick(pointers_);
    const i8 step = random_.pick({16, -16, 32, 8, 1});
    random_.one_in(3) ? lea(pointer, {.base = pointer, .displacement = step}) : add(pointer, step);
  }

  // Stores a register's low byte into the immediate of the next instruction.
  void patch_next_instruction() {
    emit_on_memory(0x88, random_.below(16), {.base = Address::rip});
    const std::size_t store = code_.size();
    add(free_register(), 0);
    link(store, code_.size() - 1);
  }

  void statement(u32 depth) {
    const u32 choice = random_.below(32);
    if (choice < 10 && depth < deepest) {
      if (choice < 5) return condition(depth + 1);
      if (choice < 7) return loop(depth + 1);
      return choice < 8 ? call(depth + 1) : frame(depth + 1, 2);
    }
    if (choice == 10) return random_.one_in(6) ? patch_next_instruction() : step_pointer();
    if (choice == 11) return instruction_from(vocabulary_.all);
    instruction_from(random_.below(8) < vector_share_ ? vocabulary_.common_vector : vocabulary_.common);
  }

  void block(u32 most_statements, u32 depth) {
    if (most_statements == 0) return;
    for (u32 left = random_.between(1, most_statements); left > 0 && code_.size() < code_limit; --left) {
      statement(depth);
    }
  }

  const Vocabulary& vocabulary_;
  Random& random_;
  Values values_;
  u32 vector_share_;  // In eighths.
  Bytes code_;
  u16 reserved_ = bit(emu::rsp);
  std::array<u8, 2> pointers_{};
  u8 index_ = 0;
  u32 undefined_flags_ = 0;
};

}  // namespace

Vocabulary::Vocabulary(std::span<const Form> forms) {
  std::map<std::string_view, std::vector<const Form*>> by_name;
  for (const Form& form : forms) {
    const Instruction& sample = form.sample;
    if (!form.is_in(emu::CpuModel::x86_64_v3)) continue;
    if (is_comparable(form) && is_self_contained(sample)) by_name[sample.name()].push_back(&form);
    if (sample.meta.category == ZYDIS_CATEGORY_COND_BR && sample.raw.imm[0].size == 32) jumps.push_back(&form);
  }
  const auto look_up = [&](std::span<const char* const> names) {
    Words words;
    for (const char* name : names) words.push_back(by_name.at(name));
    return words;
  };
  common = look_up(common_names);
  comparisons = look_up(comparison_names);
  common_vector = look_up(common_vector_names);
  for (const auto& [name, group] : by_name) {
    // There are far fewer integer mnemonics than vector ones, and more can go wrong between them.
    all.insert(all.end(), group.front()->sample.cpu_flags->modified ? 8 : 1, group);
  }
}

Sequence make_sequence(const Vocabulary& vocabulary, Random& random) { return Writer(vocabulary, random).write(); }

}  // namespace rex64::differential
