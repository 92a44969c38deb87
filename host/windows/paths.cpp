// Converts paths. Nothing here looks at a file.
#include "host/windows/paths.hpp"

#include <algorithm>
#include <cctype>

#include "host/windows/text.hpp"

namespace rex64::host {
namespace {

constexpr std::wstring_view share_prefix = L"\\\\", nt_prefix = L"\\??\\", long_prefix = L"\\\\?\\",
                            nt_share = L"UNC\\";

bool has_drive(std::wstring_view path) { return path.size() >= 2 && path[1] == L':'; }

Result<std::wstring> full_path(const std::wstring& path) {
  const auto fill = [&](wchar_t* text, DWORD size) { return GetFullPathNameW(path.c_str(), size, text, nullptr); };
  return plain_path(REX64_TRY(fetch_text(fill)));
}

std::wstring working_root() { return root_of(full_path(L".").value_or(L"C:\\")); }

std::string names_to_guest(std::wstring names) {
  std::ranges::replace(names, L'\\', L'/');
  if (names.ends_with(L'/')) names.pop_back();
  return name_to_guest(names);
}

}  // namespace

std::optional<std::wstring> drive_named(std::string_view name) {
  if (name.size() != 1 || name[0] < 'a' || name[0] > 'z') return std::nullopt;
  const std::wstring root{wchar_t(name[0] - 'a' + 'A'), L':', L'\\'};
  return GetDriveTypeW(root.c_str()) == DRIVE_NO_ROOT_DIR ? std::nullopt : std::optional(root);
}

std::optional<std::string> drive_to_guest(std::wstring_view path) {
  if (!has_drive(path)) return std::nullopt;
  return std::string{'/', char(std::tolower(u8(path[0])))};
}

std::wstring root_of(std::wstring_view path) {
  const std::size_t end = path.starts_with(share_prefix) ? path.find(L'\\', path.find(L'\\', 2) + 1) : path.find(L'\\');
  return std::wstring(path.substr(0, end)) + L'\\';
}

std::optional<std::string> path_to_guest(std::wstring_view path) {
  if (!has_drive(path) && !path.starts_with(L'\\')) return names_to_guest(std::wstring(path));
  const auto full = full_path(std::wstring(path));
  if (!full) return std::nullopt;
  const std::wstring root = root_of(*full);
  const std::string names = names_to_guest(full->substr(std::min(root.size(), full->size())));
  // A folder that is named like a drive has to be reached through its own drive's name.
  if (are_alike(root, working_root()) && !drive_named(names.substr(0, names.find('/')))) return '/' + names;
  const auto drive = drive_to_guest(root);
  return drive && !names.empty() ? *drive + '/' + names : drive;
}

Result<std::wstring> path_to_host(std::string_view path) {
  if (!path.starts_with('/') || path.starts_with("//")) return full_path(widen(path));
  path.remove_prefix(1);
  const auto drive = drive_named(path.substr(0, path.find('/')));
  if (drive) path.remove_prefix(1);
  return full_path(drive.value_or(working_root()) + name_to_host(path));
}

Result<std::wstring> path_of(HANDLE file) {
  const auto fill = [&](wchar_t* text, DWORD size) { return GetFinalPathNameByHandleW(file, text, size, 0); };
  return plain_path(REX64_TRY(fetch_text(fill)));
}

std::wstring nt_path(std::wstring_view path) {
  std::wstring result(nt_prefix);
  return path.starts_with(share_prefix) ? result.append(nt_share).append(path.substr(2)) : result.append(path);
}

std::wstring plain_path(std::wstring_view path) {
  if (!path.starts_with(nt_prefix) && !path.starts_with(long_prefix)) return std::wstring(path);
  path.remove_prefix(nt_prefix.size());
  if (!path.starts_with(nt_share)) return std::wstring(path);
  return std::wstring(share_prefix).append(path.substr(nt_share.size()));
}

Result<std::wstring> temporary_folder() {
  return fetch_text([](wchar_t* text, DWORD size) { return GetTempPathW(size, text); });
}

}  // namespace rex64::host
