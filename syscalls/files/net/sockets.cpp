// Making sockets, naming and connecting them, and their options.
#include "syscalls/files/calls.hpp"
#include "syscalls/files/layer.hpp"
#include "syscalls/files/net/socket_file.hpp"

namespace rex64::sys {
namespace {

constexpr u32 creation_flags = abi::o_cloexec | abi::o_nonblock;
constexpr u32 largest_option = 4096;

Result<std::shared_ptr<SocketFile>> make_socket(Task& task, std::shared_ptr<host::File> handle, u32 flags) {
  const host::FileStatus status = REX64_TRY(handle->status());
  return std::make_shared<SocketFile>(task, Opened{std::move(handle), abi::o_rdwr | (flags & creation_flags), status,
                                                   "socket:[" + std::to_string(status.id.inode) + ']'});
}

Result<host::SocketKind> check_kind(const Task& task, u32 family, u32 type, u32 protocol) {
  if (type & ~(abi::sock_type_mask | creation_flags)) return Errno::einval;
  const host::SocketKind kind{family, type & abi::sock_type_mask, protocol};
  if (family == abi::af_unix) return kind;
  const Options& options = task.kernel.options();
  if (!options.network) return Errno::eacces;
  // These would let a confined guest of the superuser's reconfigure the host, or listen to its traffic.
  if (options.is_confined() && (family == abi::af_netlink || kind.type == abi::sock_raw)) return Errno::eacces;
  if (family == abi::af_netlink && protocol != abi::netlink_route) return Errno::eprotonosupport;
  return kind;
}

SysResult sys_socket(Task& task, u32 family, u32 type, u32 protocol) {
  const host::SocketKind kind = REX64_TRY(check_kind(task, family, type, protocol));
  auto handle = REX64_TRY(task.kernel.host().network().open_socket(kind));
  return add_descriptor(task, REX64_TRY(make_socket(task, std::move(handle), type)), type);
}

SysResult sys_socketpair(Task& task, u32 family, u32 type, u32 protocol, Out<i32> numbers) {
  const host::SocketKind kind = REX64_TRY(check_kind(task, family, type, protocol));
  auto handles = REX64_TRY(task.kernel.host().network().open_socket_pair(kind));
  const auto one = REX64_TRY(make_socket(task, std::move(handles[0]), type));
  const auto other = REX64_TRY(make_socket(task, std::move(handles[1]), type));
  one->guest_peer = other->guest_peer = credentials_of(task);
  return add_descriptor_pair(task, {one, other}, type, numbers);
}

SysResult sys_bind(Task& task, Fd fd, InBytes bytes, u32 size) {
  SocketFile& file = *REX64_TRY(socket_of(task, fd));
  const host::SocketAddress address = REX64_TRY(load_address(bytes, size));
  REX64_TRY(file.check_network());
  if (!file.is_unix() || address.family != abi::af_unix) return file.socket().bind(address);
  file.own_name = REX64_TRY(task.kernel.files().unix_namespace.bind(task, file.socket(), address.data));
  return 0;
}

SysResult sys_listen(Task& task, Fd fd, i32 backlog) {
  SocketFile& file = *REX64_TRY(socket_of(task, fd));
  REX64_TRY(file.check_network());
  if (file.own_name) file.own_name->owner = credentials_of(task);
  file.count_edges(abi::pollin | abi::pollout);
  return file.socket().listen(backlog);
}

// Asking again is how the host tells what became of a connection that was in progress.
SysResult sys_connect(Task& task, Fd fd, InBytes bytes, u32 size) {
  SocketFile& file = *REX64_TRY(socket_of(task, fd));
  const host::SocketAddress address = REX64_TRY(load_address(bytes, size));
  const UnixNamespace::Route route = REX64_TRY(file.route_to(task, address));
  const auto result = file.socket().connect(route.address);
  file.count_edges(abi::pollin | abi::pollout);
  if (result && file.is_unix()) {
    file.peer_name = route.binding;
    file.guest_peer = route.binding ? std::optional(route.binding->owner) : std::nullopt;
    if (route.binding && file.kind.type != abi::sock_dgram) route.binding->callers.push_back(credentials_of(task));
  }
  if (file.has_flag(abi::o_nonblock)) return result;
  if (result.failed_with(Errno::eisconn) && task.call.is_resumed) return 0;
  if (result.failed_with(Errno::eagain) && file.is_unix()) return file.wait_for_receiver(task);
  if (!result.failed_with(Errno::einprogress) && !result.failed_with(Errno::ealready)) return result;
  const SysResult waited = wait_for(task, file, abi::pollout);
  return waited.failed_with(Errno::eagain) ? Errno::einprogress : waited;
}

SysResult sys_accept4(Task& task, Fd fd, OutBytes bytes, InOut<u32> size, u32 flags) {
  if (flags & ~creation_flags) return Errno::einval;
  SocketFile& listener = *REX64_TRY(socket_of(task, fd));
  REX64_TRY(free_descriptor(task));
  listener.count_edges(abi::pollin);
  auto accepted = listener.socket().accept();
  if (accepted.failed_with(Errno::eagain)) return wait_for(task, listener, abi::pollin);
  if (!accepted) return accepted.error();
  const auto file = REX64_TRY(make_socket(task, std::move(accepted->first), flags));
  file->receive_timeout = listener.receive_timeout;
  file->send_timeout = listener.send_timeout;
  file->own_name = listener.own_name;
  if (file->own_name && !file->own_name->callers.empty() &&
      REX64_TRY(file->socket().peer_credentials()).is_this_process) {
    file->guest_peer = file->own_name->callers.front();
    file->own_name->callers.pop_front();
  }
  if (bytes) REX64_TRY(store_address(task, accepted->second, bytes, size));
  return add_descriptor(task, file, flags);
}

SysResult sys_accept(Task& task, Fd fd, OutBytes bytes, InOut<u32> size) {
  return sys_accept4(task, fd, bytes, size, 0);
}

SysResult sys_shutdown(Task& task, Fd fd, u32 how) { return REX64_TRY(socket_of(task, fd))->socket().shut_down(how); }

SysResult sys_getsockname(Task& task, Fd fd, OutBytes bytes, InOut<u32> size) {
  host::Socket& socket = REX64_TRY(socket_of(task, fd))->socket();
  return store_address(task, REX64_TRY(socket.local_address()), bytes, size);
}

SysResult sys_getpeername(Task& task, Fd fd, OutBytes bytes, InOut<u32> size) {
  host::Socket& socket = REX64_TRY(socket_of(task, fd))->socket();
  return store_address(task, REX64_TRY(socket.peer_address()), bytes, size);
}

// The host's socket never blocks, so the timeouts are ours.
Nanoseconds* timeout_option(SocketFile& file, u32 level, u32 name) {
  if (level != abi::sol_socket) return nullptr;
  return name == abi::so_rcvtimeo ? &file.receive_timeout : name == abi::so_sndtimeo ? &file.send_timeout : nullptr;
}

SysResult sys_setsockopt(Task& task, Fd fd, u32 level, u32 name, In<char> bytes, u32 size) {
  SocketFile& file = *REX64_TRY(socket_of(task, fd));
  if (size > largest_option) return Errno::einval;
  if (Nanoseconds* const timeout = timeout_option(file, level, name)) {
    if (size < sizeof(abi::Timeval)) return Errno::einval;
    const abi::Timeval time = REX64_TRY(In<abi::Timeval>(task.space(), bytes.address()).load());
    const auto length = time.seconds < 0 ? Result<Nanoseconds>(1) : time.nanoseconds();
    if (!length) return Errno::edom;
    *timeout = *length == 0 ? never : *length;
    return 0;
  }
  std::string value(size, '\0');
  REX64_TRY(bytes.load_all(value));
  return file.socket().set_option(level, name, value);
}

template <class T>
std::string as_text(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

Result<std::string> option_value(SocketFile& file, u32 level, u32 name, u32 room) {
  if (const Nanoseconds* const timeout = timeout_option(file, level, name)) {
    return as_text(abi::Timeval::from(*timeout == never ? 0 : *timeout));
  }
  if (level == abi::sol_socket && name == abi::so_domain) return as_text(file.kind.family);
  if (level == abi::sol_socket && name == abi::so_peercred) {
    if (file.guest_peer) return as_text(*file.guest_peer);
    const host::PeerCredentials peer = REX64_TRY(file.socket().peer_credentials());
    return as_text(abi::Ucred{peer.process, peer.user, peer.group});
  }
  return file.socket().option(level, name, std::min(room, largest_option));
}

SysResult sys_getsockopt(Task& task, Fd fd, u32 level, u32 name, OutBytes bytes, InOut<u32> size) {
  SocketFile& file = *REX64_TRY(socket_of(task, fd));
  const u32 room = REX64_TRY(size.load());
  if (i32(room) < 0) return Errno::einval;
  const std::string value = REX64_TRY(option_value(file, level, name, room));
  Buffer buffer(bytes, room);
  REX64_TRY(buffer.put(bytes_in(value)));
  return size.store(u32(buffer.done()));
}

constexpr std::string_view common_options = "Only the common options of the socket, TCP, IP and IPv6 levels.";

constexpr Syscall socket_rows[] = {
    row<sys_socket>(41, "socket").except("Only Unix, IPv4, IPv6 and routing (netlink) sockets."),
    row<sys_connect>(42, "connect"),
    row<sys_accept>(43, "accept"),
    row<sys_shutdown>(48, "shutdown"),
    row<sys_bind>(49, "bind"),
    row<sys_listen>(50, "listen"),
    row<sys_getsockname>(51, "getsockname"),
    row<sys_getpeername>(52, "getpeername"),
    row<sys_socketpair>(53, "socketpair"),
    row<sys_setsockopt>(54, "setsockopt").except(common_options),
    row<sys_getsockopt>(55, "getsockopt").except(common_options),
    row<sys_accept4>(288, "accept4"),
};

}  // namespace

Syscalls socket_calls() { return socket_rows; }

}  // namespace rex64::sys
