// The options and the help text of rex64 compare.
#include "compare_command.hpp"

#include <cerrno>
#include <cstring>

#include "option_kinds.hpp"
#include "rex64/machine.hpp"
#include "tables.hpp"

namespace rex64::cli {
namespace {

constexpr const char* compare_footer = R"(Examples:
  rex64 compare old.json new.json                     Any increase is a regression
  rex64 compare base/ head/ --max-increase 1% --markdown >comment.md

OLD and NEW are files that rex64 count -o wrote, or folders of them.
The exit status is 0, or 1 for a regression, or 125 if they cannot be compared.)";

// A bare number could mean a percentage, a fraction or a count, so only zero may be one.
CLI::Validator percentage() {
  const CLI::Validator with_sign = quantity({{"%", compare::billionths_per_percent}}, 0, "a percentage, such as 0.5%");
  return {[with_sign](std::string& text) { return text == "0" ? "" : with_sign(text); }, ""};
}

void add_options(CLI::App& app, compare::Settings& settings, compare::Format& format) {
  using compare::Format;
  std::map<std::string, count::Event> events;
  for (const std::string_view name : count::event_names) events.emplace(name, events.size());
  app.add_option("OLD", settings.old_path)->group("");
  app.add_option("NEW", settings.new_path)->group("");
  app.add_option("--max-increase", settings.max_increase, "Let each total grow by this much (0%)")
      ->type_name("N%")
      ->transform(percentage());
  add_choice(app, "--event", settings.event, events, "instructions (the default), cycles, loads...")->type_name("NAME");
  app.add_option("--top", settings.top, "Show N functions for each benchmark (10)")
      ->type_name("N")
      ->transform(count(0));
  add_choice(app, "--format", format, {{"table", Format::table}, {"markdown", Format::markdown}},
             "table (the default) or markdown")
      ->type_name("NAME");
  app.add_flag_callback("--markdown", [&format] { format = Format::markdown; }, "Short for --format markdown");
  app.add_flag("--allow-failed", settings.allows_failed, "Compare runs whose exit status was not 0");
}

}  // namespace

int run_compare(const std::vector<std::string>& words) {
  compare::Settings settings;
  compare::Format format = compare::Format::table;
  CLI::App app("Shows what changed between two counts.", "rex64");
  set_up_help(app, "compare [OPTIONS] OLD NEW", compare_footer);
  add_options(app, settings, format);
  if (!parse(app, words, "rex64 compare")) return 0;
  if (settings.new_path.empty()) throw usage_error("rex64 compare", "give two reports or two folders, OLD and NEW");

  const std::vector<compare::Benchmark> benchmarks = compare::compare_paths(settings);
  const std::string text = compare::render(benchmarks, settings, format);
  std::FILE* const output = create_private_stream("-");
  if (std::fputs(text.c_str(), output) < 0 || std::fclose(output) != 0)
    throw Error(Error::Kind::other, std::string("cannot write the comparison: ") + std::strerror(errno));
  return benchmarks.front().verdict == compare::Benchmark::Verdict::regressed ? 1 : 0;
}

}  // namespace rex64::cli
