// Catches the signals that are sent to the emulator, and makes it stop and end as its guest does.
#include "host/posix/signals.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <csignal>

#include "host/poller.hpp"

namespace rex64::host {
namespace {

constexpr i32 signal_count = 64;

struct Arrivals {
  std::atomic<u32> count;
  std::atomic<i32> sender_pid;  // Zero for the kernel.
  std::atomic<u32> sender_uid;
  std::atomic<bool> is_from_kernel;
  std::atomic<bool> is_about_child;
};

std::array<Arrivals, signal_count + 1> arrivals;
std::atomic<u64> arrived;
std::atomic<Poller*> sleeper;

u64 bit(i32 signal) { return u64{1} << (signal - 1); }

void on_signal(int number, siginfo_t* info, void* /*context*/) {
  const int saved_errno = errno;
  const i32 signal = to_linux_signal(number);
  Arrivals& slot = arrivals[signal];
  slot.sender_pid = info->si_pid;
  slot.sender_uid = info->si_uid;
  // A sender in another pid namespace has no pid either.
  slot.is_from_kernel = info->si_pid == 0 && info->si_code != SI_USER && info->si_code != SI_QUEUE;
  slot.is_about_child = number == SIGCHLD && info->si_code >= CLD_EXITED && info->si_code <= CLD_CONTINUED;
  ++slot.count;
  arrived |= bit(signal);
  if (Poller* const poller = sleeper) poller->interrupt();
  errno = saved_errno;
}

// Faults would be our own. So are SIGPIPE and SIGXFSZ, which the guest gets from the failing call instead.
// SIGTTIN and SIGTTOU have to stop the whole emulator, or the call that raised them would only raise them again.
bool is_forwarded(int number) {
  for (const int kept :
       {SIGKILL, SIGSTOP, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGPIPE, SIGXFSZ, SIGTTIN, SIGTTOU}) {
    if (number == kept) return false;
  }
  return number != 0;
}

bool comes_from_terminals(int number) {
  return number == SIGINT || number == SIGQUIT || number == SIGTSTP || number == SIGWINCH || number == SIGHUP;
}

}  // namespace

#ifdef __linux__
int to_host_signal(i32 signal) { return signal > 0 && signal <= signal_count ? signal : 0; }
#else
int to_host_signal(i32 signal) {
  constexpr int by_linux_number[] = {0,       SIGHUP,  SIGINT,    SIGQUIT, SIGILL,   SIGTRAP, SIGABRT, SIGBUS,
                                     SIGFPE,  SIGKILL, SIGUSR1,   SIGSEGV, SIGUSR2,  SIGPIPE, SIGALRM, SIGTERM,
                                     0,       SIGCHLD, SIGCONT,   SIGSTOP, SIGTSTP,  SIGTTIN, SIGTTOU, SIGURG,
                                     SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF, SIGWINCH, SIGIO,   0,       SIGSYS};
  return signal > 0 && signal < std::ssize(by_linux_number) ? by_linux_number[signal] : 0;
}
#endif

i32 to_linux_signal(int signal) {
  for (i32 candidate = 1; candidate <= signal_count; ++candidate) {
    if (to_host_signal(candidate) == signal) return candidate;
  }
  return 0;
}

void read_signal_state(StartingState& starting_state) {
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, nullptr, &blocked);
  for (i32 signal = 1; signal <= signal_count; ++signal) {
    const int number = to_host_signal(signal);
    struct sigaction action{};
    if (number == 0 || sigaction(number, nullptr, &action) != 0) continue;
    if (action.sa_handler == SIG_IGN) starting_state.ignored_signals |= bit(signal);
    if (sigismember(&blocked, number) == 1) starting_state.blocked_signals |= bit(signal);
  }
}

void set_signal_state(u64 ignored_signals, u64 blocked_signals) {
  sigset_t blocked;
  sigemptyset(&blocked);
  for (i32 signal = 1; signal <= signal_count; ++signal) {
    const int number = to_host_signal(signal);
    if (number == 0) continue;
    std::signal(number, ignored_signals & bit(signal) ? SIG_IGN : SIG_DFL);
    if (blocked_signals & bit(signal)) sigaddset(&blocked, number);
  }
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
}

void catch_signals(Poller* poller) {
  sleeper = poller;
  if (!poller) return;
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigset_t caught;
  sigemptyset(&caught);
  for (i32 signal = 1; signal <= signal_count; ++signal) {
    const int number = to_host_signal(signal);
    if (is_forwarded(number) && sigaction(number, &action, nullptr) == 0) sigaddset(&caught, number);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigprocmask(SIG_UNBLOCK, &caught, nullptr);
}

std::optional<OutsideSignal> take_caught_signal() {
  while (const u64 signals = arrived) {
    const i32 signal = std::countr_zero(signals) + 1;
    Arrivals& slot = arrivals[signal];
    arrived &= ~bit(signal);
    if (slot.count == 0) continue;
    if (--slot.count != 0) arrived |= bit(signal);
    return OutsideSignal{signal, slot.is_from_kernel && comes_from_terminals(to_host_signal(signal)), slot.sender_pid,
                         slot.sender_uid, slot.is_about_child};
  }
  return std::nullopt;
}

void take_default_action(i32 signal) {
  const int number = to_host_signal(signal);
  if (number == 0) return;
  struct sigaction action{};
  struct sigaction old_action{};
  action.sa_handler = SIG_DFL;
  const bool is_changed = sigaction(number, &action, &old_action) == 0;
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  kill(getpid(), number);
  if (is_changed) sigaction(number, &old_action, nullptr);
}

void die_by_signal(i32 signal) {
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  take_default_action(signal);
  _exit(128 + signal);  // The host lacks the signal, or we are a container's init, which its own signals do not kill.
}

}  // namespace rex64::host
