// Masked moves and gathers. A lane that the mask leaves out is not accessed, so it cannot fault.
#include "emu/isa/vector/forms.hpp"

namespace rex64::emu::vector {
namespace {

template <class Lane>
using Register = std::array<Lane, sizeof(VectorRegister) / sizeof(Lane)>;

template <class Lane>
Register<Lane> lanes_of(CarefulMachine& m, u8 number) {
  return std::bit_cast<Register<Lane>>(m.cpu().ymm[number]);
}

// Of the memory operand, `offset` bytes on.
template <class Lane>
MemoryAccess lane_access(CarefulMachine& m, const Decoded& instruction, u64 offset, Access access) {
  MemoryAccess request = m.operand_access(instruction, sizeof(Lane), access);
  request.address = m.address_of(instruction, offset);
  return request;
}

// Stores all the chosen lanes or none.
template <class Lane>
void store_lanes(CarefulMachine& m, MemoryAccess first, const Register<Lane>& lanes, const Register<Lane>& mask) {
  const auto for_each_chosen = [&](auto action) {
    MemoryAccess request = first;
    for (u32 i = 0; i < lanes.size(); ++i, request.address += sizeof(Lane)) {
      if (top_bit(mask[i])) action(request, reinterpret_cast<const u8*>(&lanes[i]));
    }
  };
  for_each_chosen([&](const MemoryAccess& request, const u8* /*bytes*/) { m.check(request); });
  for_each_chosen([&](const MemoryAccess& request, const u8* bytes) { m.store(request, bytes); });
}

// An XMM mask chooses none of the upper lanes.
template <class Lane>
Register<Lane> mask_of(CarefulMachine& m, const Operand& operand) {
  Register<Lane> mask = lanes_of<Lane>(m, operand.number);
  if (operand.kind == OperandKind::xmm) std::fill(mask.begin() + mask.size() / 2, mask.end(), 0);
  return mask;
}

template <class Lane>
void move_masked(CarefulMachine& m, const Decoded& instruction) {
  const auto& [to, mask_operand, from, none] = instruction.operands;
  const Register<Lane> mask = mask_of<Lane>(m, mask_operand);
  if (to.kind == OperandKind::memory) {
    return store_lanes(m, lane_access<Lane>(m, instruction, 0, Access::write), lanes_of<Lane>(m, from.number), mask);
  }
  Register<Lane> lanes{};
  MemoryAccess request = lane_access<Lane>(m, instruction, 0, Access::read);
  for (u32 i = 0; i < lanes.size(); ++i, request.address += sizeof(Lane)) {
    if (top_bit(mask[i])) m.load(request, reinterpret_cast<u8*>(&lanes[i]));
  }
  m.cpu().ymm[to.number] = std::bit_cast<VectorRegister>(lanes);
}

// MASKMOVQ and MASKMOVDQU store at rdi. Unlike the others, they need all `size` bytes to be writable.
MemoryAccess byte_at_rdi(CarefulMachine& m, const Decoded& instruction, u32 size) {
  const u64 offset = instruction.address_size == 4 ? u32(m.cpu().gpr[rdi]) : m.cpu().gpr[rdi];
  const u64 address = m.segment_base(instruction.memory.segment) + offset;
  m.check({address, size, Access::write});
  return {address, 1, Access::write};
}

void store_bytes_of_xmm(CarefulMachine& m, const Decoded& instruction) {
  store_lanes(m, byte_at_rdi(m, instruction, 16), lanes_of<u8>(m, instruction.operands[0].number),
              mask_of<u8>(m, instruction.operands[1]));
}

void store_bytes_of_mmx(CarefulMachine& m, const Decoded& instruction) {
  X87State& x87 = m.cpu().x87;
  if (x87.has_pending_exception()) m.raise(Trap::x87_exception);
  const auto bytes_of = [&](int position) {
    return std::bit_cast<Register<u8>>(Register<u64>{x87.registers[instruction.operands[position].number].significand});
  };
  x87.enter_mmx();  // Even if the store then faults.
  store_lanes(m, byte_at_rdi(m, instruction, 8), bytes_of(0), bytes_of(1));
}

// Each lane that is loaded leaves the mask, so that after a fault the instruction goes on where it stopped.
template <class Lane, class Index>
void gather(CarefulMachine& m, const Decoded& instruction) {
  const auto& [to, memory, mask_operand, none] = instruction.operands;
  const u32 index_bytes = instruction.memory.index_is_ymm ? 32 : 16;
  const u32 lane_bytes = to.kind == OperandKind::ymm ? 32 : 16;
  const u32 count = std::min(index_bytes / sizeof(Index), lane_bytes / sizeof(Lane));
  const Register<Index> indices = lanes_of<Index>(m, instruction.memory.index);
  auto& lanes = m.cpu().ymm[to.number].bytes;
  auto& mask = m.cpu().ymm[mask_operand.number].bytes;
  for (u32 i = 0; i < count; ++i) {
    const u32 at = i * sizeof(Lane);
    if (top_bit(load_unaligned<Lane>(&mask[at]))) {
      const u64 offset = u64(i64{indices[i]}) << instruction.memory.shift;
      m.load(lane_access<Lane>(m, instruction, offset, Access::read), &lanes[at]);
    }
    store_unaligned(&mask[at], Lane{0});
  }
  std::fill(lanes.begin() + count * sizeof(Lane), lanes.end(), 0);
  mask = {};
}

constexpr Instruction rows[] = {
    {ZYDIS_MNEMONIC_VMASKMOVPS, plain<move_masked<u32>>},    {ZYDIS_MNEMONIC_VMASKMOVPD, plain<move_masked<u64>>},
    {ZYDIS_MNEMONIC_VPMASKMOVD, plain<move_masked<u32>>},    {ZYDIS_MNEMONIC_VPMASKMOVQ, plain<move_masked<u64>>},
    {ZYDIS_MNEMONIC_MASKMOVQ, plain<store_bytes_of_mmx>},    {ZYDIS_MNEMONIC_MASKMOVDQU, plain<store_bytes_of_xmm>},
    {ZYDIS_MNEMONIC_VMASKMOVDQU, plain<store_bytes_of_xmm>}, {ZYDIS_MNEMONIC_VPGATHERDD, plain<gather<u32, i32>>},
    {ZYDIS_MNEMONIC_VPGATHERDQ, plain<gather<u64, i32>>},    {ZYDIS_MNEMONIC_VPGATHERQD, plain<gather<u32, i64>>},
    {ZYDIS_MNEMONIC_VPGATHERQQ, plain<gather<u64, i64>>},    {ZYDIS_MNEMONIC_VGATHERDPS, plain<gather<u32, i32>>},
    {ZYDIS_MNEMONIC_VGATHERDPD, plain<gather<u64, i32>>},    {ZYDIS_MNEMONIC_VGATHERQPS, plain<gather<u32, i64>>},
    {ZYDIS_MNEMONIC_VGATHERQPD, plain<gather<u64, i64>>},
};

}  // namespace

void add_masked_moves(Catalog& catalog) { catalog.add(rows); }

}  // namespace rex64::emu::vector
