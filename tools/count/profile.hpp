// All that counting has found out, from which the report and the other formats are made.
#pragma once

#include <string>
#include <vector>

#include "output.hpp"
#include "report.hpp"
#include "rex64/profile.hpp"
#include "rex64/text.hpp"

namespace rex64::count {

using trace::u32;
using trace::u64;

// The second argument is a copy, which lets the compiler use vectors.
template <std::size_t size>
void add(std::array<u64, size>& to, std::array<u64, size> more) {
  for (std::size_t i = 0; i < size; ++i) to[i] += more[i];
}
inline void subtract(Counts& from, Counts less) {
  for (std::size_t i = 0; i < from.size(); ++i) from[i] -= less[i];
}
// With the estimate of cycles.
Figures figures_of(const Counts& counts);

// Functions are known by their positions in `functions`. The first stands for whatever starts a thread.
struct Profile {
  static constexpr u32 nobody = 0;

  struct Source {
    std::string file;  // Empty when it is unknown.
    u32 line = 0;
    auto operator<=>(const Source&) const = default;
  };
  struct Function {
    std::string name;
    std::string module;
    Source source{};
    u64 calls = 0;
    Counts self{};
    Counts inclusive{};
    std::map<Source, Counts> lines{};
  };
  struct Call {
    u32 caller;
    u32 callee;
    Source source;
    u64 count;
    Counts cost;
  };
  // A stack of functions. The first is the empty one, and each comes after its parent.
  struct Stack {
    u32 parent = 0;
    u32 function = nobody;  // In a later stack, this stands for the stacks that there was no room for.
    u64 instructions = 0;   // Of its innermost function.
  };
  // One call, on the clock of instructions that all threads share.
  struct Span {
    u64 start;
    u64 length;
    u32 function;
    u32 depth;
    int pid;
    int tid;
  };

  std::vector<Function> functions;
  std::vector<Call> calls;
  std::vector<Stack> stacks;
  std::vector<Span> spans;
  std::vector<Report::Process> processes;
  bool has_markers = false;
};

void add_to_report(const Profile& profile, Report& report);

}  // namespace rex64::count
