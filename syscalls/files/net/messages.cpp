// Sending and receiving messages, with their addresses, files and other controls.
#include <cstring>

#include "syscalls/files/calls.hpp"
#include "syscalls/files/io.hpp"
#include "syscalls/files/layer.hpp"
#include "syscalls/files/net/socket_file.hpp"
#include "syscalls/signal/signals.hpp"

namespace rex64::sys {
namespace {

using abi::Cmsghdr;

constexpr u64 largest_controls = 128 << 10;

// One message on its way out.
class Sending {
 public:
  Sending(Task& task, SocketFile& file) : task_(task), file_(file), is_for_guest_(file.guest_peer) {}

  // Only a stream can have sent a part of the message on an earlier run of the call.
  u64 already_sent() const { return file_.is_byte_stream() ? task_.call.progress : 0; }

  Result<> set_destination(InBytes bytes, u32 size) {
    if (!bytes || size == 0) return {};
    const host::SocketAddress address = REX64_TRY(load_address(bytes, size));
    auto route = REX64_TRY(file_.route_to(task_, address));
    message_.destination = std::move(route.address);
    is_for_guest_ = route.binding != nullptr;
    return {};
  }

  Result<> add_controls(u64 address, u64 size) {
    if (size > largest_controls) return Errno::enobufs;
    for (u64 at = 0; at + sizeof(Cmsghdr) <= size;) {
      const Cmsghdr header = REX64_TRY(In<Cmsghdr>(task_.space(), address + at).load());
      if (header.size < sizeof header || header.size > size - at) return Errno::einval;
      std::string data(header.size - sizeof header, '\0');
      REX64_TRY(In<char>(task_.space(), address + at + sizeof header).load_all(data));
      REX64_TRY(add_control({header.level, header.type, std::move(data)}));
      at += Cmsghdr::align(header.size);
    }
    return {};
  }

  SysResult send(Buffer buffer, u32 flags) {
    buffer.advance(already_sent());
    const auto result = file_.send(buffer, message_, flags);
    if (!result && !tokens_.empty()) {
      tokens_.clear();
      task_.kernel.files().unix_namespace.drop_spent_tokens();
    }
    if (result.failed_with(Errno::epipe) && buffer.done() == 0 && !(flags & abi::msg_nosignal)) {
      raise_signal(task_, abi::sigpipe);
    }
    const bool may_wait = !(flags & abi::msg_dontwait);
    if (result.failed_with(Errno::eagain) && may_wait && file_.is_unix() && message_.destination) {
      return file_.wait_for_receiver(task_);
    }
    return finish_transfer(task_, file_, buffer, result, abi::pollout, may_wait);
  }

 private:
  Result<> add_control(host::ControlMessage control) {
    if (control.level != abi::sol_socket) {
      message_.controls.push_back(std::move(control));
      return {};
    }
    if (control.type == abi::scm_credentials)
      return control.data.size() == sizeof(abi::Ucred) ? Result<>() : Errno::einval;
    if (control.type != abi::scm_rights) return Errno::einval;
    for (std::size_t at = 0; file_.is_unix() && at + sizeof(Fd) <= control.data.size(); at += sizeof(Fd)) {
      Fd fd;
      std::memcpy(&fd.number, &control.data[at], sizeof fd.number);
      REX64_TRY(add_file(fd));
    }
    return {};
  }

  Result<> add_file(Fd fd) {
    if (message_.files.size() == abi::scm_max_fd) return Errno::einval;
    const auto sent = REX64_TRY(any_file_of(task_, fd));
    if (is_for_guest_) tokens_.push_back(REX64_TRY(task_.kernel.files().unix_namespace.issue_token(sent)));
    host::File* const handle = is_for_guest_ ? tokens_.back().get() : sent->host_file().get();
    if (!handle) return Errno::eopnotsupp;
    message_.files.push_back(handle);
    return {};
  }

