#include "count_options.hpp"

namespace rex64::cli {
namespace {

using rex64::count::Format;
using rex64::count::Settings;

// Such as "32K,8".
std::vector<std::uint32_t> numbers_in(const CLI::Option& option, const std::string& text) {
  const auto words = CLI::detail::split(text, ',');
  std::vector<std::uint32_t> numbers;
  for (std::string word : words) {
    if (size()(word).empty() && std::stoull(word) <= UINT32_MAX) numbers.push_back(std::stoull(word));
  }
  const std::string form = option.get_type_name();
  if (numbers.size() != words.size() || words.size() != CLI::detail::split(form, ',').size())
    throw CLI::ValidationError(option.get_name(), "'" + text + "' is not " + form);
  return numbers;
}

void add_model_options(CLI::App& app, Settings& settings) {
  const auto model = [&settings]() -> ModelShape& {
    return settings.model ? *settings.model : settings.model.emplace();
  };
  const auto add = [&](const std::string& name, const std::string& form, const std::string& help, auto set) {
    CLI::Option* const option = app.add_option(name, CLI::callback_t(), help)->type_name(form);
    option->each([=](const std::string& text) { set(model(), numbers_in(*option, text)); });
  };
  const auto add_cache = [&](const std::string& name, CacheShape ModelShape::* cache, const std::string& help) {
    add(name, "SIZE,WAYS", help, [cache](ModelShape& shape, const auto& n) { shape.*cache = {n[0], n[1]}; });
  };
  app.option_defaults()->group("The model (each option implies the first)");
  app.add_flag_callback("--cache", model, "Count cache and branch misses, and estimate cycles");
  add_cache("--l1i", &ModelShape::l1i, "The instruction cache (32K,8)");
  add_cache("--l1d", &ModelShape::l1d, "The data cache (32K,8)");
  add_cache("--ll", &ModelShape::ll, "The last-level cache (8M,16)");
  add("--line-size", "SIZE", "Of all three (64)", [](ModelShape& shape, const auto& n) { shape.line_size = n[0]; });
  add("--predictor", "SIZE,JUMPS", "The branch predictor's entries and history (16K,14)",
      [](ModelShape& shape, const auto& n) {
        std::tie(shape.predictor_size, shape.history_length) = std::tie(n[0], n[1]);
      });
}

void add_output_options(CLI::App& app, Settings& settings) {
  const auto add = [&](const std::string& name, Format format, const std::string& help) {
    app.add_option(name, settings.path(format), help)->type_name("FILE");
  };
  app.option_defaults()->group("Output");
  add("-o,--output", Format::json, "The whole report, as JSON");
  add("--callgrind", Format::callgrind, "For callgrind_annotate and KCachegrind");
  add("--folded", Format::folded, "Folded stacks");
  add("--flame-graph", Format::flame_graph, "A flame graph, as SVG");
  add("--perfetto", Format::perfetto, "A timeline of calls, for Perfetto");
  add("--bencher", Format::bencher, "The totals, for Bencher");
  add("--github-benchmark", Format::github_benchmark, "The totals, for github-action-benchmark");
  app.add_option("--name", settings.name, "The benchmark's name (the program's)")->type_name("NAME");
  app.add_option("--top", settings.top, "Print N functions, lines and processes (10)")
      ->type_name("N")
      ->transform(count(0));
  app.add_flag("-q,--quiet", settings.is_quiet, "Print no summary and no progress");
}

}  // namespace

void add_count_options(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("What to count");
  add_list(app, "--function", settings.functions, "Only inside this function, with what it calls")->type_name("NAME");
  app.add_flag("--total-only", settings.is_total_only, "Only instructions and syscalls, at full speed");
  add_model_options(app, settings);
  add_output_options(app, settings);
  app.option_defaults()->group("Options");
}

}  // namespace rex64::cli
