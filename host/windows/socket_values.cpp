// The tables behind socket addresses and options.
#include "host/windows/socket_values.hpp"

#include <ws2tcpip.h>

#include <cstring>

namespace rex64::host {
namespace {

constexpr ValuePair family_pairs[] = {{af_unspec, AF_UNSPEC}, {af_inet, AF_INET}, {af_inet6, AF_INET6}};
constexpr ValuePair type_pairs[] = {{sock_stream, SOCK_STREAM}, {sock_dgram, SOCK_DGRAM}, {sock_raw, SOCK_RAW}};
constexpr ValuePair message_flag_pairs[] = {{msg_oob, MSG_OOB}, {msg_peek, MSG_PEEK}, {msg_dontroute, MSG_DONTROUTE}};

constexpr int keep_idle = 3, keep_count = 16, keep_interval = 17;  // Newer than MinGW's headers.

constexpr ValuePair socket_options[] = {{5, SO_DONTROUTE},    {6, SO_BROADCAST},  {7, SO_SNDBUF},
                                        {8, SO_RCVBUF},       {9, SO_KEEPALIVE},  {10, SO_OOBINLINE},
                                        {13, u16(SO_LINGER)}, {30, SO_ACCEPTCONN}};
constexpr ValuePair tcp_options[] = {{1, TCP_NODELAY}, {4, keep_idle}, {5, keep_interval}, {6, keep_count}};
constexpr ValuePair ip_options[] = {{1, IP_TOS},
                                    {2, IP_TTL},
                                    {3, IP_HDRINCL},
                                    {32, IP_MULTICAST_IF},
                                    {33, IP_MULTICAST_TTL},
                                    {34, IP_MULTICAST_LOOP},
                                    {35, IP_ADD_MEMBERSHIP},
                                    {36, IP_DROP_MEMBERSHIP}};
constexpr ValuePair ipv6_options[] = {{16, IPV6_UNICAST_HOPS},   {17, IPV6_MULTICAST_IF}, {18, IPV6_MULTICAST_HOPS},
                                      {19, IPV6_MULTICAST_LOOP}, {20, IPV6_JOIN_GROUP},   {21, IPV6_LEAVE_GROUP},
                                      {26, IPV6_V6ONLY}};

struct HostOption {
  int level;
  int name;

  bool is_linger() const { return level == SOL_SOCKET && name == SO_LINGER; }  // Two ints on Linux, two shorts here.
};

Result<HostOption> option_to_host(u32 level, u32 name) {
  constexpr struct {
    u32 guest;
    int host;
    Translation options;
  } levels[] = {{sol_socket, SOL_SOCKET, socket_options},
                {sol_tcp, IPPROTO_TCP, tcp_options},
                {sol_ip, IPPROTO_IP, ip_options},
                {sol_ipv6, IPPROTO_IPV6, ipv6_options}};
  for (const auto& known : levels) {
    const auto host_name = value_to_host(known.options, name);
    if (known.guest == level && host_name) return HostOption{known.host, *host_name};
  }
  return Errno::enoprotoopt;
}

// Addresses differ from Linux's only in the two bytes before this.
constexpr std::size_t data_offset = offsetof(sockaddr, sa_data);

std::size_t data_size(u32 family) {
  return (family == af_inet6 ? sizeof(sockaddr_in6) : sizeof(sockaddr_in)) - data_offset;
}

}  // namespace

const Translation socket_families = family_pairs, socket_types = type_pairs, message_flags = message_flag_pairs;

Result<HostAddress> address_to_host(const SocketAddress& address) {
  const auto family = value_to_host(socket_families, address.family);
  if (!family) return Errno::eafnosupport;
  const std::size_t size = data_size(address.family);
  const std::size_t least = address.family == af_unspec ? 0 : address.family == af_inet6 ? size - sizeof(ULONG) : size;
  if (address.data.size() < least) return Errno::einval;
  HostAddress result{.size = int(data_offset + size)};
  result.storage.ss_family = ADDRESS_FAMILY(*family);
  if (address.family != af_unspec) address.data.copy(reinterpret_cast<char*>(&result.storage) + data_offset, size);
  return result;
}

SocketAddress address_to_guest(const HostAddress& address) {
  const u32 family = value_to_guest(socket_families, address.storage.ss_family).value_or(af_unspec);
  return {u16(family), {reinterpret_cast<const char*>(&address.storage) + data_offset, data_size(family)}};
}

SocketAddress any_address(u32 family) { return {u16(family), std::string(data_size(family), '\0')}; }

Result<std::string> get_socket_option(SOCKET socket, u32 level, u32 name) {
  const HostOption host = REX64_TRY(option_to_host(level, name));
  i32 value = 0;  // Some answers fill only its first byte.
  int size = sizeof value;
  REX64_TRY(checked(getsockopt(socket, host.level, host.name, reinterpret_cast<char*>(&value), &size) == 0));
  return host.is_linger() ? integer_option(LOWORD(value)) + integer_option(HIWORD(value)) : integer_option(value);
}

Result<> set_socket_option(SOCKET socket, u32 level, u32 name, std::string value) {
  const HostOption host = REX64_TRY(option_to_host(level, name));
  if (level == sol_ip && value.size() == 1) value.resize(sizeof(i32));
  if (value.size() < (host.is_linger() ? 2 : 1) * sizeof(i32)) return Errno::einval;
  if (host.is_linger()) value = value.substr(0, sizeof(u_short)) + value.substr(sizeof(i32), sizeof(u_short));
  return checked(setsockopt(socket, host.level, host.name, value.data(), int(value.size())) == 0);
}

}  // namespace rex64::host
