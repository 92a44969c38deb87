// Masked moves and gathers. A lane that the mask leaves out is not accessed, so it cannot fault.
#include "emu/isa/vector/forms.hpp"

namespace rex64::emu::vector {
namespace {

// The memory operand, which the definition accesses as it sees fit.
template <Access access>
struct Masked : OperandTraits<MemoryAccess, Indexed::needs> {
  static constexpr bool can_fault = true;
  MemoryAccess first_byte;
  REX64_INLINE Masked(Machine auto& m, const Record& record, int /*position*/)
      : first_byte{Indexed::address(m.core(), record), 1, access, 0, is_on_stack(record)} {}
  REX64_INLINE MemoryAccess read() const { return first_byte; }
};

// The `index`th of the pieces of `size` bytes from `first_byte` on.
REX64_INLINE MemoryAccess piece(MemoryAccess first_byte, u32 size, u32 index = 0) {
  first_byte.address += index * size;
  first_byte.size = size;
  return first_byte;
}

// Stores all the chosen lanes or none.
template <class V>
void store_lanes(CarefulMachine& m, MemoryAccess first_byte, V lanes, V mask) {
  using Lane = LaneOf<V>;
  for (u32 i = 0; i < lane_count<V>; ++i) {
    if (top_bit<Lane>(mask[i])) m.check(piece(first_byte, sizeof(Lane), i));
  }
  for (u32 i = 0; i < lane_count<V>; ++i) {
    if (top_bit<Lane>(mask[i])) m.store<Lane>(piece(first_byte, sizeof(Lane), i).address, lanes[i]);
  }
}

// The fast machine serves where the whole operand is accessible.
struct MaskedLoad {
  template <class To, class V = ValueOf<To>>
  REX64_INLINE static void run(FastMachine& m, To to, auto mask, auto from) {
    const u8* const place = m.locate(piece(m.read(from), sizeof(V)));
    if (!m.has_deferred()) m.write(to, is_negative(m.read(mask)) ? load_unaligned<V>(place) : V{});
  }

  template <class To, class V = ValueOf<To>, class Lane = LaneOf<V>>
  static void run(CarefulMachine& m, To to, auto mask, auto from) {
    V lanes{};
    for (u32 i = 0; i < lane_count<V>; ++i) {
      const MemoryAccess lane = piece(m.read(from), sizeof(Lane), i);
      if (top_bit<Lane>(m.read(mask)[i])) lanes[i] = m.load<Lane>(lane.address, lane.is_on_stack);
    }
    m.write(to, lanes);
  }
};

struct MaskedStore {
  template <class From, class V = ValueOf<From>, class Lane = LaneOf<V>>
  REX64_INLINE static void run(FastMachine& m, auto to, auto mask, From from) {
    u8* const place = m.locate(piece(m.read(to), sizeof(V)));
    if (m.has_deferred()) return;
    // The other lanes are not even written back, since a host process may share them. They go to the scratch register.
    u8* const nowhere = m.core().vector_register(slot::scratch_vector);
    const V lanes = m.read(from);
    const u32 chosen = sign_mask(m.read(mask));
#pragma GCC unroll 8
    for (u32 i = 0; i < lane_count<V>; ++i) {
      store_unaligned<Lane>(m.select(chosen >> i & 1, place, nowhere) + i * sizeof(Lane), lanes[i]);
    }
  }

