// The x87's control instructions, which leave the last instruction and operand as they were.
#include "emu/isa/x87/operands.hpp"
#include "emu/isa/x87/rows.hpp"

namespace rex64::emu::x87 {
namespace {

struct Wait {
  static void run(Machine auto& m) { Waits{m}; }
};

struct LoadControlWord {
  struct Word : Waits, Mem<u16> {
    Word(Machine auto& m, const Record& record, int position) : Waits(m), Mem<u16>(m, record, position) {}
  };
  static void run(Machine auto& m, Word from) { set_control_word(m.cpu().x87, m.read(from)); }
};

struct StoreControlWord {
  static void run(Machine auto& m, auto to) { m.write(to, m.cpu().x87.control); }
};

struct StoreStatusWord {
  static void run(Machine auto& m, auto to) { m.write(to, status_word(m.cpu().x87)); }
};

struct ClearExceptions {
  static void run(Machine auto& m) { m.cpu().x87.status &= condition_codes; }
};

// The registers become empty, but keep their bits.
struct Initialize {
  static void run(Machine auto& m) { m.cpu().x87 = {.registers = m.cpu().x87.registers}; }
};

// What the 8087 and the 287 needed, later processors ignore.
struct Obsolete {
  static void run(Machine auto& /*m*/) {}
};

enum class Tag : u8 { valid, zero, special, empty };

u16 tag_word(const X87State& fpu) {
  u16 word = 0;
  for (int i = 0; i < 8; ++i) {
    const Extended x{fpu.registers[i].significand, fpu.registers[i].sign_and_exponent};
    const Tag tag = !(fpu.occupied >> i & 1)  ? Tag::empty
                    : fp::is_normal(x)        ? Tag::valid
                    : fp::unpack(x).is_zero() ? Tag::zero
                                              : Tag::special;
    word |= u8(tag) << 2 * i;
  }
  return word;
}

// What FNSTENV stores: fields of 32 bits, or of 16 with an operand-size prefix, where the opcode finds no room.
template <class Field>
struct [[gnu::packed]] Environment {
  Field control;
  Field status;
  Field tags;
  Field instruction;
  Field code_selector_and_opcode;
  Field operand;
  Field data_selector;

  static Environment of(const X87State& fpu) {
    const auto padded = [](u16 word) { return Field(0xffff'0000 | word); };
    return {padded(fpu.control),
            padded(status_word(fpu)),
            padded(tag_word(fpu)),
            Field(fpu.last_instruction),
            Field(fpu.last_opcode << 16 | fpu.last_code_selector),
            Field(fpu.last_operand),
            padded(fpu.last_data_selector)};
  }

  void restore(X87State& fpu) const {
    set_control_word(fpu, control);
    set_status_word(fpu, status);
    fpu.occupied = 0;
    for (int i = 0; i < 8; ++i) fpu.occupied |= (Tag(tags >> 2 * i & 3) != Tag::empty) << i;
    fpu.last_instruction = instruction;
    fpu.last_code_selector = code_selector_and_opcode;
    fpu.last_opcode = u32{code_selector_and_opcode} >> 16 & opcode_bits;
    fpu.last_operand = operand;
    fpu.last_data_selector = data_selector;
  }
};

// What FNSAVE stores.
template <class Field>
struct [[gnu::packed]] Image {
  Environment<Field> environment;
  std::array<ExtendedInMemory, 8> stack;

  static Image of(X87State& fpu) {
    Image image{Environment<Field>::of(fpu), {}};
    const Stack registers(fpu);
    for (u32 i = 0; i < 8; ++i) image.stack[i] = {registers.peek(i).low, registers.peek(i).high};
    return image;
  }

  void restore(X87State& fpu) const {
    environment.restore(fpu);
    const Stack registers(fpu);
    for (u32 i = 0; i < 8; ++i) registers.overwrite(i, {stack[i].low, stack[i].high});
  }
};
static_assert(sizeof(Image<u16>) == 94 && sizeof(Image<u32>) == 108);

template <template <class> class Layout>
void store(CarefulMachine& m, const Decoded& instruction) {
  if (instruction.operands[0].size == sizeof(Layout<u16>))
    return m.store_operand(instruction, Layout<u16>::of(m.cpu().x87));
  m.store_operand(instruction, Layout<u32>::of(m.cpu().x87));
}

template <template <class> class Layout>
void load(CarefulMachine& m, const Decoded& instruction) {
  Wait::run(m);
  if (instruction.operands[0].size == sizeof(Layout<u16>))
    return m.load_operand<Layout<u16>>(instruction).restore(m.cpu().x87);
  m.load_operand<Layout<u32>>(instruction).restore(m.cpu().x87);
}

void store_environment(CarefulMachine& m, const Decoded& instruction) {
  store<Environment>(m, instruction);
  m.cpu().x87.control |= exceptions;
}

void save(CarefulMachine& m, const Decoded& instruction) {
  store<Image>(m, instruction);
  Initialize::run(m);
}

constexpr Instruction control_rows[] = {
    {ZYDIS_MNEMONIC_FWAIT, forms<Op<Wait>>},
    {ZYDIS_MNEMONIC_FLDCW, forms<Op<LoadControlWord, LoadControlWord::Word>>},
    {ZYDIS_MNEMONIC_FNSTCW, forms<Op<StoreControlWord, MutableMem<u16>>>},
    {ZYDIS_MNEMONIC_FNSTSW, forms<Op<StoreStatusWord, Reg<u16>>, Op<StoreStatusWord, MutableMem<u16>>>},
    {ZYDIS_MNEMONIC_FNCLEX, forms<Op<ClearExceptions>>},
    {ZYDIS_MNEMONIC_FNINIT, forms<Op<Initialize>>},
    {ZYDIS_MNEMONIC_FNSTENV, plain<store_environment>},
    {ZYDIS_MNEMONIC_FLDENV, plain<load<Environment>>},
    {ZYDIS_MNEMONIC_FNSAVE, plain<save>},
    {ZYDIS_MNEMONIC_FRSTOR, plain<load<Image>>},
    {ZYDIS_MNEMONIC_FENI8087_NOP, forms<Op<Obsolete>>},
    {ZYDIS_MNEMONIC_FDISI8087_NOP, forms<Op<Obsolete>>},
    {ZYDIS_MNEMONIC_FSETPM287_NOP, forms<Op<Obsolete>>},
};

}  // namespace

void add_control(Catalog& catalog) { catalog.add(control_rows); }

}  // namespace rex64::emu::x87
