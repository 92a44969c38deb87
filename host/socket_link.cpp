// The link has a Host to itself, so that no machine ever waits on it or records it.
#include "host/socket_link.hpp"

#include "host/host.hpp"
#include "host/poller.hpp"

namespace rex64::host {
namespace {

constexpr u32 tcp_nodelay = 1;

void turn_on(File& file, u32 level, u32 option) {
  std::ignore = file.socket()->set_option(level, option, std::string("\1\0\0\0", sizeof(i32)));
}

class SocketLink final : public Link {
 public:
  Result<> listen(const SocketAddress& address) {
    listener_ = REX64_TRY(host_->network().open_socket({address.family, sock_stream}));
    turn_on(*listener_, sol_socket, so_reuseaddr);
    REX64_TRY(listener_->socket()->bind(address));
    return listener_->socket()->listen(1);
  }

  u16 port() override {
    const std::string address = listener_->socket()->local_address().value().data;
    return u16(u8(address[0]) << 8 | u8(address[1]));
  }

  bool accept(std::chrono::milliseconds patience) override {
    hang_up();
    if (!listener_ || !await(*listener_, pollin, patience)) return false;
    auto accepted = listener_->socket()->accept();
    if (!accepted) return false;
    connection_ = std::move(accepted->first);
    turn_on(*connection_, sol_tcp, tcp_nodelay);
    return true;
  }

  void stop_listening() override { listener_.reset(); }

  std::optional<std::string> receive(std::chrono::milliseconds patience) override {
    if (!connection_) return std::nullopt;
    if (!await(*connection_, pollin, patience)) return "";
    const std::span<u8> piece = buffer_;
    const Result<u64> size = connection_->read({&piece, 1}, std::nullopt);
    if (size.failed_with(Errno::eagain)) return "";
    if (size.value_or(0) == 0) return std::nullopt;
    return std::string(reinterpret_cast<const char*>(buffer_.data()), std::size_t(*size));
  }

  void send(const std::string& bytes) override {
    std::span rest(reinterpret_cast<u8*>(const_cast<char*>(bytes.data())), bytes.size());
    while (connection_ && !rest.empty()) {
      const Result<u64> size = connection_->socket()->send({.data = {&rest, 1}}, msg_nosignal);
      if (size) {
        rest = rest.subspan(std::size_t(*size));
      } else if (size.failed_with(Errno::eagain)) {
        await(*connection_, pollout, std::chrono::seconds(1));
      } else {
        hang_up();
      }
    }
  }

  void hang_up() override { connection_.reset(); }

 private:
  bool await(File& file, u32 event, std::chrono::milliseconds patience) {
    PollRequest request{&file, event};
    host_->poller().wait({&request, 1}, patience);
    return request.ready != 0;
  }

  std::unique_ptr<Host> host_ = make_native_host(Role::embedded);
  std::unique_ptr<File> listener_;
  std::unique_ptr<File> connection_;
  std::vector<u8> buffer_ = std::vector<u8>(64 << 10);
};

}  // namespace

SocketAddress loopback_address(u16 port) {
  return {af_inet, {char(port >> 8), char(port), 127, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0}};
}

Result<std::unique_ptr<Link>> make_socket_link(const SocketAddress& address) {
  auto link = std::make_unique<SocketLink>();
  REX64_TRY(link->listen(address));
  return link;
}

}  // namespace rex64::host
