// Encodes a form, then sets up registers and memory so that the instruction has something to do.
#include "tests/differential/single.hpp"

#include <stdexcept>

#include "tests/differential/save_image.hpp"
#include "tests/differential/values.hpp"

namespace rex64::differential {
namespace {

constexpr u8 lock_prefix = 0xf0;
constexpr u8 address_size_prefix = 0x67;
constexpr u16 code_selector = 0x33;
constexpr u16 data_selector = 0x2b;
constexpr u64 non_canonical = 0x4000'0000'0000'0000;

Address random_address(Random& random, bool needs_index) {
  Address address;
  address.base = random.one_in(6) ? random.pick({Address::none, Address::rip}) : random.below(16);
  if (needs_index || (address.base != Address::rip && random.one_in(2))) address.index = random.below(16);
  address.scale_bits = random.below(4);
  address.displacement = random.pick<i32>({0, i8(random.next()), i32(edge_integer(random, 32))});
  return address;
}

Bytes random_prefixes(const Form& form, Random& random) {
  Bytes prefixes;
  if (random.one_in(8)) prefixes.push_back(random.pick({0x26, 0x2e, 0x36, 0x3e, 0x64, 0x64, 0x65, 0x65}));
  if (random.one_in(10)) prefixes.push_back(address_size_prefix);
  if (form.sample.attributes & ZYDIS_ATTRIB_ACCEPTS_LOCK && random.one_in(4)) prefixes.push_back(lock_prefix);
  return prefixes;
}

class Builder {
 public:
  Builder(Encoded encoded, Random& random)
      : random_(random), values_(random), bytes_(std::move(encoded.bytes)), instruction_(encoded.instruction) {}

  std::optional<SingleCase> build() {
    cpu_ = values_.cpu();
    const bool crosses_pages = random_.one_in(16);
    cpu_.rip = code_base + (crosses_pages ? page_size - random_.below(bytes_.size() + 1) : 0x100);
    if (can_reach_high_memory() && random_.one_in(2)) test_.data_base = high_data_base;

    for (const Operand& operand : instruction_.all_operands()) fill_register(operand);
    prepare_registers();
    // Backwards, so that the stack pointer is set before an address that is based on it.
    for (u32 i = instruction_.operand_count; i-- > 0;) aim(instruction_.operands[i]);
    for (const Operand& operand : instruction_.all_operands()) fill_memory(operand);
    prepare_operands();
    if (!is_safe()) return std::nullopt;

    add_surprise();
    test_.set_code(cpu_.rip, bytes_);
    return SingleCase{test_, instruction_};
  }

 private:
  const Operand& operand(u32 i) const { return instruction_.operands[i]; }
  u64 address_of(const Operand& op) const { return linear_address(instruction_, op, cpu_); }
  u32 operand_size() const { return instruction_.operand_width / 8; }

  bool can_reach_high_memory() const {
    return instruction_.address_width == 64 && std::ranges::none_of(instruction_.all_operands(), [](const Operand& op) {
             return is_memory(op) && !is_gpr(op.mem.base);
           });
  }

  void patch(u32 offset, u32 bits, u64 value) {
    std::memcpy(&bytes_[offset], &value, bits / 8);
    instruction_ = Instruction::decode(bytes_).value();
  }

  void set(const Operand& op, u64 value) {
    if (is_gpr(op)) write_gpr(cpu_, op.reg.value, value);
    if (is_memory(op)) test_.store(address_of(op), value, op.size / 8);
  }

  void fill(std::span<u8> bytes, const Operand& op) {
    if (instruction_.name().find("str") != std::string_view::npos && op.size == 128) {
      values_.fill_with_text(bytes, instruction_.raw.imm[0].value.u & 1 ? 16 : 8);
    } else {
      values_.fill(bytes, op.element_type, op.element_size);
    }
  }

  void fill_register(const Operand& op) {
    if (is_gpr(op)) return set(op, values_.integer(op.size));
    const ZydisRegisterClass kind = register_class(op);
    if (kind == ZYDIS_REGCLASS_XMM || kind == ZYDIS_REGCLASS_YMM) {
      fill(std::span(cpu_.ymm[index_of(op.reg.value)].bytes).first(kind == ZYDIS_REGCLASS_XMM ? 16 : 32), op);
    } else if (kind == ZYDIS_REGCLASS_MMX) {
      fill({reinterpret_cast<u8*>(&cpu_.x87.registers[index_of(op.reg.value)].significand), 8}, op);
    }
  }

