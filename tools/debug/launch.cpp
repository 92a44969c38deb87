// The guest's path and arguments are words of the debugger's command line, and never part of one of its commands.
#include "launch.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "rex64/debugger_link.hpp"
#include "rex64/elf.hpp"
#include "rex64/machine.hpp"

namespace rex64::debug {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr const char* nothing_installed = R"(no debugger for x86-64 Linux programs was found in PATH. Install one:
  Debian, Ubuntu    sudo apt install gdb-multiarch
  Fedora, Arch      sudo dnf install gdb, or sudo pacman -S gdb
  macOS             brew install gdb, or xcode-select --install for LLDB
  FreeBSD           pkg install gdb
  Windows (MSYS2)   pacman -S mingw-w64-ucrt-x86_64-gdb-multiarch
Or name one with --debugger, or serve an editor with --port.)";

// A GDB may know only its host's processor, or only its host's system.
bool knows_our_guests(const std::string& gdb) {
  const auto accepts = [&](const char* command) { return run_quietly({gdb, "-nx", "-batch", "-ex", command}) == 0; };
  return accepts("set architecture i386:x86-64") && accepts("set osabi GNU/Linux");
}

std::string find_debugger() {
  if (run_quietly({"gdb-multiarch", "--version"}) == 0) return "gdb-multiarch";
  for (const char* const name : {"gdb", "x86_64-linux-gnu-gdb"}) {
    if (knows_our_guests(name)) return name;
  }
  if (run_quietly({"lldb", "--version"}) == 0) return "lldb";
  throw Error(Error::Kind::other, nothing_installed);
}

std::string text_of(const fs::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

fs::path path_of(const std::string& text) { return std::u8string(text.begin(), text.end()); }

std::string absolute(const std::string& path) { return text_of(fs::canonical(path_of(path))); }

// An absolute link in a sysroot leads out of it, when the host follows it.
bool leads_into(const std::string& folder, const std::string& path) {
  std::error_code error;
  return text_of(fs::canonical(path_of(folder + path), error)).starts_with(folder + '/');
}

void add_each(Words& line, const char* option, const Words& values) {
  for (const std::string& value : values) line.insert(line.end(), {option, value});
}

std::string write_script(const Launch& launch, const std::string& name, const std::string& text) {
  const std::string path = launch.folder + '/' + name;
  if (!(std::ofstream(path_of(path)) << text << std::flush)) throw Error(Error::Kind::other, "cannot write " + path);
  return path;
}

// Without its connection, GDB would run the program on the host, outside its confinement. And it keeps what it has read
// until the guest next runs, not knowing that `monitor goto` has moved it.
constexpr const char* gdb_script = R"(set auto-connect-native-target off
set exec-file-mismatch off
define hookpost-monitor
  maintenance flush register-cache
  maintenance flush dcache
end
)";

Words gdb_command_line(const Launch& launch) {
  const Settings& settings = launch.settings;
  Words line{settings.debugger, "-q", "-ix", write_script(launch, "start", gdb_script)};
  if (settings.is_batch) line.emplace_back("-batch");
  // Otherwise GDB asks us for each file, which works anywhere but prints a line each time.
  if (launch.are_libraries_plain)
    add_each(line, "-iex", {"set sysroot " + launch.library_roots.front(), "set solib-search-path /"});
  const std::string address = launch.port ? fmt::format("127.0.0.1:{}", *launch.port) : launch.socket_path();
  add_each(line, "-ex", {"target extended-remote " + address});
  add_each(line, "-ex", settings.commands);
  line.insert(line.end(), settings.debugger_options.begin(), settings.debugger_options.end());
  line.insert(line.end(), {"--args", launch.program});
  line.insert(line.end(), launch.arguments.begin(), launch.arguments.end());
  return line;
}

// LLDB evaluates what is between backticks, even within double quotes.
std::string quoted_for_lldb(const std::string& path) {
  if (path.find_first_of("'`\n\r") != std::string::npos)
    throw Error(Error::Kind::other, "LLDB cannot be given a folder with a quote or a line break in its name: " + path);
  return '\'' + path + '\'';
}

