// The machine's System V shared memory, semaphores and message queues, and the rules that the three share.
#pragma once

#include <deque>
#include <map>

#include "syscalls/abi/ipc.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/syscall.hpp"

namespace rex64::sys {

enum class IpcAccess : u32 { none = 0, write = 2, read = 4 };

Result<> check_access(const Task& task, const abi::IpcPermissions& permissions, IpcAccess access);
Result<> check_owner(const Task& task, const abi::IpcPermissions& permissions);

constexpr std::string_view ipc_gap = "Its objects belong to one run of the emulator, and the host does not see them.";

// An Object has a `status`, with `permissions` and a `change_time`.
template <class Object>
class IpcTable {
 public:
  std::map<i32, Object>& all() { return objects_; }

  // The id for `key`. `make` gives a Result<Object> if a new one is due.
  Result<i32> get(Task& task, i32 key, Flags<abi::IpcGet> flags, auto make) {
    if (const auto found = ids_.find(key); found != ids_.end()) {
      if (flags.has(abi::IpcGet::create) && flags.has(abi::IpcGet::exclusive)) return Errno::eexist;
      REX64_TRY(find(task, found->second, IpcAccess{(flags.bits >> 6 | flags.bits >> 3 | flags.bits) & 6}));
      return found->second;
    }
    if (key != abi::private_key && !flags.has(abi::IpcGet::create)) return Errno::enoent;
    if (objects_.size() >= most_objects || next_id_ == std::numeric_limits<i32>::max()) return Errno::enospc;
    Object object = REX64_TRY(make());
    const Uid uid = task.credentials->user.effective;
    const Gid gid = task.credentials->group.effective;
    object.status.permissions = {key, uid, gid, uid, gid, flags.bits & mode_bits};
    object.status.change_time = task.kernel.realtime() / second;
    objects_.emplace(next_id_, std::move(object));
    if (key != abi::private_key) ids_[key] = next_id_;
    return next_id_++;
  }

  Result<Object*> find(const Task& task, i32 id, IpcAccess access) {
    const auto found = objects_.find(id);
    if (found == objects_.end()) return task.call.is_resumed ? Errno::eidrm : Errno::einval;
    REX64_TRY(check_access(task, found->second.status.permissions, access));
    return &found->second;
  }

  // The commands that all three have. Removal only frees the key: erasing the object is left to the caller.
  Result<> control(Task& task, Object& object, abi::IpcCommand command, u64 address) {
    auto& status = object.status;
    abi::IpcPermissions& permissions = status.permissions;
    const InOut<decltype(Object::status)> buffer{task.space(), address};
    if (command == abi::IpcCommand::stat) {
      REX64_TRY(check_access(task, permissions, IpcAccess::read));
      return buffer.store(status);
    }
    if (command != abi::IpcCommand::set && command != abi::IpcCommand::remove) return Errno::einval;
    REX64_TRY(check_owner(task, permissions));
    if (command == abi::IpcCommand::remove) {
      ids_.erase(std::exchange(permissions.key, abi::private_key));
      return {};
    }
    const auto wanted = REX64_TRY(buffer.load());
    permissions.uid = wanted.permissions.uid;
    permissions.gid = wanted.permissions.gid;
    permissions.mode = (permissions.mode & ~mode_bits) | (wanted.permissions.mode & mode_bits);
    status.change_time = task.kernel.realtime() / second;
    return {};
  }

 private:
  static constexpr std::size_t most_objects = 4096;
  static constexpr auto mode_bits = static_cast<u32>(abi::IpcGet::mode);

  std::map<i32, Object> objects_;
  std::map<i32, i32> ids_;  // By key.
  i32 next_id_ = 0;
};

struct SharedSegment {
  abi::ShmStatus status;
  std::shared_ptr<emu::MemoryObject> memory;
};

struct SemaphoreSet {
  struct Semaphore {
    i32 value = 0;
    Pid last_user = 0;
  };

  abi::SemStatus status;
  std::vector<Semaphore> semaphores;
  std::map<Pid, std::map<u16, i32>> undo{};    // What each process's exit will add, by semaphore.
  std::map<Pid, abi::SemOperation> blocked{};  // What threads last had to wait for.
  WaitQueue waiters{};
};

struct MessageQueue {
  struct Message {
    i64 type = 0;
    std::vector<u8> text;
  };

  abi::MsgStatus status;
  std::deque<Message> messages;
  WaitQueue waiters;
};

struct IpcObjects {
  IpcTable<SharedSegment> segments;
  IpcTable<SemaphoreSet> semaphore_sets;
  IpcTable<MessageQueue> queues;
};

void undo_semaphores(Kernel& kernel, const Process& process);

}  // namespace rex64::sys
