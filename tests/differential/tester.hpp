// The three checks: single instructions, sequences, and what each CPU model has.
#pragma once

#include <set>

#include "tests/differential/digests.hpp"
#include "tests/differential/emulator.hpp"
#include "tests/differential/host_cpu.hpp"
#include "tests/differential/single.hpp"

namespace rex64::differential {

struct Settings {
  u64 seed = 1;
  u32 cases_per_form = 128;
  u32 sequences = 60'000;
  u32 native_interval = 1;  // One case in so many also runs as native code.
  u32 reports = 1;          // For each mnemonic.
  std::string mnemonics = ".*";
  bool uses_host = true;
  bool is_strict = false;
};

class Tester {
 public:
  explicit Tester(const Settings& settings);

  void check_instructions();
  void check_sequences();
  void check_models();
  // Compares the groups that have run with what was recorded.
  void check_digests(const Digests& recorded);

  const Digests& digests() const { return digests_; }
  bool has_host_run_everything() const { return has_host_run_everything_; }
  // Prints the verdict, and returns whether all is well.
  bool conclude() const;

 private:
  // Changes the CPU's outcome where the emulator's is as good.
  using Leniency = std::function<void(const Outcome& emulator, Outcome& cpu)>;

  std::vector<const Form*> chosen_forms() const;
  bool host_has(const Extension& extension);
  // Returns what went wrong, or nothing.
  std::string compare(const Case& test, bool is_on_host, const Leniency& leniency, u64 small_budget, Digest& digest);
  std::string compare_engines(const Case& test, u64 small_budget);
  void check_presence(const Form& form, Emulator& emulator, emu::CpuModel model);
  void fail(std::string_view group, const std::function<std::string()>& describe);

  Settings settings_;
  std::vector<Form> forms_ = all_forms();
  std::unique_ptr<HostCpu> host_;
  std::set<const Extension*> host_extensions_;
  bool has_host_run_everything_ = true;
  Emulator emulator_{emu::CpuModel::x86_64_v3};
  u64 compared_cases_ = 0;
  Emulator native_{emu::CpuModel::x86_64_v3, emu::Engine::native};
  Digests digests_;
  std::map<std::string, u32> failures_;
};

}  // namespace rex64::differential
