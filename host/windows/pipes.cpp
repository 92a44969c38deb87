// A helper thread may be stuck in a call for good, so it is never joined, and it shares in owning what it uses.
#include "host/windows/pipes.hpp"

#include <thread>

#include "host/basic_file.hpp"
#include "host/buffers.hpp"
#include "host/windows/monitor.hpp"
#include "host/windows/nt_file.hpp"

namespace rex64::host {
namespace {

constexpr std::size_t most_at_once = 64 << 10;
constexpr std::chrono::milliseconds patience{10};  // After this, a call is taken to be waiting for the other end.

// Reads no more than the guest has asked for, since the rest belongs to whoever reads next.
class IncomingPipe final : public BasicFile {
 public:
  IncomingPipe(Handle handle, const FileStatus& status, std::shared_ptr<WindowsPoller> poller)
      : status_(status), state_(std::make_shared<State>(std::move(handle), std::move(poller))) {}
  IncomingPipe(const IncomingPipe&) = delete;
  IncomingPipe& operator=(const IncomingPipe&) = delete;
  ~IncomingPipe() override {
    const std::lock_guard lock(state_->monitor);
    state_->is_abandoned = true;
    state_->monitor.notify();
    if (state_->wanted) CancelIoEx(state_->handle.get(), nullptr);
  }

  Result<FileStatus> status() override { return status_; }

  Result<u64> read(Buffers buffers, std::optional<u64> offset) override {
    if (offset) return Errno::espipe;
    const std::lock_guard lock(state_->monitor);
    if (!fetch(std::min<u64>(size_of(buffers), most_at_once))) return Errno::eagain;
    if (state_->bytes.empty()) return *state_->end;
    if (state_->bytes.size() < size_of(buffers)) take_available(size_of(buffers) - state_->bytes.size());
    const std::size_t size = scatter(state_->bytes, buffers);
    state_->bytes.erase(0, size);
    return size;
  }

  Result<u64> readable_bytes() override {
    const std::lock_guard lock(state_->monitor);
    return state_->bytes.size() + available();
  }

  u32 ready(u32 events) override {
    const std::lock_guard lock(state_->monitor);
    if (!(events & poll_readable) || !(available() || fetch(1))) return 0;
    const bool has_ended = state_->end && state_->bytes.empty() && status_.type() == s_ififo;
    return has_ended ? pollhup : events & poll_readable;
  }

 private:
  struct State {
    State(Handle pipe, std::shared_ptr<WindowsPoller> to_wake) : handle(std::move(pipe)), poller(std::move(to_wake)) {}

    void read(std::size_t size) {
      std::string more(size, '\0');
      const Result<u64> result = monitor.unlocked([&] { return nt::read(handle.get(), more, std::nullopt); });
      bytes.append(more, 0, result.value_or(0));
      if (result.value_or(0) == 0) end = result;
    }

    void serve() {
      const std::lock_guard lock(monitor);
      while (monitor.wait_until([&] { return wanted || is_abandoned; }), !is_abandoned) {
        read(wanted);
        wanted = 0;
        monitor.notify();
        if (std::exchange(is_awaited, false)) poller->interrupt();
      }
    }

    Handle handle;
    std::shared_ptr<WindowsPoller> poller;
    Monitor monitor;
    std::string bytes;
    std::optional<Result<u64>> end;  // Nothing, or an error.
    std::size_t wanted = 0;          // While the thread reads.
    bool is_awaited = false;
    bool is_abandoned = false;
  };

  // Asking while the thread reads would wait for it.
  DWORD available() const {
    DWORD size = 0;
    return !state_->wanted && PeekNamedPipe(state_->handle.get(), nullptr, 0, nullptr, &size, nullptr) ? size : 0;
  }

  void take_available(u64 most) {
    if (const DWORD size = available()) state_->read(std::min<u64>(size, most));
  }