  void fill_memory(const Operand& op) {
    std::array<u8, 32> buffer{};
    if (!is_memory(op) || op.size / 8 > buffer.size()) return;
    const auto bytes = std::span(buffer).first(op.size / 8);
    fill(bytes, op);
    test_.store(address_of(op), bytes);
  }

  // Mostly aligned and well inside the window; else across a page boundary, at an edge, or nowhere.
  u64 random_target(const Operand& op) {
    const u64 size = std::max(op.size / 8, 1);
    if (last_target_ && random_.one_in(3)) return *last_target_ + random_.between(-20, 20);
    const u64 inside = test_.data_base + 256 + random_.below(window_size - 2048);
    switch (random_.below(16)) {
      case 0:
      case 1:
        return inside;
      case 2:
        return test_.data_base + page_size - random_.below(size + 1);
      case 3: {
        const u64 edge = test_.data_base + random_.pick<u64>({0, window_size, window_size + page_size});
        const u64 across = edge - random_.below(size + 1);
        return random_.one_in(3) ? across & ~u64{15} : across;
      }
      case 4:
        return random_.pick<u64>({64, non_canonical, test_.data_base + window_size, inside & ~u64{15}});
      default:
        return inside & ~u64{63};
    }
  }

  // Changes a register or the displacement so that the operand is at, or just by, a chosen address.
  void aim(const Operand& op) {
    if (!is_memory(op)) return;
    last_target_ = random_target(op);
    const u64 distance = *last_target_ - address_of(op);
    const auto& memory = op.mem;
    if (is_gpr(memory.base) || is_gpr(memory.index)) {
      const ZydisRegister reg = is_gpr(memory.base) ? memory.base : memory.index;
      const u64 weight = (memory.base == reg) + (memory.index == reg ? memory.scale : 0);
      cpu_.gpr[index_of(reg)] += distance / weight;
    } else {
      patch(instruction_.raw.disp.offset, instruction_.raw.disp.size, memory.disp.value + distance);
    }
  }

  void prepare_registers() {
    if (instruction_.is_repeated()) {
      const u64 count = random_.pick<u64>({0, 1, random_.below(20), random_.below(300), random_.below(5000)});
      write_gpr(cpu_, instruction_.address_width == 32 ? ZYDIS_REGISTER_ECX : ZYDIS_REGISTER_RCX, count);
    }
    if (instruction_.is_xsave_family()) {
      cpu_.gpr[emu::rax] = random_.one_in(2) ? SaveImage::all_components : random_.below(8);
      cpu_.gpr[emu::rdx] = 0;
      cpu_.gpr[emu::rcx] = random_.pick({0, 0, 2, 100});
    }
    if (instruction_.name().find("pcmpestr") != std::string_view::npos) {
      for (const emu::Gpr length : {emu::rax, emu::rdx}) {
        if (!random_.one_in(4)) cpu_.gpr[length] = random_.between(-18, 18);
      }
    }
    if (instruction_.mnemonic == ZYDIS_MNEMONIC_ENTER) {
      cpu_.gpr[emu::rbp] = test_.data_base + random_.below(window_size);
    }
  }

  void prepare_operands() {
    if (instruction_.is_gather()) return prepare_gather();
    if (instruction_.is_branch()) return prepare_branch();
    if (instruction_.meta.category == ZYDIS_CATEGORY_STRINGOP) return prepare_strings();
    switch (instruction_.mnemonic) {
      case ZYDIS_MNEMONIC_DIV:
      case ZYDIS_MNEMONIC_IDIV:
        return prepare_division();
      case ZYDIS_MNEMONIC_CMPXCHG8B:
      case ZYDIS_MNEMONIC_CMPXCHG16B: {
        const u32 half = operand(0).size / 16;
        if (!random_.one_in(4)) test_.store(address_of(operand(0)), cpu_.gpr[emu::rax], half);
        if (!random_.one_in(4)) test_.store(address_of(operand(0)) + half, cpu_.gpr[emu::rdx], half);
        return;
      }
      case ZYDIS_MNEMONIC_BEXTR: {
        const u64 start_and_length = random_.next();
        return set(operand(2), start_and_length & random_.pick({0x1f1f, 0x7f7f, -1}));
      }
      case ZYDIS_MNEMONIC_LDMXCSR:
      case ZYDIS_MNEMONIC_VLDMXCSR:
        return set(operand(0), random_mxcsr());
      case ZYDIS_MNEMONIC_FXRSTOR:
      case ZYDIS_MNEMONIC_FXRSTOR64:
      case ZYDIS_MNEMONIC_XRSTOR:
      case ZYDIS_MNEMONIC_XRSTOR64:
        return prepare_save_image();
      case ZYDIS_MNEMONIC_WRFSBASE:
      case ZYDIS_MNEMONIC_WRGSBASE:
        return set(operand(0), random_.pick({random_.next() >> 17, non_canonical}));
      case ZYDIS_MNEMONIC_LSS:
      case ZYDIS_MNEMONIC_LFS:
      case ZYDIS_MNEMONIC_LGS:
        return test_.store(address_of(operand(1)) + operand_size(), random_selector(data_selector), 2);
      case ZYDIS_MNEMONIC_LAR:
      case ZYDIS_MNEMONIC_LSL:
        return set(operand(1), random_selector(data_selector));
      case ZYDIS_MNEMONIC_VERR:
      case ZYDIS_MNEMONIC_VERW:
        return set(operand(0), random_selector(data_selector));
      default:
        if (register_class(operand(0)) == ZYDIS_REGCLASS_SEGMENT && operand(0).actions & ZYDIS_OPERAND_ACTION_WRITE) {
          const u16 selector = random_selector(data_selector);
          if (instruction_.mnemonic == ZYDIS_MNEMONIC_POP) test_.store(cpu_.gpr[emu::rsp], selector, 2);
          if (instruction_.mnemonic == ZYDIS_MNEMONIC_MOV) set(operand(1), selector);
        }
    }
  }

