// The host's tree of files, as Node shows it.
#pragma once

#include "host/file_system.hpp"

namespace rex64::host::node {

std::unique_ptr<FileSystem> make_file_system();

}  // namespace rex64::host::node
