// A FIFO. Its node is on the disk but its bytes are in this process, so it joins the guests of one machine only.
#pragma once

#include "host/windows/disk_file.hpp"

namespace rex64::host {

class Fifo final : public BasicFile {
 public:
  static Result<std::unique_ptr<File>> open(std::shared_ptr<DiskFile> node, u32 flags);
  Fifo(std::shared_ptr<DiskFile> node, u32 flags);
  Fifo(const Fifo&) = delete;
  Fifo& operator=(const Fifo&) = delete;
  ~Fifo() override;

  DiskFile& node() const { return *node_; }

  Result<u64> read(Buffers buffers, std::optional<u64> offset) override;
  Result<u64> write(Buffers buffers, std::optional<u64> offset) override;
  Result<u64> readable_bytes() override { return buffer_.bytes.size(); }
  u32 ready(u32 events) override;
  bool has_met_writer() override { return buffer_.writers_ever > writers_gone_; }
  Result<FileStatus> status() override { return node_->status(); }
  Result<std::unique_ptr<File>> reopen(u32 flags) override;

 private:
  std::shared_ptr<DiskFile> node_;
  FifoBuffer& buffer_;
  bool reads_;
  bool writes_;
  u64 writers_gone_;  // Before this was opened.
};

}  // namespace rex64::host
