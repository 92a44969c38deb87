// User and group ids. The rules are the same for both, and root is whoever has effective user id 0.
#include <algorithm>

#include "syscalls/kernel.hpp"
#include "syscalls/process/lifecycle.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

using host::Credentials;
using host::Ids;
using Kind = Ids Credentials::*;

constexpr Kind user = &Credentials::user;
constexpr Kind group = &Credentials::group;
constexpr u32 unchanged = ~u32{0};
constexpr i32 most_groups = 65536;

Result<> adopt(Task& task, Credentials credentials) {
  const auto shared = std::make_shared<const Credentials>(std::move(credentials));
  REX64_TRY(task.kernel.act_as(shared));
  task.process.credentials = task.credentials = shared;
  return {};
}

Result<> adopt(Task& task, Kind kind, Ids ids) {
  Credentials credentials = *task.credentials;
  credentials.*kind = ids;
  return adopt(task, std::move(credentials));
}

bool may_take(const Task& task, u32 id, std::initializer_list<u32> allowed) {
  return id == unchanged || task.credentials->is_privileged() ||
         std::find(allowed.begin(), allowed.end(), id) != allowed.end();
}

u32 or_else(u32 id, u32 old) { return id == unchanged ? old : id; }

template <Kind kind, u32 Ids::* which>
SysResult sys_getid(Task& task) {
  return (*task.credentials).*kind.*which;
}

template <Kind kind>
SysResult sys_getresid(Task& task, Out<u32> real, Out<u32> effective, Out<u32> saved) {
  const Ids& ids = (*task.credentials).*kind;
  REX64_TRY(real.store(ids.real));
  REX64_TRY(effective.store(ids.effective));
  return saved.store(ids.saved);
}

template <Kind kind>
SysResult sys_setid(Task& task, u32 id) {
  const Ids old = (*task.credentials).*kind;
  if (id == unchanged) return Errno::einval;
  if (!may_take(task, id, {old.real, old.saved})) return Errno::eperm;
  return adopt(task, kind, task.credentials->is_privileged() ? Ids{id, id, id, id} : Ids{old.real, id, old.saved, id});
}

template <Kind kind>
SysResult sys_setreid(Task& task, u32 real, u32 effective) {
  const Ids old = (*task.credentials).*kind;
  if (!may_take(task, real, {old.real, old.effective}) ||
      !may_take(task, effective, {old.real, old.effective, old.saved})) {
    return Errno::eperm;
  }
  const bool saves = real != unchanged || (effective != unchanged && effective != old.real);
  effective = or_else(effective, old.effective);
  return adopt(task, kind, {or_else(real, old.real), effective, saves ? effective : old.saved, effective});
}

template <Kind kind>
SysResult sys_setresid(Task& task, u32 real, u32 effective, u32 saved) {
  const Ids old = (*task.credentials).*kind;
  for (const u32 id : {real, effective, saved}) {
    if (!may_take(task, id, {old.real, old.effective, old.saved})) return Errno::eperm;
  }
  effective = or_else(effective, old.effective);
  return adopt(task, kind, {or_else(real, old.real), effective, or_else(saved, old.saved), effective});
}

// It returns the old id, whether or not it could change it.
template <Kind kind>
SysResult sys_setfsid(Task& task, u32 id) {
  const Ids old = (*task.credentials).*kind;
  if (may_take(task, id, {old.real, old.effective, old.saved})) {
    std::ignore = adopt(task, kind, {old.real, old.effective, old.saved, or_else(id, old.filesystem)});
  }
  return old.filesystem;
}

SysResult sys_getgroups(Task& task, i32 size, Out<Gid> list) {
  const std::vector<Gid>& groups = task.credentials->groups;
  if (size != 0) {
    if (size < std::ssize(groups)) return Errno::einval;
    REX64_TRY(list.store_all(groups));
  }
  return groups.size();
}

SysResult sys_setgroups(Task& task, i32 size, In<Gid> list) {
  if (!task.credentials->is_privileged()) return Errno::eperm;
  if (size < 0 || size > most_groups) return Errno::einval;
  Credentials credentials = *task.credentials;
  credentials.groups.resize(size);
  REX64_TRY(list.load_all(credentials.groups));
  std::sort(credentials.groups.begin(), credentials.groups.end());
  if (size != 0 && credentials.groups.back() == unchanged) return Errno::einval;
  return adopt(task, std::move(credentials));
}

struct CapabilityHeader {
  u32 version = 0;
  Pid pid = 0;
};

// 32 capabilities' worth. All but the first version of the calls pass two of these.
struct CapabilityWord {
  u32 effective = 0;
  u32 permitted = 0;
  u32 inheritable = 0;
  bool operator==(const CapabilityWord&) const = default;
};

Result<std::vector<CapabilityWord>> capabilities(Task& task, InOut<CapabilityHeader> pointer) {
  constexpr u32 first_version = 0x1998'0330, second_version = 0x2007'1026, latest_version = 0x2008'0522;
  const auto [version, pid] = REX64_TRY(pointer.load());
  if (version != first_version && version != second_version && version != latest_version) {
    REX64_TRY(pointer.store({latest_version, pid}));
    return Errno::einval;
  }
  if (pid < 0) return Errno::einval;
  const Ids& ids = REX64_TRY(find_task_or_own(task, pid))->credentials->user;
  std::vector<CapabilityWord> words;
  for (const u32 all : {~0U, 0x1ffU}) {
    words.push_back({ids.effective == 0 ? all : 0, ids.real == 0 || ids.effective == 0 || ids.saved == 0 ? all : 0});
  }
  words.resize(version == first_version ? 1 : 2);
  return words;
}

SysResult sys_capget(Task& task, InOut<CapabilityHeader> header, Out<CapabilityWord> data) {
  const auto words = capabilities(task, header);
  if (!data && !words.failed_with(Errno::efault)) return 0;  // This is how a program asks for the version.
  return words ? data.store_all(*words) : words.error();
}

SysResult sys_capset(Task& task, InOut<CapabilityHeader> header, In<CapabilityWord> data) {
  const auto held = REX64_TRY(capabilities(task, header));
  std::vector<CapabilityWord> wanted(held.size());
  REX64_TRY(data.load_all(wanted));
  if (wanted != held) return Errno::eperm;
  return 0;
}

constexpr Syscall credential_rows[] = {
    row<sys_getid<user, &Ids::real>>(102, "getuid"),
    row<sys_getid<group, &Ids::real>>(104, "getgid"),
    row<sys_setid<user>>(105, "setuid"),
    row<sys_setid<group>>(106, "setgid"),
    row<sys_getid<user, &Ids::effective>>(107, "geteuid"),
    row<sys_getid<group, &Ids::effective>>(108, "getegid"),
    row<sys_setreid<user>>(113, "setreuid"),
    row<sys_setreid<group>>(114, "setregid"),
    row<sys_getgroups>(115, "getgroups"),
    row<sys_setgroups>(116, "setgroups"),
    row<sys_setresid<user>>(117, "setresuid"),
    row<sys_getresid<user>>(118, "getresuid"),
    row<sys_setresid<group>>(119, "setresgid"),
    row<sys_getresid<group>>(120, "getresgid"),
    row<sys_setfsid<user>>(122, "setfsuid"),
    row<sys_setfsid<group>>(123, "setfsgid"),
    row<sys_capget>(125, "capget"),
    row<sys_capset>(126, "capset").except("Root has every capability and others none; a change is refused with EPERM."),
};

}  // namespace

Syscalls credential_syscalls() { return credential_rows; }

}  // namespace rex64::sys
