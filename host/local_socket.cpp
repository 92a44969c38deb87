// Follows unix(7). Only other local sockets can be sent through one, which is all that guests need for their tokens.
#include "host/local_socket.hpp"

#include <deque>
#include <map>
#include <variant>

#include "host/basic_file.hpp"
#include "host/buffers.hpp"

namespace rex64::host {
namespace {

constexpr std::size_t capacity = 212992;  // Linux's default.
constexpr std::size_t packet_overhead = 256;
constexpr std::size_t longest_backlog = 4096;
constexpr u64 socket_device = device_number(0, 8);
constexpr u32 so_broadcast = 6, so_sndbuf = 7, so_rcvbuf = 8, so_keepalive = 9, so_acceptconn = 30;
constexpr u32 scm_credentials = 2;

struct Endpoint;
using Key = std::variant<std::string, FileId>;  // An abstract name, or the node of a path.

struct World {
  FileSystem& file_system;
  Credentials owner;
  std::map<Key, Endpoint*> bound{};
  u64 endpoints_made = 0;
};

struct Packet {
  std::string bytes;
  std::string sender;
  std::vector<std::shared_ptr<Endpoint>> enclosures{};
  std::size_t taken = 0;
};

struct Endpoint : std::enable_shared_from_this<Endpoint> {
  Endpoint(std::shared_ptr<World> home, u32 socket_type)
      : world(std::move(home)), type(socket_type), inode(++world->endpoints_made) {}
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;
  ~Endpoint() {  // NOLINT(bugprone-exception-escape): comparing variants that hold values never throws.
    if (key) world->bound.erase(*key);
  }

  void point_at(Endpoint& other) {
    peer = other.weak_from_this();
    peer_name = other.name;
  }
  bool is_cut_off() const { return type != sock_dgram && peer_name && peer.expired(); }
  bool can_receive() const { return receives && !is_cut_off(); }
  bool can_send() const { return sends && !is_cut_off(); }
  bool has_room() const { return inbox_size < capacity; }

  std::shared_ptr<World> world;
  u32 type;
  u64 inode;
  std::string name;
  std::optional<Key> key;
  std::weak_ptr<Endpoint> peer;
  std::optional<std::string> peer_name;  // Present once it has been connected.
  bool receives = true;
  bool sends = true;
  std::deque<Packet> inbox;
  std::size_t inbox_size = 0;
  std::optional<std::size_t> backlog;  // Present once it listens.
  std::deque<std::shared_ptr<Endpoint>> callers;
  std::map<u32, i32> options;
};

template <class T>
std::string as_bytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

Result<Key> key_for(World& world, const std::string& name, bool makes_node) {
  if (name.starts_with('\0')) return name;
  const std::size_t last_name = name.rfind('/') + 1;
  const auto folder =
      REX64_TRY(world.file_system.open_path(last_name ? name.substr(0, last_name) : ".", o_path | o_directory));
  const std::string node = name.substr(last_name);
  if (makes_node) {
    const auto made = world.file_system.make_node({*folder, node}, s_ifsock | 0755, 0);
    if (!made) return made.failed_with(Errno::eexist) ? Errno::eaddrinuse : made.error();
  }
  return REX64_TRY(world.file_system.status({*folder, node})).id;
}

class LocalSocket final : public BasicFile, Socket {
 public:
  explicit LocalSocket(std::shared_ptr<Endpoint> endpoint) : self_(std::move(endpoint)) {}

  Socket* socket() override { return this; }
  SocketKind kind() override { return {af_unix, self_->type}; }

  Result<FileStatus> status() override {
    const Credentials& owner = self_->world->owner;
    return FileStatus{.id = {socket_device, self_->inode},
                      .mode = s_ifsock | 0777,
                      .user = owner.user.real,
                      .group = owner.group.real};
  }

  Result<u64> read(Buffers buffers, std::optional<u64>) override { return REX64_TRY(receive(buffers, 0)).size; }
  Result<u64> write(Buffers buffers, std::optional<u64>) override { return send({buffers}, 0); }

  Result<u64> readable_bytes() override {
    u64 size = 0;
    for (const Packet& packet : self_->inbox) {
      size += packet.bytes.size() - packet.taken;
      if (self_->type == sock_dgram) break;
    }
    return size;
  }

  u32 ready(u32 events) override {
    if (self_->backlog) return self_->callers.empty() && self_->receives ? 0 : events & poll_readable;
    const auto peer = self_->peer.lock();
    u32 holding = self_->can_receive() ? 0 : poll_readable | pollrdhup;
    if (!self_->inbox.empty()) holding |= poll_readable;
    if (!peer || peer->has_room() || !self_->can_send()) holding |= poll_writable;
    const bool is_hung_up = (!self_->can_receive() && !self_->can_send()) || (self_->type != sock_dgram && !peer);
    return (holding & events) | (is_hung_up ? pollhup : 0);
  }

