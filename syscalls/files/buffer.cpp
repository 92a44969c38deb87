// Walks the pieces and pages of a transfer.
#include "syscalls/files/buffer.hpp"

#include <algorithm>
#include <cstring>

namespace rex64::sys {

Buffer::Buffer(const GuestPointer& start, u64 size)
    : space_(&start.space()), only_piece_{start.address(), size}, size_(std::min(size, abi::largest_transfer)) {}

Result<Buffer> Buffer::gather(In<abi::Iovec> pieces, u64 count) {
  if (count > abi::iov_max) return Errno::einval;
  Buffer buffer(pieces, 0);
  buffer.pieces_.resize(count);
  REX64_TRY(pieces.load_all(buffer.pieces_));
  for (const abi::Iovec& piece : buffer.pieces_) {
    if (piece.size > abi::largest_offset) return Errno::einval;
    buffer.size_ = std::min(buffer.size_ + piece.size, abi::largest_transfer);
  }
  return buffer;
}

void Buffer::advance(u64 size) {
  size = std::min(size, remaining());
  done_ += size;
  position_.offset += size;
}

void Buffer::advance_in(host::Buffers view, u64 size) {
  if (space_) space_->leave_unwritten(std::max(host::size_of(view), size) - size);
  advance(size);
}

// An offset may lie beyond its piece; it is carried into the later ones here.
std::span<u8> Buffer::view_at(Position& position, u64 size, emu::Access access) const {
  if (!space_) return {own_bytes_ + position.offset, std::size_t(size)};
  const auto all = pieces();
  while (position.offset >= all[position.piece].size) position.offset -= all[position.piece++].size;
  const abi::Iovec& piece = all[position.piece];
  return space_->view(piece.base + position.offset, std::min(size, piece.size - position.offset), access);
}

Result<> Buffer::transfer(u64 size, emu::Access access, auto copy) {
  size = std::min(size, remaining());
  for (u64 moved = 0; moved < size;) {
    const std::span<u8> part = view_at(position_, size - moved, access);
    if (part.empty()) return Errno::efault;
    copy(part, moved);
    advance(part.size());
    moved += part.size();
  }
  return {};
}

Result<> Buffer::put(std::span<const u8> bytes) {
  return transfer(bytes.size(), emu::Access::write,
                  [&](std::span<u8> part, u64 offset) { std::memmove(part.data(), &bytes[offset], part.size()); });
}

Result<> Buffer::take(std::span<u8> bytes) {
  return transfer(bytes.size(), emu::Access::read,
                  [&](std::span<u8> part, u64 offset) { std::memmove(&bytes[offset], part.data(), part.size()); });
}

Result<host::Buffers> Buffer::view(u64 size, emu::Access access, std::vector<std::span<u8>>& storage) const {
  storage.clear();
  Position position = position_;
  for (size = std::min(size, remaining()); size > 0 && storage.size() < host::most_buffers;) {
    const std::span<u8> part = view_at(position, size, access);
    if (part.empty() && storage.empty()) return Errno::efault;
    if (part.empty()) break;
    if (!storage.empty() && std::to_address(storage.back().end()) == part.data()) {
      storage.back() = {storage.back().data(), storage.back().size() + part.size()};
    } else {
      storage.push_back(part);
    }
    position.offset += part.size();
    size -= part.size();
  }
  return host::Buffers(storage);
}

std::span<u8> ByteQueue::make_room(u64 count) {
  if (end_ + count > storage_.size()) {
    std::ranges::copy(bytes(), storage_.begin());
    end_ -= std::exchange(start_, 0);
    // With half of the storage free, the move above is paid for by the bytes that pass before the next one.
    if (const std::size_t wanted = 2 * end_ + count; wanted > storage_.size()) {
      charge_.set(wanted);
      storage_.resize(wanted);
    }
  }
  return std::span(storage_).subspan(end_, count);
}

void ByteQueue::push(u8 byte) {
  make_room(1)[0] = byte;
  ++end_;
}

void ByteQueue::drop(u64 count) {
  start_ += count;
  if (is_empty()) start_ = end_ = 0;
}

Result<> ByteQueue::fill_from(Buffer& buffer, u64 count) {
  const u64 before = buffer.done();
  const auto result = buffer.take(make_room(std::min(count, buffer.remaining())));
  end_ += buffer.done() - before;
  return result;
}

Result<> ByteQueue::drain_into(Buffer& buffer, u64 count) {
  const u64 before = buffer.done();
  const auto result = buffer.put(bytes().first(std::min(count, size())));
  drop(buffer.done() - before);
  return result;
}

}  // namespace rex64::sys
