// A tree of files in memory, with the caller's terminal as /dev/console.
#pragma once

#include "host/file_system.hpp"
#include "host/sandbox/terminal.hpp"
#include "host/sandbox/volume.hpp"

namespace rex64::host::sandbox {

class MemoryFileSystem final : public FileSystem {
 public:
  MemoryFileSystem(const deterministic::VirtualClock& clock, u64 capacity, CallersTerminal& terminal);

  // These furnish the tree before a guest starts. The first makes the folders that lead to the path as well.
  Result<> add(const std::string& path, u32 mode, std::string_view bytes = {});
  Result<> set_working_folder(const std::string& path);
  Result<> set_input(std::string_view bytes);

  std::vector<InheritedFile> inherit() override;
  u32 creation_mask() override { return 022; }
  Result<std::string> real_path(const std::string& path) override;
  Result<std::unique_ptr<File>> open_path(const std::string& path, u32 flags) override;
  Result<std::unique_ptr<File>> open_controlling_terminal() override { return terminal_.open(console_); }
  void sync() override {}

  Result<std::unique_ptr<File>> open(Entry entry, u32 flags, u32 mode) override;
  Result<> make_directory(Entry entry, u32 mode) override;
  Result<> make_node(Entry entry, u32 mode, u64 device) override;
  Result<> make_symbolic_link(Entry entry, const std::string& target) override;
  Result<> link(Entry existing, Entry entry) override;
  Result<> rename(Entry from, Entry to, u32 flags) override;
  Result<> remove(Entry entry, bool is_directory) override;

  Result<FileStatus> status(Entry entry) override;
  Result<std::string> read_link(Entry entry) override;
  Result<> check_access(Entry entry, u32 access) override;
  Result<> set_mode(Entry entry, u32 mode) override;
  Result<> set_owner(Entry entry, u32 user, u32 group) override;
  Result<> set_times(Entry entry, const std::array<FileTime, 2>& accessed_and_modified) override;

  Result<std::string> get_attribute(Entry, const std::string&) override { return Errno::eopnotsupp; }
  Result<> set_attribute(Entry, const std::string&, const std::string&, u32) override { return Errno::eopnotsupp; }
  Result<> remove_attribute(Entry, const std::string&) override { return Errno::eopnotsupp; }
  Result<std::string> list_attributes(Entry) override { return Errno::eopnotsupp; }

 private:
  struct Location {
    Inode* inode;
    std::string path;
  };

  Result<Location> locate(const std::string& path);
  Result<Inode*> create(Inode& directory, const std::string& name, u32 mode, std::string_view bytes = {});
  Result<Inode*> create(Entry entry, u32 mode, std::string_view bytes = {});
  Result<std::unique_ptr<File>> open(Inode& inode, u32 flags);

  Volume volume_;
  CallersTerminal& terminal_;
  FileStatus console_;
  std::string working_folder_ = "/";
  std::unique_ptr<File> input_;
};

}  // namespace rex64::host::sandbox
