// Links, FIFOs and sockets in a Windows directory.
//
// Making a real link needs a privilege, and the others do not exist. So ours are small files that have the system
// attribute and start with a marker. For links this is Cygwin's format, which Git Bash and MSYS2 also read.
#pragma once

#include <optional>

#include "host/windows/nt_file.hpp"

namespace rex64::host {

struct SpecialFile {
  u32 type = 0;
  std::string link{};
};

constexpr std::size_t largest_special_file = 16 << 10;

std::string contents_for(const SpecialFile& file);
std::optional<SpecialFile> special_file_in(std::string_view contents);

// Where Windows's symbolic links, its junctions and WSL's links lead. Nothing for what only its driver can follow.
std::optional<std::string> link_in(const nt::ReparsePoint& point);

}  // namespace rex64::host
