#include "emu/decode/decoder.hpp"

#include <Zydis/Zydis.h>

#include <optional>

namespace rex64::emu {
namespace {

// The first model that has an instruction set.
std::optional<CpuModel> first_model(ZydisISASet set) {
  switch (set) {
    case ZYDIS_ISA_SET_I86:
    case ZYDIS_ISA_SET_I186:
    case ZYDIS_ISA_SET_I286PROTECTED:
    case ZYDIS_ISA_SET_I286REAL:
    case ZYDIS_ISA_SET_I386:
    case ZYDIS_ISA_SET_I486:
    case ZYDIS_ISA_SET_I486REAL:
    case ZYDIS_ISA_SET_PENTIUMREAL:
    case ZYDIS_ISA_SET_PENTIUMMMX:
    case ZYDIS_ISA_SET_PPRO:
    case ZYDIS_ISA_SET_LONGMODE:
    case ZYDIS_ISA_SET_CMOV:
    case ZYDIS_ISA_SET_FCMOV:
    case ZYDIS_ISA_SET_X87:
    case ZYDIS_ISA_SET_FXSAVE:
    case ZYDIS_ISA_SET_FXSAVE64:
    case ZYDIS_ISA_SET_SSE:
    case ZYDIS_ISA_SET_SSE2:
    case ZYDIS_ISA_SET_SSE2MMX:
    case ZYDIS_ISA_SET_SSEMXCSR:
    case ZYDIS_ISA_SET_SSE_PREFETCH:
    case ZYDIS_ISA_SET_PREFETCH_NOP:
    case ZYDIS_ISA_SET_PREFETCHWT1:
    case ZYDIS_ISA_SET_FAT_NOP:
    case ZYDIS_ISA_SET_PAUSE:
    case ZYDIS_ISA_SET_CLFSH:
    case ZYDIS_ISA_SET_RDPMC:
      return CpuModel::x86_64;
    case ZYDIS_ISA_SET_SSE3:
    case ZYDIS_ISA_SET_SSE3X87:
    case ZYDIS_ISA_SET_SSSE3:
    case ZYDIS_ISA_SET_SSSE3MMX:
    case ZYDIS_ISA_SET_SSE4:
    case ZYDIS_ISA_SET_SSE42:
    case ZYDIS_ISA_SET_POPCNT:
    case ZYDIS_ISA_SET_CMPXCHG16B:
    case ZYDIS_ISA_SET_LAHF:
      return CpuModel::x86_64_v2;
    case ZYDIS_ISA_SET_AVX:
    case ZYDIS_ISA_SET_AVX2:
    case ZYDIS_ISA_SET_AVX2GATHER:
    case ZYDIS_ISA_SET_FMA:
    case ZYDIS_ISA_SET_F16C:
    case ZYDIS_ISA_SET_BMI1:
    case ZYDIS_ISA_SET_BMI2:
    case ZYDIS_ISA_SET_LZCNT:
    case ZYDIS_ISA_SET_MOVBE:
    case ZYDIS_ISA_SET_XSAVE:
    case ZYDIS_ISA_SET_XSAVEOPT:
    case ZYDIS_ISA_SET_XSAVEC:
    case ZYDIS_ISA_SET_ADOX_ADCX:
    case ZYDIS_ISA_SET_AES:
    case ZYDIS_ISA_SET_AVXAES:
    case ZYDIS_ISA_SET_PCLMULQDQ:
    case ZYDIS_ISA_SET_SHA:
    case ZYDIS_ISA_SET_RDRAND:
    case ZYDIS_ISA_SET_RDTSCP:
    case ZYDIS_ISA_SET_RDWRFSGS:
      return CpuModel::x86_64_v3;
    default:
      return std::nullopt;
  }
}

constexpr bool within(ZydisRegister name, ZydisRegister first, ZydisRegister last) {
  return first <= name && name <= last;
}

Operand register_operand(ZydisRegister name) {
  const auto from = [name](OperandKind kind, ZydisRegister first, int first_number = 0) {
    return Operand{.kind = kind, .number = static_cast<u8>(name - first + first_number)};
  };
  if (within(name, ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_R15)) return from(OperandKind::gpr, ZYDIS_REGISTER_RAX);
  if (within(name, ZYDIS_REGISTER_EAX, ZYDIS_REGISTER_R15D)) return from(OperandKind::gpr, ZYDIS_REGISTER_EAX);
  if (within(name, ZYDIS_REGISTER_XMM0, ZYDIS_REGISTER_XMM15)) return from(OperandKind::xmm, ZYDIS_REGISTER_XMM0);
  if (within(name, ZYDIS_REGISTER_YMM0, ZYDIS_REGISTER_YMM15)) return from(OperandKind::ymm, ZYDIS_REGISTER_YMM0);
  if (within(name, ZYDIS_REGISTER_AL, ZYDIS_REGISTER_BL)) return from(OperandKind::gpr, ZYDIS_REGISTER_AL);
  if (within(name, ZYDIS_REGISTER_SPL, ZYDIS_REGISTER_R15B)) return from(OperandKind::gpr, ZYDIS_REGISTER_SPL, rsp);
  if (within(name, ZYDIS_REGISTER_AX, ZYDIS_REGISTER_R15W)) return from(OperandKind::gpr, ZYDIS_REGISTER_AX);
  if (within(name, ZYDIS_REGISTER_AH, ZYDIS_REGISTER_BH)) {
    return {.kind = OperandKind::gpr, .number = static_cast<u8>(name - ZYDIS_REGISTER_AH), .is_high_byte = true};
  }
  if (within(name, ZYDIS_REGISTER_ST0, ZYDIS_REGISTER_ST7)) return from(OperandKind::x87, ZYDIS_REGISTER_ST0);
  if (within(name, ZYDIS_REGISTER_MM0, ZYDIS_REGISTER_MM7)) return from(OperandKind::mmx, ZYDIS_REGISTER_MM0);
  if (within(name, ZYDIS_REGISTER_ES, ZYDIS_REGISTER_GS)) return from(OperandKind::segment, ZYDIS_REGISTER_ES);
  return {.kind = OperandKind::other};
}

u8 required_alignment(const ZydisDecodedInstruction& instruction, u16 size) {
  switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_MOVUPS:
    case ZYDIS_MNEMONIC_MOVUPD:
    case ZYDIS_MNEMONIC_MOVDQU:
    case ZYDIS_MNEMONIC_LDDQU:
    case ZYDIS_MNEMONIC_PCMPESTRI:
    case ZYDIS_MNEMONIC_PCMPESTRM:
    case ZYDIS_MNEMONIC_PCMPISTRI:
    case ZYDIS_MNEMONIC_PCMPISTRM:
      return 1;
    case ZYDIS_MNEMONIC_VMOVAPS:
    case ZYDIS_MNEMONIC_VMOVAPD:
    case ZYDIS_MNEMONIC_VMOVDQA:
    case ZYDIS_MNEMONIC_VMOVNTPS:
    case ZYDIS_MNEMONIC_VMOVNTPD:
    case ZYDIS_MNEMONIC_VMOVNTDQ:
    case ZYDIS_MNEMONIC_VMOVNTDQA:
      return size;
    default:
      return size == 16 && instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY ? 16 : 1;
  }
}

MemoryAddress memory_address(const ZydisDecodedInstruction& instruction, const ZydisDecodedOperand& operand,
                             u64 next_address) {
  const auto& memory = operand.mem;
  MemoryAddress address{.displacement = static_cast<u64>(memory.disp.value)};
  if (memory.base == ZYDIS_REGISTER_RIP || memory.base == ZYDIS_REGISTER_EIP) {
    address.displacement += next_address;
  } else if (memory.base != ZYDIS_REGISTER_NONE) {
    address.base = register_operand(memory.base).number;
  }
  if (memory.index != ZYDIS_REGISTER_NONE) {
    const Operand index = register_operand(memory.index);
    address.index = index.number;
    address.shift = std::countr_zero(memory.scale);
    address.is_gathered = index.kind != OperandKind::gpr;
    address.index_is_ymm = index.kind == OperandKind::ymm;
  }
  if (memory.type != ZYDIS_MEMOP_TYPE_AGEN) {
    address.segment = static_cast<Segment>(register_operand(memory.segment).number);
    address.alignment = required_alignment(instruction, operand.size / 8);
  }
  return address;
}

Repeat repeat_prefix(ZydisInstructionAttributes attributes) {
  if (attributes & ZYDIS_ATTRIB_HAS_REP) return Repeat::always;
  if (attributes & ZYDIS_ATTRIB_HAS_REPE) return Repeat::while_equal;
  if (attributes & ZYDIS_ATTRIB_HAS_REPNE) return Repeat::while_not_equal;
  return Repeat::none;
}

// For instructions whose memory operand is implied, such as MOVSB and XLAT.
Segment segment_prefix(ZydisInstructionAttributes attributes) {
  if (attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS) return Segment::fs;
  return attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS ? Segment::gs : Segment::ds;
}

void add_operands(const ZydisDecodedInstruction& source, std::span<const ZydisDecodedOperand> operands,
                  Decoded& instruction) {
  bool has_immediate = false;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const ZydisDecodedOperand& from = operands[i];
    Operand& operand = instruction.operands[i];
    if (from.type == ZYDIS_OPERAND_TYPE_REGISTER) {
      operand = register_operand(from.reg.value);
    } else if (from.type == ZYDIS_OPERAND_TYPE_MEMORY) {
      operand.kind = OperandKind::memory;
      instruction.memory = memory_address(source, from, instruction.next_address());
    } else if (has_immediate) {
      operand.kind = OperandKind::immediate;
      instruction.second_immediate = from.imm.value.u;
    } else {
      operand.kind = from.imm.is_relative ? OperandKind::target : OperandKind::immediate;
      instruction.immediate = from.imm.value.u + (from.imm.is_relative ? instruction.next_address() : 0);
      has_immediate = true;
    }
    operand.size = from.size / 8;
    operand.is_written = (from.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
  }
}

// A VEX instruction's immediate may name a register, and ENTER has two immediates.
void remember(ShapeCache& shapes, std::span<const u8> bytes, const ZydisDecodedInstruction& source,
              const Decoded& instruction) {
  const auto& raw = source.raw;
  if (raw.imm[1].size != 0 || (instruction.is_vex && raw.imm[0].size != 0)) return;
  const bool is_rip_relative = (source.attributes & ZYDIS_ATTRIB_HAS_MODRM) && raw.modrm.mod == 0 && raw.modrm.rm == 5;
  shapes.add(bytes, instruction, {static_cast<u8>(raw.disp.size / 8), true, is_rip_relative},
             {static_cast<u8>(raw.imm[0].size / 8), raw.imm[0].is_signed != 0, raw.imm[0].is_relative != 0});
}

}  // namespace

