// Finds and lists the nodes of the synthetic trees.
#include <algorithm>
#include <charconv>
#include <set>

#include "syscalls/files/layer.hpp"
#include "syscalls/files/proc/nodes.hpp"
#include "syscalls/files/terminal/terminal.hpp"

namespace rex64::sys {
namespace {

constexpr std::string_view pty_directory = "/dev/pts";

class TextFile final : public File {
 public:
  TextFile(Kernel& kernel, const NodeOpening& opening, TextSource source, TextSink sink)
      : File(kernel, opening.flags, opening.status, opening.path), source_(std::move(source)), sink_(std::move(sink)) {}

  Result<> read(Task& task, Buffer& buffer, Offset offset) override {
    u64& position = offset ? *offset : position_;
    if (position == 0 || text_.empty()) {
      text_ = REX64_TRY(source_(task));
      set_extra_memory(text_.size());
    }
    const u64 before = buffer.done();
    const auto result = buffer.put(bytes_in(text_).subspan(std::min<u64>(position, text_.size())));
    position += buffer.done() - before;
    return result;
  }

  Result<> write(Task& task, Buffer& buffer, Offset) override {
    if (!sink_) return Errno::eperm;
    std::vector<u8> bytes(std::min(buffer.remaining(), emu::page_size));
    REX64_TRY(buffer.take(bytes));
    return sink_(task, {reinterpret_cast<char*>(bytes.data()), bytes.size()});
  }

  bool is_seekable() const override { return true; }
  Result<u64> seek(i64 offset, u32 whence) override {
    if (whence > abi::seek_cur) return Errno::einval;
    return position_ = REX64_TRY(seek_within(position_, 0, offset, whence));
  }
  Result<std::shared_ptr<File>> reopen(Task&, u32 flags) override {
    return std::make_shared<TextFile>(kernel_, NodeOpening{flags, own_status(), name()}, source_, sink_);
  }

 private:
  TextSource source_;
  TextSink sink_;
  std::string text_;
  u64 position_ = 0;
};

std::vector<std::string_view> names_below_proc(std::string_view path) {
  std::vector<std::string_view> names;
  if (!is_within(path, "/proc")) return names;
  for (path.remove_prefix(std::string_view("/proc").size()); !path.empty(); path.remove_prefix(names.back().size())) {
    path.remove_prefix(1);
    names.push_back(path.substr(0, path.find('/')));
  }
  return names;
}

bool is_about_process(std::span<const std::string_view> names) { return !names.empty() && parse_number(names[0]); }

std::optional<Node> make_node(Task& task, std::string_view path) {
  if (const auto names = names_below_proc(path); is_about_process(names)) return find_process_node(task, names);
  if (is_within(path, pty_directory) && path != pty_directory) {
    if (const auto number = parse_number(path.substr(pty_directory.size() + 1))) return find_pty(task, u32(*number));
  }
  for (const auto rows : {device_rows(), system_rows()}) {
    for (const NodeRow& row : rows) {
      if (is_within(row.path, path)) return row.path == path ? row.make(task) : directory_node();
    }
  }
  return std::nullopt;
}

std::vector<std::string> names_in(Task& task, std::string_view directory) {
  if (const auto names = names_below_proc(directory); is_about_process(names)) return list_process_nodes(task, names);
  std::set<std::string_view> fixed;
  for (const auto rows : {device_rows(), system_rows()}) {
    for (const NodeRow& row : rows) {
      if (!is_within(row.path, directory) || row.path == directory) continue;
      const std::string_view below = row.path.substr(directory.size() + 1);
      fixed.insert(below.substr(0, below.find('/')));
    }
  }
  std::vector<std::string> names(fixed.begin(), fixed.end());
  if (directory == "/proc") {
    for (const auto& [pid, process] : task.kernel.processes()) names.push_back(std::to_string(pid));
  } else if (directory == pty_directory) {
    for (const auto& [number, pty] : task.kernel.files().terminals.ptys) names.push_back(std::to_string(number));
  }
  return names;
}

// FNV-1a, which is the same on every host.
u64 inode_for(std::string_view path) {
  u32 hash = 2166136261;
  for (const char letter : path) hash = (hash ^ u8(letter)) * 16777619;
  return u64{hash} + 2;
}

}  // namespace

Node text_node(TextSource source, u32 permissions, TextSink sink) {
  return {.status = {.mode = abi::s_ifreg | permissions},
          .open = [source = std::move(source), sink = std::move(sink)](
                      Task& task, const NodeOpening& opening) -> Result<std::shared_ptr<File>> {
            if (!sink && File::writes(opening.flags)) return Errno::eacces;
            return std::make_shared<TextFile>(task.kernel, opening, source, sink);
          }};
}

Node link_node(std::string text, std::shared_ptr<File> file) {
  return {
      .status = {.mode = abi::s_iflnk | 0777, .size = text.size()}, .link = std::move(text), .file = std::move(file)};
}

Node directory_node() { return {.status = {.mode = abi::s_ifdir | 0555}}; }

std::optional<i32> parse_number(std::string_view name) {
  i32 number = 0;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number >= 0 && name == std::to_string(number) ? std::optional(number) : std::nullopt;
}

bool is_synthetic(std::string_view path) {
  return is_within(path, "/proc") || is_within(path, "/dev") || is_within(path, "/sys");
}

bool is_process_directory(std::string_view path) {
  const auto names = names_below_proc(path);
  return names.size() == 1 && is_about_process(names);
}

std::optional<Node> find_node(Task& task, std::string_view path) {
  auto node = make_node(task, path);
  if (node && node->status.id == host::FileId{}) {
    node->status.id = {FileLayer::synthetic_device, inode_for(path)};
    node->status.accessed = node->status.modified = node->status.changed = file_time_now(task);
  }
  return node;
}

std::vector<host::DirectoryEntry> list_nodes(Task& task, std::string_view directory) {
  std::vector<host::DirectoryEntry> entries{{".", inode_for(directory), abi::s_ifdir}, {"..", 1, abi::s_ifdir}};
  for (std::string& name : names_in(task, directory)) {
    const auto node = find_node(task, join(directory, name));
    if (node) entries.push_back({std::move(name), node->status.id.inode, node->status.type()});
  }
  return entries;
}

std::optional<std::string> host_path_behind(std::string_view directory) {
  const auto names = names_below_proc(directory);
  if (!is_about_process(names)) return std::string(directory);
  return names.back() == "net" ? std::optional<std::string>("/proc/net") : std::nullopt;
}

}  // namespace rex64::sys
