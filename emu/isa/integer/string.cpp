// String instructions and their repeat prefixes.
#include "emu/isa/integer/forms.hpp"

namespace rex64::emu {
namespace {

// A repeated instruction pauses, as for an interrupt, after at most this many steps (of an element, or of a page).
constexpr u32 max_steps = 1 << 14;
// One that has done this much hands control back when it ends, or a loop of them could outlast any time limit.
constexpr u64 long_in_pages = 16;
constexpr u64 long_in_elements = 1024;

// RSI, RDI and RCX, at the instruction's address size.
template <class T>
class Cursor {
 public:
  Cursor(CarefulMachine& m, const Decoded& instruction)
      : gpr_(m.cpu().gpr),
        mask_(instruction.address_size == 4 ? 0xffff'ffff : ~u64{0}),
        source_base_(m.segment_base(instruction.memory.segment)),
        is_backwards_(m.cpu().rflags & flag::direction) {}

  bool is_backwards() const { return is_backwards_; }
  u64 count() const { return gpr_[rcx] & mask_; }
  u64 address(Gpr pointer) const { return (gpr_[pointer] & mask_) + (pointer == rsi ? source_base_ : 0); }

  // How many elements, from the current one on, lie wholly in its page.
  u64 elements_in_page(Gpr pointer) const {
    const auto fitting = [this](u64 address) -> u64 {
      const u64 offset = page_offset(address);
      if (offset + sizeof(T) > page_size) return 0;
      return is_backwards_ ? offset / sizeof(T) + 1 : (page_size - offset) / sizeof(T);
    };
    // A 32-bit pointer wraps round at a page boundary of its own, whatever the segment's base.
    return std::min(fitting(address(pointer)), fitting(gpr_[pointer]));
  }

  // The host's view of those elements. The current one is tried first, so that a fault names it.
  u8* view(CarefulMachine& m, Gpr pointer, u64 elements, Access access) const {
    m.check({address(pointer), sizeof(T), access});
    const u64 lowest = address(pointer) - (is_backwards_ ? (elements - 1) * sizeof(T) : 0);
    return m.view({lowest, static_cast<u32>(elements * sizeof(T)), access}).data();
  }

  void advance(Gpr pointer, u64 elements = 1) {
    gpr_[pointer] = (gpr_[pointer] + (is_backwards_ ? -elements : elements) * sizeof(T)) & mask_;
  }
  void count_off(u64 elements) { gpr_[rcx] = count() - elements; }

 private:
  std::array<u64, 16>& gpr_;
  u64 mask_;
  u64 source_base_;
  bool is_backwards_;
};

// Each step does at least one element and at most `most`, and returns how many.
struct MoveString {
  static constexpr bool compares = false;
  template <class T>
  static u64 step(CarefulMachine& m, Cursor<T>& cursor, u64 most) {
    const u64 count = std::max<u64>(1, std::min({most, cursor.elements_in_page(rsi), cursor.elements_in_page(rdi)}));
    if (count == 1) {
      m.store(cursor.address(rdi), m.load<T>(cursor.address(rsi)));
    } else {
      const u8* const from = cursor.view(m, rsi, count, Access::read);
      copy<T>(from, cursor.view(m, rdi, count, Access::write), count, cursor.is_backwards());
    }
    cursor.advance(rsi, count);
    cursor.advance(rdi, count);
    return count;
  }

