// Undoes what shells and editors do to text, and recognises what is often found in a report's place.
#include "report_file.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "rex64/stop.hpp"

namespace rex64::compare {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t largest_report = 256 << 20;

// JSON has an escape for a UTF-16 code unit, so its parser can be left to pair surrogates.
std::string from_utf16(std::string_view bytes, bool is_big_endian) {
  if (bytes.size() % 2 != 0) refuse("the file is cut short");
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); i += 2) {
    const unsigned unit = std::uint8_t(bytes[i + !is_big_endian]) << 8 | std::uint8_t(bytes[i + is_big_endian]);
    if (unit < 0x80) {
      text += char(unit);
    } else {
      text += fmt::format("\\u{:04x}", unit);
    }
  }
  return text;
}

// Windows PowerShell's > writes UTF-16. Without a byte-order mark, the zero byte of the first brace gives it away.
std::string to_utf8(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv))
    refuse("the file is in UTF-32; save it as UTF-8");
  if (bytes.starts_with("\xef\xbb\xbf")) return std::string(bytes.substr(3));
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"))
    return from_utf16(bytes.substr(2), bytes[0] == '\xfe');
  if (bytes.starts_with("{\0"sv) || bytes.starts_with("\0{"sv)) return from_utf16(bytes, bytes[0] == '\0');
  return std::string(bytes);
}

void refuse_lookalikes(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> starts[] = {
      {"\x1f\x8b", "compressed with gzip; unpack it first"},
      {"PK\3\4", "a ZIP archive; unpack it first"},
      {"\177ELF", "a program; make a report of it with rex64 count -o FILE"},
      {"version https://git-lfs", "a Git LFS pointer; fetch its contents with git lfs pull"},
      {"# callgrind", "a Callgrind profile, not the report that rex64 count -o writes"},
      {"<!", "a web page, perhaps from a download that failed"},
      {"<html", "a web page, perhaps from a download that failed"},
  };
  for (const auto& [start, kind] : starts) {
    if (text.starts_with(start)) refuse(fmt::format("the file is {}", kind));
  }
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) refuse("the file is empty");
  if (text.starts_with("<<<<<<< ") || text.find("\n<<<<<<< ") != std::string_view::npos)
    refuse("the file has an unresolved merge conflict");
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos)
    refuse(fmt::format("the file is not valid JSON: byte {} is zero", zero + 1));
}

// The path may be a pipe.
std::string read_bytes(const std::string& path) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"));
  if (!file) refuse(std::strerror(errno));
  std::string bytes;
  char block[1 << 14];
  while (!std::feof(file.get())) {
    bytes.append(block, std::fread(block, 1, sizeof block, file.get()));
    if (std::ferror(file.get())) refuse(std::strerror(errno));
    if (bytes.size() > largest_report) refuse(fmt::format("the file is larger than {} MiB", largest_report >> 20));
  }
  return bytes;
}

}  // namespace

count::Report decode_report(std::string_view bytes) {
  const std::string text = to_utf8(bytes);
  refuse_lookalikes(text);
  return count::parse_report(text);
}

count::Report read_report(const std::string& path) {
  try {
    return decode_report(read_bytes(path));
  } catch (const Error& error) {
    refuse(fmt::format("{}: {}", path, error.what()));
  }
}

bool is_folder(const std::string& path) {
  std::error_code error;  // Whoever reads it as a file reports that.
  return std::filesystem::is_directory(path, error);
}

std::map<std::string, std::string> reports_in(const std::string& folder) try {
  std::map<std::string, std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const std::filesystem::path& path = entry.path();
    // macOS adds a hidden twin of each file to archives.
    if (path.extension() != ".json" || path.filename().string().starts_with('.') || entry.is_directory()) continue;
    paths[path.lexically_relative(folder).replace_extension().generic_string()] = path.generic_string();
  }
  if (paths.empty()) refuse(folder + ": the folder holds no .json files");
  return paths;
} catch (const std::filesystem::filesystem_error& error) {
  refuse(fmt::format("{}: {}", folder, error.code().message()));
}

}  // namespace rex64::compare
