#include "count.hpp"

#include <fmt/format.h>

#include <chrono>
#include <numeric>

#include "counter.hpp"
#include "formats.hpp"
#include "whole_file.hpp"

namespace rex64::count {
namespace {

constexpr u64 instructions_per_look = 50'000'000;

// A note at the right end of the terminal's current line. The cursor stays where the guest has left it.
class Progress {
 public:
  explicit Progress(bool is_wanted) : is_wanted_(is_wanted && shows_colours(stderr)) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  void show(u64 count) {
    using namespace std::chrono_literals;
    if (!is_wanted_ || Clock::now() < due_) return;
    due_ = Clock::now() + 250ms;
    const std::string text = with_commas(count / 1'000'000) + " million instructions";
    width_ = static_cast<int>(text.size());
    draw(text.c_str());
  }
  void erase() {
    if (width_ > 0) draw("");
    width_ = 0;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void draw(const char* text) const {
    std::fprintf(stderr, "\0337\033[999C\033[%dD\033[2m%*s\033[0m\0338", width_, width_, text);
  }

  bool is_wanted_;
  Clock::time_point due_ = Clock::now() + std::chrono::seconds(1);
  int width_ = 0;
};

// FNV-1a. Reports get published, and the environment is where secrets are kept.
std::string digest(std::string_view text) {
  u64 hash = 0xcbf2'9ce4'8422'2325;
  for (const char letter : text) hash = (hash ^ static_cast<trace::u8>(letter)) * 0x100'0000'01b3;
  return fmt::format("hash {:08x}", static_cast<u32>(hash ^ hash >> 32));
}

std::map<std::string, std::string> describe(const Settings& settings, const Options& options) {
  const Determinism fixed = options.deterministic.value_or(Determinism{});
  std::map<std::string, std::string> all{{"cpu", std::string(name_of(options.cpu))},
                                         {"seed", std::to_string(fixed.seed)}};
  for (const std::string& word : fixed.environment) {
    const std::size_t sign = word.find('=');
    all["env " + word.substr(0, sign)] = digest(word.substr(sign + 1));
  }
  if (fixed.keeps_file_times) all["keep-file-times"] = "on";
  const std::set functions(settings.functions.begin(), settings.functions.end());
  if (!functions.empty()) all["function"] = fmt::to_string(fmt::join(functions, " "));
  if (const auto& model = settings.model) {
    const auto pair = [](u32 first, u32 second) { return fmt::format("{},{}", first, second); };
    all.insert({{"cache", "on"},
                {"l1i", pair(model->l1i.size, model->l1i.ways)},
                {"l1d", pair(model->l1d.size, model->l1d.ways)},
                {"ll", pair(model->ll.size, model->ll.ways)},
                {"line-size", std::to_string(model->line_size)},
                {"predictor", pair(model->predictor_size, model->history_length)}});
  }
  return all;
}

std::vector<Event> events_of(const Settings& settings) {
  if (settings.is_total_only) return {instructions, syscalls};
  std::vector<Event> events(settings.model ? event_names.size() : first_modelled);
  std::iota(events.begin(), events.end(), 0);
  return events;
}

Stop run_to_end(Machine& machine, bool shows_progress) {
  Progress progress(shows_progress);
  while (true) {
    Stop stop = machine.finish_for(instructions_per_look);
    if (stop.has_ended()) return stop;
    if (stop.reason == Stop::Reason::waiting) {
      progress.erase();
      machine.wait();
    } else {
      progress.show(machine.statistics().instructions);
    }
  }
}

}  // namespace

struct Count::Parts {
  Settings settings;
  Report report{};
  Profile profile{};
  std::vector<std::pair<Format, WholeFile>> files{};
};

Count::Count(Settings settings, const Options& options, const std::vector<std::string>& command)
    : parts_(std::make_unique<Parts>(Parts{std::move(settings)})) {
  const Settings& chosen = parts_->settings;
  const bool needs_profile = chosen.model || !chosen.functions.empty() || chosen.wants(Format::callgrind) ||
                             chosen.wants(Format::folded) || chosen.wants(Format::flame_graph) ||
                             chosen.wants(Format::perfetto);
  if (chosen.is_total_only && needs_profile) {
    throw Error(Error::Kind::other,
                "--total-only knows nothing of functions or caches: it goes with -o, --bencher and --github-benchmark");
  }
  for (std::size_t i = 0; i < format_count; ++i) {
    const std::string& path = chosen.paths[i];
    if (path.empty()) continue;
    if (std::ranges::count(chosen.paths, path) > 1 && !path.starts_with("/dev/"))
      throw Error(Error::Kind::other, fmt::format("two formats cannot both go to {}", path));
    parts_->files.emplace_back(static_cast<Format>(i), WholeFile(path));
  }
  Report& report = parts_->report;
  report.producer = fmt::format("rex64 {}", version());
  report.name = chosen.name.empty() ? std::string(trace::file_name(command.front())) : chosen.name;
  report.command = command;
  report.settings = describe(chosen, options);
  report.events = events_of(chosen);
}

Count::~Count() = default;

Stop Count::run(Machine& machine) {
  const Settings& settings = parts_->settings;
  Report& report = parts_->report;
  std::optional<Counter> counter;
  if (!settings.is_total_only) counter.emplace(machine, settings);
  Stop stop = run_to_end(machine, !settings.is_quiet);
  report.ending = stop.message;
  if (counter) {
    parts_->profile = counter->finish();
    add_to_report(parts_->profile, report);
  } else {
    report.totals[instructions] = machine.statistics().instructions;
    report.totals[syscalls] = machine.statistics().syscalls;
  }
  return stop;
}

void Count::write(int status) {
  Report& report = parts_->report;
  report.status = status;
  if (!parts_->settings.is_quiet) std::fputs(summarise(report, parts_->settings.top).c_str(), stderr);
  for (auto& [format, file] : parts_->files) file.write(render(format, report, parts_->profile));
}

}  // namespace rex64::count
