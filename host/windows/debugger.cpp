// A debugger is a process on our own console.
#include "host/debugger.hpp"

#include "host/socket_link.hpp"
#include "host/windows/paths.hpp"
#include "host/windows/text.hpp"

namespace rex64::host {
namespace {

// As the C library of the program will split it again. Backslashes are special only before a quotation mark.
std::wstring quoted(std::wstring_view word) {
  std::wstring text = L"\"";
  std::size_t backslashes = 0;
  for (const wchar_t character : word) {
    if (character == L'"') text.append(backslashes + 1, L'\\');
    backslashes = character == L'\\' ? backslashes + 1 : 0;
    text += character;
  }
  return text.append(backslashes, L'\\') + L'"';
}

// Left to itself, Windows would look in the working folder first, which may be an exercise from anywhere.
Result<std::wstring> find_program(const std::wstring& name) {
  const std::wstring folders =
      REX64_TRY(fetch_text([](wchar_t* text, DWORD size) { return GetEnvironmentVariableW(L"PATH", text, size); }));
  return fetch_text([&](wchar_t* text, DWORD size) {
    return SearchPathW(folders.c_str(), name.c_str(), L".exe", size, text, nullptr);
  });
}

Result<Handle> spawn(const std::vector<std::string>& command, bool is_quiet) {
  const std::wstring program = REX64_TRY(find_program(widen(command[0])));
  std::wstring line;
  for (const std::string& word : command) line += quoted(widen(word)) + L' ';
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = is_quiet ? STARTF_USESTDHANDLES : 0;
  PROCESS_INFORMATION process{};
  REX64_TRY(checked(CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, !is_quiet,
                                   is_quiet ? CREATE_NO_WINDOW : 0, nullptr, nullptr, &startup, &process)));
  CloseHandle(process.hThread);
  return Handle(process.hProcess);
}

BOOL WINAPI ignore_keys(DWORD event) { return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT; }

class ChildDebugger final : public DebuggerProcess {
 public:
  explicit ChildDebugger(Handle process) : process_(std::move(process)) { SetConsoleCtrlHandler(ignore_keys, true); }
  ChildDebugger(const ChildDebugger&) = delete;
  ChildDebugger& operator=(const ChildDebugger&) = delete;
  ~ChildDebugger() override { SetConsoleCtrlHandler(ignore_keys, false); }

  std::optional<int> status() override { return await(0); }
  int wait() override { return *await(INFINITE); }

 private:
  std::optional<int> await(DWORD milliseconds) {
    if (WaitForSingleObject(process_.get(), milliseconds) == WAIT_TIMEOUT) return std::nullopt;
    DWORD status = 0;
    GetExitCodeProcess(process_.get(), &status);
    return int(status);
  }

  Handle process_;
};

}  // namespace

Result<std::unique_ptr<Link>> listen_on_loopback(u16 port) { return make_socket_link(loopback_address(port)); }
Result<std::unique_ptr<Link>> listen_at_path(const std::string& /*path*/) { return Errno::eafnosupport; }

Result<std::unique_ptr<DebuggerProcess>> start_debugger(const std::vector<std::string>& command) {
  return std::make_unique<ChildDebugger>(REX64_TRY(spawn(command, false)));
}

Result<int> run_quietly(const std::vector<std::string>& command) {
  return ChildDebugger(REX64_TRY(spawn(command, true))).wait();
}

std::string host_path(const std::string& path) { return narrow(path_to_host(path).value_or(widen(path))); }

}  // namespace rex64::host