Words lldb_command_line(const Launch& launch) {
  const Settings& settings = launch.settings;
  const std::string connect = "process connect --plugin gdb-remote " +
                              quoted_for_lldb(launch.port ? fmt::format("connect://127.0.0.1:{}", *launch.port)
                                                          : "unix-connect://" + launch.socket_path());
  std::string script = "command regex monitor 's/^(.*)$/process plugin packet monitor %1/'\n";
  const auto source = [&](const std::string& name, const std::string& commands, bool is_silent) {
    return fmt::format("command source --silent-run {} --stop-on-error false --stop-on-continue false {}\n", is_silent,
                       quoted_for_lldb(write_script(launch, name, commands)));
  };
  const auto define = [&](const std::string& name, const std::string& commands) {
    script += "command alias " + name + ' ' + source(name, commands, true);
  };
  const std::string go_on = source("continue", "process continue\n", false);
  define("reverse-continue", "monitor reverse\n" + go_on + "monitor forward\n");
  define("reverse-stepi", "monitor reverse\n" + source("stepi", "thread step-inst\n", false) + "monitor forward\n");
  // Its own `run` would start the program on the host, outside the emulator and its confinement.
  for (const char* const name : {"run", "r"}) {
    script += fmt::format("command unalias {}\n", name);
    if (launch.connects_again()) define(name, fmt::format("process kill\n{}\n{}", connect, go_on));
  }
  for (const std::string& root : launch.library_roots) {
    if (root != "/") script += "target modules search-paths add / " + quoted_for_lldb(root + '/') + '\n';
  }

  Words line{settings.debugger, "--source-quietly", "--source", write_script(launch, "start", script + connect + '\n')};
  if (settings.is_batch) line.emplace_back("--batch");
  add_each(line, "--one-line", {"process status"});
  add_each(line, "--one-line", settings.commands);
  line.insert(line.end(), settings.debugger_options.begin(), settings.debugger_options.end());
  line.insert(line.end(), {"--", launch.program});
  line.insert(line.end(), launch.arguments.begin(), launch.arguments.end());
  return line;
}

}  // namespace

PrivateFolder::PrivateFolder() {
  std::random_device random;
  const fs::path path = fs::absolute(fs::temp_directory_path()) / fmt::format("rex64-{:08x}{:08x}", random(), random());
  path_ = text_of(path);
  const bool is_new = fs::create_directory(path);
  if (is_new) fs::permissions(path, fs::perms::owner_all);
  if (!is_new || !fs::is_empty(path)) throw Error(Error::Kind::other, "somebody else is using " + path_);
}

PrivateFolder::~PrivateFolder() {
  std::error_code ignored;
  fs::remove_all(path_of(path_), ignored);
}

bool Launch::is_lldb() const {
  return text_of(path_of(settings.debugger).filename()).find("lldb") != std::string::npos;
}

Launch plan_launch(const Options& options, const std::vector<std::string>& command, const Settings& settings) {
  Launch launch{.settings = settings, .arguments = {command.begin() + 1, command.end()}};
  if (settings.debugger.empty()) launch.settings.debugger = find_debugger();

  Machine machine({.sysroot = options.sysroot, .root = options.root});
  machine.load(command);
  const Module program = machine.modules().at(0);
  const std::string sysroot = options.sysroot.empty() ? "" : absolute(options.sysroot);
  const std::string root = options.root.empty() ? "" : absolute(options.root);
  const bool is_in_sysroot = !sysroot.empty() && leads_into(sysroot, program.path);
  launch.program = is_in_sysroot  ? sysroot + program.path
                   : root.empty() ? host_path(program.path)
                                  : root + program.path;

  if (!sysroot.empty()) launch.library_roots.push_back(sysroot);
  launch.library_roots.push_back(root.empty() ? "/" : root);
  const std::string interpreter = list_elf(program.file->contents()).interpreter;
  launch.are_libraries_plain = root.empty() && !options.deterministic &&
                               (sysroot.empty() || interpreter.empty() || leads_into(sysroot, interpreter));
  return launch;
}

std::vector<std::string> prepare_debugger(const Launch& launch) {
  return launch.is_lldb() ? lldb_command_line(launch) : gdb_command_line(launch);
}

}  // namespace rex64::debug
