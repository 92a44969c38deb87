// Cuts transfers where the guest asks, and nowhere else.
#include "host/deterministic/stream.hpp"

#include "host/buffers.hpp"
#include "host/deterministic/inodes.hpp"

namespace rex64::host::deterministic {
namespace {

using namespace std::chrono_literals;

constexpr u64 pipe_device = device_number(0, 15);
constexpr std::size_t look_ahead = 4096;
// Text that is pasted into a terminal, or sent by a program, follows itself sooner than this.
constexpr auto typing_pause = 50ms;

std::span<u8> bytes_of(std::string& text) { return {reinterpret_cast<u8*>(text.data()), text.size()}; }

}  // namespace

Stream::Stream(Waiter& waiter, std::unique_ptr<File> outside, int number, u32 access)
    : waiter_(waiter),
      outside_(std::move(outside)),
      inode_(u64(number) + 1),
      access_(access),
      is_typed_(access != o_wronly && outside_->terminal()) {}

Result<u64> Stream::read(Buffers buffers, std::optional<u64> /*offset*/) {
  const Result<> gathered = gather_input(size_of(buffers));
  if (!gathered && input_.empty()) return gathered.error();
  const std::size_t size = scatter(input_, buffers);
  input_.erase(0, size);
  if (size == 0 && is_typed_) has_ended_ = false;  // Typing can go on after Ctrl-D.
  return size;
}

Result<u64> Stream::write(Buffers buffers, std::optional<u64> /*offset*/) {
  const u64 size = size_of(buffers);
  auto written = outside_->write(buffers, std::nullopt);
  if (written == size) return size;

  std::string bytes = gather(buffers);
  for (u64 done = 0;;) {
    done += written.value_or(0);
    const bool goes_on = written || (written.failed_with(Errno::eagain) && waiter_.hold(*outside_, pollout));
    if (done == size || !goes_on) return done > 0 ? done : written;
    const std::span<u8> rest = bytes_of(bytes).subspan(done);
    written = outside_->write({&rest, 1}, std::nullopt);
  }
}

Result<u64> Stream::readable_bytes() {
  if (access_ != o_wronly) std::ignore = gather_input(look_ahead);
  return input_.size();
}

u32 Stream::ready(u32 events) {
  events &= (access_ != o_wronly ? poll_readable : 0) | (access_ != o_rdonly ? poll_writable : 0);
  const u32 unsure = (may_keep_waiting() && input_.empty() && !has_ended_ ? poll_readable : 0) |
                     (waiter_.is_disturbed() ? poll_writable : 0);
  return (events & unsure) && !outside_->ready(events & unsure) ? events & ~unsure : events;
}

Result<FileStatus> Stream::status() {
  return FileStatus{.id = {pipe_device, inode_},
                    .mode = s_ififo | 0600,
                    .user = guest_user,
                    .group = guest_user,
                    .accessed = Inodes::old_time,
                    .modified = Inodes::old_time,
                    .changed = Inodes::old_time};
}

// It takes no more than is wanted, so that the rest is left for whoever reads after the emulator.
Result<> Stream::gather_input(std::size_t wanted) {
  if (has_ended_ || input_.size() >= wanted) return {};
  std::size_t size = input_.size();
  input_.resize(wanted);
  Result<> result;
  while (result && !has_ended_ && size < wanted) {
    const std::span<u8> room = bytes_of(input_).subspan(size);
    const auto added = outside_->read({&room, 1}, std::nullopt);
    size += added.value_or(0);
    has_ended_ = added == 0U;
    const auto has_more = [&] {
      return is_typed_ ? size > 0 && waiter_.hold(*outside_, pollin, typing_pause) : waiter_.hold(*outside_, pollin);
    };
    if (!added && !(added.failed_with(Errno::eagain) && has_more())) result = added.error();
  }
  input_.resize(size);
  return result;
}

}  // namespace rex64::host::deterministic