  Result<> bind(const SocketAddress& address) override {
    if (address.family != af_unix || !self_->name.empty()) return Errno::einval;
    const std::string name = address.data.empty() ? '\0' + std::to_string(10000 + self_->inode) : address.data;
    const Key key = REX64_TRY(key_for(*self_->world, name, true));
    const auto [place, is_new] = self_->world->bound.try_emplace(key, self_.get());
    if (!is_new && name.starts_with('\0')) return Errno::eaddrinuse;
    if (!is_new) std::exchange(place->second, self_.get())->key.reset();  // The new node has a removed one's number.
    self_->name = name;
    self_->key = key;
    return {};
  }

  Result<> listen(int backlog) override {
    if (self_->type == sock_dgram) return Errno::eopnotsupp;
    if (self_->name.empty() || self_->peer_name) return Errno::einval;
    self_->backlog = std::min<std::size_t>(u32(backlog), longest_backlog);
    return {};
  }

  Result<> connect(const SocketAddress& address) override {
    if (self_->type == sock_dgram && address.family == af_unspec) {
      self_->peer.reset();
      self_->peer_name.reset();
      return {};
    }
    const auto other = REX64_TRY(find(address));
    if (self_->type == sock_dgram) {
      self_->point_at(*other);
      return {};
    }
    if (self_->peer_name) return Errno::eisconn;
    if (self_->backlog) return Errno::einval;
    if (!other->backlog || !other->receives) return Errno::econnrefused;
    if (other->callers.size() > *other->backlog) return Errno::eagain;
    Endpoint& served = *other->callers.emplace_back(std::make_shared<Endpoint>(self_->world, self_->type));
    served.name = other->name;
    served.point_at(*self_);
    self_->point_at(served);
    return {};
  }

  Result<std::pair<std::unique_ptr<File>, SocketAddress>> accept() override {
    if (self_->type == sock_dgram) return Errno::eopnotsupp;
    if (self_->callers.empty()) return self_->backlog && self_->receives ? Errno::eagain : Errno::einval;
    const auto served = self_->callers.front();
    self_->callers.pop_front();
    return std::pair(std::make_unique<LocalSocket>(served), SocketAddress{af_unix, *served->peer_name});
  }

  Result<> shut_down(u32 how) override {
    constexpr u32 reading = 0, writing = 1, both = 2;
    if (how > both) return Errno::einval;
    self_->receives &= how == writing;
    self_->sends &= how == reading;
    if (const auto peer = self_->peer.lock(); peer && self_->type != sock_dgram) {
      peer->sends &= self_->receives;
      peer->receives &= self_->sends;
    }
    return {};
  }

  Result<SocketAddress> local_address() override { return SocketAddress{af_unix, self_->name}; }
  Result<SocketAddress> peer_address() override {
    if (!self_->peer_name) return Errno::enotconn;
    return SocketAddress{af_unix, *self_->peer_name};
  }
  Result<PeerCredentials> peer_credentials() override { return PeerCredentials{.is_this_process = true}; }
  Result<bool> is_at_mark() override { return false; }

  Result<u64> send(const OutgoingMessage& message, u32 flags) override {
    if (flags & msg_oob) return Errno::eopnotsupp;
    const auto receiver = REX64_TRY(receiver_of(message));
    if (!is_stream() && size_of(message.data) > capacity) return Errno::emsgsize;
    if (is_stream() && size_of(message.data) == 0) return 0;
    if (!receiver->has_room()) return Errno::eagain;
    Packet packet{gather(message.data, capacity), self_->name};
    for (File* const file : message.files) {
      const auto* const enclosure = dynamic_cast<LocalSocket*>(file);
      if (!enclosure) return Errno::eopnotsupp;
      packet.enclosures.push_back(enclosure->self_);
    }
    receiver->inbox_size += packet.bytes.size() + packet_overhead;
    return receiver->inbox.emplace_back(std::move(packet)).bytes.size();
  }

  Result<IncomingMessage> receive(Buffers data, u32 flags) override {
    if (flags & msg_oob) return Errno::eopnotsupp;
    if (self_->type != sock_dgram && !self_->peer_name) return is_stream() ? Errno::einval : Errno::enotconn;
    if (self_->inbox.empty()) return self_->can_receive() ? Errno::eagain : Result<IncomingMessage>();

    IncomingMessage message;
    const std::string& sender = self_->inbox.front().sender;
    if (!sender.empty()) message.source = SocketAddress{af_unix, sender};
    if (self_->options[so_passcred]) {
      const Credentials& owner = self_->world->owner;
      message.controls.push_back(
          {sol_socket, scm_credentials, as_bytes(std::array{0U, owner.user.real, owner.group.real})});
    }
    const std::string bytes = take(size_of(data), flags & msg_peek, message);
    message.size = scatter(bytes, data);
    if (message.size < bytes.size()) message.flags |= msg_trunc;
    if (flags & msg_trunc) message.size = bytes.size();
    return message;
  }

