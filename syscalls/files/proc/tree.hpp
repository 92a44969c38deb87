// /proc, /dev and a little of /sys: the files that describe the guest's world, and never the emulator.
#pragma once

#include <functional>

#include "syscalls/files/file.hpp"

namespace rex64::sys {

struct NodeOpening {
  u32 flags = 0;
  host::FileStatus status;
  std::string path;
};

// What is at one path. It is made for one lookup, and not kept.
struct Node {
  host::FileStatus status{};
  std::string link{};
  std::shared_ptr<File> file{};  // A link such as /proc/PID/fd/N leads straight to this, whatever its text says.
  std::function<Result<std::shared_ptr<File>>(Task&, const NodeOpening&)> open{};
};

// Paths here are absolute, and have no links, "." or ".." before their last name.
bool is_synthetic(std::string_view path);
bool is_process_directory(std::string_view path);
std::optional<Node> find_node(Task& task, std::string_view path);
std::vector<host::DirectoryEntry> list_nodes(Task& task, std::string_view directory);
// The host's directory that supplies the names which a synthetic one lacks.
std::optional<std::string> host_path_behind(std::string_view directory);

}  // namespace rex64::sys
