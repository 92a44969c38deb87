// The encoder and the sweep.
#include "tests/differential/forms.hpp"

#include <fmt/format.h>

#include <map>

#include "tests/differential/values.hpp"

namespace rex64::differential {
namespace {

constexpr u8 register_mode = 0xc0;

bool addresses_memory(const Opcode& opcode) { return opcode.modrm && *opcode.modrm < register_mode; }

void append(Bytes& bytes, u64 value, u32 size) {
  for (u32 i = 0; i < size; ++i) bytes.push_back(value >> 8 * i);
}

void append_address(Bytes& bytes, u8 reg_field, const Address& address) {
  constexpr u8 sib_follows = 4;
  constexpr u8 no_base = 5;
  const bool has_base = address.base < Address::none;
  const u8 base = has_base ? address.base & 7 : no_base;
  const bool is_short = has_base && address.displacement == i8(address.displacement);
  const u8 mode = !has_base || (address.displacement == 0 && base != no_base) ? 0 : is_short ? 1 : 2;
  if (address.base == Address::rip || (has_base && address.index == Address::none && base != sib_follows)) {
    bytes.push_back(mode << 6 | reg_field | base);
  } else {
    const u8 index = address.index == Address::none ? u8{emu::rsp} : address.index & 7;
    bytes.push_back(mode << 6 | reg_field | sib_follows);
    bytes.push_back(address.scale_bits << 6 | index << 3 | base);
  }
  append(bytes, address.displacement, is_short ? mode : 4);
}

// The R, X and B bits of REX and VEX.
u8 extension_bits(const Opcode& opcode, const Fields& fields) {
  const bool x = addresses_memory(opcode) && fields.address.index & 8;
  const bool b = addresses_memory(opcode) ? fields.address.base & 8 : fields.extends_rm;
  return fields.extends_reg << 2 | x << 1 | u8{b};
}

void append_vex(Bytes& bytes, const Opcode& opcode, const Fields& fields) {
  const u8 inverted_rxb = ~extension_bits(opcode, fields) & 7;
  const u8 prefix = opcode.has_size_prefix ? 1 : opcode.repeat_prefix == 0xf3 ? 2 : opcode.repeat_prefix ? 3 : 0;
  const u8 last = (~fields.vvvv & 15) << 3 | opcode.l << 2 | prefix;
  if (opcode.map == 1 && !opcode.w && (inverted_rxb & 3) == 3 && !fields.has_rex) {
    bytes.insert(bytes.end(), {0xc5, u8(inverted_rxb >> 2 << 7 | last)});
  } else {
    bytes.insert(bytes.end(), {0xc4, u8(inverted_rxb << 5 | opcode.map), u8(opcode.w << 7 | last)});
  }
}

void append_legacy_prefixes(Bytes& bytes, const Opcode& opcode, const Fields& fields) {
  if (opcode.has_size_prefix) bytes.push_back(0x66);
  if (opcode.repeat_prefix) bytes.push_back(opcode.repeat_prefix);
  const u8 rex = opcode.w << 3 | extension_bits(opcode, fields);
  if (rex || fields.has_rex) bytes.push_back(0x40 | rex);
  if (opcode.map >= 1) bytes.push_back(0x0f);
  if (opcode.map >= 2) bytes.push_back(opcode.map == 2 ? 0x38 : 0x3a);
}

std::string kind_of(const Operand& operand) {
  if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) return fmt::format("m{}", operand.size);
  if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) return "imm";
  if (is_gpr(operand)) return fmt::format("r{}", operand.size);
  const std::string name = ZydisRegisterGetString(operand.reg.value);
  return name.substr(0, name.find_first_of("0123456789"));
}

