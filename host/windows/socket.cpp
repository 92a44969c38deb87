// Winsock is close to BSD's sockets. Each place where it differs from Linux is made up for here.
#include "host/windows/socket.hpp"

// clang-format off
#include <ws2tcpip.h>
#include <iphlpapi.h>
// clang-format on

#include "host/buffers.hpp"
#include "host/windows/socket_values.hpp"

namespace rex64::host {
namespace {

constexpr u32 ipv6_v6only = 26, ip_recverr = 11, ipv6_recverr = 25;
constexpr u32 shut_read = 0, shut_write = 1, shut_both = 2;
constexpr u64 socket_device = device_number(0, 9);
constexpr std::size_t largest_datagram = 64 << 10, largest_transfer = 256 << 10;

class WindowsNetwork final : public Network {
 public:
  explicit WindowsNetwork(std::unique_ptr<Network> local) : local_(std::move(local)) {}

  Result<std::unique_ptr<File>> open_socket(SocketKind kind) override {
    if (kind.family == af_unix) return local_->open_socket(kind);
    const auto family = value_to_host(socket_families, kind.family);
    const auto type = value_to_host(socket_types, kind.type);
    if (!family || kind.family == af_unspec) return Errno::eafnosupport;
    if (!type) return Errno::esocktnosupport;
    if (WSADATA data; !is_started_) is_started_ = WSAStartup(MAKEWORD(2, 2), &data) == 0;
    const SOCKET socket =
        WSASocketW(*family, *type, int(kind.protocol), nullptr, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    if (socket == INVALID_SOCKET) return last_error();
    if (kind.family == af_inet6) std::ignore = set_socket_option(socket, sol_ipv6, ipv6_v6only, integer_option(0));
    if (kind.protocol == 0) kind.protocol = kind.type == sock_stream ? sol_tcp : sol_udp;
    return std::make_unique<WinsockFile>(socket, kind);
  }

  Result<std::array<std::unique_ptr<File>, 2>> open_socket_pair(SocketKind kind) override {
    return kind.family == af_inet || kind.family == af_inet6 ? Errno::eopnotsupp : local_->open_socket_pair(kind);
  }

  std::vector<NetworkInterface> interfaces() override {
    std::vector<NetworkInterface> result;
    MIB_IF_TABLE2* table = nullptr;
    if (GetIfTable2(&table) != NO_ERROR) return result;
    for (const MIB_IF_ROW2& row : std::span(table->Table, table->NumEntries)) {
      const bool is_loopback = row.Type == IF_TYPE_SOFTWARE_LOOPBACK;
      result.push_back({row.InterfaceIndex, is_loopback ? "lo" : "eth" + std::to_string(row.InterfaceIndex)});
    }
    FreeMibTable(table);
    return result;
  }

 private:
  std::unique_ptr<Network> local_;
  bool is_started_ = false;
};

}  // namespace

std::unique_ptr<Network> make_network(std::unique_ptr<Network> local) {
  return std::make_unique<WindowsNetwork>(std::move(local));
}

WinsockFile::WinsockFile(SOCKET socket, SocketKind kind) : socket_(socket), kind_(kind) {
  u_long yes = 1;
  ioctlsocket(socket_, FIONBIO, &yes);
}

Result<FileStatus> WinsockFile::status() {
  return FileStatus{.id = {socket_device, socket_}, .mode = s_ifsock | 0777, .user = own_user, .group = own_group};
}

WSAPOLLFD WinsockFile::poll_request(u32 events) const {
  const bool asks_writable = (events & poll_writable) || state_ == State::connecting;
  return {socket_,
          SHORT((events & poll_readable ? POLLRDNORM : 0) | (events & pollpri ? POLLRDBAND : 0) |
                (asks_writable ? POLLWRNORM : 0)),
          0};
}

u32 WinsockFile::readiness(const WSAPOLLFD& answer, u32 events) {
  if (state_ == State::connecting && answer.revents) {
    connection_error_ = take_error();
    state_ = connection_error_ ? State::failed : State::connected;
  }
  const u32 when_dead = (events & (poll_readable | poll_writable)) | pollhup;
  if (state_ == State::failed) return when_dead | (connection_error_ ? pollerr : 0);
  if (is_stream() && state_ == State::fresh) return (events & poll_writable) | pollhup;
  if (is_stream() && (answer.revents & POLLERR)) return when_dead | pollerr;

  // To Winsock, a peer that has only finished sending has hung up.
  const bool has_ended = (answer.revents & POLLHUP) || !receives_;
  u32 holding = has_ended ? poll_readable | pollrdhup : 0;
  if (answer.revents & (POLLRDNORM | POLLERR)) holding |= poll_readable;
  if (answer.revents & POLLRDBAND) holding |= pollpri;
  if ((answer.revents & POLLWRNORM) || !sends_) holding |= poll_writable;
  return (holding & events) | (has_ended && !sends_ ? pollhup : 0);
}

u32 WinsockFile::ready(u32 events) {
  WSAPOLLFD request = poll_request(events);
  WSAPoll(&request, 1, 0);
  return readiness(request, events);
}

Result<u64> WinsockFile::readable_bytes() {
  u_long size = 0;
  REX64_TRY(checked(ioctlsocket(socket_, FIONREAD, &size) == 0));
  return size;
}

Result<> WinsockFile::bind(const SocketAddress& address) {
  HostAddress host = REX64_TRY(address_to_host(address));
  return checked(::bind(socket_, host.get(), host.size) == 0);
}

Result<> WinsockFile::bind_if_unbound() {
  HostAddress own;
  return getsockname(socket_, own.get(), &own.size) == 0 ? Result<>() : bind(any_address(kind_.family));
}

Result<> WinsockFile::listen(int backlog) {
  REX64_TRY(bind_if_unbound());
  REX64_TRY(checked(::listen(socket_, backlog < 0 ? SOMAXCONN : backlog) == 0));
  state_ = State::listening;
  return {};
}

// Asked again, Linux says how the first attempt went. Winsock would start another.
Result<> WinsockFile::connect(const SocketAddress& address) {
  if (state_ == State::connecting) ready(pollout);
  if (state_ == State::connecting) return Errno::ealready;
  if (state_ == State::failed) {
    state_ = State::fresh;
    return std::exchange(connection_error_, std::nullopt).value_or(Errno::econnaborted);
  }
  if (is_stream() && state_ != State::fresh) {
    return state_ == State::listening || std::exchange(has_reported_connection_, true) ? Errno::eisconn : Result<>();
  }
  HostAddress host = REX64_TRY(address_to_host(address));
  const Result<> result = checked(::connect(socket_, host.get(), host.size) == 0);
  has_reported_connection_ = result.has_value();
  if (result) state_ = address.family == af_unspec ? State::fresh : State::connected;
  if (!result.failed_with(Errno::eagain)) return result;
  state_ = State::connecting;
  return Errno::einprogress;
}

Result<std::pair<std::unique_ptr<File>, SocketAddress>> WinsockFile::accept() {
  if (!receives_) return Errno::einval;
  HostAddress peer;
  const SOCKET connection = ::accept(socket_, peer.get(), &peer.size);
  if (connection == INVALID_SOCKET) return last_error();
  auto file = std::make_unique<WinsockFile>(connection, kind_);
  file->state_ = State::connected;
  file->has_reported_connection_ = true;
  return std::pair(std::move(file), address_to_guest(peer));
}

// Winsock resets a connection on which data comes after its receiving has been shut down, so it is not told of that.
Result<> WinsockFile::shut_down(u32 how) {
  if (how > shut_both) return Errno::einval;
  if (state_ == State::connecting) ready(pollout);
  if (state_ != State::connected && state_ != State::listening) return Errno::enotconn;
  if (how != shut_read && state_ == State::connected) REX64_TRY(checked(shutdown(socket_, SD_SEND) == 0));
  receives_ &= how == shut_write;
  sends_ &= how == shut_read;
  return {};
}

Result<SocketAddress> WinsockFile::local_address() {
  HostAddress address;
  return getsockname(socket_, address.get(), &address.size) == 0 ? address_to_guest(address)
                                                                 : any_address(kind_.family);
}

Result<SocketAddress> WinsockFile::peer_address() {
  if (state_ == State::connecting) ready(pollout);
  if (state_ != State::connected) return Errno::enotconn;
  HostAddress address;
  REX64_TRY(checked(getpeername(socket_, address.get(), &address.size) == 0));
  return address_to_guest(address);
}

// Of the call that has just failed.
Errno WinsockFile::transfer_error() {
  const Errno error = last_error();
  if (state_ == State::connecting) ready(pollout);
  if (connection_error_) return *std::exchange(connection_error_, std::nullopt);
  if (error == Errno::enotconn && (state_ == State::connecting || state_ == State::connected)) return Errno::eagain;
  // Winsock reports an unreachable port to every datagram socket, and Linux only to one that is connected.
  if (error == Errno::econnreset && !is_stream())
    return state_ == State::connected ? Errno::econnrefused : Errno::eagain;
  return error;
}

Result<u64> WinsockFile::send(const OutgoingMessage& message, u32 flags) {
  if (!message.controls.empty()) return Errno::einval;
  const bool is_addressed = message.destination && !is_stream();
  if (!is_addressed && state_ == State::fresh) return is_stream() ? Errno::epipe : Errno::edestaddrreq;
  HostAddress destination = is_addressed ? REX64_TRY(address_to_host(*message.destination)) : HostAddress{.size = 0};
  const std::string bytes = gather(message.data, largest_transfer);
  const int size =
      sendto(socket_, bytes.data(), int(bytes.size()), int(flags_to_host(message_flags, flags & ~msg_peek)),
             is_addressed ? destination.get() : nullptr, destination.size);
  if (size >= 0) return size;
  const Errno error = transfer_error();
  return error == Errno::econnaborted || error == Errno::enotconn ? Errno::epipe : error;
}

Result<IncomingMessage> WinsockFile::receive(Buffers data, u32 flags) {
  if (flags & msg_errqueue) return Errno::eagain;
  if (!is_stream() && state_ == State::fresh) REX64_TRY(bind_if_unbound());
  const std::size_t room = is_stream() ? std::min<u64>(size_of(data), largest_transfer) : largest_datagram;
  const auto bytes = std::make_unique_for_overwrite<char[]>(room);
  HostAddress source;
  const int size = recvfrom(socket_, bytes.get(), int(room), int(flags_to_host(message_flags, flags & ~msg_dontroute)),
                            source.get(), &source.size);
  IncomingMessage message;
  if (size < 0) {
    const Errno error = transfer_error();
    if (error == Errno::eagain && !receives_) return message;
    return error == Errno::econnaborted ? Errno::econnreset : error;
  }
  message.size = scatter({bytes.get(), std::size_t(size)}, data);
  if (message.size < u64(size)) message.flags = msg_trunc;
  if (flags & msg_trunc) message.size = size;
  if (!is_stream()) message.source = address_to_guest(source);
  return message;
}

Result<bool> WinsockFile::is_at_mark() {
  u_long has_no_urgent_data = 0;  // Which is what Winsock means by the mark.
  REX64_TRY(checked(ioctlsocket(socket_, SIOCATMARK, &has_no_urgent_data) == 0));
  return !has_no_urgent_data;
}

std::optional<Errno> WinsockFile::take_error() {
  int error = 0;
  int size = sizeof error;
  getsockopt(socket_, SOL_SOCKET, SO_ERROR, reinterpret_cast<char*>(&error), &size);
  return error ? std::optional(from_windows_error(error)) : std::nullopt;
}

Result<std::string> WinsockFile::option(u32 level, u32 name, std::size_t /*size*/) {
  if (level != sol_socket) return get_socket_option(socket_, level, name);
  if (name == so_type) return integer_option(kind_.type);
  if (name == so_protocol) return integer_option(kind_.protocol);
  if (name == so_reuseaddr) return integer_option(reuses_address_);
  if (name != so_error) return get_socket_option(socket_, level, name);
  if (state_ == State::connecting) ready(pollout);
  const auto error = state_ == State::failed ? std::exchange(connection_error_, std::nullopt) : take_error();
  return integer_option(error ? i32(*error) : 0);
}

Result<> WinsockFile::set_option(u32 level, u32 name, const std::string& value) {
  // glibc's resolver gives up without these. The one error that it wants comes to a connected socket anyway.
  if ((level == sol_ip && name == ip_recverr) || (level == sol_ipv6 && name == ipv6_recverr)) return {};
  if (level != sol_socket || name != so_reuseaddr) return set_socket_option(socket_, level, name, value);
  if (value.size() < sizeof(i32)) return Errno::einval;
  reuses_address_ = !value.starts_with(integer_option(0));
  // A stream on Windows always behaves as if it had Linux's option. Winsock's own would let it take a port in use.
  return checked(is_stream() || setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, value.data(), sizeof(i32)) == 0);
}

}  // namespace rex64::host