  Result<std::string> option(u32 level, u32 name, std::size_t /*size*/) override {
    if (level != sol_socket) return Errno::eopnotsupp;
    if (name == so_type) return as_bytes(self_->type);
    if (name == so_error || name == so_protocol) return as_bytes(0);
    if (name == so_acceptconn) return as_bytes(i32{self_->backlog.has_value()});
    if (name == so_sndbuf || name == so_rcvbuf) return as_bytes(i32{capacity});
    if (!is_switch(name)) return Errno::enoprotoopt;
    return as_bytes(self_->options[name]);
  }

  Result<> set_option(u32 level, u32 name, const std::string& value) override {
    if (level != sol_socket) return Errno::eopnotsupp;
    if (value.size() < sizeof(i32)) return Errno::einval;
    if (name == so_sndbuf || name == so_rcvbuf) return {};  // Linux, too, takes these as wishes.
    if (!is_switch(name)) return Errno::enoprotoopt;
    self_->options[name] = !value.starts_with(as_bytes(0));
    return {};
  }

 private:
  static bool is_switch(u32 option) {
    return option == so_passcred || option == so_reuseaddr || option == so_broadcast || option == so_keepalive;
  }

  bool is_stream() const { return self_->type == sock_stream; }

  Result<std::shared_ptr<Endpoint>> find(const SocketAddress& address) const {
    if (address.family != af_unix || address.data.empty()) return Errno::einval;
    World& world = *self_->world;
    const auto found = world.bound.find(REX64_TRY(key_for(world, address.data, false)));
    if (found == world.bound.end()) return Errno::econnrefused;
    if (found->second->type != self_->type) return Errno::eprototype;
    return found->second->shared_from_this();
  }

  Result<std::shared_ptr<Endpoint>> receiver_of(const OutgoingMessage& message) const {
    if (message.destination && is_stream()) return self_->peer_name ? Errno::eisconn : Errno::eopnotsupp;
    const bool is_addressed = message.destination && self_->type == sock_dgram;
    if (!is_addressed && !self_->peer_name) return Errno::enotconn;
    if (!self_->can_send()) return Errno::epipe;
    auto receiver = is_addressed ? REX64_TRY(find(*message.destination)) : self_->peer.lock();
    if (!receiver) return Errno::econnrefused;
    if (!receiver->receives) return Errno::epipe;
    return receiver;
  }

  // One whole packet or, from a stream, as many bytes as are wanted, up to the first packet that encloses something.
  std::string take(u64 wanted, bool only_peeks, IncomingMessage& message) {
    std::string bytes;
    for (auto packet = self_->inbox.begin(); packet != self_->inbox.end();) {
      const auto part =
          std::string_view(packet->bytes).substr(packet->taken, is_stream() ? wanted - bytes.size() : capacity);
      bytes += part;
      for (const auto& enclosure : packet->enclosures)
        message.files.emplace_back(std::make_unique<LocalSocket>(enclosure), o_rdwr);
      if (!only_peeks) {
        packet->taken += part.size();
        packet->enclosures.clear();
      }
      if (packet->taken == packet->bytes.size() && !only_peeks) {
        self_->inbox_size -= packet->bytes.size() + packet_overhead;
        packet = self_->inbox.erase(packet);
      } else {
        ++packet;
      }
      if (!is_stream() || bytes.size() == wanted || !message.files.empty()) break;
    }
    return bytes;
  }

  std::shared_ptr<Endpoint> self_;
};

class LocalNetwork final : public Network {
 public:
  explicit LocalNetwork(World world) : world_(std::make_shared<World>(std::move(world))) {}

  Result<std::unique_ptr<File>> open_socket(SocketKind kind) override {
    return std::make_unique<LocalSocket>(REX64_TRY(make_endpoint(kind)));
  }

  Result<std::array<std::unique_ptr<File>, 2>> open_socket_pair(SocketKind kind) override {
    const auto one = REX64_TRY(make_endpoint(kind));
    const auto other = REX64_TRY(make_endpoint(kind));
    one->point_at(*other);
    other->point_at(*one);
    return std::array<std::unique_ptr<File>, 2>{std::make_unique<LocalSocket>(one),
                                                std::make_unique<LocalSocket>(other)};
  }

  std::vector<NetworkInterface> interfaces() override { return {}; }

 private:
  Result<std::shared_ptr<Endpoint>> make_endpoint(SocketKind kind) {
    if (kind.family != af_unix) return Errno::eafnosupport;
    if (kind.protocol != 0 && kind.protocol != af_unix) return Errno::eprotonosupport;
    if (kind.type == sock_raw) kind.type = sock_dgram;
    if (kind.type != sock_stream && kind.type != sock_dgram && kind.type != sock_seqpacket)
      return Errno::esocktnosupport;
    return std::make_shared<Endpoint>(world_, kind.type);
  }

  std::shared_ptr<World> world_;
};

}  // namespace

std::unique_ptr<Network> make_local_network(FileSystem& file_system, const Credentials& owner) {
  return std::make_unique<LocalNetwork>(World{file_system, owner});
}

}  // namespace rex64::host