  u32 random_mxcsr() {
    constexpr u32 reserved_bit = 1 << 20;
    const u32 mxcsr = values_.mxcsr();
    return random_.one_in(16) ? mxcsr | reserved_bit : mxcsr;
  }

  // Linux's two, null, the kernel's code, and one past the end of the table.
  u16 random_selector(u16 usual) {
    return random_.one_in(2) ? usual : random_.pick<u16>({code_selector, data_selector, 0, 0x10, 0x1003});
  }

  u64 random_branch_target() {
    if (random_.one_in(4)) return random_.pick<u64>({non_canonical, 64, low_data_base});
    return cpu_.rip + random_.pick({random_.between(-100, -1), random_.between(16, 100), i64{page_size} - 100});
  }

  void prepare_branch() {
    const u64 target = random_branch_target();
    if (const auto& offset = instruction_.raw.imm[0]; offset.is_relative) {
      const i64 distance = target - (cpu_.rip + instruction_.length);
      return patch(offset.offset, offset.size, sign_extend(distance, offset.size) == distance ? distance : 0);
    }
    const bool is_return = instruction_.meta.category == ZYDIS_CATEGORY_RET;
    if (!is_return && !instruction_.is_far_branch()) return set(operand(0), target);
    // RET reads the first word of this frame, a far transfer two, and IRET all.
    u64 address = is_return ? cpu_.gpr[emu::rsp] : address_of(operand(0));
    for (const u64 word : {target, u64{random_selector(code_selector)}, random_.next() & emu::flag::user_writable,
                           random_.next(), u64{random_selector(data_selector)}}) {
      test_.store(std::exchange(address, address + operand_size()), word, operand_size());
    }
  }

  // A run of equal elements, so that a repeated comparison goes on for a while.
  void prepare_strings() {
    if (random_.one_in(2)) return;
    const i64 step = cpu_.rflags & emu::flag::direction ? -i64{operand_size()} : operand_size();
    const i64 length = random_.below(40);
    for (const Operand& op : instruction_.all_operands()) {
      for (i64 i = 0; is_memory(op) && i < length; ++i) {
        test_.store(address_of(op) + i * step, cpu_.gpr[emu::rax], operand_size());
      }
    }
  }

  void prepare_division() {
    if (random_.one_in(3)) return;
    const u32 bits = operand(0).size;
    const bool is_negative = instruction_.mnemonic == ZYDIS_MNEMONIC_IDIV && sign_extend(cpu_.gpr[emu::rax], bits) < 0;
    write_gpr(cpu_, bits == 8 ? ZYDIS_REGISTER_AH : ZYDIS_REGISTER_RDX, -u64{is_negative});
  }

  void prepare_gather() {
    const std::string_view name = instruction_.name();
    const u32 index_size = name[name.find("gather") + 6] == 'd' ? 4 : 8;
    auto& indices = cpu_.ymm[index_of(operand(1).mem.index)].bytes;
    for (u32 at = 0; at < indices.size(); at += index_size) {
      const i64 reach = random_.one_in(12) ? 4000 : 30;
      const i64 index = random_.between(-reach, reach);
      std::memcpy(&indices[at], &index, index_size);
    }
  }

