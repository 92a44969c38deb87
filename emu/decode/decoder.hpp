// Bytes to instructions, for one CPU model.
#pragma once

#include <Zydis/Decoder.h>

#include <span>

#include "emu/cpu_model.hpp"
#include "emu/decode/decoded.hpp"
#include "emu/decode/shape_cache.hpp"

namespace rex64::emu {

enum class DecodeStatus : u8 {
  ok,
  needs_more_bytes,
  too_long,     // Over 15 bytes.
  undefined,    // No processor has it.
  unsupported,  // The model lacks its extension.
  privileged,
};

class Decoder {
 public:
  explicit Decoder(CpuModel model);

  // `instruction` is whole only when the status is ok.
  DecodeStatus decode(std::span<const u8> bytes, u64 address, Decoded& instruction);

 private:
  ZydisDecoder zydis_{};
  CpuModel model_;
  ShapeCache shapes_;
};

}  // namespace rex64::emu
