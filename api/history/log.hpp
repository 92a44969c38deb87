// The events of a run, in order. The newest are in memory, older ones in a scratch file, and the oldest may be gone.
#pragma once

#include <vector>

#include "api/history/events.hpp"

namespace rex64::history {

class ScratchFile;

// Positions count the bytes that have ever been appended.
class Log {
 public:
  struct Entry {
    Event event;
    u64 position;
    u64 next;
    u32 payload_size;
  };

  Log(u64 memory_limit, u64 disk_limit);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  // What lies before start() is lost: the disk's limit was reached, or it could not be written.
  u64 start() const { return start_; }
  u64 end() const { return tail_start_ + tail_.size(); }
  u64 bytes_in_memory() const { return tail_.size() + block_.size(); }
  u64 bytes_on_disk() const { return tail_start_ - start_; }

  void append(const Event& event, std::span<const u8> payload = {});
  // These throw Error if the disk fails.
  Entry entry_at(u64 position);
  void read_payload(const Entry& entry, std::vector<u8>& payload);

 private:
  void spill(std::size_t size);
  void read(u64 position, std::span<u8> bytes);
  std::span<const u8> bytes_from(u64 position);

  std::size_t memory_limit_;
  u64 disk_limit_;
  u64 start_ = 0;
  u64 tail_start_ = 0;
  std::vector<u8> tail_;
  std::unique_ptr<ScratchFile> file_;  // A ring of disk_limit_ bytes. Null until it is needed.
  u64 block_start_ = 0;
  std::vector<u8> block_;  // What was last read from it.
};

template <class T>
std::span<const u8> bytes_of(std::span<T> values) {
  return {reinterpret_cast<const u8*>(values.data()), values.size_bytes()};
}

}  // namespace rex64::history
