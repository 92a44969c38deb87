#include "source_files.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "output.hpp"

namespace rex64::trace {
namespace {

constexpr std::size_t most_bytes = 32 << 20;
constexpr std::size_t longest_line = 200;

// A program can name any path, and opening a pipe or reading a device might never end.
std::string read_regular_file(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error || size == 0 || size > most_bytes) return {};
  std::string text(size, '\0');
  text.resize(std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text)).gcount());
  return text;
}

std::vector<std::string> split_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    std::string& kept = lines.emplace_back(line.substr(0, std::min(line.find_last_not_of(" \t\r") + 1, longest_line)));
    std::ranges::replace(kept, '\t', ' ');
  }
  return lines;
}

}  // namespace

std::string SourceFiles::line(const std::string& path, std::size_t number) {
  if (!files_.contains(path)) {
    if (bytes_kept_ > most_bytes) {
      files_.clear();
      bytes_kept_ = 0;
    }
    const std::string text = read_regular_file(path);
    bytes_kept_ += text.size() + path.size();
    files_[path] = split_lines(text);
  }
  const std::vector<std::string>& lines = files_[path];
  return number - 1 < lines.size() ? printable(lines[number - 1]) : "";
}

}  // namespace rex64::trace
