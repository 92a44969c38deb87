// A vector instruction becomes the same instruction of the host, with its memory operand checked and translated.
#include <Zydis/Mnemonic.h>

#include <string>

#include "emu/float/control.hpp"
#include "emu/native/x86_64/back_end.hpp"

namespace rex64::emu::native {

namespace x86 = asmjit::x86;

namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [name](std::string_view start) { return name.starts_with(start); });
}

// `name` is without the V of AVX.
bool is_left_to_interpreter(std::string_view name) {
  const bool differs_between_processors = starts_with_any(name, {"rcp", "rsqrt", "dpp"});
  const bool has_hidden_operands = starts_with_any(name, {"maskmov", "pmaskmov", "pcmpestr", "pcmpistr", "cvtpi"});
  const auto has = [](auto feature) { return asmjit::CpuInfo::host().hasFeature(feature); };
  const bool is_missing = (name.starts_with("aes") && !has(asmjit::CpuFeatures::X86::kAESNI)) ||
                          (name.starts_with("pclmul") && !has(asmjit::CpuFeatures::X86::kPCLMULQDQ)) ||
                          (name.starts_with("sha") && !has(asmjit::CpuFeatures::X86::kSHA));
  return differs_between_processors || has_hidden_operands || is_missing;
}

bool uses_mxcsr(std::string_view name) {
  return !starts_with_any(name, {"p", "mov", "and", "or", "xor", "shuf", "unpck", "blend", "broadcast", "insert",
                                 "extract", "test", "zero", "lddqu", "aes", "sha"});
}

bool is_vector(const Operand& operand) { return operand.kind == OperandKind::xmm || operand.kind == OperandKind::ymm; }

}  // namespace

bool X86BackEnd::can_compute_floats(u32 mxcsr) const {
  return (mxcsr >> mxcsr::masks_shift & fp::exception::all) == fp::exception::all;
}

const X86BackEnd::VectorRow& X86BackEnd::vector_row(u16 mnemonic) {
  vector_rows_.resize(ZYDIS_MNEMONIC_MAX_VALUE + 1);
  VectorRow& row = vector_rows_[mnemonic];
  if (std::exchange(row.is_known, true)) return row;

  std::string whole_name = ZydisMnemonicGetString(ZydisMnemonic(mnemonic));
  // The guest's fences are dropped, so its streaming stores must be ordinary ones.
  if (const std::size_t at = whole_name.find("movnt"); at != std::string::npos)
    whole_name.replace(at, std::string::npos, "movaps");
  const std::string_view name = std::string_view(whole_name).substr(whole_name.starts_with('v'));
  row.id = asmjit::InstAPI::stringToInstId(asmjit::Arch::kX64, whole_name.data(), whole_name.size());
  row.support = {.is_supported = row.id != 0 && !is_left_to_interpreter(name),
                 .needs_float_mode = uses_mxcsr(name),
                 .sets_flags = starts_with_any(name, {"comis", "ucomis", "ptest", "testp"})};
  return row;
}

std::size_t X86BackEnd::vector_operands(const Decoded& instruction, const VectorOperands& places,
                                        std::span<asmjit::Operand, 4> operands) {
  std::size_t count = 0;
  for (const Operand& operand : instruction.operands) {
    if (operand.kind == OperandKind::none) break;
    asmjit::Operand& to = operands[count++];
    if (operand.kind == OperandKind::xmm) to = x86::xmm(operand.number);
    if (operand.kind == OperandKind::ymm) to = x86::ymm(operand.number);
    if (operand.kind == OperandKind::gpr) to = sized(places.general, operand.size);
    if (operand.kind == OperandKind::memory) to = sized(places.memory, operand.size);
    if (operand.kind == OperandKind::immediate) to = asmjit::Imm(static_cast<u8>(instruction.immediate));
  }
  return count;
}

VectorSupport X86BackEnd::vector_support(const Decoded& instruction) {
  constexpr std::array without_registers{ZYDIS_MNEMONIC_VZEROUPPER, ZYDIS_MNEMONIC_STMXCSR, ZYDIS_MNEMONIC_VSTMXCSR};
  if (std::ranges::none_of(instruction.operands, is_vector) &&
      std::ranges::count(without_registers, instruction.mnemonic) == 0) {
    return {};
  }
  const VectorRow& row = vector_row(instruction.mnemonic);
  std::array<asmjit::Operand, 4> operands;
  const std::size_t count = vector_operands(instruction, {Place::memory(rax, 0), scratch}, operands);
  const bool is_encodable =
      row.support.is_supported && asmjit::InstAPI::validate(asmjit::Arch::kX64, asmjit::BaseInst(row.id),
                                                            operands.data(), count) == asmjit::kErrorOk;
  return is_encodable ? row.support : VectorSupport{};
}

void X86BackEnd::vector(const Decoded& instruction, const VectorOperands& places, Label /*give_up*/) {
  const auto general = std::ranges::find(instruction.operands, OperandKind::gpr, &Operand::kind);
  const bool is_in_slot = places.general.is_in_memory();
  if (is_in_slot && !general->is_written) load(8, scratch, places.general);

  std::array<asmjit::Operand, 4> operands;
  const std::size_t count =
      vector_operands(instruction, {places.memory, is_in_slot ? scratch : places.general}, operands);
  as_.emitOpArray(vector_row(instruction.mnemonic).id, operands.data(), count);

  if (is_in_slot && general->is_written) deliver(8, places.general, scratch);
  if (places.status) {  // OF is clear, and LAHF has the rest.
    as_.lahf();
    as_.movzx(x86::gpd(places.status.number), x86::ah);
  }
}

}  // namespace rex64::emu::native
