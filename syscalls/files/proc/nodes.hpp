// The parts that the synthetic trees are made of.
#pragma once

#include "syscalls/files/proc/tree.hpp"

namespace rex64::sys {

// Text is made when it is first read, and again after each rewind.
using TextSource = std::function<Result<std::string>(Task& reader)>;
using TextSink = std::function<Result<>(Task& writer, std::string_view text)>;

Node text_node(TextSource source, u32 permissions = 0444, TextSink sink = {});
Node link_node(std::string text, std::shared_ptr<File> file = nullptr);
Node directory_node();

// A node with a fixed path. The directories above it need no rows.
struct NodeRow {
  std::string_view path;
  Node (*make)(Task& task);
};
std::span<const NodeRow> device_rows();
std::span<const NodeRow> system_rows();

// `names` lead down from /proc, and start with a process's id.
std::optional<Node> find_process_node(Task& task, std::span<const std::string_view> names);
std::vector<std::string> list_process_nodes(Task& task, std::span<const std::string_view> names);

// Only a number in its plainest form is a name.
std::optional<i32> parse_number(std::string_view name);

}  // namespace rex64::sys
