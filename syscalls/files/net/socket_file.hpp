// A socket of the host's, with what Linux would add to it for a guest.
#pragma once

#include "syscalls/files/host_file.hpp"
#include "syscalls/files/net/unix_namespace.hpp"

namespace rex64::sys {

class SocketFile final : public HostFile {
 public:
  SocketFile(Task& task, const Opened& opened);
  ~SocketFile() override;

  Result<> read(Task& task, Buffer& buffer, Offset offset) override;
  Result<> write(Task& task, Buffer& buffer, Offset offset) override;
  SysResult block(Task& task, u32 event) override;
  SysResult control(Task& task, abi::Ioctl request, u64 argument) override;
  Result<std::shared_ptr<File>> reopen(Task& /*task*/, u32 /*flags*/) override { return Errno::enxio; }

  // Like read and write, these advance the buffer. A stream's files and controls go with its first byte.
  Result<host::IncomingMessage> receive(Buffer& buffer, u32 flags);
  Result<> send(Buffer& buffer, host::OutgoingMessage message, u32 flags);

  // Blocks until a named Unix socket may have room for a connection or a datagram, of which the host gives no notice.
  SysResult wait_for_receiver(Task& task) const;

  // Where an address that the guest gave leads, if it may go there.
  Result<UnixNamespace::Route> route_to(Task& task, const host::SocketAddress& address) const;
  Result<> check_network() const;

  host::Socket& socket() const { return *handle_->socket(); }
  bool is_unix() const { return kind.family == abi::af_unix; }
  bool is_byte_stream() const { return kind.type == abi::sock_stream; }
  using HostFile::count_edges;

  host::SocketKind kind;
  Nanoseconds receive_timeout = never;
  Nanoseconds send_timeout = never;
  std::shared_ptr<Binding> own_name;
  std::shared_ptr<Binding> peer_name;
  std::optional<abi::Ucred> guest_peer;  // When the other end of a Unix socket is a guest's.
};

inline Result<SocketFile*> socket_of(Task& task, Fd fd) { return file_of<SocketFile>(task, fd, Errno::enotsock); }

// The ioctls that ask about network interfaces.
SysResult control_interfaces(Task& task, host::Socket& socket, abi::Ioctl request, u64 argument);

Result<host::SocketAddress> load_address(InBytes bytes, u32 size);
// Stores as much as `room` allows, and returns the size of the whole.
Result<u32> store_address(Task& task, const std::optional<host::SocketAddress>& address, OutBytes bytes, u32 room);
Result<> store_address(Task& task, const std::optional<host::SocketAddress>& address, OutBytes bytes, InOut<u32> size);

}  // namespace rex64::sys
