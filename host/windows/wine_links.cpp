// Compares the path that was asked for with the one that was opened.
#include "host/windows/wine_links.hpp"

#include <filesystem>

#include "host/windows/paths.hpp"
#include "host/windows/text.hpp"

namespace rex64::host {
namespace {

// The paths that Wine reports lack the dots and spaces that end a name.
std::wstring as_reported(const std::filesystem::path& path) {
  std::wstring text = path.root_name().native();
  for (const std::filesystem::path& part : path.relative_path()) {
    const std::wstring name = part.native().substr(0, part.native().find_last_not_of(L". ") + 1);
    if (!name.empty()) text += L'\\' + name;
  }
  return text;
}

}  // namespace

bool runs_under_wine() {
  static const bool is_wine = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != nullptr;
  return is_wine;
}

Result<std::optional<std::string>> link_followed(nt::Name name, HANDLE file) {
  using Target = std::optional<std::string>;
  const std::filesystem::path directory = REX64_TRY(path_of(name.directory)), opened = REX64_TRY(path_of(file));
  if (are_alike(as_reported(directory / name.name), as_reported(opened))) return Target();
  // A relative target stays right inside --root and --sysroot. There is none to another drive.
  const std::filesystem::path relative = opened.lexically_relative(directory);
  Target target = path_to_guest((relative.empty() ? opened : relative).native());
  if (!target) return Errno::enoent;
  return target;
}

}  // namespace rex64::host
