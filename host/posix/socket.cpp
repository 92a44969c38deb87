// BSD sockets.
#include <fcntl.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>

#include "host/posix/file.hpp"
#include "host/posix/files.hpp"
#include "host/posix/socket_values.hpp"

namespace rex64::host {
namespace {

constexpr std::size_t control_capacity = 4096;  // Holds the 253 descriptors that Linux allows, and more.

#ifdef REX64_LINUX_HOST
constexpr bool controls_are_like_linux = true;
#else
constexpr bool controls_are_like_linux = false;
#endif

std::unique_ptr<File> adopt(int descriptor) {
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  fcntl(descriptor, F_SETFL, O_NONBLOCK);
  return std::make_unique<PosixFile>(descriptor);
}

// Calls `use` with the host's form of an address. A path too long for that is reached from its own directory.
template <class Use>
std::invoke_result_t<Use, HostAddress&> with_address(const SocketAddress& address, Use use) {
  auto host = address_to_host(address);
  if (host) return use(*host);
  const std::size_t slash = address.data.rfind('/');
  if (address.family != af_unix || slash == std::string::npos) return host.error();
  auto short_address = REX64_TRY(address_to_host({af_unix, address.data.substr(slash + 1)}));
  const auto here = REX64_TRY(open_at(AT_FDCWD, ".", o_path | o_directory));
  REX64_TRY(checked(chdir(address.data.substr(0, slash + 1).c_str())));
  auto result = use(short_address);
  REX64_TRY(checked(fchdir(descriptor_of(*here))));
  return result;
}

void append_control(std::vector<u8>& buffer, int level, int type, const void* data, std::size_t size) {
  const std::size_t start = buffer.size();
  buffer.resize(start + CMSG_SPACE(size));
  auto* const header = reinterpret_cast<cmsghdr*>(&buffer[start]);
  header->cmsg_len = CMSG_LEN(size);
  header->cmsg_level = level;
  header->cmsg_type = type;
  std::memcpy(CMSG_DATA(header), data, size);
}

void take_control(const cmsghdr& header, IncomingMessage& message) {
  const std::string data(reinterpret_cast<const char*>(CMSG_DATA(&header)), header.cmsg_len - CMSG_LEN(0));
  if (header.cmsg_level == SOL_SOCKET && header.cmsg_type == SCM_RIGHTS) {
    for (std::size_t at = 0; at < data.size(); at += sizeof(int)) {
      int descriptor = 0;
      std::memcpy(&descriptor, &data[at], sizeof descriptor);
      fcntl(descriptor, F_SETFD, FD_CLOEXEC);
      auto file = PosixFile::shared_with_others(descriptor);
      const u32 flags = file->open_flags();
      message.files.emplace_back(std::move(file), flags);
    }
  } else if (controls_are_like_linux) {
    message.controls.push_back({u32(header.cmsg_level), u32(header.cmsg_type), data});
  }
}

class PosixSocket final : public Socket {
 public:
  explicit PosixSocket(PosixFile& file) : file_(file), descriptor_(file.descriptor()) {}

  SocketKind kind() override {
    return {.family = local_address().value_or(SocketAddress{}).family,
            .type = value_to_guest(socket_types, u64(integer_option(SO_TYPE))).value_or(0)};
  }

  Result<> bind(const SocketAddress& address) override {
    return with_address(address,
                        [&](HostAddress& host) { return checked(::bind(descriptor_, host.get(), host.size)); });
  }

  Result<> listen(int backlog) override { return checked(::listen(descriptor_, backlog)); }

  Result<> connect(const SocketAddress& address) override {
    return with_address(address,
                        [&](HostAddress& host) { return checked(::connect(descriptor_, host.get(), host.size)); });
  }

  Result<std::pair<std::unique_ptr<File>, SocketAddress>> accept() override {
    if (file_.may_block() && integer_option(SO_ACCEPTCONN) && !file_.ready(pollin)) return Errno::eagain;
    HostAddress peer;
    const int connection = new_descriptor([&] { return ::accept(descriptor_, peer.get(), &peer.size); });
    if (connection < 0) return last_error();
    return std::pair(adopt(connection), address_to_guest(peer));
  }

  Result<> shut_down(u32 how) override {
    constexpr int directions[] = {SHUT_RD, SHUT_WR, SHUT_RDWR};
    if (how >= std::size(directions)) return Errno::einval;
    return checked(shutdown(descriptor_, directions[how]));
  }

  Result<SocketAddress> local_address() override { return address_from(getsockname); }
  Result<SocketAddress> peer_address() override { return address_from(getpeername); }

  Result<PeerCredentials> peer_credentials() override {
#ifdef __linux__
    ucred peer{};
    socklen_t size = sizeof peer;
    REX64_TRY(checked(getsockopt(descriptor_, SOL_SOCKET, SO_PEERCRED, &peer, &size)));
    return PeerCredentials{peer.pid, peer.uid, peer.gid, peer.pid == getpid()};
#else
    PeerCredentials peer;
    REX64_TRY(checked(getpeereid(descriptor_, &peer.user, &peer.group)));
    return peer;
#endif
  }

