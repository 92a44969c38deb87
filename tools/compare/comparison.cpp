// Pairs reports and their functions, and judges the totals.
#include "comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <tuple>

#include "report_file.hpp"
#include "rex64/stop.hpp"

namespace rex64::compare {
namespace {

using count::Report;
using Verdict = Benchmark::Verdict;

void require_same_settings(const Report& before, const Report& after) {
  const auto value_in = [](const Report& report, const std::string& name) {
    const auto found = report.settings.find(name);
    return found == report.settings.end() ? "not set" : "'" + found->second + "'";
  };
  auto all = before.settings;
  all.insert(after.settings.begin(), after.settings.end());
  std::vector<std::string> differences;
  for (const auto& [name, unused] : all) {
    const std::string was = value_in(before, name), is = value_in(after, name);
    if (was != is) differences.push_back(fmt::format("{} was {} and is now {}", name, was, is));
  }
  if (!differences.empty())
    refuse(fmt::format("they were made under different settings: {}", fmt::join(differences, "; ")));
}

// A run that ends early would pass for an improvement.
void require_usable(const Report& report, std::string_view which, const Settings& settings) {
  if (report.status != 0 && !settings.allows_failed)
    refuse(fmt::format("the {} run failed: {} (--allow-failed compares it anyway)", which, report.ending));
  if (std::ranges::count(report.events, settings.event) == 0) {
    refuse(fmt::format("the {} run did not count {}{}", which, count::event_names[settings.event],
                       settings.event >= count::first_modelled ? ", which needs rex64 count --cache" : ""));
  }
}

// Two builds of a program often have different file names.
std::string module_of(const Report::Function& function, const Report& report) {
  const std::string program = report.command.empty() ? "" : report.command.front();
  return function.module == program.substr(program.find_last_of("/\\") + 1) ? "" : function.module;
}

std::vector<FunctionChange> moved_functions(const Report& before, const Report& after, count::Event event) {
  std::map<std::pair<std::string, std::string>, Change> changes;
  for (const auto& function : before.functions)
    changes[{function.name, module_of(function, before)}].before += function.self[event];
  for (const auto& function : after.functions)
    changes[{function.name, module_of(function, after)}].after += function.self[event];
  std::vector<FunctionChange> moved;
  for (const auto& [key, change] : changes) {
    if (change.size() != 0) moved.push_back({key.first, key.second, change});
  }
  std::ranges::sort(moved, {}, [](const FunctionChange& function) {
    return std::pair(~function.self.size(), std::tie(function.name, function.module));
  });
  return moved;
}

std::vector<std::string> notes_on(const Report& before, const Report& after) {
  const auto arguments = [](const Report& report) {
    return fmt::format("'{}'", fmt::join(std::span(report.command).subspan(!report.command.empty()), " "));
  };
  std::vector<std::string> notes;
  const auto note = [&notes](std::string_view subject, const std::string& was, const std::string& is) {
    if (was != is) notes.push_back(fmt::format("{} changed from {} to {}", subject, was, is));
  };
  note("the arguments", arguments(before), arguments(after));
  note("the counter", before.producer, after.producer);
  note("the exit status", std::to_string(before.status), std::to_string(after.status));
  return notes;
}

Verdict judge(Change total, std::uint64_t max_increase) {
  if (total.after > total.before) return total.exceeds(max_increase) ? Verdict::regressed : Verdict::within_limit;
  return total.after < total.before ? Verdict::improved : Verdict::unchanged;
}

Benchmark compare_files(const std::string& old_path, const std::string& new_path, const Settings& settings) {
  const Report before = read_report(old_path), after = read_report(new_path);
  try {
    return compare_reports(before, after, settings);
  } catch (const Error& error) {
    refuse(fmt::format("cannot compare {} with {}: {}", old_path, new_path, error.what()));
  }
}

std::vector<Benchmark> compare_folders(const Settings& settings) {
  const auto olds = reports_in(settings.old_path), news = reports_in(settings.new_path);
  const auto total_of = [&settings](const std::string& path) { return read_report(path).totals[settings.event]; };
  std::vector<Benchmark> benchmarks;
  for (const auto& [name, path] : olds) {
    if (!news.contains(name)) {
      benchmarks.push_back({name, Verdict::removed, {.before = total_of(path)}});
    } else {
      benchmarks.push_back(compare_files(path, news.at(name), settings));
      benchmarks.back().name = name;
    }
  }
  for (const auto& [name, path] : news) {
    if (!olds.contains(name)) benchmarks.push_back({name, Verdict::added, {.after = total_of(path)}});
  }
  if (benchmarks.size() == olds.size() + news.size())
    refuse(fmt::format("{} and {} have no report of the same name", settings.old_path, settings.new_path));
  std::ranges::sort(benchmarks, {}, [](const Benchmark& benchmark) {
    const double share = double(benchmark.total.size()) / std::max(double(benchmark.total.before), 1.0);
    return std::tuple(benchmark.verdict, -share, std::string_view(benchmark.name));
  });
  return benchmarks;
}

}  // namespace

bool Change::exceeds(std::uint64_t max_increase) const {
  __extension__ using Wide = unsigned __int128;
  return after > before && Wide{size()} * 100 * billionths_per_percent > Wide{before} * max_increase;
}

Benchmark compare_reports(const Report& before, const Report& after, const Settings& settings) {
  require_same_settings(before, after);
  require_usable(before, "old", settings);
  require_usable(after, "new", settings);
  const Change total{before.totals[settings.event], after.totals[settings.event]};
  Benchmark benchmark{.name = after.name,
                      .verdict = judge(total, settings.max_increase),
                      .total = total,
                      .notes = notes_on(before, after)};
  if (!before.functions.empty() && !after.functions.empty()) {
    const std::vector<FunctionChange> moved = moved_functions(before, after, settings.event);
    benchmark.functions.assign(moved.begin(), moved.begin() + std::min(moved.size(), settings.top));
    benchmark.other_functions = moved.size() - benchmark.functions.size();
  }
  return benchmark;
}

std::vector<Benchmark> compare_paths(const Settings& settings) {
  const bool is_old_folder = is_folder(settings.old_path), is_new_folder = is_folder(settings.new_path);
  if (is_old_folder && is_new_folder) return compare_folders(settings);
  if (!is_old_folder && !is_new_folder) return {compare_files(settings.old_path, settings.new_path, settings)};
  const std::string& file = is_old_folder ? settings.new_path : settings.old_path;
  read_report(file);  // It may be a folder that is missing.
  refuse(fmt::format("{} is a file and {} is a folder; give two files or two folders", file,
                     is_old_folder ? settings.old_path : settings.new_path));
}

}  // namespace rex64::compare
