// Extended attributes.
#include "syscalls/files/calls.hpp"
#include "syscalls/files/layer.hpp"

namespace rex64::sys {
namespace {

constexpr u64 largest_value = 65536;

// Each call comes in three forms, by how it names the file.
struct Followed : InString {
  using InString::InString;
};
struct Unfollowed : InString {
  using InString::InString;
};

Result<Target> find(Task& task, Followed path) { return resolve(task, working_directory, path, Last::follow); }
Result<Target> find(Task& task, Unfollowed path) { return resolve(task, working_directory, path, Last::keep); }
Result<Target> find(Task& task, Fd fd) { return target_of(task, fd); }

Result<host::Entry> supported(const Result<host::Entry>& entry) {
  return entry.failed_with(Errno::eperm) ? Errno::eopnotsupp : entry;
}

Result<std::string> load_name(InString name) {
  const auto text = name.load(abi::name_max + 1);
  return text.failed_with(Errno::enametoolong) ? Errno::erange : text;
}

// A size of zero asks how much room is needed.
SysResult deliver(const Result<std::string>& found, OutBytes bytes, u64 size) {
  if (!found) return found.error();
  if (size != 0 && size < found->size()) return Errno::erange;
  if (size != 0) REX64_TRY(bytes.store_all(bytes_in(*found)));
  return found->size();
}

template <class Which>
SysResult sys_setxattr(Task& task, Which file, InString name, In<char> bytes, u64 size, u32 flags) {
  const Target target = REX64_TRY(find(task, file));
  const std::string key = REX64_TRY(load_name(name));
  if (size > largest_value) return Errno::e2big;
  // Capabilities would give a program more rights when the host runs it.
  if (task.kernel.options().is_confined() && key.starts_with("security.")) return Errno::eperm;
  std::string value(size, '\0');
  REX64_TRY(bytes.load_all(value));
  return file_system(task).set_attribute(REX64_TRY(supported(target.entry_to_change(task))), key, value, flags);
}

template <class Which>
SysResult sys_getxattr(Task& task, Which file, InString name, OutBytes value, u64 size) {
  const Target target = REX64_TRY(find(task, file));
  const std::string key = REX64_TRY(load_name(name));
  return deliver(file_system(task).get_attribute(REX64_TRY(supported(target.entry())), key), value, size);
}

template <class Which>
SysResult sys_listxattr(Task& task, Which file, OutBytes names, u64 size) {
  const Target target = REX64_TRY(find(task, file));
  if (target.entry().failed_with(Errno::eperm)) return 0;
  return deliver(file_system(task).list_attributes(REX64_TRY(target.entry())), names, size);
}

template <class Which>
SysResult sys_removexattr(Task& task, Which file, InString name) {
  const Target target = REX64_TRY(find(task, file));
  const std::string key = REX64_TRY(load_name(name));
  return file_system(task).remove_attribute(REX64_TRY(supported(target.entry_to_change(task))), key);
}

constexpr Syscall attribute_rows[] = {
    row<sys_setxattr<Followed>>(188, "setxattr"),
    row<sys_setxattr<Unfollowed>>(189, "lsetxattr"),
    row<sys_setxattr<Fd>>(190, "fsetxattr"),
    row<sys_getxattr<Followed>>(191, "getxattr"),
    row<sys_getxattr<Unfollowed>>(192, "lgetxattr"),
    row<sys_getxattr<Fd>>(193, "fgetxattr"),
    row<sys_listxattr<Followed>>(194, "listxattr"),
    row<sys_listxattr<Unfollowed>>(195, "llistxattr"),
    row<sys_listxattr<Fd>>(196, "flistxattr"),
    row<sys_removexattr<Followed>>(197, "removexattr"),
    row<sys_removexattr<Unfollowed>>(198, "lremovexattr"),
    row<sys_removexattr<Fd>>(199, "fremovexattr"),
};

}  // namespace

Syscalls attribute_calls() { return attribute_rows; }

}  // namespace rex64::sys