  Result<u64> send(const OutgoingMessage& message, u32 flags) override {
    std::vector<u8> controls;
    std::vector<int> descriptors;
    descriptors.reserve(message.files.size());
    for (const File* file : message.files) descriptors.push_back(descriptor_of(*file));
    if (!descriptors.empty()) {
      append_control(controls, SOL_SOCKET, SCM_RIGHTS, descriptors.data(), descriptors.size() * sizeof(int));
    }
    for (const ControlMessage& control : message.controls) {
      // Those of the socket level would name this process's descriptors and credentials.
      if (!controls_are_like_linux || control.level == sol_socket) return Errno::einval;
      append_control(controls, int(control.level), int(control.type), control.data.data(), control.data.size());
    }
    IoVector vector(message.data);
    msghdr header = make_header(vector, controls);
    const int host_flags = int(flags_to_host(message_flags, flags)) | MSG_DONTWAIT | MSG_NOSIGNAL;
    if (!message.destination) return counted(sendmsg(descriptor_, &header, host_flags));
    return with_address(*message.destination, [&](HostAddress& host) {
      header.msg_name = host.get();
      header.msg_namelen = host.size;
      return counted(sendmsg(descriptor_, &header, host_flags));
    });
  }

  Result<IncomingMessage> receive(Buffers data, u32 flags) override {
    alignas(cmsghdr) u8 controls[control_capacity];
    IoVector vector(data);
    HostAddress source;
    msghdr header = make_header(vector, controls);
    header.msg_name = source.get();
    header.msg_namelen = source.size;
    IncomingMessage message;
    const int host_flags = int(flags_to_host(message_flags, flags)) | MSG_DONTWAIT;
    message.size = REX64_TRY(counted(recvmsg(descriptor_, &header, host_flags)));
    message.flags = flags_to_guest(message_flags, u64(header.msg_flags));
    source.size = header.msg_namelen;
    if (source.size) message.source = address_to_guest(source);
    for (cmsghdr* control = CMSG_FIRSTHDR(&header); control; control = CMSG_NXTHDR(&header, control)) {
      take_control(*control, message);
    }
    return message;
  }

  Result<bool> is_at_mark() override { return REX64_TRY(counted(sockatmark(descriptor_))) != 0; }

#ifdef REX64_LINUX_HOST
  Result<> query_interface(u32 request, std::span<u8, 40> bytes) override {
    return checked(ioctl(descriptor_, request, bytes.data()));
  }
#endif

  Result<std::string> option(u32 level, u32 name, std::size_t size) override {
    const HostOption host = REX64_TRY(option_to_host(level, name));
    std::string value(size, '\0');
    if (level == sol_socket && (name == so_error || name == so_type)) {
      const int found = integer_option(host.name);
      const u32 translated = name == so_type ? kind().type : found ? u32(from_host_errno(found)) : 0;
      return value.assign(reinterpret_cast<const char*>(&translated), std::min(size, sizeof translated));
    }
    auto used = socklen_t(size);
    REX64_TRY(checked(getsockopt(descriptor_, host.level, host.name, value.data(), &used)));
    value.resize(used);
    return value;
  }

  Result<> set_option(u32 level, u32 name, const std::string& value) override {
    const HostOption host = REX64_TRY(option_to_host(level, name));
    return checked(setsockopt(descriptor_, host.level, host.name, value.data(), socklen_t(value.size())));
  }

 private:
  static msghdr make_header(IoVector& vector, std::span<u8> controls) {
    msghdr header{};
    header.msg_iov = vector.pieces().data();
    header.msg_iovlen = vector.pieces().size();
    header.msg_control = controls.empty() ? nullptr : controls.data();
    header.msg_controllen = controls.size();
    return header;
  }

  int integer_option(int name) const {
    int value = 0;
    socklen_t size = sizeof value;
    getsockopt(descriptor_, SOL_SOCKET, name, &value, &size);
    return value;
  }

  Result<SocketAddress> address_from(int (*get)(int, sockaddr*, socklen_t*)) const {
    HostAddress address;
    REX64_TRY(checked(get(descriptor_, address.get(), &address.size)));
    return address_to_guest(address);
  }

  PosixFile& file_;
  int descriptor_;
};

class PosixNetwork final : public Network {
 public:
  Result<std::unique_ptr<File>> open_socket(SocketKind kind) override {
    int descriptor = -1;
    REX64_TRY(
        create(kind, [&](int family, int type) { return descriptor = socket(family, type, int(kind.protocol)); }));
    return adopt(descriptor);
  }

  Result<std::array<std::unique_ptr<File>, 2>> open_socket_pair(SocketKind kind) override {
    int ends[2];
    REX64_TRY(create(kind, [&](int family, int type) { return socketpair(family, type, int(kind.protocol), ends); }));
    return std::array{adopt(ends[0]), adopt(ends[1])};
  }

  std::vector<NetworkInterface> interfaces() override {
    std::vector<NetworkInterface> result;
    if (struct if_nameindex* const list = if_nameindex()) {
      for (const auto* entry = list; entry->if_index; ++entry) result.push_back({entry->if_index, entry->if_name});
      if_freenameindex(list);
    }
    return result;
  }

 private:
  static Result<> create(SocketKind kind, auto call) {
    const auto family = value_to_host(socket_families, kind.family);
    const auto type = value_to_host(socket_types, kind.type);
    if (!family) return Errno::eafnosupport;
    if (!type) return Errno::esocktnosupport;
    return checked(new_descriptor([&] { return call(*family, *type); }));
  }
};

}  // namespace

std::unique_ptr<Socket> make_socket(PosixFile& file) { return std::make_unique<PosixSocket>(file); }
std::unique_ptr<Network> make_network() { return std::make_unique<PosixNetwork>(); }

}  // namespace rex64::host
