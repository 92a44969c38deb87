// Open directories.
#pragma once

#include "syscalls/files/path.hpp"

namespace rex64::sys {

std::shared_ptr<File> make_directory_file(Task& task, Directory directory, u32 flags, const host::FileStatus& status);

}  // namespace rex64::sys
