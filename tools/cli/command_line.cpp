// The options and the help text.
#include "command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <map>

#include "count_options.hpp"
#include "debug_options.hpp"
#include "option_kinds.hpp"
#include "rex64/machine.hpp"

namespace rex64::cli {
namespace {

constexpr const char* engine_variable = "REX64_ENGINE";

constexpr const char* footer = R"(Examples:
  rex64 ./hello                         Run a program; it needs no execute bit
  rex64 busybox sort big.txt            Find one in PATH, and pass it arguments
  rex64 trace ./hello                   Show what it does (see rex64 trace --help)
  rex64 debug ./hello                   Debug it, backwards too, in GDB or LLDB
  rex64 inspect ./hello                 Show how the file becomes a process
  rex64 count ./hello                   Count its instructions, the same each time
  rex64 compare old.json new.json       Show what changed between two counts
  rex64 --sysroot ~/amd64 ./tool        Take x86-64 libraries from a folder
  rex64 --root box --no-network --timeout 10 --max-memory 256M /solution
                                        Run somebody else's code

All words after PROGRAM belong to the guest. Without --root and --no-network,
a guest can do all that you can.

The exit status is the guest's, or else 125 (a limit, a bad option or a failure
of rex64), 126 (PROGRAM cannot run) or 127 (PROGRAM was not found).)";

constexpr const char* trace_footer = R"(Examples:
  rex64 trace --function main --no-libc ./hello    The instructions that you wrote
  rex64 trace --show calls,syscalls ./hello        Calls as a tree, with syscalls
  rex64 trace --watch counter ./hello              Who reads and writes a variable
  rex64 trace --explain ./overflow                 What led to a crash
  rex64 trace --format lackey -o hello.trace ./hello
                                                   Input for a cache simulator

A PLACE is a symbol, SYMBOL+OFFSET or an address that starts with 0x.
What the filters leave out runs at full speed.)";

constexpr const char* inspect_footer = R"(Examples:
  rex64 inspect ./hello                            Everything
  rex64 inspect --show segments,map ./hello        From the file to memory
  rex64 inspect --show stack ./hello -- a -b       The stack, with two arguments
  rex64 inspect --show addresses --address main ./hello

A PLACE is a symbol, SYMBOL+OFFSET or an address that starts with 0x.)";

CLI::Validator nanoseconds() {
  return quantity({{"", 1e9}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}}, 1,
                  "a time, such as 2.5, 300ms or 10m");
}

void add_sysroot_option(CLI::App& app, Options& options) {
  app.add_option("--sysroot", options.sysroot, "Look in DIR first for libraries and other files")
      ->type_name("DIR")
      ->check(CLI::Validator(CLI::ExistingDirectory).description(""));
}

// NAME alone takes its value from our own environment. A later setting replaces an earlier one, and the order of the
// options makes no difference to the guest.
std::vector<std::string> environment_from(const std::vector<std::string>& settings) {
  std::map<std::string, std::string> variables;
  const std::vector<std::string> own = host_environment();
  for (const std::string& setting : settings) {
    const std::string name = setting.substr(0, setting.find('='));
    const auto inherited = std::ranges::find_if(own, [&](const auto& word) { return word.starts_with(name + '='); });
    if (name.empty()) throw CLI::ValidationError("--env", "'" + setting + "' has no name");
    if (name == setting && inherited == own.end()) throw CLI::ValidationError("--env", name + " is not set");
    variables[name] = name == setting ? *inherited : setting;
  }
  std::vector<std::string> words;
  words.reserve(variables.size());
  for (auto& [name, word] : variables) words.push_back(std::move(word));
  return words;
}

void add_determinism_options(CLI::App& app, Options& options) {
  const auto chosen = [&options]() -> Determinism& {
    return options.deterministic ? *options.deterministic : options.deterministic.emplace();
  };
  const auto set_seed = [chosen](const std::string& text) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), chosen().seed);
    if (error != std::errc() || *end != '\0')
      throw CLI::ValidationError("--seed", "'" + text + "' is not a 64-bit number");
  };
  app.option_defaults()->group("The same run every time (each option implies the first)");
  app.add_flag_callback("--deterministic", chosen, "Fix all that the guest can sense");
  app.add_option_function<std::string>("--seed", set_seed, "Choose its random numbers (0)")->type_name("N");
  app.add_option_function<std::vector<std::string>>(
         "--env", [chosen](const auto& settings) { chosen().environment = environment_from(settings); },
         "Add to its empty environment; NAME alone passes yours")
      ->type_name("NAME[=VALUE]")
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  app.add_flag_callback(
      "--keep-file-times", [chosen] { chosen().keeps_file_times = true; },
      "Show real file times, as make needs to rebuild");
}

