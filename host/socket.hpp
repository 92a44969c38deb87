// The host's sockets, described in Linux's terms. No call here blocks.
#pragma once

#include <array>

#include "host/file.hpp"

namespace rex64::host {

inline namespace values {

constexpr u32 af_unspec = 0, af_unix = 1, af_inet = 2, af_inet6 = 10, af_netlink = 16;
constexpr u32 sock_stream = 1, sock_dgram = 2, sock_raw = 3, sock_seqpacket = 5;
constexpr u32 msg_oob = 1, msg_peek = 2, msg_dontroute = 4, msg_ctrunc = 8, msg_trunc = 0x20, msg_dontwait = 0x40;
constexpr u32 msg_eor = 0x80, msg_waitall = 0x100, msg_errqueue = 0x2000, msg_nosignal = 0x4000, msg_more = 0x8000;
constexpr u32 sol_ip = 0, sol_socket = 1, sol_tcp = 6, sol_udp = 17, sol_ipv6 = 41;
constexpr u32 so_type = 3, so_error = 4, so_passcred = 16, so_peercred = 17, so_rcvtimeo = 20, so_sndtimeo = 21;
constexpr u32 so_reuseaddr = 2, so_protocol = 38, so_domain = 39;

}  // namespace values

// The parts of a Linux sockaddr. A Unix socket's path has no final null byte, and may be of any length.
struct SocketAddress {
  u16 family = af_unspec;
  std::string data{};
};

struct ControlMessage {
  u32 level = 0;
  u32 type = 0;
  std::string data{};
};

struct OutgoingMessage {
  Buffers data{};
  std::optional<SocketAddress> destination{};
  std::vector<File*> files{};
  std::vector<ControlMessage> controls{};
};

struct IncomingMessage {
  u64 size = 0;
  u32 flags = 0;
  std::optional<SocketAddress> source{};
  std::vector<std::pair<std::unique_ptr<File>, u32>> files{};  // Each with its open flags.
  std::vector<ControlMessage> controls{};
};

struct SocketKind {
  u32 family = af_unspec;
  u32 type = 0;
  u32 protocol = 0;
};

struct PeerCredentials {
  i32 process = 0;
  u32 user = ~0U;
  u32 group = ~0U;
  bool is_this_process = false;
};

class Socket {
 public:
  virtual ~Socket() = default;

  virtual SocketKind kind() = 0;
  virtual Result<> bind(const SocketAddress& address) = 0;
  virtual Result<> listen(int backlog) = 0;
  virtual Result<> connect(const SocketAddress& address) = 0;
  virtual Result<std::pair<std::unique_ptr<File>, SocketAddress>> accept() = 0;
  virtual Result<> shut_down(u32 how) = 0;
  virtual Result<SocketAddress> local_address() = 0;
  virtual Result<SocketAddress> peer_address() = 0;
  virtual Result<PeerCredentials> peer_credentials() = 0;

  virtual Result<u64> send(const OutgoingMessage& message, u32 flags) = 0;
  virtual Result<IncomingMessage> receive(Buffers data, u32 flags) = 0;
  virtual Result<bool> is_at_mark() = 0;

  // One of the ioctls that read an interface's flags, addresses or MTU into a struct ifreq. Not every host has them.
  virtual Result<> query_interface(u32 /*request*/, std::span<u8, 40> /*bytes*/) { return Errno::enotty; }

  virtual Result<std::string> option(u32 level, u32 name, std::size_t size) = 0;
  virtual Result<> set_option(u32 level, u32 name, const std::string& value) = 0;
};

struct NetworkInterface {
  u32 index = 0;
  std::string name;
};

class Network {
 public:
  virtual ~Network() = default;
  virtual Result<std::unique_ptr<File>> open_socket(SocketKind kind) = 0;
  virtual Result<std::array<std::unique_ptr<File>, 2>> open_socket_pair(SocketKind kind) = 0;
  virtual std::vector<NetworkInterface> interfaces() = 0;
};

}  // namespace rex64::host
