// The environment of a Windows process, with the variables that Linux programs rely on put into their form.
#include "host/environment.hpp"

#include <algorithm>
#include <map>

#include "host/windows/paths.hpp"
#include "host/windows/text.hpp"

namespace rex64::host {
namespace {

// Linux's usual folders come first, for the sake of a sysroot or a root that has them.
std::string search_path(std::string_view folders) {
  std::string result = "/usr/local/bin:/usr/bin:/bin";
  while (!folders.empty()) {
    const std::string folder(folders.substr(0, folders.find(';')));
    folders.remove_prefix(std::min(folder.size() + 1, folders.size()));
    if (!folder.empty()) result += ':' + guest_path(folder);
  }
  return result;
}

std::map<std::string, std::string> read_variables() {
  std::map<std::string, std::string> variables;
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                           FreeEnvironmentStringsW);
  for (const wchar_t* wide = block.get(); wide && *wide; wide += std::wstring_view(wide).size() + 1) {
    const std::string word = narrow(wide);
    const std::size_t equals = word.find('=');
    if (equals == 0 || equals == std::string::npos) continue;  // Such as "=C:", where cmd.exe keeps a working folder.
    const std::string name = word.substr(0, equals);
    variables[lstrcmpiA(name.c_str(), "PATH") == 0 ? "PATH" : name] = word.substr(equals + 1);
  }
  return variables;
}

}  // namespace

std::vector<std::string> environment() {
  auto variables = read_variables();
  variables["PATH"] = search_path(variables["PATH"]);
  variables.emplace("TERM", "xterm-256color");
  for (const auto& [name, counterpart] : {std::pair("HOME", "USERPROFILE"), std::pair("USER", "USERNAME")}) {
    if (variables.contains(counterpart)) variables.emplace(name, variables[counterpart]);
  }
  for (const char* const name : {"HOME", "TMPDIR", "TEMP", "TMP"}) {
    if (variables.contains(name)) variables[name] = guest_path(variables[name]);
  }
  std::vector<std::string> words;
  for (const auto& [name, value] : variables) words.emplace_back(name).append("=").append(value);
  return words;
}

std::string guest_path(const std::string& path) {
  return path.starts_with('/') ? path : path_to_guest(widen(path)).value_or(path);
}

}  // namespace rex64::host
