// Transfers on a socket, and its addresses in guest memory.
#include "syscalls/files/net/socket_file.hpp"

#include <algorithm>
#include <cstring>

#include "syscalls/files/layer.hpp"

namespace rex64::sys {
namespace {

constexpr u64 stream_read = 256 << 10;
constexpr u64 largest_datagram = 4 << 20;

}  // namespace

SocketFile::SocketFile(Task& task, const Opened& opened) : HostFile(task.kernel, opened), kind(socket().kind()) {}

SocketFile::~SocketFile() {
  handle_.reset();
  if (is_unix()) kernel_.files().unix_namespace.drop_spent_tokens();
}

Result<host::IncomingMessage> SocketFile::receive(Buffer& buffer, u32 flags) {
  count_edges(abi::pollin);
  const u64 size = is_byte_stream() ? stream_read : largest_datagram;
  const host::Buffers view = REX64_TRY(buffer.view(size, emu::Access::write, kernel_.files().views));
  Result<host::IncomingMessage> message = socket().receive(view, flags);
  buffer.advance_in(view, message ? message->size : 0);
  return message;
}

Result<> SocketFile::send(Buffer& buffer, host::OutgoingMessage message, u32 flags) {
  const auto send_view = [&](host::Buffers view) -> Result<u64> {
    if (!is_byte_stream() && host::size_of(view) < buffer.remaining()) {
      return buffer.remaining() > largest_datagram ? Errno::emsgsize : Errno::efault;
    }
    message.data = view;
    return socket().send(std::exchange(message, {}), flags);
  };
  do {
    REX64_TRY(send_from(buffer, send_view));
  } while (buffer.remaining() > 0);
  return {};
}

Result<> SocketFile::read(Task& /*task*/, Buffer& buffer, Offset /*offset*/) {
  if (buffer.remaining() == 0) return {};
  const bool had_files = !REX64_TRY(receive(buffer, 0)).files.empty();
  if (had_files) kernel_.files().unix_namespace.drop_spent_tokens();
  return {};
}

Result<> SocketFile::write(Task& /*task*/, Buffer& buffer, Offset /*offset*/) { return send(buffer, {}, 0); }

SysResult SocketFile::block(Task& task, u32 event) {
  const Nanoseconds timeout = event == abi::pollin ? receive_timeout : send_timeout;
  if (timeout == never || has_flag(abi::o_nonblock)) return File::block(task, event);
  const Nanoseconds deadline = task.deadline_after(timeout);
  if (kernel_.now() >= deadline) return Errno::eagain;
  watch(task, event);
  return task.park(OnSignal::fail, deadline);
}

SysResult SocketFile::wait_for_receiver(Task& task) const {
  const Nanoseconds deadline = task.deadline_after(send_timeout);
  if (has_flag(abi::o_nonblock) || kernel_.now() >= deadline) return Errno::eagain;
  return retry_later(task);
}

SysResult SocketFile::control(Task& task, abi::Ioctl request, u64 argument) {
  if (request == abi::Ioctl::siocatmark)
    return Out<i32>(task.space(), argument).store(REX64_TRY(socket().is_at_mark()));
  return control_interfaces(task, socket(), request, argument);
}

Result<> SocketFile::check_network() const {
  return is_unix() || kernel_.options().network ? Result<>() : Errno::eacces;
}

Result<UnixNamespace::Route> SocketFile::route_to(Task& task, const host::SocketAddress& address) const {
  REX64_TRY(check_network());
  if (!is_unix() || address.family != abi::af_unix) return UnixNamespace::Route{address, nullptr};
  return kernel_.files().unix_namespace.route_to(task, address.data);
}

Result<host::SocketAddress> load_address(InBytes bytes, u32 size) {
  host::SocketAddress address;
  if (size < sizeof address.family || size > abi::sockaddr_max) return Errno::einval;
  address.data.resize(size - sizeof address.family);
  REX64_TRY(bytes.load_all(bytes_of(address.family)));
  REX64_TRY(In<char>(bytes.space(), bytes.address() + sizeof address.family).load_all(address.data));
  if (address.family != abi::af_unix) return address;
  if (address.data.size() > abi::unix_path_max) return Errno::einval;
  if (!address.data.starts_with('\0')) address.data.resize(std::strlen(address.data.c_str()));
  return address;
}

Result<u32> store_address(Task& task, const std::optional<host::SocketAddress>& address, OutBytes bytes, u32 room) {
  if (i32(room) < 0) return Errno::einval;
  if (!address) return 0U;
  auto [family, data] = task.kernel.files().unix_namespace.as_guest_sees(task, *address);
  if (family == abi::af_unix && !data.empty() && data[0] != '\0') data += '\0';
  Buffer buffer(bytes, room);
  REX64_TRY(buffer.put(bytes_of(family)));
  REX64_TRY(buffer.put(bytes_in(data)));
  return u32(sizeof family + data.size());
}

Result<> store_address(Task& task, const std::optional<host::SocketAddress>& address, OutBytes bytes, InOut<u32> size) {
  const u32 room = REX64_TRY(size.load());
  return size.store(REX64_TRY(store_address(task, address, bytes, room)));
}

}  // namespace rex64::sys