  Task& task_;
  SocketFile& file_;
  bool is_for_guest_;
  host::OutgoingMessage message_;
  std::vector<std::unique_ptr<host::File>> tokens_;
};

SysResult sys_sendto(Task& task, Fd fd, InBytes bytes, u64 size, u32 flags, InBytes address, u32 address_size) {
  Sending sending(task, *REX64_TRY(socket_of(task, fd)));
  REX64_TRY(sending.set_destination(address, address_size));
  return sending.send(Buffer(bytes, size), flags);
}

Result<Buffer> buffer_of(const Task& task, const abi::Msghdr& header) {
  if (header.piece_count > abi::iov_max) return Errno::emsgsize;
  return Buffer::gather({task.space(), header.pieces}, header.piece_count);
}

SysResult sys_sendmsg(Task& task, Fd fd, In<abi::Msghdr> pointer, u32 flags) {
  Sending sending(task, *REX64_TRY(socket_of(task, fd)));
  const abi::Msghdr header = REX64_TRY(pointer.load());
  Buffer buffer = REX64_TRY(buffer_of(task, header));
  REX64_TRY(sending.set_destination({task.space(), header.name}, header.name_size));
  if (sending.already_sent() == 0) REX64_TRY(sending.add_controls(header.control, header.control_size));
  return sending.send(std::move(buffer), flags);
}

// Fills `message` unless the call fails or parks.
SysResult receive(Task& task, SocketFile& file, Buffer buffer, u32 flags, host::IncomingMessage& message) {
  const bool wants_all = (flags & abi::msg_waitall) && !(flags & abi::msg_peek) && file.is_byte_stream();
  const bool may_wait = !(flags & (abi::msg_dontwait | abi::msg_errqueue | abi::msg_oob));
  buffer.advance(task.call.progress);
  do {
    auto received = file.receive(buffer, flags);
    if (!received) return finish_transfer(task, file, buffer, received.error(), abi::pollin, may_wait);
    message = received.take();
  } while (wants_all && buffer.remaining() > 0 && message.size > 0 && message.files.empty());
  return std::max(buffer.done(), message.size);  // With MSG_TRUNC, a datagram's whole size.
}

void drop_unclaimed_files(Task& task, host::IncomingMessage& message) {
  if (message.files.empty()) return;
  message.files.clear();
  task.kernel.files().unix_namespace.drop_spent_tokens();
}

bool has_succeeded(const SysResult& result) { return !result.is_parked() && result.value() >= 0; }

SysResult sys_recvfrom(Task& task, Fd fd, OutBytes bytes, u64 size, u32 flags, OutBytes address,
                       InOut<u32> address_size) {
  host::IncomingMessage message;
  const SysResult result = receive(task, *REX64_TRY(socket_of(task, fd)), Buffer(bytes, size), flags, message);
  drop_unclaimed_files(task, message);
  if (has_succeeded(result) && address) REX64_TRY(store_address(task, message.source, address, address_size));
  return result;
}

// Lays out controls in the guest's buffer, cutting short what does not fit.
class ControlWriter {
 public:
  ControlWriter(Task& task, const abi::Msghdr& header)
      : task_(task), buffer_(OutBytes(task.space(), header.control), header.control ? header.control_size : 0) {}

  u64 size() const { return buffer_.done(); }
  bool is_cut_short() const { return is_cut_short_; }

  Result<> add(u32 level, u32 type, std::span<const u8> data) {
    is_cut_short_ |= buffer_.remaining() < sizeof(Cmsghdr) + data.size();
    if (buffer_.remaining() < sizeof(Cmsghdr)) return {};
    Cmsghdr header{std::min<u64>(sizeof(Cmsghdr) + data.size(), buffer_.remaining()), level, type};
    REX64_TRY(buffer_.put(bytes_of(header)));
    REX64_TRY(buffer_.put(data));
    buffer_.advance(Cmsghdr::align(header.size) - header.size);
    return {};
  }

