// The outside's sockets. Only their status is masked, and paths in their addresses lose their aliases.
#include "host/deterministic/file.hpp"

namespace rex64::host::deterministic {
namespace {

std::unique_ptr<MaskedFile> mask_new(World& world, std::unique_ptr<File> socket) {
  world.inodes.create(socket->status().value_or(FileStatus{}).id);
  return std::make_unique<MaskedFile>(world, std::move(socket));
}

class MaskedSocket final : public Socket {
 public:
  MaskedSocket(World& world, Socket& outside) : world_(world), outside_(outside) {}

  SocketKind kind() override { return outside_.kind(); }
  Result<> bind(const SocketAddress& address) override { return outside_.bind(real(address)); }
  Result<> listen(int backlog) override { return outside_.listen(backlog); }
  Result<> connect(const SocketAddress& address) override { return outside_.connect(real(address)); }
  Result<> shut_down(u32 how) override { return outside_.shut_down(how); }
  Result<SocketAddress> local_address() override { return outside_.local_address(); }
  Result<SocketAddress> peer_address() override { return outside_.peer_address(); }
  Result<PeerCredentials> peer_credentials() override { return outside_.peer_credentials(); }
  Result<bool> is_at_mark() override { return outside_.is_at_mark(); }

  Result<std::pair<std::unique_ptr<File>, SocketAddress>> accept() override {
    auto accepted = REX64_TRY(outside_.accept());
    accepted.first = mask_new(world_, std::move(accepted.first));
    return accepted;
  }

  Result<u64> send(const OutgoingMessage& message, u32 flags) override {
    OutgoingMessage passed = message;
    if (passed.destination) passed.destination = real(*passed.destination);
    for (File*& file : passed.files) file = &unmask(*file);
    return outside_.send(passed, flags);
  }

  Result<IncomingMessage> receive(Buffers data, u32 flags) override {
    IncomingMessage message = REX64_TRY(outside_.receive(data, flags));
    for (auto& [file, open_flags] : message.files) file = std::make_unique<MaskedFile>(world_, std::move(file));
    return message;
  }

  Result<> query_interface(u32 request, std::span<u8, 40> bytes) override {
    return outside_.query_interface(request, bytes);
  }
  Result<std::string> option(u32 level, u32 name, std::size_t size) override {
    return outside_.option(level, name, size);
  }
  Result<> set_option(u32 level, u32 name, const std::string& value) override {
    return outside_.set_option(level, name, value);
  }

 private:
  SocketAddress real(const SocketAddress& address) const {
    return {address.family, address.family == af_unix ? world_.aliases.real_path(address.data) : address.data};
  }

  World& world_;
  Socket& outside_;
};

class MaskedNetwork final : public Network {
 public:
  explicit MaskedNetwork(World& world) : world_(world), outside_(world.outside.network()) {}

  Result<std::unique_ptr<File>> open_socket(SocketKind kind) override {
    return mask_new(world_, REX64_TRY(outside_.open_socket(kind)));
  }

  Result<std::array<std::unique_ptr<File>, 2>> open_socket_pair(SocketKind kind) override {
    auto ends = REX64_TRY(outside_.open_socket_pair(kind));
    for (std::unique_ptr<File>& end : ends) {
      auto masked = mask_new(world_, std::move(end));
      masked->is_private = true;
      end = std::move(masked);
    }
    return ends;
  }

  std::vector<NetworkInterface> interfaces() override { return {{1, "lo"}}; }

 private:
  World& world_;
  Network& outside_;
};

}  // namespace

std::unique_ptr<Network> mask_network(World& world) { return std::make_unique<MaskedNetwork>(world); }

std::unique_ptr<Socket> mask_socket(World& world, Socket& outside) {
  return std::make_unique<MaskedSocket>(world, outside);
}

}  // namespace rex64::host::deterministic
