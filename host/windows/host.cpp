// The Host of a Windows system: clocks, randomness, identity, and the keys that interrupt a program.
#include "host/host.hpp"

#include "host/local_socket.hpp"
#include "host/windows/file_system.hpp"
#include "host/windows/socket.hpp"
#include "host/windows/text.hpp"

// clang-format off
#include <bcrypt.h>
// clang-format on

#include <bit>
#include <cstdlib>

namespace rex64::host {
namespace {

i64 nanoseconds_in(FILETIME ticks) { return std::bit_cast<i64>(ticks) * nanoseconds_per_tick; }

i64 real_time() {
  FILETIME time{};
  GetSystemTimePreciseAsFileTime(&time);
  return (std::bit_cast<i64>(time) - seconds_before_1970 * ticks_per_second) * nanoseconds_per_tick;
}

// Windows counts a process's time only at each tick of its timer, and is slow to say. In between, we are taken to run.
class ProcessorClock {
 public:
  i64 read(i64 now) {
    constexpr i64 longest_guess = 4'000'000;
    if (now - sampled_at_ > longest_guess) {
      FILETIME unused{}, kernel{}, user{};
      GetProcessTimes(GetCurrentProcess(), &unused, &unused, &kernel, &user);
      sample_ = nanoseconds_in(kernel) + nanoseconds_in(user);
      sampled_at_ = now;
    }
    return reported_ = std::max(reported_, sample_ + (now - sampled_at_));
  }

 private:
  i64 sampled_at_ = 0;
  i64 sample_ = 0;
  i64 reported_ = 0;
};

// The console's handler belongs to the whole process, and runs on a thread of its own.
std::atomic<std::shared_ptr<WindowsPoller>> stand_in;

BOOL WINAPI on_console_event(DWORD event) {
  const auto poller = stand_in.load();
  if (!poller) return false;
  if (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) {
    poller->raise(event == CTRL_C_EVENT ? TerminalSignal::interrupt : TerminalSignal::quit);
    return true;
  }
  poller->raise(TerminalSignal::hang_up);
  Sleep(INFINITE);  // Windows ends the process when this returns, or else after a few seconds.
  return true;
}

class WindowsHost final : public Host {
 public:
  explicit WindowsHost(Role role) : role_(role), streams_(role, poller_) {
    QueryPerformanceFrequency(&counts_per_second_);
    if (role != Role::stand_in) return;
    stand_in = poller_;
    SetConsoleCtrlHandler(on_console_event, true);
  }
  WindowsHost(const WindowsHost&) = delete;
  WindowsHost& operator=(const WindowsHost&) = delete;
  ~WindowsHost() override {
    if (role_ == Role::stand_in) stand_in = std::shared_ptr<WindowsPoller>();
  }

  FileSystem& file_system() override { return *file_system_; }
  Network& network() override { return *network_; }
  Poller& poller() override { return *poller_; }

  i64 now(Clock clock) override {
    if (clock == Clock::realtime) return real_time();
    LARGE_INTEGER count{};
    QueryPerformanceCounter(&count);
    const i64 rate = counts_per_second_.QuadPart;
    const i64 time = count.QuadPart / rate * 1'000'000'000 + count.QuadPart % rate * 1'000'000'000 / rate;
    return clock == Clock::monotonic ? time : processor_clock_.read(time);
  }

  void fill_random(std::span<u8> bytes) override {
    // Guests make keys from this, so there is no going on without it.
    if (!NT_SUCCESS(BCryptGenRandom(nullptr, bytes.data(), ULONG(bytes.size()), BCRYPT_USE_SYSTEM_PREFERRED_RNG)))
      std::abort();
  }

  StartingState starting_state() override {
    const auto pid = i32(GetCurrentProcessId());
    return {.pid = pid, .parent_pid = 1, .group_id = pid, .session_id = 1, .credentials = credentials_, .limits = {}};
  }

  SystemInfo system_info() override {
    wchar_t name[256];
    DWORD size = std::size(name);
    if (!GetComputerNameExW(ComputerNameDnsHostname, name, &size)) size = 0;
    MEMORYSTATUSEX memory{};
    memory.dwLength = sizeof memory;
    GlobalMemoryStatusEx(&memory);
    return {narrow({name, size}), memory.ullTotalPhys, memory.ullAvailPhys};
  }

  Result<> act_as(const Credentials& credentials) override {
    return credentials == credentials_ ? Result<>() : Errno::eperm;
  }

  // Windows has no signals. A guest may ask whether a process exists, as it does to see whether a lock file is stale.
  Result<> send_signal(i32 pid, i32 signal) override {
    if (pid <= 0 || pid % 4 != 0) return Errno::esrch;  // Windows would ignore the low bits.
    const auto process = owned(OpenProcess(SYNCHRONIZE, false, pid));
    if (!process) return process.failed_with(Errno::eacces) ? Errno::eperm : Errno::esrch;
    if (WaitForSingleObject(process->get(), 0) == WAIT_OBJECT_0) return Errno::esrch;
    return signal == 0 ? Result<>() : Errno::eperm;
  }

  std::optional<OutsideSignal> take_signal() override { return poller_->take_signal(); }
  bool stop(i32 /*signal*/) override { return false; }

  void settle(bool may_wait) override {
    streams_.restore_console();
    while (may_wait && streams_.has_output_under_way() && !poller_->take_signal()) poller_->wait({}, std::nullopt);
  }

 private:
  Role role_;
  Credentials credentials_{
      {own_user, own_user, own_user, own_user}, {own_group, own_group, own_group, own_group}, {own_group}};
  LARGE_INTEGER counts_per_second_{};
  ProcessorClock processor_clock_;
  std::shared_ptr<WindowsPoller> poller_ = std::make_shared<WindowsPoller>();
  StandardStreams streams_;
  std::unique_ptr<FileSystem> file_system_ = make_file_system(streams_);
  std::unique_ptr<Network> network_ = make_network(make_local_network(*file_system_, credentials_));
};

}  // namespace

std::unique_ptr<Host> make_native_host(Role role) { return std::make_unique<WindowsHost>(role); }

void die_by_signal(i32 signal) { std::_Exit(128 + signal); }

bool detach(i32 /*status*/, i32 /*signal*/) { return false; }

}  // namespace rex64::host
