// The Host of a POSIX system: clocks, randomness and identity.
#include "host/host.hpp"

#include <grp.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "host/posix/errors.hpp"
#include "host/posix/files.hpp"
#include "host/posix/resources.hpp"
#include "host/posix/signals.hpp"

namespace rex64::host {
namespace {

Credentials read_credentials() {
  std::vector<gid_t> groups(std::max(getgroups(0, nullptr), 0));
  groups.resize(std::max(getgroups(static_cast<int>(groups.size()), groups.data()), 0));
  const u32 user = geteuid();
  const u32 group = getegid();
  return {{getuid(), user, user, user}, {getgid(), group, group, group}, {groups.begin(), groups.end()}};
}

StartingState read_starting_state(Role role) {
  StartingState starting_state;
  starting_state.pid = getpid();
  starting_state.parent_pid = getppid();
  starting_state.group_id = getpgrp();
  starting_state.session_id = getsid(0);
  starting_state.niceness = getpriority(PRIO_PROCESS, 0);
  starting_state.credentials = read_credentials();
  if (role == Role::stand_in) read_signal_state(starting_state);
  const auto to_linux = [](rlim_t value) { return value == RLIM_INFINITY ? ResourceLimit::infinity : u64(value); };
  for (const auto& [number, resource] : resources) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0)
      starting_state.limits.push_back({number, {to_linux(limit.rlim_cur), to_linux(limit.rlim_max)}});
  }
  return starting_state;
}

// Each guest process has these limits to itself, while the emulator needs the sum.
void lift_soft_limits() {
  for (const int resource : {RLIMIT_NOFILE, RLIMIT_CPU, RLIMIT_FSIZE}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == limit.rlim_max) continue;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(resource, &limit);
  }
}

class PosixHost final : public Host {
 public:
  explicit PosixHost(Role role) : role_(role), starting_state_(read_starting_state(role)) {
    if (role != Role::stand_in) return;
    lift_soft_limits();
    catch_signals(poller_.get());
  }
  PosixHost(const PosixHost&) = delete;
  PosixHost& operator=(const PosixHost&) = delete;
  ~PosixHost() override {
    if (role_ == Role::stand_in) catch_signals(nullptr);
  }

  FileSystem& file_system() override { return *file_system_; }
  Network& network() override { return *network_; }
  Poller& poller() override { return *poller_; }
  Programs* programs() override { return role_ == Role::stand_in ? programs_.get() : nullptr; }

  i64 now(Clock clock) override {
    constexpr clockid_t ids[] = {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID};
    timespec time{};
    clock_gettime(ids[static_cast<int>(clock)], &time);
    return i64{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
  }

  void fill_random(std::span<u8> bytes) override {
    constexpr std::size_t most_at_once = 256;
    for (std::size_t done = 0; done < bytes.size(); done += most_at_once) {
      // Guests make keys from this, so there is no going on without it.
      if (getentropy(&bytes[done], std::min(most_at_once, bytes.size() - done)) != 0) std::abort();
    }
  }

  StartingState starting_state() override { return starting_state_; }

  SystemInfo system_info() override {
    utsname names{};
    uname(&names);
    const u64 page_size = sysconf(_SC_PAGESIZE);
    const u64 total = sysconf(_SC_PHYS_PAGES) * page_size;
#ifdef REX64_LINUX_HOST
    return {names.nodename, total, sysconf(_SC_AVPHYS_PAGES) * page_size};
#else
    return {names.nodename, total, total};
#endif
  }

  // Only effective ids change, so that the emulator can come back for its other guests.
  Result<> act_as(const Credentials& credentials) override {
    if (role_ != Role::stand_in) return Errno::eperm;
    const uid_t user = geteuid();
    const gid_t group = getegid();
    const Result<> result = switch_ids(credentials);
    if (!result && (setegid(group) != 0 || seteuid(user) != 0)) std::abort();
    return result;
  }

  Result<> send_signal(i32 pid, i32 signal) override {
    const int number = to_host_signal(signal);
    if (number == 0 && signal != 0) return Errno::einval;
    // After detach() the emulator has a pid that its guests do not know for its own.
    if (pid == getpid()) return Errno::esrch;
    // The host would judge by our real id, which a guest that has given up root must not have the use of.
    if (geteuid() != starting_state_.credentials.user.effective) return Errno::eperm;
    return checked(kill(pid, number));
  }

  std::optional<OutsideSignal> take_signal() override {
    return role_ == Role::stand_in ? take_caught_signal() : std::nullopt;
  }

  bool stop(i32 signal) override {
    if (role_ == Role::stand_in) take_default_action(signal);
    return role_ == Role::stand_in;
  }

 private:
  Result<> switch_ids(const Credentials& credentials) {
    REX64_TRY(checked(seteuid(starting_state_.credentials.user.effective)));
    if (credentials.groups != groups_) {
      const std::vector<gid_t> groups(credentials.groups.begin(), credentials.groups.end());
      REX64_TRY(checked(setgroups(groups.size(), groups.data())));
      groups_ = credentials.groups;
    }
    REX64_TRY(checked(setegid(credentials.group.filesystem)));
    return checked(seteuid(credentials.user.filesystem));
  }

  Role role_;
  StartingState starting_state_;
  std::vector<u32> groups_ = starting_state_.credentials.groups;
  std::unique_ptr<FileSystem> file_system_ = make_file_system(role_);
  std::unique_ptr<Network> network_ = make_network();
  std::unique_ptr<Poller> poller_ = make_poller();
  std::unique_ptr<Programs> programs_ = make_programs();
};

}  // namespace

std::unique_ptr<Host> make_native_host(Role role) { return std::make_unique<PosixHost>(role); }

bool detach(i32 status, i32 signal) {
  const pid_t child = fork();
  if (child == 0) point_at_null(STDERR_FILENO);  // Guests that still write there have a descriptor of their own.
  if (child <= 0) return child == 0;
  if (signal != 0) die_by_signal(signal);
  _exit(status);
}

}  // namespace rex64::host
