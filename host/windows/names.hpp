// Removing and renaming as Linux does: the name changes at once, whoever has the file open.
#pragma once

#include "host/windows/disk_file.hpp"

namespace rex64::host {

// A name in a directory.
struct Place {
  DiskFile& directory;
  std::wstring name;
};

Result<> remove_name(Inodes& inodes, const Place& place, bool is_directory);
Result<> move_name(Inodes& inodes, const Place& from, const Place& to, bool may_replace);

}  // namespace rex64::host