std::string form_name(const Opcode& opcode, const Instruction& instruction) {
  std::string name(instruction.name());
  const char* separator = " ";
  for (const Operand& operand : instruction.visible_operands()) {
    name += std::exchange(separator, ", ") + kind_of(operand);
  }
  constexpr std::array maps{"", "0f ", "0f 38 ", "0f 3a "};
  const auto prefix = instruction.is_repeated() ? fmt::format("{:02x} ", opcode.repeat_prefix)
                      : opcode.is_vex           ? "vex "
                                                : "";
  return fmt::format("{} ({}{}{:02x}, {}-bit)", name, prefix, maps[opcode.map], opcode.byte, instruction.operand_width);
}

// Whether the opcode's last byte was taken as one, and not as a prefix or an escape.
bool is_as_meant(const Opcode& opcode, const Instruction& instruction) {
  const u32 legacy_prefixes = opcode.has_size_prefix + (opcode.repeat_prefix != 0) + opcode.w;
  return instruction.encoding == (opcode.is_vex ? ZYDIS_INSTRUCTION_ENCODING_VEX : ZYDIS_INSTRUCTION_ENCODING_LEGACY) &&
         instruction.opcode_map == ZydisOpcodeMap(opcode.map) && instruction.opcode == opcode.byte &&
         (opcode.is_vex || instruction.raw.prefix_count == legacy_prefixes);
}

class Sweep {
 public:
  void visit_maps(Opcode opcode) {
    for (opcode.map = opcode.is_vex; opcode.map < 4; ++opcode.map) {
      for (u32 byte = 0; byte < 256; ++byte) {
        opcode.byte = byte;
        visit_modrms(opcode);
      }
    }
  }

  std::vector<Form> take_forms() {
    std::vector<Form> forms;
    forms.reserve(forms_.size());
    for (auto& [name, form] : forms_) forms.push_back(std::move(form));
    return forms;
  }

 private:
  void visit_modrms(Opcode opcode) {
    // Only these opcodes tell instructions apart by the rm field; for the rest it is drawn when encoding.
    const bool rm_may_select = opcode.map == 0 ? (opcode.byte & 0xf8) == 0xd8 || (opcode.byte & 0xfe) == 0xc6
                                               : opcode.map == 1 && (opcode.byte == 0x01 || opcode.byte == 0xae);
    for (u32 modrm = 0; modrm < 256; ++modrm) {
      const bool is_visited = modrm < register_mode ? (modrm & 0xc7) == 0 : rm_may_select || (modrm & 7) == 0;
      opcode.modrm = modrm;
      if (is_visited && !visit(opcode)) return;
    }
  }

  // Returns whether other ModRM bytes are worth a try.
  bool visit(Opcode opcode) {
    const auto encoded = encode_sample(opcode);
    if (!encoded) return true;
    const Instruction& instruction = encoded->instruction;
    if (!is_as_meant(opcode, instruction)) return false;
    if (!(instruction.attributes & ZYDIS_ATTRIB_HAS_MODRM)) opcode.modrm.reset();

    const std::string name = form_name(opcode, instruction);
    Form& form = forms_[name];
    if (form.opcodes.empty()) {
      const auto is_vvvv = [](const Operand& op) { return op.encoding == ZYDIS_OPERAND_ENCODING_NDSNDD; };
      form = {name,
              instruction,
              extension_of(instruction),
              addresses_memory(opcode),
              std::ranges::any_of(instruction.all_operands(), is_vvvv),
              {}};
    }
    form.opcodes.push_back(opcode);
    const auto prefixes = [](const Opcode& of) { return std::tuple(of.has_size_prefix, of.repeat_prefix, of.w, of.l); };
    form.plain_opcode_count += prefixes(opcode) == prefixes(form.opcodes.front());
    return opcode.modrm.has_value();
  }

  std::map<std::string, Form> forms_;
};

bool has_prefix(const Instruction& instruction, u8 byte) {
  const auto prefixes = std::span(instruction.raw.prefixes).first(instruction.raw.prefix_count);
  return std::ranges::any_of(prefixes, [byte](const auto& prefix) { return prefix.value == byte; });
}

