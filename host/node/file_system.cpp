// Turns each name in a directory into a whole path, and hands that to Node.
#include "host/node/file_system.hpp"

#include <cstdlib>

#include "host/node/bridge.hpp"
#include "host/node/file.hpp"

namespace rex64::host::node {
namespace {

NodeFile& base_of(Entry entry) { return static_cast<NodeFile&>(entry.base); }

Result<std::string> path_of(Entry entry) { return join(REX64_TRY(base_of(entry).location()), entry.name); }

// `by_descriptor` serves an open file that has no path.
Result<> change(Entry entry, const char* by_path, const char* by_descriptor, Arguments arguments) {
  const auto path = path_of(entry);
  if (!path && !entry.name.empty()) return path.error();
  arguments.insert(arguments.begin(), path ? Argument(*path) : Argument(base_of(entry).descriptor()));
  return tell(path ? by_path : by_descriptor, arguments);
}

class NodeFileSystem final : public FileSystem {
 public:
  // Node's own descriptors cannot be told from inherited ones, so only the standard streams are passed on.
  std::vector<InheritedFile> inherit() override {
    std::vector<InheritedFile> files;
    for (const int number : {0, 1, 2}) {
      const auto state = ask_words<2>("inheritedState", {number});
      if (!state) continue;
      const auto [flags, offset] = *state;
      files.push_back({number, u32(flags), std::make_unique<NodeFile>(open_files_, number, u32(flags), "", offset)});
    }
    return files;
  }

  void sync() override {}  // Node has no call for it, and Linux promises no more than to begin.
  u32 creation_mask() override { return u32(ask("creationMask").value_or(0)); }
  Result<std::string> real_path(const std::string& path) override { return ask_bytes("realPath", {path}); }

  Result<std::unique_ptr<File>> open_path(const std::string& path, u32 flags) override {
    return NodeFile::open(open_files_, REX64_TRY(real_path(path)), flags, 0);
  }

  Result<std::unique_ptr<File>> open_controlling_terminal() override { return open_path("/dev/tty", o_rdwr); }

  Result<std::unique_ptr<File>> open(Entry entry, u32 flags, u32 mode) override {
    return NodeFile::open(open_files_, REX64_TRY(path_of(entry)), flags | o_nofollow, mode);
  }

  Result<> make_directory(Entry entry, u32 mode) override {
    return tell("makeDirectory", {REX64_TRY(path_of(entry)), mode});
  }

  Result<> make_node(Entry entry, u32 mode, u64 /*device*/) override {
    if ((mode & s_ifmt) != s_ifreg && (mode & s_ifmt) != 0) return Errno::eperm;
    REX64_TRY(open(entry, o_creat | o_excl, mode & ~s_ifmt));
    return {};
  }

  Result<> make_symbolic_link(Entry entry, const std::string& target) override {
    return tell("makeSymbolicLink", {target, REX64_TRY(path_of(entry))});
  }

  Result<> link(Entry existing, Entry entry) override {
    const std::string from = REX64_TRY(path_of(existing));
    return tell("link", {from, REX64_TRY(path_of(entry))});
  }

  Result<> rename(Entry from, Entry to, u32 flags) override {
    if (flags) return Errno::einval;  // As on a Linux file system that lacks them.
    if (is_dots(from) || is_dots(to)) return Errno::ebusy;
    const std::string old_path = REX64_TRY(path_of(from));
    const std::string new_path = REX64_TRY(path_of(to));
    REX64_TRY(tell("rename", {old_path, new_path}));
    if (old_path == new_path) return {};
    announce_move(new_path, "");
    announce_move(old_path, new_path);
    return {};
  }

  Result<> remove(Entry entry, bool is_directory) override {
    if (is_dots(entry)) return !is_directory ? Errno::eisdir : entry.name == "." ? Errno::einval : Errno::enotempty;
    const std::string path = REX64_TRY(path_of(entry));
    REX64_TRY(tell(is_directory ? "removeDirectory" : "removeFile", {path}));
    announce_move(path, "");
    return {};
  }

  Result<FileStatus> status(Entry entry) override {
    if (entry.name.empty() || entry.name == ".") return entry.base.status();
    return status_of(REX64_TRY(path_of(entry)));
  }

  Result<std::string> read_link(Entry entry) override { return ask_bytes("readLink", {REX64_TRY(path_of(entry))}); }

  Result<> check_access(Entry entry, u32 access) override {
    if (REX64_TRY(status(entry)).type() == s_iflnk) return {};
    return tell("checkAccess", {REX64_TRY(path_of(entry)), access});
  }

  Result<> set_mode(Entry entry, u32 mode) override {
    if (REX64_TRY(status(entry)).type() == s_iflnk) return Errno::eopnotsupp;
    return change(entry, "setMode", "setFileMode", {mode});
  }

  Result<> set_owner(Entry entry, u32 user, u32 group) override {
    return change(entry, "setOwner", "setFileOwner", {user, group});
  }

  Result<> set_times(Entry entry, const std::array<FileTime, 2>& accessed_and_modified) override {
    const FileStatus before = REX64_TRY(status(entry));
    const auto now = std::lldiv(i64(REX64_TRY(ask_words<1>("realtime"))[0]), 1'000'000'000);
    const auto resolve = [&](FileTime wanted, FileTime old) {
      if (wanted.nanoseconds == utime_omit) return old;
      return wanted.nanoseconds == utime_now ? FileTime{now.quot, now.rem} : wanted;
    };
    const FileTime accessed = resolve(accessed_and_modified[0], before.accessed);
    const FileTime modified = resolve(accessed_and_modified[1], before.modified);
    return change(entry, "setTimes", "setFileTimes",
                  {accessed.seconds, accessed.nanoseconds, modified.seconds, modified.nanoseconds});
  }

  Result<std::string> get_attribute(Entry, const std::string&) override { return Errno::eopnotsupp; }
  Result<> set_attribute(Entry, const std::string&, const std::string&, u32) override { return Errno::eopnotsupp; }
  Result<> remove_attribute(Entry, const std::string&) override { return Errno::eopnotsupp; }
  Result<std::string> list_attributes(Entry) override { return Errno::eopnotsupp; }

 private:
  // join() resolves these, so Node could not refuse them.
  static bool is_dots(Entry entry) { return entry.name == "." || entry.name == ".."; }

  void announce_move(const std::string& from, const std::string& to) {
    for (NodeFile* const file : open_files_) file->follow_move(from, to);
  }

  OpenFiles open_files_;
};

}  // namespace

std::unique_ptr<FileSystem> make_file_system() { return std::make_unique<NodeFileSystem>(); }

}  // namespace rex64::host::node
