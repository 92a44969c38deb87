// Asks each file whether it is ready, and sleeps if none is.
#include "host/windows/poller.hpp"

#include <algorithm>
#include <bit>
#include <system_error>

#include "host/windows/socket.hpp"

namespace rex64::host {
namespace {

using namespace std::chrono_literals;

// An ordinary timer is up to 16 ms late.
HANDLE make_timer() {
  constexpr DWORD high_resolution = 2;
  const HANDLE timer = CreateWaitableTimerExW(nullptr, nullptr, high_resolution, TIMER_ALL_ACCESS);
  return timer ? timer : CreateWaitableTimerExW(nullptr, nullptr, 0, TIMER_ALL_ACCESS);
}

SOCKET make_doorbell() {
  const SOCKET doorbell = WSASocketW(AF_INET, SOCK_DGRAM, 0, nullptr, 0, WSA_FLAG_NO_HANDLE_INHERIT);
  sockaddr_in own{};
  own.sin_family = AF_INET;
  own.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* const address = reinterpret_cast<sockaddr*>(&own);
  int size = sizeof own;
  u_long yes = 1;
  if (bind(doorbell, address, size) == 0 && getsockname(doorbell, address, &size) == 0 &&
      connect(doorbell, address, size) == 0 && ioctlsocket(doorbell, FIONBIO, &yes) == 0) {
    return doorbell;
  }
  closesocket(doorbell);
  return INVALID_SOCKET;
}

WinsockFile* as_socket(const PollRequest& request) { return dynamic_cast<WinsockFile*>(request.file); }

// Returns what to wait for, and whether there is any need to.
std::pair<std::vector<WSAPOLLFD>, bool> look_at(std::span<PollRequest> requests) {
  std::vector<WSAPOLLFD> sockets;
  for (const PollRequest& request : requests) {
    if (const auto* const socket = as_socket(request)) sockets.push_back(socket->poll_request(request.events));
  }
  if (!sockets.empty()) WSAPoll(sockets.data(), ULONG(sockets.size()), 0);
  auto answer = sockets.begin();
  for (PollRequest& request : requests) {
    auto* const socket = as_socket(request);
    request.ready = socket ? socket->readiness(*answer++, request.events) : request.file->ready(request.events);
  }
  return {std::move(sockets), std::ranges::any_of(requests, &PollRequest::ready)};
}

}  // namespace

WindowsPoller::WindowsPoller() : interruption_(CreateEventW(nullptr, false, false, nullptr)), timer_(make_timer()) {
  if (!interruption_ || !timer_)
    throw std::system_error(int(GetLastError()), std::system_category(), "cannot make a timer");
}

WindowsPoller::~WindowsPoller() {
  if (doorbell_ != INVALID_SOCKET) closesocket(doorbell_);
}

void WindowsPoller::wait(std::span<PollRequest> requests, std::optional<std::chrono::nanoseconds> timeout) {
  const auto time = std::min<std::chrono::nanoseconds>(timeout.value_or(24h), 24h);
  auto [sockets, is_any_ready] = look_at(requests);
  if (is_any_ready || time <= 0ns) return;
  if (sockets.empty()) {
    sleep(time);
  } else {
    sleep_on_sockets(std::move(sockets), time);
  }
  look_at(requests);
}

void WindowsPoller::sleep(std::chrono::nanoseconds time) {
  LARGE_INTEGER from_now{};
  from_now.QuadPart = -(time.count() / nanoseconds_per_tick + 1);
  SetWaitableTimer(timer_.get(), &from_now, 0, nullptr, nullptr, false);
  const HANDLE either[] = {interruption_.get(), timer_.get()};
  WaitForMultipleObjects(std::size(either), either, false, INFINITE);
}

void WindowsPoller::sleep_on_sockets(std::vector<WSAPOLLFD> sockets, std::chrono::nanoseconds time) {
  constexpr std::chrono::nanoseconds a_moment = 2ms;
  if (doorbell_ == INVALID_SOCKET) doorbell_ = make_doorbell();
  // WSAPoll() returns at once for a peer that has finished sending, even if the guest only wants to write.
  const bool would_spin = std::ranges::any_of(sockets, &WSAPOLLFD::revents);
  if (would_spin || doorbell_ == INVALID_SOCKET) return sleep(std::min(time, a_moment));

  char ring = 0;
  while (recv(doorbell_, &ring, 1, 0) > 0) continue;
  if (WaitForSingleObject(interruption_.get(), 0) == WAIT_OBJECT_0) return;
  sockets.push_back({doorbell_, POLLRDNORM, 0});
  WSAPoll(sockets.data(), ULONG(sockets.size()), int(std::chrono::ceil<std::chrono::milliseconds>(time).count()));
}

void WindowsPoller::interrupt() {
  SetEvent(interruption_.get());
  if (doorbell_ != INVALID_SOCKET) send(doorbell_, "", 1, 0);
}

void WindowsPoller::raise(TerminalSignal signal) {
  signals_ |= u64{1} << u8(signal);
  interrupt();
}

std::optional<OutsideSignal> WindowsPoller::take_signal() {
  const u64 signals = signals_;
  if (signals == 0) return std::nullopt;
  const i32 signal = std::countr_zero(signals);
  signals_ &= ~(u64{1} << signal);
  return OutsideSignal{.number = signal, .is_from_terminal = true};
}

}  // namespace rex64::host
