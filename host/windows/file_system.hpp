// Windows's drives as one tree of files.
#pragma once

#include "host/file_system.hpp"
#include "host/windows/standard_streams.hpp"

namespace rex64::host {

std::unique_ptr<FileSystem> make_file_system(StandardStreams& streams);

}  // namespace rex64::host
