// Follows fifo(7) and pipe(7).
#include "host/windows/fifo.hpp"

#include "host/buffers.hpp"

namespace rex64::host {
namespace {

constexpr std::size_t capacity = 64 << 10, atomic_size = 4096;

}  // namespace

Result<std::unique_ptr<File>> Fifo::open(std::shared_ptr<DiskFile> node, u32 flags) {
  if ((flags & o_accmode) == o_wronly && node->inode()->fifo.readers == 0) return Errno::enxio;
  return std::make_unique<Fifo>(std::move(node), flags);
}

Fifo::Fifo(std::shared_ptr<DiskFile> node, u32 flags)
    : node_(std::move(node)),
      buffer_(node_->inode()->fifo),
      reads_((flags & o_accmode) != o_wronly),
      writes_((flags & o_accmode) != o_rdonly),
      writers_gone_(buffer_.writers_ever - buffer_.writers) {
  buffer_.readers += reads_;
  buffer_.writers += writes_;
  buffer_.writers_ever += writes_;
}

Fifo::~Fifo() {
  buffer_.readers -= reads_;
  buffer_.writers -= writes_;
  if (buffer_.readers + buffer_.writers == 0) buffer_.bytes.clear();
}

Result<std::unique_ptr<File>> Fifo::reopen(u32 flags) {
  return flags & o_path ? node_->reopen(flags) : open(node_, flags);
}

Result<u64> Fifo::read(Buffers buffers, std::optional<u64> offset) {
  if (offset) return Errno::espipe;
  if (buffer_.bytes.empty() && buffer_.writers > 0) return Errno::eagain;
  const std::size_t size = scatter(buffer_.bytes, buffers);
  buffer_.bytes.erase(0, size);
  return size;
}

Result<u64> Fifo::write(Buffers buffers, std::optional<u64> offset) {
  if (offset) return Errno::espipe;
  if (buffer_.readers == 0) return Errno::epipe;
  const std::size_t room = capacity - buffer_.bytes.size();
  if (room < std::min(size_of(buffers), atomic_size)) return Errno::eagain;
  buffer_.bytes += gather(buffers, room);
  return std::min(size_of(buffers), room);
}

u32 Fifo::ready(u32 events) {
  u32 holding = 0;
  if (reads_ && !buffer_.bytes.empty()) holding |= events & poll_readable;
  if (reads_ && buffer_.writers == 0 && has_met_writer()) holding |= pollhup;
  if (writes_ && capacity - buffer_.bytes.size() >= atomic_size) holding |= events & poll_writable;
  if (writes_ && buffer_.readers == 0) holding |= pollerr;
  return holding;
}

}  // namespace rex64::host
