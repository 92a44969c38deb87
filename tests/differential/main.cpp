// The differential tester's command line. docs/instruction-set.md describes it.
#include <CLI/CLI.hpp>
#include <cstdio>

#include "tests/differential/tester.hpp"

int main(int argc, char** argv) try {
  using namespace rex64::differential;
  Settings settings;
  std::vector<std::string> checks{"instructions", "sequences", "models"};
  std::string digests;
  std::string record;
  bool is_long = false;

  CLI::App app("Compares the emulator with this machine's CPU.");
  app.option_defaults()->always_capture_default();
  app.add_option("checks", checks, "What to check")->check(CLI::IsMember(checks));
  const std::array shaping{
      app.add_option("-m,--only", settings.mnemonics, "An extension, or a regular expression for whole mnemonics"),
      app.add_option("--seed", settings.seed, "Which cases to generate"),
      app.add_option("-n,--cases", settings.cases_per_form, "Cases for each form"),
      app.add_option("--sequences", settings.sequences, "Number of sequences"),
      app.add_flag("--long", is_long, "A hundred times as many cases and sequences"),
  };
  app.add_option("--reports", settings.reports, "Failures to print for each mnemonic");
  app.add_option("--native-every", settings.native_interval, "Run only one case in so many as native code too")
      ->check(CLI::PositiveNumber);
  app.add_flag("--strict", settings.is_strict, "Compare what is undefined too");
  app.add_flag("!--no-host", settings.uses_host, "Run nothing on the CPU, as on other hosts");
  const auto check_option = app.add_option("--digests", digests, "Also compare with this file's digests");
  const auto record_option = app.add_option("--record", record, "Write digests to this file, if the CPU agrees");
  for (CLI::Option* option : shaping) option->excludes(check_option)->excludes(record_option);
  CLI11_PARSE(app, argc, argv);

  if (is_long) {
    settings.cases_per_form *= 100;
    settings.sequences *= 100;
  }
  if (app.count("--only") != 0 && app.count("checks") == 0) checks = {"instructions", "models"};
  Tester tester(settings);
  for (const std::string& check : checks) {
    if (check == "instructions") tester.check_instructions();
    if (check == "sequences") tester.check_sequences();
    if (check == "models") tester.check_models();
  }
  if (!digests.empty()) tester.check_digests(read_digests(digests));
  if (!tester.conclude()) return 1;
  if (!record.empty()) {
    if (!tester.has_host_run_everything()) throw std::runtime_error("digests need a CPU that runs every case");
    write_digests(record, tester.digests());
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "differential: %s\n", error.what());
  return 2;
}
