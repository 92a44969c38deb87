// The lines of `valgrind --tool=lackey --trace-mem=yes`, which cache simulators read.
#include "format.hpp"

namespace rex64::trace {
namespace {

constexpr u32 zero_flag = 1 << 6;
constexpr u32 direction_flag = 1 << 10;
constexpr std::size_t longest_record = 32;

[[gnu::always_inline]] inline void put_line(Pen& pen, const char* start, u64 address, u32 size) {
  (pen << std::string_view(start, 3)).hex(address, 8) << ',';
  if (size < 10) {
    pen << static_cast<char>('0' + size);
  } else {
    pen.decimal(size);
  }
  pen << '\n';
}

// Valgrind makes an atomic change by loading, and then comparing and swapping.
bool loads_twice(const Step& step) {
  const auto instruction = disassemble(step.bytes, step.at.address);
  return instruction &&
         (instruction->mnemonic == "xchg" || (instruction->is_locked && !instruction->mnemonic.starts_with("cmpxchg")));
}

class LackeyFormat final : public Format {
 public:
  explicit LackeyFormat(Output& output) : output_(output) {}

  void write(const Step& step, Names& /*names*/, std::string_view fault) override {
    if (!fault.empty()) return;
    if (step.kind == InstructionKind::repeated_string) return write_repeated(step);
    const std::span accesses = step.accesses;
    Pen pen = output_.reserve((1 + accesses.size()) * longest_record);
    put_line(pen, "I  ", step.at.address, step.bytes.size());
    if (accesses.size() == 2 && !accesses[0].is_write && !accesses[1].is_write && is_string_comparison(step)) {
      put_access(pen, accesses[1], accesses[1].address, accesses[1].size);
      put_access(pen, accesses[0], accesses[0].address, accesses[0].size);
    } else if (accesses.size() == 2 && is_modification(accesses[0], accesses[1])) {
      const MemoryAccess& access = accesses[0];
      if (atomics_.find(step, 0, [&] { return loads_twice(step); }))
        put_access(pen, access, access.address, access.size);
      put_line(pen, " M ", access.address, access.size);
    } else {
      for (const MemoryAccess& access : accesses) put_access(pen, access, access.address, access.size);
    }
    output_.keep(pen);
  }

  void write(const Event& /*event*/, std::size_t /*depth*/) override {}

 private:
  static bool is_modification(const MemoryAccess& first, const MemoryAccess& second) {
    return !first.is_write && second.is_write && first.address == second.address && first.size == second.size;
  }
  // CMPS, whose second operand Valgrind loads first.
  static bool is_string_comparison(const Step& step) { return (step.bytes.back() | 1) == 0xa7; }
  static bool is_string_scan(const Step& step) { return (step.bytes.back() | 1) == 0xaf; }

  [[gnu::always_inline]] static void put_access(Pen& pen, const MemoryAccess& access, u64 address, u32 size) {
    put_line(pen, access.is_write ? " S " : " L ", address, size);
  }

  // Valgrind runs the instruction once for each element, and once more to find that the count has run out.
  [[gnu::noinline]] void write_repeated(const Step& step) {
    const u32 count = step.before.gpr[gpr::rcx] - step.after.gpr[gpr::rcx];
    const bool is_backwards = step.before.rflags & direction_flag;
    const bool is_comparison = is_string_comparison(step);
    for (u32 i = 0; i < count; ++i) {
      Pen pen = output_.reserve(3 * longest_record);
      put_line(pen, "I  ", step.at.address, step.bytes.size());
      for (std::size_t k = 0; k < step.accesses.size(); ++k) {
        const MemoryAccess& access = step.accesses[is_comparison ? step.accesses.size() - 1 - k : k];
        const u32 size = access.size / count;
        put_access(pen, access, access.address + u64{size} * (is_backwards ? count - 1 - i : i), size);
      }
      output_.keep(pen);
    }
    constexpr u8 while_equal = 0xf3;
    const bool goes_on_if_equal = std::ranges::count(step.bytes, while_equal) > 0;
    const bool has_found = (is_comparison || is_string_scan(step)) && count > 0 &&
                           ((step.after.rflags & zero_flag) != 0) != goes_on_if_equal;
    if (has_found || !step.is_complete) return;
    Pen pen = output_.reserve(longest_record);
    put_line(pen, "I  ", step.at.address, step.bytes.size());
    output_.keep(pen);
  }

  Output& output_;
  InstructionCache<bool> atomics_;
};

}  // namespace

std::unique_ptr<Format> make_lackey_format(Output& output) { return std::make_unique<LackeyFormat>(output); }

}  // namespace rex64::trace
