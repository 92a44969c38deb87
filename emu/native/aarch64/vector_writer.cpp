// Finds an instruction's row, and moves its operands.
#include <Zydis/Mnemonic.h>

#include "emu/native/aarch64/back_end.hpp"

namespace rex64::emu::native::aarch64 {
namespace {

struct LaneName {
  std::string_view letters;
  u8 lane_size;
  bool is_scalar = false;
};
constexpr LaneName lane_names[] = {{"b", 1},  {"w", 2},  {"d", 4},        {"q", 8},
                                   {"ps", 4}, {"pd", 8}, {"ss", 4, true}, {"sd", 8, true}};

// The lanes that the pattern's star stands for, which are bytes if it has none.
std::optional<LaneName> match(std::string_view pattern, std::string_view name) {
  const std::size_t star = pattern.find('*');
  if (star == pattern.npos) return pattern == name ? std::optional(lane_names[0]) : std::nullopt;
  if (!name.starts_with(pattern.substr(0, star))) return std::nullopt;
  name.remove_prefix(star);
  for (const LaneName& each : lane_names) {
    if (name.starts_with(each.letters) && name.substr(each.letters.size()) == pattern.substr(star + 1)) return each;
  }
  return std::nullopt;
}

VectorSupport support_for(const VectorRow& row, bool is_float) {
  const bool computes = is_float && row.write != &VectorWriter::store_mxcsr;
  return {.is_supported = true,
          .needs_float_mode = computes,
          .can_give_up = computes,
          .sets_flags = row.write == &VectorWriter::test || row.write == &VectorWriter::compare_into_flags};
}

std::vector<VectorForm> forms_named(std::string_view name) {
  std::vector<VectorForm> forms;
  for (const std::span<const VectorRow> rows : {integer_rows(), permutation_rows(), float_rows()}) {
    for (const VectorRow& row : rows) {
      const std::optional<LaneName> lanes = match(row.name, name);
      const bool is_float = rows.data() == float_rows().data();
      if (lanes) forms.push_back({&row, lanes->lane_size, lanes->is_scalar, support_for(row, is_float)});
    }
  }
  return forms;
}

bool is_vector(const Operand& operand) { return operand.kind == OperandKind::xmm || operand.kind == OperandKind::ymm; }

bool fits(VectorRow::When when, const Decoded& instruction) {
  using enum VectorRow::When;
  const auto& operands = instruction.operands;
  const auto has = [&](OperandKind kind) { return std::ranges::count(operands, kind, &Operand::kind) > 0; };
  const asmjit::CpuInfo& host = asmjit::CpuInfo::host();
  switch (when) {
    case in_memory:
      return has(OperandKind::memory);
    case storing:
      return operands[0].kind == OperandKind::memory;
    case immediate:
      return has(OperandKind::immediate);
    case general:
      return has(OperandKind::gpr);
    case same_sources:
      return !has(OperandKind::memory) &&
             operands[instruction.is_vex].number == operands[instruction.is_vex + 1].number;
    case host_has_aes:
      return host.arch() == asmjit::Arch::kAArch64 && host.hasFeature(asmjit::CpuFeatures::ARM::kAES);
    default:
      return true;
  }
}

}  // namespace

VectorForm VectorRows::find(const Decoded& instruction) {
  constexpr std::array without_registers{ZYDIS_MNEMONIC_VZEROUPPER, ZYDIS_MNEMONIC_STMXCSR, ZYDIS_MNEMONIC_VSTMXCSR};
  if (std::ranges::none_of(instruction.operands, is_vector) &&
      std::ranges::count(without_registers, instruction.mnemonic) == 0) {
    return {};
  }
  by_mnemonic_.resize(ZYDIS_MNEMONIC_MAX_VALUE + 1);
  std::optional<std::vector<VectorForm>>& forms = by_mnemonic_[instruction.mnemonic];
  if (!forms) {
    const std::string_view name = ZydisMnemonicGetString(ZydisMnemonic(instruction.mnemonic));
    forms = forms_named(name.substr(name.starts_with('v')));
  }
  const auto found =
      std::ranges::find_if(*forms, [&](const VectorForm& form) { return fits(form.row->when, instruction); });
  return found == forms->end() ? VectorForm{} : *found;
}

VectorSupport A64BackEnd::vector_support(const Decoded& instruction) { return vector_rows_.find(instruction).support; }

void A64BackEnd::vector(const Decoded& instruction, const VectorOperands& operands, Label give_up) {
  VectorWriter({as_, vector_facts_, literals_}, instruction, vector_rows_.find(instruction), operands, give_up).write();
}

VectorWriter::VectorWriter(const Context& context, const Decoded& instruction, const VectorForm& form,
                           const BackEnd::VectorOperands& places, Label give_up)
    : as_(context.as),
      facts_(context.facts),
      literals_(context.literals),
      row_(*form.row),
      places_(places),
      give_up_(give_up.id),
      lane_(form.lane_size),
      is_scalar_(form.is_scalar),
      is_vex_(instruction.is_vex),
      immediate_(static_cast<u8>(instruction.immediate)) {
  for (const Operand& each : instruction.operands) {
    if (each.kind != OperandKind::none && each.kind != OperandKind::immediate) operands_[operand_count_++] = each;
  }
}

void VectorWriter::write() {
  (this->*row_.write)();
  if (!is_vector(destination()) || !destination().is_written) return;

  RegisterFacts& facts = facts_[destination().number];
  const bool clears_upper_half = is_vex_ && destination().kind == OperandKind::xmm;
  if (clears_upper_half && !facts.is_upper_half_zero) as_.str(constant::zero.home, place_of(destination(), upper));
  result_facts_.is_upper_half_zero = is_vex_ ? clears_upper_half : facts.is_upper_half_zero;
  facts = result_facts_;
}

std::span<const VectorWriter::Half> VectorWriter::halves_of(const Operand& operand) {
  static constexpr std::array both{upper, lower};
  const bool is_wide = operand.kind == OperandKind::memory ? operand.size > 16 : operand.kind == OperandKind::ymm;
  return std::span(both).last(is_wide ? 2 : 1);
}

// In the guest's memory, or in the Core.
a64::Mem VectorWriter::place_of(const Operand& operand, Half half) {
  if (operand.kind == OperandKind::memory)
    return reach(as_, a64::x(places_.memory.number), places_.memory.value + 16 * half, std::min<u32>(operand.size, 16));
  return a64::ptr(core_base,
                  static_cast<i32>(offsetof(Core, cpu.ymm) + operand.number * sizeof(VectorRegister) + 16 * half));
}

Vec VectorWriter::literal(const Block& bytes, const Vec& to) {
  auto known = std::ranges::find(literals_, bytes, &Literal::bytes);
  if (known == literals_.end()) known = literals_.insert(known, {as_.newLabel(), bytes});
  as_.ldr(to.q(), a64::ptr(known->label));
  return to;
}

// The register must stay as it is. What memory does not fill of it is zero.
Vec VectorWriter::read(Source source, Half half) {
  const Operand& from = operand(source);
  const bool is_in_memory = from.kind == OperandKind::memory;
  if (!is_in_memory && half == lower) return xmm(from.number);
  if (!is_in_memory && facts_[from.number].is_upper_half_zero) return constant::zero.home;
  std::optional<Vec>& loaded = loaded_[source][half];
  if (!loaded) {
    loaded = a64::v(loaded_count_++);
    as_.ldr(scalar(*loaded, is_in_memory ? std::min<u32>(from.size, 16) : 16), place_of(from, half));
  }
  return *loaded;
}

// The `size` bytes of the last operand that widen into this half, at the start of a register.
Vec VectorWriter::read_narrow(Half half, u32 size) {
  const Vec whole = read(last, lower);
  if (half == lower) return whole;
  as_.ext(t0.b16(), whole.b16(), whole.b16(), size);
  return t0;
}

Vec VectorWriter::target(Half half) const {
  return half == lower && is_vector(destination()) ? xmm(destination().number) : spare_result;
}

Vec VectorWriter::target_apart_from(Half half, const Vec& still_needed) const {
  return target(half).id() == still_needed.id() ? spare_result : target(half);
}

void VectorWriter::deliver(Half half, const Vec& value) {
  const Operand& to = destination();
  if (to.kind == OperandKind::memory) {
    as_.str(scalar(value, std::min<u32>(to.size, 16)), place_of(to, half));
  } else if (half == upper) {
    as_.str(value.q(), place_of(to, half));
  } else if (value.id() != target(half).id()) {
    as_.mov(target(half).b16(), value.b16());
  }
}

// The other lanes come from `rest`. The value is a general register, or a lane of no guest's register.
void VectorWriter::deliver_lane(Source rest, u32 size, u32 index, const asmjit::Operand& value) {
  deliver(lower, read(rest, lower));
  as_.emit(Inst::kIdIns_v, lane_at(target(lower), size, index), value);
}

}  // namespace rex64::emu::native::aarch64
