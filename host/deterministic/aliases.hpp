// Second paths for the working folder and the program's folder, which are the same wherever those lie.
#pragma once

#include "host/deterministic/inodes.hpp"
#include "host/file_system.hpp"

namespace rex64::host::deterministic {

// The working folder is /w.3/w.2/w.1/w.0. The names before the last are the folders above it, so that a program which
// finds ".." by shortening a path still arrives. The program's folder is /p.3/p.2/p.1/p.0 in the same way.
class Aliases {
 public:
  Aliases(FileSystem& outside, Inodes& inodes) : outside_(outside), inodes_(inodes) {}

  // These make an alias if they can, and return the path to use.
  Result<std::string> add_working_folder();
  std::string add_program(const std::string& path);

  // The folder that a name in one of the outside's folders stands for, if it is an alias.
  File* find(File& base, const std::string& name) const;
  std::string real_path(const std::string& path) const;

 private:
  struct Alias {
    std::string path;
    std::string real_path;
    std::unique_ptr<File> folder;
    FileId parent;
  };

  Result<std::string> add(char letter, const std::string& top, const std::string& folder);
  std::string project_of(const std::string& folder) const;
  bool is_script(const std::string& path) const;

  FileSystem& outside_;
  Inodes& inodes_;
  std::map<std::string, Alias> by_name_;
};

}  // namespace rex64::host::deterministic
