#include "part.hpp"

#include <iterator>

namespace rex64::inspect {
namespace {

std::string text_of(const trace::Field& field) {
  if (const auto* const number = std::get_if<i64>(&field.value)) return std::to_string(*number);
  if (const auto* const text = std::get_if<std::string>(&field.value)) return *text;
  std::string words;
  for (const std::string& word : std::get<std::vector<std::string>>(field.value)) words += word + ' ';
  return words;
}

}  // namespace

Part make_table(std::string_view key, std::string_view title, std::vector<Fields> rows) {
  constexpr std::size_t widest = 32;  // A longer cell shifts only its own row.
  if (rows.empty()) return {std::string(title) + ": none\n", {{key, std::move(rows)}}};
  std::vector<std::vector<std::string>> lines(1);
  for (const trace::Field& field : rows[0]) lines[0].emplace_back(field.key);
  for (const Fields& row : rows) std::ranges::transform(row, std::back_inserter(lines.emplace_back()), text_of);

  std::vector<std::size_t> widths(lines[0].size());
  for (const auto& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::clamp(line[i].size(), widths[i], widest);
  }
  std::string text = std::string(title) + '\n';
  for (const auto& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], line[i].size()), ' ');
      text.append("  ").append(std::holds_alternative<i64>(rows[0][i].value) ? padding + line[i] : line[i] + padding);
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return {std::move(text), {{key, std::move(rows)}}};
}

}  // namespace rex64::inspect
