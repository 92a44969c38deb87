// The pages of mapped files. Every mapping of a file shares them, and with them the code that was decoded from them.
#pragma once

#include <deque>
#include <map>

#include "host/file.hpp"
#include "syscalls/files/files.hpp"

namespace rex64::sys {

class FileContents : public emu::MemoryObject {
 public:
  FileContents(Kernel& kernel, host::FileId id, u64 size);

  host::FileId id() const { return id_; }
  // Unmaps, everywhere, the pages that a shorter file has lost.
  void set_size(u64 size);
  bool has_writable_mapping() const;
  virtual Result<> flush(emu::Range /*offsets*/) { return {}; }

 private:
  Kernel& kernel_;
  host::FileId id_;
};

class CachedFile;

class PageCache {
 public:
  explicit PageCache(Kernel& kernel) : kernel_(kernel) {}

  enum class Use : u8 { reading, executing, writing };
  Result<std::shared_ptr<FileContents>> contents_of(const std::shared_ptr<host::File>& file, Use use);

  bool holds(host::FileId id) const;
  // A guest has changed these bytes of a file, or its size.
  void on_change(host::FileId id, emu::Range offsets);

  // Where the host cannot map a file for writing, stores reach it only through these, msync, or the last munmap.
  bool holds_stores(host::FileId id) const;
  Result<> write_back(host::FileId id, emu::Range offsets) const;
  void write_all_back() const;

 private:
  std::shared_ptr<CachedFile> find(host::FileId id) const;
  void keep_for_next_exec(const std::shared_ptr<CachedFile>& contents);

  Kernel& kernel_;
  std::map<host::FileId, std::weak_ptr<CachedFile>> files_;
  std::size_t size_after_sweep_ = 0;
  std::deque<std::shared_ptr<CachedFile>> recently_executed_;
};

}  // namespace rex64::sys