  // Whether there are bytes, or the end has come. If not, the poller is interrupted once that changes.
  bool fetch(std::size_t size) {
    const auto has_answer = [&] { return !state_->bytes.empty() || state_->end; };
    if (!has_answer()) take_available(size);
    if (has_answer() || state_->wanted) return has_answer();
    if (!std::exchange(has_thread_, true)) std::thread(&State::serve, state_).detach();
    state_->wanted = size;
    state_->monitor.notify();
    state_->is_awaited = !state_->monitor.wait_until(has_answer, patience);
    return has_answer();
  }

  FileStatus status_;
  std::shared_ptr<State> state_;
  bool has_thread_ = false;
};

struct Outlet {
  Handle handle;
  std::optional<Errno> failure{};
};

}  // namespace

std::unique_ptr<File> make_incoming_pipe(Handle handle, const FileStatus& status,
                                         std::shared_ptr<WindowsPoller> poller) {
  return std::make_unique<IncomingPipe>(std::move(handle), status, std::move(poller));
}

struct Courier::State {
  void serve() {
    const std::lock_guard lock(monitor);
    while (monitor.wait_until([&] { return outlet || is_abandoned; }), outlet) {
      for (std::string_view rest = bytes; !rest.empty() && !outlet->failure;) {
        const auto size = monitor.unlocked([&] { return nt::write(outlet->handle.get(), rest, std::nullopt); });
        if (!size) outlet->failure = size.error();
        rest.remove_prefix(size.value_or(0));
      }
      outlet.reset();
      monitor.notify();
      if (std::exchange(is_awaited, false)) poller->interrupt();
    }
  }

  std::shared_ptr<WindowsPoller> poller;
  Monitor monitor;
  std::shared_ptr<Outlet> outlet;  // While the thread writes.
  std::string bytes;
  bool has_thread = false;
  bool is_awaited = false;
  bool is_abandoned = false;
};

namespace {

// A write that has to wait counts as done, and the next one is refused until it is.
class OutgoingPipe final : public BasicFile {
 public:
  OutgoingPipe(Handle handle, const FileStatus& status, std::shared_ptr<Courier::State> courier)
      : status_(status), outlet_(std::make_shared<Outlet>(Outlet{std::move(handle)})), courier_(std::move(courier)) {}

  Result<FileStatus> status() override { return status_; }

  Result<u64> write(Buffers buffers, std::optional<u64> offset) override {
    if (offset) return Errno::espipe;
    const std::lock_guard lock(courier_->monitor);
    if (outlet_->failure) return *outlet_->failure;
    if (courier_->outlet) return Errno::eagain;
    if (!std::exchange(courier_->has_thread, true)) std::thread(&Courier::State::serve, courier_).detach();
    courier_->bytes = gather(buffers, most_at_once);
    courier_->outlet = outlet_;
    courier_->monitor.notify();
    courier_->is_awaited = !courier_->monitor.wait_until([&] { return !courier_->outlet; }, patience);
    return outlet_->failure ? *outlet_->failure : Result<u64>(courier_->bytes.size());
  }

  u32 ready(u32 events) override {
    const std::lock_guard lock(courier_->monitor);
    return (outlet_->failure ? pollerr : 0) | (courier_->outlet ? 0 : events & poll_writable);
  }

 private:
  FileStatus status_;
  std::shared_ptr<Outlet> outlet_;
  std::shared_ptr<Courier::State> courier_;
};

}  // namespace

Courier::Courier(std::shared_ptr<WindowsPoller> poller) : state_(std::make_shared<State>()) {
  state_->poller = std::move(poller);
}

Courier::~Courier() {
  const std::lock_guard lock(state_->monitor);
  state_->is_abandoned = true;
  state_->monitor.notify();
}

std::unique_ptr<File> Courier::make_pipe(Handle handle, const FileStatus& status) {
  return std::make_unique<OutgoingPipe>(std::move(handle), status, state_);
}

bool Courier::is_idle() const {
  const std::lock_guard lock(state_->monitor);
  return !state_->outlet;
}

}  // namespace rex64::host
