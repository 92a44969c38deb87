// System V message queues.
#include <algorithm>

#include "syscalls/ipc/objects.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

using abi::MsgFlag;
using Message = MessageQueue::Message;

constexpr u64 longest_message = 8192;

u64 footprint(const Message& message) { return sizeof message + message.text.size(); }

SysResult sys_msgget(Task& task, i32 key, Flags<abi::IpcGet> flags) {
  return task.kernel.ipc().queues.get(task, key, flags, [] { return Result<MessageQueue>{}; });
}

// A message in the guest is its type, and then its text.
SysResult sys_msgsnd(Task& task, i32 id, In<i64> buffer, u64 size, Flags<MsgFlag> flags) {
  Message message{REX64_TRY(buffer.load()), {}};
  if (size > longest_message || message.type < 1) return Errno::einval;
  message.text.resize(size);
  REX64_TRY(InBytes{task.space(), buffer[1].address()}.load_all(message.text));
  MessageQueue& queue = *REX64_TRY(task.kernel.ipc().queues.find(task, id, IpcAccess::write));
  abi::MsgStatus& status = queue.status;
  if (status.bytes + size > status.capacity || status.messages == status.capacity) {
    return flags.has(MsgFlag::no_wait) ? SysResult{Errno::eagain} : task.park(queue.waiters, OnSignal::fail);
  }
  task.kernel.memory().charge(footprint(message));
  queue.messages.push_back(std::move(message));
  status.bytes += size;
  ++status.messages;
  status.last_sender = task.process.pid;
  status.send_time = task.kernel.realtime() / second;
  queue.waiters.wake_all(task.kernel);
  return 0;
}

auto select_message(std::deque<Message>& messages, i64 type, bool is_excluded) {
  if (type >= 0) {
    return std::find_if(messages.begin(), messages.end(),
                        [=](const Message& message) { return type == 0 || (message.type == type) != is_excluded; });
  }
  const auto lowest = std::min_element(messages.begin(), messages.end(),
                                       [](const Message& a, const Message& b) { return a.type < b.type; });
  return lowest != messages.end() && lowest->type + type <= 0 ? lowest : messages.end();
}

SysResult sys_msgrcv(Task& task, i32 id, Out<i64> buffer, i64 size, i64 type, Flags<MsgFlag> flags) {
  if (size < 0) return Errno::einval;
  if (flags.has(MsgFlag::copy)) return Errno::enosys;
  MessageQueue& queue = *REX64_TRY(task.kernel.ipc().queues.find(task, id, IpcAccess::read));
  const auto found = select_message(queue.messages, type, flags.has(MsgFlag::except));
  if (found == queue.messages.end()) {
    return flags.has(MsgFlag::no_wait) ? SysResult{Errno::enomsg} : task.park(queue.waiters, OnSignal::fail);
  }
  if (std::ssize(found->text) > size && !flags.has(MsgFlag::truncate)) return Errno::e2big;
  const Message message = std::move(*found);
  queue.messages.erase(found);
  task.kernel.memory().refund(footprint(message));
  abi::MsgStatus& status = queue.status;
  status.bytes -= message.text.size();
  --status.messages;
  status.last_receiver = task.process.pid;
  status.receive_time = task.kernel.realtime() / second;
  queue.waiters.wake_all(task.kernel);

  const auto text = std::span{message.text}.first(std::min<i64>(size, std::ssize(message.text)));
  REX64_TRY(buffer.store(message.type));
  REX64_TRY(OutBytes{task.space(), buffer[1].address()}.store_all(text));
  return text.size();
}

SysResult sys_msgctl(Task& task, i32 id, abi::IpcCommand command, InOut<abi::MsgStatus> buffer) {
  auto& queues = task.kernel.ipc().queues;
  MessageQueue& queue = *REX64_TRY(queues.find(task, id, IpcAccess::none));
  REX64_TRY(queues.control(task, queue, command, buffer.address()));
  if (command == abi::IpcCommand::remove) {
    queue.waiters.wake_all(task.kernel);
    for (const Message& message : queue.messages) task.kernel.memory().refund(footprint(message));
    queues.all().erase(id);
  }
  return 0;
}

constexpr Syscall message_queue_rows[] = {
    row<sys_msgget>(68, "msgget").except(ipc_gap),
    row<sys_msgsnd>(69, "msgsnd"),
    row<sys_msgrcv>(70, "msgrcv").except("It has no MSG_COPY."),
    row<sys_msgctl>(71, "msgctl")
        .except("It has IPC_STAT, IPC_SET and IPC_RMID only, and a queue always holds 16 KiB."),
};

}  // namespace

Syscalls message_queue_syscalls() { return message_queue_rows; }

}  // namespace rex64::sys
