// IPv4 and IPv6 sockets, through Winsock.
#pragma once

#include "host/basic_file.hpp"
#include "host/socket.hpp"
#include "host/windows/system.hpp"

namespace rex64::host {

// Unix sockets come from `local`.
std::unique_ptr<Network> make_network(std::unique_ptr<Network> local);

class WinsockFile final : public BasicFile, Socket {
 public:
  WinsockFile(SOCKET socket, SocketKind kind);
  WinsockFile(const WinsockFile&) = delete;
  WinsockFile& operator=(const WinsockFile&) = delete;
  ~WinsockFile() override { closesocket(socket_); }

  // The two halves of ready(), so that one call can ask about many sockets.
  WSAPOLLFD poll_request(u32 events) const;
  u32 readiness(const WSAPOLLFD& answer, u32 events);

  Result<u64> read(Buffers buffers, std::optional<u64>) override { return REX64_TRY(receive(buffers, 0)).size; }
  Result<u64> write(Buffers buffers, std::optional<u64>) override { return send({buffers}, 0); }
  Result<u64> readable_bytes() override;
  u32 ready(u32 events) override;
  Result<FileStatus> status() override;
  Socket* socket() override { return this; }

  SocketKind kind() override { return kind_; }
  Result<> bind(const SocketAddress& address) override;
  Result<> listen(int backlog) override;
  Result<> connect(const SocketAddress& address) override;
  Result<std::pair<std::unique_ptr<File>, SocketAddress>> accept() override;
  Result<> shut_down(u32 how) override;
  Result<SocketAddress> local_address() override;
  Result<SocketAddress> peer_address() override;
  Result<PeerCredentials> peer_credentials() override { return PeerCredentials{}; }
  Result<u64> send(const OutgoingMessage& message, u32 flags) override;
  Result<IncomingMessage> receive(Buffers data, u32 flags) override;
  Result<bool> is_at_mark() override;
  Result<std::string> option(u32 level, u32 name, std::size_t size) override;
  Result<> set_option(u32 level, u32 name, const std::string& value) override;

 private:
  enum class State : u8 { fresh, connecting, connected, failed, listening };

  bool is_stream() const { return kind_.type == sock_stream; }
  Result<> bind_if_unbound();
  std::optional<Errno> take_error();
  Errno transfer_error();

  SOCKET socket_;
  SocketKind kind_;
  State state_ = State::fresh;
  std::optional<Errno> connection_error_;
  bool has_reported_connection_ = false;
  bool receives_ = true;
  bool sends_ = true;
  bool reuses_address_ = false;
};

}  // namespace rex64::host
