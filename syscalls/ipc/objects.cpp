// Who may use a System V object.
#include "syscalls/ipc/objects.hpp"

#include <algorithm>

namespace rex64::sys {

Result<> check_owner(const Task& task, const abi::IpcPermissions& permissions) {
  const Uid uid = task.credentials->user.effective;
  if (uid == permissions.uid || uid == permissions.creator_uid || task.credentials->is_privileged()) return {};
  return Errno::eperm;
}

Result<> check_access(const Task& task, const abi::IpcPermissions& permissions, IpcAccess access) {
  const host::Credentials& ids = *task.credentials;
  const auto is_member = [&](Gid gid) {
    return gid == ids.group.effective || std::find(ids.groups.begin(), ids.groups.end(), gid) != ids.groups.end();
  };
  const bool is_in_group = is_member(permissions.gid) || is_member(permissions.creator_gid);
  const u32 granted = permissions.mode >> (check_owner(task, permissions) ? 6 : is_in_group ? 3 : 0);
  if ((static_cast<u32>(access) & ~granted) == 0 || ids.is_privileged()) return {};
  return Errno::eacces;
}

}  // namespace rex64::sys
