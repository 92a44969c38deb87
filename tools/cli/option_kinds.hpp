// The kinds of option that several subcommands have, and how all of them are parsed.
#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdint>
#include <cstdlib>
#include <map>

#include "rex64/machine.hpp"

namespace rex64::cli {

using Units = std::map<std::string, long double>;

// A number without a sign, times the unit that may follow it. CLI11's own units take no fractions of a whole unit.
inline CLI::Validator quantity(const Units& units, std::uint64_t least, const std::string& expected) {
  const auto convert = [=](std::string& text) {
    char* end = nullptr;
    const long double number = std::strtold(text.c_str(), &end);
    const auto unit = units.find(CLI::detail::to_lower(end));
    const bool is_number = end != text.c_str() && text.find_first_of("0123456789.") == 0 && unit != units.end();
    const long double value = is_number ? number * unit->second + 0.5L : -1;
    if (value < least || value >= 0x1p63L) return "'" + text + "' is not " + expected;
    text = std::to_string(static_cast<std::uint64_t>(value));
    return std::string();
  };
  return {convert, ""};
}

inline CLI::Validator count(std::uint64_t least) {
  return quantity({{"", 1}, {"k", 1e3}, {"m", 1e6}, {"g", 1e9}}, least, "a count, such as 5000 or 20M");
}

inline CLI::Validator size() {
  Units units{{"", 1}, {"b", 1}};
  long double factor = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    units[prefix] = units[prefix + "b"] = units[prefix + "ib"] = factor *= 1024;
  }
  return quantity(units, 0, "a size, such as 65536, 512K or 1.5G");
}

// Each use of the option adds a value.
inline CLI::Option* add_list(CLI::App& app, const std::string& name, std::vector<std::string>& values,
                             const std::string& help) {
  return app.add_option(name, values, help)
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

template <class T>
CLI::Option* add_choice(CLI::App& app, const std::string& name, T& value, const std::map<std::string, T>& choices,
                        const std::string& help) {
  const auto choose = [&value, choices](const std::string& choice) { value = choices.at(choice); };
  return app.add_option_function<std::string>(name, choose, help)->check(CLI::IsMember(choices).description(""));
}

// `usage` is what follows "rex64".
inline void set_up_help(CLI::App& app, const std::string& usage, const char* footer) {
  struct HelpFormatter : CLI::Formatter {
    std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override { return line; }
    std::string line;
  };
  const auto formatter = std::make_shared<HelpFormatter>();
  formatter->line = "Usage: rex64 " + usage + '\n';
  formatter->column_width(27);
  app.formatter(formatter)->footer(footer);
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", "rex64 " + std::string(version()))->description("Print the version");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

inline Error usage_error(const std::string& command, const std::string& message) {
  return {Error::Kind::other, message + " (see " + command + " --help)"};
}

// False when the words ask only for help or the version, which it prints.
inline bool parse(CLI::App& app, const std::vector<std::string>& words, const std::string& command) {
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
    return true;
  } catch (const CLI::Success& answer) {
    app.exit(answer);
    return false;
  } catch (const CLI::ParseError& error) {
    throw usage_error(command, error.what());
  }
}

}  // namespace rex64::cli