  void prepare_save_image() {
    emu::CpuState saved = values_.cpu();
    saved.mxcsr = random_mxcsr();
    SaveImage image(saved);
    if (random_.one_in(2)) image.components = random_.below(8);
    if (random_.one_in(16)) image.components |= u64{1} << 40;
    if (random_.one_in(16)) image.reserved[1] = 1;
    test_.store(address_of(operand(0)), {reinterpret_cast<const u8*>(&image), sizeof image});
  }

  bool is_safe() const {
    constexpr u64 linux_syscall_vector = 0x80;
    if (instruction_.mnemonic == ZYDIS_MNEMONIC_INT && operand(0).imm.value.u == linux_syscall_vector) return false;
    const bool names_host_components = cpu_.gpr[emu::rax] > SaveImage::all_components || cpu_.gpr[emu::rdx] != 0;
    if (instruction_.is_xsave_family() && names_host_components) return false;
    return std::ranges::all_of(instruction_.all_operands(), [&](const Operand& op) {
      return !is_memory(op) || is_harmless(address_of(op), test_.data_base);
    });
  }

  // What the AC flag demands of vectors and structures varies by processor.
  bool has_agreed_alignment() const {
    return !instruction_.uses(ZYDIS_REGCLASS_XMM) && !instruction_.uses(ZYDIS_REGCLASS_YMM) &&
           std::ranges::all_of(instruction_.all_operands(), [](const Operand& op) {
             return !is_memory(op) || (op.size <= 64 && op.element_type != ZYDIS_ELEMENT_TYPE_STRUCT);
           });
  }

  void add_surprise() {
    const bool is_system = instruction_.meta.category == ZYDIS_CATEGORY_SYSTEM ||
                           instruction_.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED ||
                           instruction_.mnemonic == ZYDIS_MNEMONIC_CPUID;
    // Loading SS delays a single-step trap by one instruction, which the emulator does not imitate.
    const bool loads_ss =
        register_class(operand(0)) == ZYDIS_REGCLASS_SEGMENT && operand(0).reg.value == ZYDIS_REGISTER_SS;
    const bool can_stop_halfway = instruction_.is_repeated() || instruction_.is_gather();
    if (is_system || loads_ss || can_stop_halfway || !random_.one_in(32)) return;
    if (random_.one_in(3)) {
      if (has_agreed_alignment()) cpu_.rflags |= emu::flag::alignment_check;
    } else if (random_.one_in(2)) {
      cpu_.rflags |= emu::flag::trap;
    } else if (!(instruction_.attributes & ZYDIS_ATTRIB_ACCEPTS_LOCK)) {
      bytes_.insert(bytes_.begin(), lock_prefix);
    }
  }

  Random& random_;
  Values values_;
  Bytes bytes_;
  Instruction instruction_;
  Case test_;
  emu::CpuState& cpu_ = test_.cpu;
  std::optional<u64> last_target_;
};

}  // namespace

bool is_comparable(const Form& form) {
  const Instruction& sample = form.sample;
  // AMD has no far pointers of 80 bits, and no PREFETCH of a register.
  const bool has_far_pointer =
      form.has_memory_operand &&
      (sample.is_far_branch() || sample.is_any_of({ZYDIS_MNEMONIC_LSS, ZYDIS_MNEMONIC_LFS, ZYDIS_MNEMONIC_LGS}));
  if (has_far_pointer && sample.operand_width == 64) return false;
  if (sample.meta.isa_set == ZYDIS_ISA_SET_PREFETCH_NOP && !form.has_memory_operand) return false;
  return !sample.is_any_of({ZYDIS_MNEMONIC_SYSCALL, ZYDIS_MNEMONIC_SYSENTER, ZYDIS_MNEMONIC_SYSEXIT,
                            ZYDIS_MNEMONIC_RDPMC, ZYDIS_MNEMONIC_SGDT, ZYDIS_MNEMONIC_SIDT, ZYDIS_MNEMONIC_SLDT,
                            ZYDIS_MNEMONIC_SMSW, ZYDIS_MNEMONIC_STR});
}

SingleCase make_single_case(const Form& form, Random& random) {
  for (u32 attempt = 0; attempt < 1000; ++attempt) {
    const Address address = random_address(random, form.sample.is_gather());
    auto encoded = try_encode(form, random, address, random_prefixes(form, random));
    if (!encoded || encoded->instruction.meta.isa_set != form.sample.meta.isa_set) continue;
    if (auto single = Builder(std::move(*encoded), random).build()) return *single;
  }
  throw std::logic_error("cannot make a case of " + form.name);
}

}  // namespace rex64::differential
