// The ways to write a trace down.
#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "event.hpp"
#include "names.hpp"
#include "trace.hpp"

namespace rex64::trace {

class Format {
 public:
  virtual ~Format() = default;

  // `fault` is the name of the signal, for an instruction that did not run.
  virtual void write(const Step& step, Names& names, std::string_view fault) = 0;
  // `depth` is how many of the thread's calls are open around it.
  virtual void write(const Event& event, std::size_t depth) = 0;
  // Completes a line that was waiting for what comes next.
  virtual void end_line() {}
  // From now on, it matters which thread a line belongs to.
  virtual void show_threads() {}
};

std::unique_ptr<Format> make_text_format(Output& output, const Settings& settings);
std::unique_ptr<Format> make_json_format(Output& output, const Settings& settings);
// As one indented object.
std::string to_json(const Fields& fields);
std::unique_ptr<Format> make_lackey_format(Output& output);

constexpr std::array<std::string_view, 16> gpr_names{"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                                     "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};

// By their bits in rflags.
constexpr std::string_view flag_names[] = {"CF", "", "PF", "",   "AF", "", "ZF", "SF", "TF", "", "DF",
                                           "OF", "", "",   "NT", "",   "", "",   "AC", "",   "", "ID"};

inline u32 flipped_flags(const Step& step) { return (step.after.rflags ^ step.before.rflags) & 0x24'4dd5; }

inline std::span<const u8> value_of(const MemoryAccess& access) {
  return std::span(access.value).first(std::min<std::size_t>(access.size, access.value.size()));
}

// What a format has worked out about recent instructions. It is direct-mapped, so its size is fixed.
template <class Facts>
class InstructionCache {
 public:
  // `work_out` is called when the address, the bytes there or the names have changed.
  template <class WorkOut>
  const Facts& find(const Step& step, u64 names_version, WorkOut work_out) {
    Entry& entry = entries_[step.at.address % size];
    if (entry.address != step.at.address || entry.names_version != names_version || !entry.has(step.bytes)) {
      replace(entry, step, names_version, work_out);
    }
    return entry.facts;
  }

 private:
  struct Entry {
    u64 address = 0;
    u64 names_version = 0;
    u8 length = 0xff;
    std::array<u8, 15> bytes{};
    Facts facts{};

    // With a predicate, std::equal does not call memcmp for these few bytes.
    bool has(std::span<const u8> others) const {
      return others.size() == length && std::equal(others.begin(), others.end(), bytes.begin(), std::equal_to{});
    }
  };

  [[gnu::noinline]] static void replace(Entry& entry, const Step& step, u64 names_version, auto work_out) {
    entry = {step.at.address, names_version, static_cast<u8>(step.bytes.size()), {}, work_out()};
    std::ranges::copy(step.bytes, entry.bytes.begin());
  }

  static constexpr std::size_t size = 1 << 14;
  std::vector<Entry> entries_ = std::vector<Entry>(size);
};

}  // namespace rex64::trace