  static void run(CarefulMachine& m, auto to, auto mask, auto from) {
    store_lanes(m, m.read(to), m.read(from), m.read(mask));
  }
};

template <class Lane>
constexpr auto masked_moves = forms<
    Op<MaskedLoad, VexX<Lane>, X<Lane>, Masked<Access::read>>, Op<MaskedLoad, Y<Lane>, Y<Lane>, Masked<Access::read>>,
    Op<MaskedStore, Masked<Access::write>, X<Lane>, X<Lane>>, Op<MaskedStore, Masked<Access::write>, Y<Lane>, Y<Lane>>>;

template <class Lane, std::size_t bytes>
Lanes<Lane, bytes> lanes_of(CarefulMachine& m, u8 number) {
  return load_unaligned<Lanes<Lane, bytes>>(m.cpu().ymm[number].bytes.data());
}

// MASKMOVQ and MASKMOVDQU store at rdi. Unlike the others, they need all `size` bytes to be writable.
MemoryAccess byte_at_rdi(CarefulMachine& m, const Decoded& instruction, u32 size) {
  const u64 offset = instruction.address_size == 4 ? u32(m.cpu().gpr[rdi]) : m.cpu().gpr[rdi];
  const u64 address = m.segment_base(instruction.memory.segment) + offset;
  m.check({address, size, Access::write});
  return {address, 1, Access::write};
}

void store_bytes_of_xmm(CarefulMachine& m, const Decoded& instruction) {
  store_lanes(m, byte_at_rdi(m, instruction, 16), lanes_of<u8, 16>(m, instruction.operands[0].number),
              lanes_of<u8, 16>(m, instruction.operands[1].number));
}

void store_bytes_of_mmx(CarefulMachine& m, const Decoded& instruction) {
  X87State& x87 = m.cpu().x87;
  if (x87.has_pending_exception()) m.raise(Trap::x87_exception);
  const auto bytes_of = [&](int position) {
    return as<u8>(x87.registers[instruction.operands[position].number].significand);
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
  const auto indices = lanes_of<Index, 32>(m, instruction.memory.index);
  const MemoryAccess origin = m.operand_access(instruction, sizeof(Lane), Access::read);
  const Tlb& tlb = m.core().tlb;
  auto& lanes = m.cpu().ymm[to.number].bytes;
  auto& mask = m.cpu().ymm[mask_operand.number].bytes;
  for (u32 i = 0; i < count; ++i) {
    const u32 at = i * sizeof(Lane);
    if (top_bit(load_unaligned<Lane>(&mask[at]))) {
      const u64 offset = u64(i64{indices[i]}) << instruction.memory.shift;
      const u64 address = instruction.address_size == 8 ? origin.address + offset : m.address_of(instruction, offset);
      const u8* const place = tlb.find(address, sizeof(Lane), Access::read);
      store_unaligned(&lanes[at], place ? load_unaligned<Lane>(place) : m.load<Lane>(address, origin.is_on_stack));
    }
    store_unaligned(&mask[at], Lane{0});
  }
  std::fill(lanes.begin() + count * sizeof(Lane), lanes.end(), 0);
  mask = {};
}

constexpr Instruction masked_move_rows[] = {
    {ZYDIS_MNEMONIC_VMASKMOVPS, masked_moves<u32>},          {ZYDIS_MNEMONIC_VMASKMOVPD, masked_moves<u64>},
    {ZYDIS_MNEMONIC_VPMASKMOVD, masked_moves<u32>},          {ZYDIS_MNEMONIC_VPMASKMOVQ, masked_moves<u64>},
    {ZYDIS_MNEMONIC_MASKMOVQ, plain<store_bytes_of_mmx>},    {ZYDIS_MNEMONIC_MASKMOVDQU, plain<store_bytes_of_xmm>},
    {ZYDIS_MNEMONIC_VMASKMOVDQU, plain<store_bytes_of_xmm>}, {ZYDIS_MNEMONIC_VPGATHERDD, plain<gather<u32, i32>>},
    {ZYDIS_MNEMONIC_VPGATHERDQ, plain<gather<u64, i32>>},    {ZYDIS_MNEMONIC_VPGATHERQD, plain<gather<u32, i64>>},
    {ZYDIS_MNEMONIC_VPGATHERQQ, plain<gather<u64, i64>>},    {ZYDIS_MNEMONIC_VGATHERDPS, plain<gather<u32, i32>>},
    {ZYDIS_MNEMONIC_VGATHERDPD, plain<gather<u64, i32>>},    {ZYDIS_MNEMONIC_VGATHERQPS, plain<gather<u32, i64>>},
    {ZYDIS_MNEMONIC_VGATHERQPD, plain<gather<u64, i64>>},
};

}  // namespace

void add_masked_moves(Catalog& catalog) { catalog.add(masked_move_rows); }

}  // namespace rex64::emu::vector
