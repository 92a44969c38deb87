// What Linux knows about a file and Windows does not.
#pragma once

#include <map>

#include "host/windows/mapping.hpp"

namespace rex64::host {

struct FifoBuffer {
  std::string bytes;
  u32 readers = 0;
  u32 writers = 0;
  u64 writers_ever = 0;
};

// Shared by all that have one file open.
struct Inode {
  FileId id;
  Mappings mappings{};
  FifoBuffer fifo{};
  u32 names_set_aside = 0;  // Those that were removed while it was open, and that Windows goes on counting.
  Handle since_move{};      // Of a directory. Some file systems tie a handle to the path that it was opened by.
  bool is_removed_directory = false;
};

class Inodes {
 public:
  std::shared_ptr<Inode> find_or_make(FileId id) {
    if (open_.size() > 2 * size_after_sweep_) {
      std::erase_if(open_, [](const auto& entry) { return entry.second.expired(); });
      size_after_sweep_ = open_.size();
    }
    auto inode = open_[id].lock();
    if (!inode) open_[id] = inode = std::make_shared<Inode>(Inode{id});
    return inode;
  }

  // What guests have set and Windows cannot store lasts as long as the machine.
  std::map<FileId, u32> modes;
  std::map<FileId, FileTime> exact_times;  // Of modification, where 100 ns is too coarse.
  bool has_closed_directory = false;       // One that its owner may not search.

  void forget(FileId id) {
    modes.erase(id);
    exact_times.erase(id);
  }

 private:
  std::map<FileId, std::weak_ptr<Inode>> open_;
  std::size_t size_after_sweep_ = 0;
};

}  // namespace rex64::host