// Whether Intel and AMD disagree about a prefix that this encoding has.
bool has_disputed_prefix(const Instruction& instruction) {
  if (instruction.mnemonic == ZYDIS_MNEMONIC_PAUSE) return instruction.raw.rex.B;
  const bool has_repeat_prefix = has_prefix(instruction, 0xf2) || has_prefix(instruction, 0xf3);
  if (instruction.is_any_of({ZYDIS_MNEMONIC_LOOPE, ZYDIS_MNEMONIC_LOOPNE}) && has_repeat_prefix) return true;
  return instruction.is_branch() && !instruction.is_far_branch() && has_prefix(instruction, 0x66) &&
         !instruction.raw.rex.W;
}

bool has_register_in_rm(const Form& form) {
  return !form.has_memory_operand && std::ranges::any_of(form.sample.all_operands(), [](const Operand& operand) {
    return operand.encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM;
  });
}

}  // namespace

std::optional<Encoded> encode(const Opcode& opcode, const Fields& fields) {
  Bytes bytes = fields.prefixes;
  bytes.reserve(32);
  (opcode.is_vex ? append_vex : append_legacy_prefixes)(bytes, opcode, fields);
  bytes.push_back(opcode.byte);
  if (addresses_memory(opcode)) {
    append_address(bytes, *opcode.modrm & 0x38, fields.address);
  } else if (opcode.modrm) {
    bytes.push_back(*opcode.modrm);
  }
  append(bytes, fields.immediate, sizeof fields.immediate);
  const auto instruction = Instruction::decode(bytes);
  if (!instruction) return std::nullopt;
  bytes.resize(instruction->length);
  return Encoded{std::move(bytes), *instruction};
}

std::optional<Encoded> encode_sample(const Opcode& opcode) {
  Fields fields;
  fields.address.index = emu::rcx;  // A gather needs one.
  return encode(opcode, fields);
}

std::vector<Form> all_forms() {
  Sweep sweep;
  for (const bool w : {false, true}) {
    for (const bool has_size_prefix : {false, true}) {
      for (const u8 repeat_prefix : {0, 0xf2, 0xf3}) {
        Opcode opcode;
        opcode.w = w;
        opcode.has_size_prefix = has_size_prefix;
        opcode.repeat_prefix = repeat_prefix;
        sweep.visit_maps(opcode);
        if (has_size_prefix && repeat_prefix) continue;
        opcode.is_vex = true;
        sweep.visit_maps(opcode);
        opcode.l = true;
        sweep.visit_maps(opcode);
      }
    }
  }
  return sweep.take_forms();
}

std::optional<Encoded> try_encode(const Form& form, Random& random, const Address& address, Bytes prefixes) {
  Opcode opcode = form.opcodes[random.below(random.one_in(4) ? form.opcodes.size() : form.plain_opcode_count)];
  Fields fields;
  fields.prefixes = std::move(prefixes);
  fields.address = address;
  fields.has_rex = random.one_in(4);
  fields.extends_reg = random.one_in(3);
  fields.extends_rm = random.one_in(3);
  const u8 reg = opcode.modrm.value_or(0) >> 3 & 7;
  if (has_register_in_rm(form)) {
    const bool is_same = random.one_in(8);
    opcode.modrm = (*opcode.modrm & ~7) | (is_same ? reg : random.below(8));
    if (is_same) fields.extends_rm = fields.extends_reg;
  }
  if (form.uses_vvvv) fields.vvvv = random.one_in(8) ? fields.extends_reg << 3 | reg : random.below(16);
  if (const u32 bits = form.sample.raw.imm[0].size) {
    fields.immediate = bits == 8 && random.one_in(2) ? random.next() : edge_integer(random, bits);
    if (form.sample.raw.imm[1].size) fields.immediate |= edge_integer(random, 8) << bits;
  }
  auto encoded = encode(opcode, fields);
  if (encoded && has_disputed_prefix(encoded->instruction)) return std::nullopt;
  return encoded;
}

}  // namespace rex64::differential
