// An instruction with all that Zydis knows of it, for those who describe it and do not run it.
#pragma once

#include <Zydis/Decoder.h>

#include <array>
#include <optional>
#include <span>

#include "host/integers.hpp"

namespace rex64::emu {

struct WholeInstruction : ZydisDecodedInstruction {
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;

  // Empty when the bytes do not start with a whole, valid instruction.
  static std::optional<WholeInstruction> decode(std::span<const u8> bytes) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    WholeInstruction whole;
    const auto status = ZydisDecoderDecodeFull(&decoder, bytes.data(), bytes.size(), &whole, whole.operands.data());
    return ZYAN_SUCCESS(status) ? std::optional(whole) : std::nullopt;
  }

  std::span<const ZydisDecodedOperand> all_operands() const { return {operands.data(), operand_count}; }
  std::span<const ZydisDecodedOperand> shown_operands() const { return {operands.data(), operand_count_visible}; }

  bool is_string() const { return meta.category == ZYDIS_CATEGORY_STRINGOP; }
  bool is_repeated() const {
    return is_string() && (attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE));
  }
};

}  // namespace rex64::emu