  Result<> add_files(host::IncomingMessage& message, u32 descriptor_flags) {
    std::vector<i32> numbers;
    for (auto& [handle, flags] : message.files) {
      const bool fits = sizeof(Cmsghdr) + (numbers.size() + 1) * sizeof(i32) <= buffer_.remaining();
      is_cut_short_ |= !fits || !free_descriptor(task_);
      if (is_cut_short_) break;
      auto file = task_.kernel.files().unix_namespace.redeem(*handle);
      if (!file) file = REX64_TRY(adopt_outside_file(task_, std::move(handle), flags));
      numbers.push_back(REX64_TRY(add_descriptor(task_, file, descriptor_flags)));
    }
    if (numbers.empty()) return {};
    return add(abi::sol_socket, abi::scm_rights, {reinterpret_cast<u8*>(numbers.data()), numbers.size() * sizeof(i32)});
  }

 private:
  Task& task_;
  Buffer buffer_;
  bool is_cut_short_ = false;
};

SysResult sys_recvmsg(Task& task, Fd fd, InOut<abi::Msghdr> pointer, u32 flags) {
  SocketFile& file = *REX64_TRY(socket_of(task, fd));
  abi::Msghdr header = REX64_TRY(pointer.load());
  host::IncomingMessage message;
  const SysResult result = receive(task, file, REX64_TRY(buffer_of(task, header)), flags, message);
  if (!has_succeeded(result)) return result;

  ControlWriter controls(task, header);
  for (const auto& [level, type, data] : message.controls) {
    const bool names_peer = level == abi::sol_socket && type == abi::scm_credentials && file.guest_peer;
    REX64_TRY(names_peer ? controls.add(level, type, bytes_of(*file.guest_peer))
                         : controls.add(level, type, bytes_in(data)));
  }
  REX64_TRY(controls.add_files(message, flags & abi::msg_cmsg_cloexec ? abi::o_cloexec : 0));
  drop_unclaimed_files(task, message);
  if (header.name)
    header.name_size = REX64_TRY(store_address(task, message.source, {task.space(), header.name}, header.name_size));
  header.control_size = controls.size();
  header.flags = message.flags | (controls.is_cut_short() ? abi::msg_ctrunc : 0) | (flags & abi::msg_cmsg_cloexec);
  REX64_TRY(pointer.store(header));
  return result;
}

// Only the first message is waited for.
SysResult for_each_message(Task& task, InOut<abi::Mmsghdr> messages, u32 count, u32 flags, auto transfer) {
  u32 done = 0;
  for (; done < std::min<u64>(count, abi::iov_max); ++done) {
    const u64 address = messages[done].address();
    const SysResult result = transfer(address, done == 0 ? flags : flags | abi::msg_dontwait);
    if (!has_succeeded(result)) return done == 0 ? result : done;
    task.call.progress = 0;
    REX64_TRY(Out<u32>(task.space(), address + offsetof(abi::Mmsghdr, size)).store(u32(result.value())));
  }
  return done;
}

SysResult sys_sendmmsg(Task& task, Fd fd, InOut<abi::Mmsghdr> messages, u32 count, u32 flags) {
  return for_each_message(task, messages, count, flags, [&](u64 address, u32 one_flags) {
    return sys_sendmsg(task, fd, {task.space(), address}, one_flags);
  });
}

SysResult sys_recvmmsg(Task& task, Fd fd, InOut<abi::Mmsghdr> messages, u32 count, u32 flags) {
  return for_each_message(task, messages, count, flags, [&](u64 address, u32 one_flags) {
    return sys_recvmsg(task, fd, {task.space(), address}, one_flags);
  });
}

constexpr Syscall message_rows[] = {
    row<sys_sendto>(44, "sendto"),
    row<sys_recvfrom>(45, "recvfrom"),
    row<sys_sendmsg>(46, "sendmsg").except("A pipe, memfd or other file of the emulator's goes only to another guest."),
    row<sys_recvmsg>(47, "recvmsg").except("SCM_CREDENTIALS names the guest that made the connection."),
    row<sys_recvmmsg>(299, "recvmmsg").except("Acts as with MSG_WAITFORONE, and ignores the timeout."),
    row<sys_sendmmsg>(307, "sendmmsg"),
};

}  // namespace

Syscalls message_calls() { return message_rows; }

}  // namespace rex64::sys
