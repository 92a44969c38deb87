// Waiting with poll(), which a byte in a pipe interrupts.
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "host/posix/extensions.hpp"
#include "host/posix/file.hpp"
#include "host/posix/files.hpp"

namespace rex64::host {
namespace {

using namespace std::chrono_literals;

class PosixPoller final : public Poller {
 public:
  PosixPoller() {
    int ends[2];
    if (pipe(ends) < 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    reader_ = set_aside(ends[0]);
    writer_ = set_aside(ends[1]);
  }
  PosixPoller(const PosixPoller&) = delete;
  PosixPoller& operator=(const PosixPoller&) = delete;
  ~PosixPoller() override {
    close(reader_);
    close(writer_);
  }

  void wait(std::span<PollRequest> requests, std::optional<std::chrono::nanoseconds> timeout) override {
    auto time = std::clamp<std::chrono::nanoseconds>(timeout.value_or(24h), 0ns, 24h);
    descriptors_.clear();
    for (PollRequest& request : requests) {
      const auto& file = static_cast<const PosixFile&>(*request.file);
      descriptors_.push_back({file.descriptor(), poll_events_to_host(request.events), 0});
      request.ready = file.has_read_ahead() ? request.events & (pollin | pollrdnorm) : 0;
      if (request.ready) time = 0ns;
    }
    if (time > 0ns) descriptors_.push_back({reader_, POLLIN, 0});
    if (descriptors_.empty()) return;
    // poll() refuses more requests than the process may have descriptors.
    if (extensions::poll(descriptors_, time) < 0 && errno == EINVAL && raise_descriptor_limit())
      extensions::poll(descriptors_, time);
    for (std::size_t i = 0; i < requests.size(); ++i)
      requests[i].ready |= poll_events_to_guest(descriptors_[i].revents);
    if (time > 0ns && descriptors_.back().revents) drain();
  }

  void interrupt() override {
    const int interrupted_errno = errno;
    std::ignore = write(writer_, "", 1);  // A full pipe interrupts as well.
    errno = interrupted_errno;
  }

 private:
  // Keeps clear of the standard streams' numbers, which the process may have been started without.
  static int set_aside(int descriptor) {
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, 3);
    close(descriptor);
    fcntl(moved, F_SETFL, O_NONBLOCK);
    return moved;
  }

  void drain() const {
    char bytes[256];
    while (read(reader_, bytes, sizeof bytes) == sizeof bytes) continue;
  }

  int reader_;
  int writer_;
  std::vector<pollfd> descriptors_;
};

}  // namespace

std::unique_ptr<Poller> make_poller() { return std::make_unique<PosixPoller>(); }

}  // namespace rex64::host
