// Chooses the folders that get aliases, and leads from an alias to its folder.
#include "host/deterministic/aliases.hpp"

#include <algorithm>

#include "host/paths.hpp"

namespace rex64::host::deterministic {
namespace {

constexpr int levels_above = 3;

// An installed program has the same path everywhere, and finds the rest of itself by it.
bool is_installed(std::string_view folder) {
  constexpr std::string_view places[] = {"/bin",     "/sbin",        "/usr/bin",      "/usr/sbin",
                                         "/usr/lib", "/usr/libexec", "/usr/local/bin"};
  return std::ranges::any_of(places, [&](std::string_view place) { return is_within(folder, place); });
}

}  // namespace

Result<std::string> Aliases::add_working_folder() {
  const std::string folder = REX64_TRY(outside_.real_path("."));
  return add('w', project_of(folder), folder).value_or(folder);
}

std::string Aliases::add_program(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  const std::string name = path.substr(slash + 1);
  const auto folder = outside_.real_path(path.substr(0, slash + 1));
  if (!folder || !outside_.real_path(path) || *folder == "/dev" || is_within(*folder, "/proc")) return path;
  if (is_installed(*folder)) return join(*folder, name);
  // Scripts often enter their own folder and run git there.
  const auto alias = add('p', is_script(path) ? project_of(*folder) : *folder, *folder);
  return alias ? join(*alias, name) : path;
}

File* Aliases::find(File& base, const std::string& name) const {
  const auto found = by_name_.find(name);
  const bool is_alias = found != by_name_.end() && base.status().value_or(FileStatus{}).id == found->second.parent;
  return is_alias ? found->second.folder.get() : nullptr;
}

std::string Aliases::real_path(const std::string& path) const {
  for (const auto& [name, alias] : by_name_) {  // The longest paths come first.
    if (is_within(path, alias.path)) return alias.real_path + path.substr(alias.path.size());
  }
  return path;
}

// Gives `top` an alias, and returns the path through it to `folder`, which lies within.
Result<std::string> Aliases::add(char letter, const std::string& top, const std::string& folder) {
  const auto open = [this](const std::string& path) { return outside_.open_path(path, o_path | o_directory); };
  const auto root = REX64_TRY(open("/"));
  FileId parent = REX64_TRY(root->status()).id;
  inodes_.reserve(parent);
  std::string path;
  for (int level = levels_above; level >= 0; --level) {
    std::string real = top;
    for (int i = 0; i < level; ++i) real = parent_of(real);
    auto opened = REX64_TRY(open(real));
    const FileId id = REX64_TRY(opened->status()).id;
    inodes_.reserve(id);
    const std::string name = std::string{letter, '.'} + std::to_string(level);
    path += '/' + name;
    by_name_[name] = {path, real, std::move(opened), std::exchange(parent, id)};
  }
  return folder == top ? path : path + folder.substr(top == "/" ? 0 : top.size());
}

// Git names files by their path from the top of the checkout, so that part of a path has to stay true.
std::string Aliases::project_of(const std::string& folder) const {
  std::string top = folder;
  for (std::string at = folder; at != parent_of(at); at = parent_of(at)) {
    const auto marker = outside_.open_path(join(at, ".git"), o_rdonly);
    if (!marker) continue;
    top = at;
    // A submodule has a file there, and belongs to a checkout further up.
    if ((*marker)->status().value_or(FileStatus{}).type() == s_ifdir) break;
  }
  return top;
}

bool Aliases::is_script(const std::string& path) const {
  std::array<u8, 2> start{};
  const std::span<u8> buffer(start);
  const auto file = outside_.open_path(path, o_rdonly);
  return file && (*file)->read({&buffer, 1}, 0) && start == std::array<u8, 2>{'#', '!'};
}

}  // namespace rex64::host::deterministic
