// An inherited descriptor. Whatever it really is, the guest sees a pipe whose other end is never slow.
#pragma once

#include "host/basic_file.hpp"
#include "host/deterministic/waiter.hpp"

namespace rex64::host::deterministic {

class Stream final : public BasicFile {
 public:
  Stream(Waiter& waiter, std::unique_ptr<File> outside, int number, u32 access);

  // A read fills its buffer unless the input ends, and a write takes every byte.
  Result<u64> read(Buffers buffers, std::optional<u64> offset) override;
  Result<u64> write(Buffers buffers, std::optional<u64> offset) override;
  Result<u64> readable_bytes() override;
  u32 ready(u32 events) override;
  std::string path() override { return "pipe:[" + std::to_string(inode_) + ']'; }
  Result<FileStatus> status() override;

  // A person answers what the guest prints, so input from a terminal cannot be waited for in advance.
  bool may_keep_waiting() const { return is_typed_ || waiter_.is_disturbed(); }
  File& outside() const { return *outside_; }

 private:
  Result<> gather_input(std::size_t wanted);

  Waiter& waiter_;
  std::unique_ptr<File> outside_;
  u64 inode_;
  u32 access_;
  bool is_typed_;
  std::string input_;  // Taken from outside, and not yet given to the guest.
  bool has_ended_ = false;
};

}  // namespace rex64::host::deterministic