Decoder::Decoder(CpuModel model) : model_(model) {
  ZydisDecoderInit(&zydis_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  // Without their extensions, these encodings are the older instructions: NOP, BSF and BSR.
  for (const auto mode : {ZYDIS_DECODER_MODE_MPX, ZYDIS_DECODER_MODE_CET, ZYDIS_DECODER_MODE_CLDEMOTE}) {
    ZydisDecoderEnableMode(&zydis_, mode, ZYAN_FALSE);
  }
  for (const auto mode : {ZYDIS_DECODER_MODE_LZCNT, ZYDIS_DECODER_MODE_TZCNT}) {
    ZydisDecoderEnableMode(&zydis_, mode, model == CpuModel::x86_64_v3);
  }
}

DecodeStatus Decoder::decode(std::span<const u8> bytes, u64 address, Decoded& instruction) {
  if (shapes_.find(bytes, address, instruction)) return DecodeStatus::ok;

  ZydisDecoderContext context;
  ZydisDecodedInstruction source;
  const ZyanStatus status = ZydisDecoderDecodeInstruction(&zydis_, &context, bytes.data(), bytes.size(), &source);
  if (status == ZYDIS_STATUS_NO_MORE_DATA) return DecodeStatus::needs_more_bytes;
  if (status == ZYDIS_STATUS_INSTRUCTION_TOO_LONG) return DecodeStatus::too_long;
  if (!ZYAN_SUCCESS(status)) return DecodeStatus::undefined;

  const std::optional<CpuModel> needed = first_model(source.meta.isa_set);
  if (!needed || *needed > model_) return DecodeStatus::unsupported;
  if (source.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) return DecodeStatus::privileged;

  instruction = {
      .address = address,
      .memory = {.segment = segment_prefix(source.attributes)},
      .mnemonic = static_cast<u16>(source.mnemonic),
      .length = source.length,
      .operand_size = static_cast<u8>(source.operand_width / 8),
      .address_size = static_cast<u8>(source.address_width / 8),
      .opcode = source.opcode,
      .modrm = static_cast<u8>(source.raw.modrm.mod << 6 | source.raw.modrm.reg << 3 | source.raw.modrm.rm),
      .repeat = repeat_prefix(source.attributes),
      .is_vex = source.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX,
      .is_far = source.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR,
      .is_x87 = source.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && (source.opcode & 0xf8) == 0xd8,
  };
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
  const u8 count = std::min<u8>(source.operand_count_visible, instruction.operands.size());
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&zydis_, &context, &source, operands.data(), count))) {
    return DecodeStatus::undefined;
  }
  add_operands(source, std::span(operands).first(count), instruction);
  remember(shapes_, bytes, source, instruction);
  return DecodeStatus::ok;
}

}  // namespace rex64::emu
