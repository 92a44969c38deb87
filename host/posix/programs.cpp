// The host's programs are the emulator's children.
#include "host/programs.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "host/posix/file.hpp"
#include "host/posix/files.hpp"
#include "host/posix/resources.hpp"
#include "host/posix/signals.hpp"

namespace rex64::host {
namespace {

using PipeEnds = std::array<std::unique_ptr<File>, 2>;

Result<PipeEnds> open_pipe() {
  int ends[2];
  REX64_TRY(checked(new_descriptor([&] { return pipe(ends); })));
  for (const int end : ends) {
    fcntl(end, F_SETFD, FD_CLOEXEC);
    fcntl(end, F_SETFL, O_NONBLOCK);
  }
  return PipeEnds{std::make_unique<PosixFile>(ends[0]), std::make_unique<PosixFile>(ends[1])};
}

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](const auto& word) { return const_cast<char*>(word.c_str()); });
  return pointers;
}

class Child final : public Program {
 public:
  explicit Child(pid_t pid) : pid_(pid) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() override {
    if (!has_ended_ && kill(pid_, SIGKILL) == 0) uninterrupted([&] { return waitpid(pid_, nullptr, 0); });
  }

  void send_signal(i32 signal) override {
    if (!has_ended_) kill(pid_, to_host_signal(signal));
  }

  std::optional<ProgramEvent> take_event() override {
    using enum ProgramEvent::Kind;
    int status = 0;
    const pid_t changed = waitpid(pid_, &status, WNOHANG | WUNTRACED);
    // After detach() it is no longer our child, and all that we can learn is that it has gone.
    if (changed == 0 || (changed < 0 && kill(pid_, 0) == 0)) return std::nullopt;
    if (changed > 0 && WIFSTOPPED(status)) return ProgramEvent{stopped, to_linux_signal(WSTOPSIG(status))};
    has_ended_ = true;
    if (changed < 0) return ProgramEvent{exited, unknown_status};
    if (WIFEXITED(status)) return ProgramEvent{exited, WEXITSTATUS(status)};
    const i32 signal = to_linux_signal(WTERMSIG(status));
    return ProgramEvent{killed, signal != 0 ? signal : to_linux_signal(SIGKILL)};
  }

 private:
  static constexpr i32 unknown_status = 255;

  pid_t pid_;
  bool has_ended_ = false;
};

// The steps between fork and execve. Each returns false, with errno set, if it fails.

// `spare` is above every number that a file is to have.
bool arrange_files(const Launch& launch, int spare) {
  std::vector<int> copies;
  copies.reserve(launch.files.size());
  for (const PassedFile& passed : launch.files) {
    copies.push_back(fcntl(descriptor_of(*passed.file), F_DUPFD_CLOEXEC, spare));
    if (copies.back() < 0) return false;
  }
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(standard);
  for (std::size_t i = 0; i < copies.size(); ++i) {
    if (dup2(copies[i], launch.files[i].number) < 0) return false;
  }
  return true;
}

// The emulator keeps the ids that its guest has given up, and the program must not.
bool drop_spare_ids() {
  const uid_t user = geteuid();
  const gid_t group = getegid();
  if (user == getuid() && group == getgid()) return true;
  return seteuid(getuid()) == 0 && setregid(group, group) == 0 && setreuid(user, user) == 0;
}

void set_limits(const Launch& launch) {
  const auto to_host = [](u64 value) { return value == ResourceLimit::infinity ? RLIM_INFINITY : rlim_t(value); };
  for (const auto& [number, resource] : resources) {
    const rlimit limit{to_host(launch.limits[number].soft), to_host(launch.limits[number].hard)};
    setrlimit(resource, &limit);
  }
}

// A failure's errno goes to `report`, which a successful execve closes.
[[noreturn]] void become(const Launch& launch, int report) {
  const int spare = std::max(STDERR_FILENO, launch.files.empty() ? 0 : launch.files.back().number) + 1;
  if (report < spare) report = fcntl(report, F_DUPFD_CLOEXEC, spare);
  if (fchdir(descriptor_of(*launch.directory)) == 0 && arrange_files(launch, spare) && drop_spare_ids()) {
    umask(mode_t(launch.creation_mask));
    set_limits(launch);
    set_signal_state(launch.ignored_signals, launch.blocked_signals);
    execve(launch.path.c_str(), pointers_to(launch.arguments).data(), pointers_to(launch.environment).data());
  }
  const int error = errno;
  std::ignore = write(report, &error, sizeof error);
  _exit(1);
}

class PosixPrograms final : public Programs {
 public:
  bool claims(std::span<const u8, header_size> header) override {
    const auto begins = [&](std::string_view magic) {
      return std::equal(magic.begin(), magic.end(), reinterpret_cast<const char*>(header.data()));
    };
    if (begins("\xcf\xfa\xed\xfe") || begins("\xca\xfe\xba\xbe")) return true;  // Mach-O: plain, and universal.
    if (!begins("\177ELF")) return false;
#ifdef __FreeBSD__
    constexpr u8 abi_offset = 7, freebsd = 9;
    if (header[abi_offset] == freebsd) return true;
#endif
    constexpr u8 machine_offset = 18, x86_64 = 62;
    return header[machine_offset] != x86_64 || header[machine_offset + 1] != 0;
  }

  Result<std::unique_ptr<Program>> start(const Launch& launch) override {
    auto [outcome, report] = REX64_TRY(open_pipe());
    for (const PassedFile& passed : launch.files) {
      if (!passed.is_nonblocking) static_cast<PosixFile&>(*passed.file).share_with_others();
    }
    // A signal must not reach our handlers in the child.
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    const pid_t pid = fork();
    if (pid == 0) become(launch, descriptor_of(*report));
    const Result<> forked = checked(pid);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    REX64_TRY(forked);

    auto child = std::make_unique<Child>(pid);
    report.reset();
    const int reader = descriptor_of(*outcome);
    fcntl(reader, F_SETFL, 0);
    int error = 0;
    if (uninterrupted([&] { return read(reader, &error, sizeof error); }) > 0) return from_host_errno(error);
    return child;
  }

  Result<PipeEnds> make_pipe(std::span<const u8> contents) override {
    PipeEnds ends = REX64_TRY(open_pipe());
    if (contents.empty()) return ends;
    const int writer = descriptor_of(*ends[1]);
#ifdef REX64_LINUX_HOST
    if (std::ssize(contents) > fcntl(writer, F_GETPIPE_SZ)) fcntl(writer, F_SETPIPE_SZ, int(contents.size()));
#endif
    if (write(writer, contents.data(), contents.size()) != std::ssize(contents)) return Errno::enomem;
    return ends;
  }
};

}  // namespace

std::unique_ptr<Programs> make_programs() { return std::make_unique<PosixPrograms>(); }

}  // namespace rex64::host
