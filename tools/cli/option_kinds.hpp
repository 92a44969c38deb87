// The kinds of option that several subcommands have.
#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdint>
#include <cstdlib>
#include <map>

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

}  // namespace rex64::cli
