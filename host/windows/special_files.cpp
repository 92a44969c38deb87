// The formats of special files and of reparse points.
#include "host/windows/special_files.hpp"

#include <algorithm>
#include <cstring>

#include "host/windows/paths.hpp"
#include "host/windows/text.hpp"

namespace rex64::host {
namespace {

constexpr std::pair<u32, std::string_view> markers[] = {
    {s_iflnk, "!<symlink>"}, {s_ififo, "!<fifo>"}, {s_ifsock, "!<socket>"}};
constexpr std::string_view utf16_mark = "\xff\xfe";
constexpr ULONG wsl_link_tag = 0xa000001d;

std::wstring utf16_in(std::string_view bytes) {
  std::wstring text(bytes.size() / sizeof(wchar_t), L'\0');
  std::memcpy(text.data(), bytes.data(), text.size() * sizeof(wchar_t));
  return text;
}

std::string_view after(std::string_view bytes, std::size_t size) { return bytes.substr(std::min(size, bytes.size())); }

}  // namespace

std::string contents_for(const SpecialFile& file) {
  std::string contents(std::ranges::find(markers, file.type, &std::pair<u32, std::string_view>::first)->second);
  if (file.type != s_iflnk) return contents;
  const std::wstring link = name_to_host(file.link) + L'\0';
  return contents.append(utf16_mark).append(reinterpret_cast<const char*>(link.data()), link.size() * sizeof(wchar_t));
}

std::optional<SpecialFile> special_file_in(std::string_view contents) {
  for (const auto& [type, marker] : markers) {
    if (!contents.starts_with(marker)) continue;
    const std::string_view rest = contents.substr(marker.size());
    const std::string link =
        rest.starts_with(utf16_mark) ? name_to_guest(utf16_in(after(rest, utf16_mark.size()))) : std::string(rest);
    return SpecialFile{type, link.substr(0, link.find('\0'))};
  }
  return std::nullopt;
}

std::optional<std::string> link_in(const nt::ReparsePoint& point) {
  if (point.tag == wsl_link_tag) return std::string(after(point.data, sizeof(ULONG)));
  if (point.tag != IO_REPARSE_TAG_SYMLINK && point.tag != IO_REPARSE_TAG_MOUNT_POINT) return std::nullopt;
  struct {
    USHORT offset, size, shown_offset, shown_size;
  } name{};
  point.data.copy(reinterpret_cast<char*>(&name), sizeof name);
  const std::size_t start = sizeof name + (point.tag == IO_REPARSE_TAG_SYMLINK ? sizeof(ULONG) : 0) + name.offset;
  const std::wstring path = plain_path(utf16_in(after(point.data, start).substr(0, name.size)));
  if (point.tag == IO_REPARSE_TAG_MOUNT_POINT && path.starts_with(L"Volume{")) return std::nullopt;
  // A link to a share that the guest has no path for must dangle. Were Windows to follow it, it could leave a root.
  return path_to_guest(path).value_or(narrow(path));
}

}  // namespace rex64::host