 private:
  // Where the destination runs into what is still to be read, the copy repeats a pattern, unlike memmove.
  template <class T>
  static void copy(const u8* from, u8* to, u64 count, bool is_backwards) {
    const auto lead = reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
    if ((is_backwards ? -lead : lead) >= count * sizeof(T)) {
      std::memmove(to, from, count * sizeof(T));
      return;
    }
    for (u64 i = 0; i < count; ++i) {
      const u64 offset = (is_backwards ? count - 1 - i : i) * sizeof(T);
      store_unaligned(to + offset, load_unaligned<T>(from + offset));
    }
  }
};

struct StoreString {
  static constexpr bool compares = false;
  template <class T>
  static u64 step(CarefulMachine& m, Cursor<T>& cursor, u64 most) {
    const T value = m.cpu().gpr[rax];
    const u64 count = std::max<u64>(1, std::min(most, cursor.elements_in_page(rdi)));
    if (count == 1) {
      m.store(cursor.address(rdi), value);
    } else {
      u8* const to = cursor.view(m, rdi, count, Access::write);
      for (u64 i = 0; i < count; ++i) store_unaligned(to + i * sizeof(T), value);
    }
    cursor.advance(rdi, count);
    return count;
  }
};

struct LoadString {
  static constexpr bool compares = false;
  template <class T>
  static u64 step(CarefulMachine& m, Cursor<T>& cursor, u64 /*most*/) {
    m.set_gpr(rax, sizeof(T), m.load<T>(cursor.address(rsi)));
    cursor.advance(rsi);
    return 1;
  }
};

struct CompareString {
  static constexpr bool compares = true;
  template <class T>
  static u64 step(CarefulMachine& m, Cursor<T>& cursor, u64 /*most*/) {
    const T source = m.load<T>(cursor.address(rsi));
    m.flags.set_subtraction(source, m.load<T>(cursor.address(rdi)));
    cursor.advance(rsi);
    cursor.advance(rdi);
    return 1;
  }
};

struct ScanString {
  static constexpr bool compares = true;
  template <class T>
  static u64 step(CarefulMachine& m, Cursor<T>& cursor, u64 /*most*/) {
    m.flags.set_subtraction<T>(m.cpu().gpr[rax], m.load<T>(cursor.address(rdi)));
    cursor.advance(rdi);
    return 1;
  }
};

template <class Operation, class T>
void string_instruction(CarefulMachine& m, const Decoded& instruction) {
  Cursor<T> cursor(m, instruction);
  if (instruction.repeat == Repeat::none) {
    Operation::step(m, cursor, 1);
    return;
  }
  const bool traps = m.cpu().rflags & flag::trap;  // After each element.
  constexpr bool goes_by_pages = std::is_same_v<Operation, MoveString> || std::is_same_v<Operation, StoreString>;
  // The pauses come at round counts, so that an observer's stops cannot move them, and a replay meets the same ones.
  const u64 pause_mask = traps ? 0 : max_steps * (goes_by_pages ? page_size / sizeof(T) : 1) - 1;
  u64 steps = 0;
  for (; cursor.count() > 0; ++steps) {
    cursor.count_off(Operation::step(m, cursor, ((cursor.count() - 1) & pause_mask) + 1));
    if (Operation::compares && m.flags.zero() != (instruction.repeat == Repeat::while_equal)) break;
    if (cursor.count() > 0 && (cursor.count() & pause_mask) == 0) return m.leave(Flow::pause);
  }
  if (steps >= (goes_by_pages ? long_in_pages : long_in_elements)) m.leave(Flow::rest);
}

template <class Operation>
constexpr std::array<Instruction, 4> rows(ZydisMnemonic byte, ZydisMnemonic word, ZydisMnemonic doubleword,
                                          ZydisMnemonic quadword) {
  return {{{byte, plain<string_instruction<Operation, u8>>},
           {word, plain<string_instruction<Operation, u16>>},
           {doubleword, plain<string_instruction<Operation, u32>>},
           {quadword, plain<string_instruction<Operation, u64>>}}};
}

constexpr std::array strings{
    rows<MoveString>(ZYDIS_MNEMONIC_MOVSB, ZYDIS_MNEMONIC_MOVSW, ZYDIS_MNEMONIC_MOVSD, ZYDIS_MNEMONIC_MOVSQ),
    rows<StoreString>(ZYDIS_MNEMONIC_STOSB, ZYDIS_MNEMONIC_STOSW, ZYDIS_MNEMONIC_STOSD, ZYDIS_MNEMONIC_STOSQ),
    rows<LoadString>(ZYDIS_MNEMONIC_LODSB, ZYDIS_MNEMONIC_LODSW, ZYDIS_MNEMONIC_LODSD, ZYDIS_MNEMONIC_LODSQ),
    rows<CompareString>(ZYDIS_MNEMONIC_CMPSB, ZYDIS_MNEMONIC_CMPSW, ZYDIS_MNEMONIC_CMPSD, ZYDIS_MNEMONIC_CMPSQ),
    rows<ScanString>(ZYDIS_MNEMONIC_SCASB, ZYDIS_MNEMONIC_SCASW, ZYDIS_MNEMONIC_SCASD, ZYDIS_MNEMONIC_SCASQ),
};

}  // namespace

void add_string_instructions(Catalog& catalog) {
  for (const auto& widths : strings) catalog.add(widths);
}

}  // namespace rex64::emu