void add_machine_options(CLI::App& app, Request& request) {
  Options& options = request.options;
  std::map<std::string, Cpu> models;
  for (const Cpu cpu : {Cpu::x86_64, Cpu::x86_64_v2, Cpu::x86_64_v3}) models.emplace(name_of(cpu), cpu);
  add_choice(app, "--cpu", options.cpu, models, "x86-64, x86-64-v2 or x86-64-v3 (the default)")->type_name("MODEL");
  add_choice(app, "--engine", options.engine,
             {{"auto", Engine::automatic}, {"interpreter", Engine::interpreter}, {"native", Engine::native}},
             "How code is run: auto (the default) compiles hot code, interpreter none, native all")
      ->envname(engine_variable)
      ->type_name("NAME");
  add_sysroot_option(app, options);
  if (!request.debug) {
    app.add_flag("--stats", request.prints_statistics, "Print counts to standard error at the end");
    app.add_option("--status-file", request.status_file, "Write why the run ended to FILE, as JSON")->type_name("FILE");
  }
  add_determinism_options(app, options);
}

void add_confinement_options(CLI::App& app, Options& options) {
  app.option_defaults()->group("Confinement and limits, for all processes together");
  app.add_option("--root", options.root, "Make DIR the guest's /, with no way out")
      ->type_name("DIR")
      ->check(CLI::Validator(CLI::ExistingDirectory).description(""));
  app.add_flag_callback("--no-network", [&options] { options.network = false; }, "Keep the guest off the network");

  const auto add_limit = [&](const std::string& name, std::optional<std::uint64_t>& limit, const std::string& help) {
    return app.add_option_function<std::uint64_t>(name, [&limit](std::uint64_t value) { limit = value; }, help);
  };
  add_limit("--max-instructions", options.max_instructions, "Stop after N instructions")
      ->type_name("N")
      ->transform(count(0));
  add_limit("--max-memory", options.max_memory, "Stop past SIZE of touched memory, such as 512M")
      ->type_name("SIZE")
      ->transform(size());
  add_limit("--max-output", options.max_output, "Stop past SIZE of output")->type_name("SIZE")->transform(size());
  add_limit("--max-processes", options.max_processes, "Fail fork past N processes and threads (8192)")
      ->type_name("N")
      ->transform(count(1));

  const auto set_timeout = [&options](std::int64_t value) { options.timeout = std::chrono::nanoseconds(value); };
  app.add_option_function<std::int64_t>("--timeout", set_timeout, "Stop after SECONDS of real time")
      ->type_name("SECONDS")
      ->transform(nanoseconds());
}

void add_trace_options(CLI::App& app, trace::Settings& settings) {
  using namespace trace;
  static const std::map<std::string, bool Views::*> views{{"instructions", &Views::instructions},
                                                          {"calls", &Views::calls},
                                                          {"syscalls", &Views::syscalls},
                                                          {"stack", &Views::stack},
                                                          {"loader", &Views::loader},
                                                          {"pages", &Views::pages}};
  const auto show = [&settings](const std::vector<std::string>& names) {
    for (const std::string& name : names) settings.views.*views.at(name) = true;
  };
  app.option_defaults()->group("What to show");
  app.add_option_function<std::vector<std::string>>(
         "--show", show,
         "Any of instructions (the default), calls, syscalls,\nstack, loader and pages, with commas between")
      ->type_name("VIEWS")
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->delimiter(',')
      ->check(CLI::IsMember(views).description(""));
  app.add_flag("--explain", settings.explains, "No trace, but the steps that led to a crash");

  app.option_defaults()->group("Filters");
  add_list(app, "--function", settings.functions, "Only this function and what it calls")->type_name("PLACE");
  app.add_flag("--no-libc", settings.hides_libc, "Leave out the insides of the C library");
  app.add_option("--from", settings.from, "Start here")->type_name("PLACE|STEP");
  app.add_option("--to", settings.to, "Stop here, and run on untraced")->type_name("PLACE|STEP");
  app.add_option_function<std::uint64_t>(
         "--limit", [&settings](std::uint64_t value) { settings.limit = value; },
         "Stop after N records, and run on untraced")
      ->type_name("N")
      ->transform(count(0));
  add_list(app, "--watch", settings.watches, "Only instructions that read or write it")->type_name("PLACE[:SIZE]");

  app.option_defaults()->group("Output");
  app.add_option("-o,--output", settings.output, "Write to FILE (- is standard output), not standard error")
      ->type_name("FILE");
  add_choice(app, "--format", settings.format,
             {{"text", FormatKind::text}, {"jsonl", FormatKind::jsonl}, {"lackey", FormatKind::lackey}},
             "text (the default), jsonl or lackey")
      ->type_name("NAME");
  add_choice(app, "--syntax", settings.syntax, {{"att", Syntax::att}, {"intel", Syntax::intel}},
             "att (the default) or intel")
      ->type_name("NAME");
  add_choice(app, "--color", settings.colour,
             {{"auto", Colour::automatic}, {"always", Colour::always}, {"never", Colour::never}},
             "auto (the default), always or never")
      ->type_name("WHEN");
  app.option_defaults()->group("Options");
}

