// Samples what a program executes: sample_runs OUTPUT PROGRAM [ARGS...]
//
// Each line of OUTPUT is one straight run, from a jump's target to the next jump taken: its address, then its records'
// forms, each as the distance in bytes from the form of JMP.
#include <fmt/format.h>

#include <fstream>
#include <random>

#include "emu/interpreter/translator.hpp"
#include "emu/isa/integer/branch.hpp"
#include "rex64/machine.hpp"

namespace {

using namespace rex64;
using emu::Translator;

constexpr u64 mean_gap = 20'000;  // Instructions between samples.
constexpr int runs_per_sample = 4;
constexpr u64 most_instructions = 500'000'000;

class Sampler {
 public:
  explicit Sampler(const char* path) : output_(path) {}

  // Steps through the run that starts here. Returns false if the program can go no further just now.
  bool follow_run(Machine& machine, bool is_recorded) {
    const u64 start = machine.registers().rip;
    std::array<u8, 512> bytes{};
    const std::size_t size = machine.read_memory(start, std::as_writable_bytes(std::span(bytes)));
    const u32 count =
        translator_
            .translate(std::span(bytes).first(size), start, emu::BlockKind::full, records_.data(), origins_.data())
            .record_count;
    std::string line = fmt::format("{:x}", start);
    u32 stepped = 0;
    for (const emu::Origin& origin : std::span(origins_).first(count)) {
      const auto* const anchor = &emu::form_of<emu::Op<emu::Branch, emu::Target>>;
      line +=
          fmt::format(" {}", reinterpret_cast<std::intptr_t>(origin.form) - reinterpret_cast<std::intptr_t>(anchor));
      if (origin.retired == origin.position) continue;
      if (machine.run_for(origin.retired - stepped).reason != Stop::Reason::paused) return false;
      stepped = origin.retired;
      if (machine.registers().rip != origin.next_address()) break;
    }
    translator_.forget_instructions();
    if (is_recorded) output_ << line << '\n';
    return true;
  }

 private:
  std::ofstream output_;
  Translator translator_{emu::CpuModel::x86_64_v3};
  std::array<emu::Record, Translator::max_records> records_{};
  std::array<emu::Origin, Translator::max_records> origins_{};
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: sample_runs OUTPUT PROGRAM [ARGS...]");
  Machine machine({.max_instructions = most_instructions});
  machine.load({argv + 2, argv + argc});
  Sampler sampler(argv[1]);
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the table should come out the same each time.
  Stop stop;
  while (!(stop = machine.run_for(random() % (2 * mean_gap))).has_ended()) {
    if (stop.reason == Stop::Reason::waiting) {
      machine.wait();
      continue;
    }
    // The first run is joined in its middle.
    for (int run = 0; run <= runs_per_sample && sampler.follow_run(machine, run > 0); ++run) {
    }
  }
  return stop.reason == Stop::Reason::limit || (stop.reason == Stop::Reason::exited && stop.status == 0) ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
