// The memory that one transfer fills or drains, and how far it has got.
#pragma once

#include <vector>

#include "syscalls/abi/files.hpp"
#include "syscalls/arguments.hpp"

namespace rex64::sys {

template <class T>
std::span<u8, sizeof(T)> bytes_of(T& value) {
  return std::span<u8, sizeof(T)>(reinterpret_cast<u8*>(&value), sizeof value);
}
inline std::span<const u8> bytes_in(std::string_view text) {
  return {reinterpret_cast<const u8*>(text.data()), text.size()};
}

// Guest pages are touched only as the transfer reaches them, so a huge buffer costs nothing for a short read.
class Buffer {
 public:
  Buffer(const GuestPointer& start, u64 size);
  explicit Buffer(std::span<u8> own_bytes) : own_bytes_(own_bytes.data()), size_(own_bytes.size()) {}
  static Result<Buffer> gather(In<abi::Iovec> pieces, u64 count);

  u64 done() const { return done_; }
  u64 remaining() const { return size_ - done_; }
  void advance(u64 size);
  // Shortens the transfer to at most `size` more bytes.
  void limit(u64 size) { size_ = done_ + std::min(size, remaining()); }

  // These move as much as fits, and fail with EFAULT if a bad page stops them short of that.
  Result<> put(std::span<const u8> bytes);
  Result<> take(std::span<u8> bytes);

  // The host's view of up to `size` of the next bytes, which holds until `storage` changes. It does not advance.
  Result<host::Buffers> view(u64 size, emu::Access access, std::vector<std::span<u8>>& storage) const;
  // Advances past the `size` bytes that the host has put into the latest view.
  void advance_in(host::Buffers view, u64 size);

 private:
  struct Position {
    std::size_t piece = 0;
    u64 offset = 0;
  };

  std::span<const abi::Iovec> pieces() const { return pieces_.empty() ? std::span(&only_piece_, 1) : pieces_; }
  std::span<u8> view_at(Position& position, u64 size, emu::Access access) const;
  Result<> transfer(u64 size, emu::Access access, auto copy);

  emu::AddressSpace* space_ = nullptr;
  u8* own_bytes_ = nullptr;
  abi::Iovec only_piece_{};
  std::vector<abi::Iovec> pieces_;
  Position position_{};
  u64 size_;
  u64 done_ = 0;
};

// An amount of the emulator's own memory that is held for the guest, and counts towards the machine's limit.
class Charge {
 public:
  explicit Charge(emu::PhysicalMemory& memory, u64 bytes = 0) : memory_(memory) { set(bytes); }
  Charge(const Charge& other) : Charge(other.memory_, other.bytes_) {}
  Charge& operator=(const Charge&) = delete;
  ~Charge() { memory_.refund(bytes_); }

  // Throws std::bad_alloc at the limit.
  void set(u64 bytes) {
    bytes > bytes_ ? memory_.charge(bytes - bytes_) : memory_.refund(bytes_ - bytes);
    bytes_ = bytes;
  }

 private:
  emu::PhysicalMemory& memory_;
  u64 bytes_ = 0;
};

// Bytes on their way through a pipe or a terminal.
class ByteQueue {
 public:
  explicit ByteQueue(emu::PhysicalMemory& memory) : charge_(memory) {}

  u64 size() const { return end_ - start_; }
  bool is_empty() const { return start_ == end_; }
  std::span<u8> bytes() { return std::span(storage_).subspan(start_, size()); }

  void push(u8 byte);
  void drop(u64 count);
  // These move at most `count` bytes.
  Result<> fill_from(Buffer& buffer, u64 count);
  Result<> drain_into(Buffer& buffer, u64 count);

 private:
  std::span<u8> make_room(u64 count);

  Charge charge_;
  std::vector<u8> storage_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
};

}  // namespace rex64::sys