void add_inspect_options(CLI::App& app, inspect::Settings& settings) {
  const std::vector<std::string> parts(std::begin(inspect::part_names), std::end(inspect::part_names));
  add_list(app, "--show", settings.parts,
           "Any of header, segments, sections, symbols,\nrelocations, map, stack and addresses")
      ->type_name("PARTS")
      ->delimiter(',')
      ->check(CLI::IsMember(parts).description(""));
  add_list(app, "--address", settings.places, "Translate it to a page and to a place in the file")->type_name("PLACE");
  app.add_flag("--json", settings.writes_json, "Write one JSON object");
}

struct Subcommand {
  std::string name;
  const char* description;
  const char* footer;
};

Subcommand subcommand_of(const Request& request) {
  if (request.trace) return {"trace", "Runs an x86-64 Linux program, and shows what it does.", trace_footer};
  if (request.debug) return {"debug", "Runs an x86-64 Linux program under GDB or LLDB.", debug_footer};
  if (request.inspection) return {"inspect", "Shows how an x86-64 Linux program becomes a process.", inspect_footer};
  if (request.counting) return {"count", "Runs an x86-64 Linux program, and counts what it does.", count_footer};
  return {"", "Runs an x86-64 Linux program.", footer};
}

}  // namespace

std::optional<Request> parse_command_line(std::vector<std::string> words) {
  Request request;
  if (!words.empty() && words.front() == "trace") request.trace.emplace();
  if (!words.empty() && words.front() == "debug") request.debug.emplace();
  if (!words.empty() && words.front() == "inspect") request.inspection.emplace();
  if (!words.empty() && words.front() == "count") {
    request.counting.emplace();
    request.options.deterministic.emplace();
  }
  const Subcommand subcommand = subcommand_of(request);
  const bool is_run = subcommand.name.empty();
  if (!is_run || (!words.empty() && words.front() == "run")) words.erase(words.begin());
  const std::string command = is_run ? "rex64" : "rex64 " + subcommand.name;
  // Most runs have no options, and setting the parser up would be a tenth of a short one.
  if (!request.inspection && !words.empty() && !words.front().starts_with('-') && !std::getenv(engine_variable)) {
    request.command = std::move(words);
    return request;
  }

  CLI::App app(subcommand.description, "rex64");
  set_up_help(app, (is_run ? "[run]" : subcommand.name) + " [OPTIONS] PROGRAM [ARGS...]", subcommand.footer);
  if (request.inspection) {
    app.allow_extras();  // Nothing runs, so options may follow PROGRAM too.
    add_inspect_options(app, *request.inspection);
    add_sysroot_option(app, request.options);
  } else {
    app.prefix_command();
    if (request.trace) add_trace_options(app, *request.trace);
    if (request.counting) add_count_options(app, *request.counting);
    if (request.debug) add_debug_options(app, *request.debug);
    add_machine_options(app, request);
    add_confinement_options(app, request.options);
  }
  if (!parse(app, words, command)) return std::nullopt;

  request.command = app.remaining();
  const auto ours =
      std::span(request.command).first(request.inspection || request.command.empty() ? request.command.size() : 1);
  const auto dashed = std::ranges::find_if(ours, [](const std::string& word) { return word.starts_with('-'); });
  if (dashed != ours.end()) {
    if (*dashed != "--") throw usage_error(command, "unknown option " + *dashed);
    request.command.erase(request.command.begin() + (dashed - ours.begin()));
  }
  if (request.command.empty())
    throw usage_error(command, "no program to run; usage: " + command + " [OPTIONS] PROGRAM [ARGS...]");
  if (request.trace) {
    request.options.loads_low = request.trace->format == trace::FormatKind::lackey;
    request.trace->quotes_source = request.options.root.empty();  // A confined program must not get host files printed.
  }
  return request;
}

}  // namespace rex64::cli
