// The tables behind socket addresses and options.
#include "host/posix/socket_values.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/un.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace rex64::host {
namespace {

constexpr ValuePair family_pairs[] = {
    {af_unspec, AF_UNSPEC},   {af_unix, AF_UNIX}, {af_inet, AF_INET}, {af_inet6, AF_INET6},
#ifdef REX64_LINUX_HOST
    {af_netlink, AF_NETLINK},
#endif
};

constexpr ValuePair type_pairs[] = {
    {sock_stream, SOCK_STREAM}, {sock_dgram, SOCK_DGRAM}, {sock_raw, SOCK_RAW}, {sock_seqpacket, SOCK_SEQPACKET}};

constexpr ValuePair message_flag_pairs[] = {
    {msg_oob, MSG_OOB},           {msg_peek, MSG_PEEK},   {msg_dontroute, MSG_DONTROUTE},
    {msg_ctrunc, MSG_CTRUNC},     {msg_trunc, MSG_TRUNC}, {msg_eor, MSG_EOR},
#ifdef REX64_LINUX_HOST
    {msg_errqueue, MSG_ERRQUEUE}, {msg_more, MSG_MORE},
#endif
};

constexpr ValuePair socket_options[] = {
    {1, SO_DEBUG},        {2, SO_REUSEADDR},    {3, SO_TYPE},          {4, SO_ERROR},      {5, SO_DONTROUTE},
    {6, SO_BROADCAST},    {7, SO_SNDBUF},       {8, SO_RCVBUF},        {9, SO_KEEPALIVE},  {10, SO_OOBINLINE},
    {13, SO_LINGER},      {15, SO_REUSEPORT},   {18, SO_RCVLOWAT},     {19, SO_SNDLOWAT},  {30, SO_ACCEPTCONN},
#ifdef REX64_LINUX_HOST
    {12, SO_PRIORITY},    {16, SO_PASSCRED},    {25, SO_BINDTODEVICE}, {29, SO_TIMESTAMP}, {32, SO_SNDBUFFORCE},
    {33, SO_RCVBUFFORCE}, {35, SO_TIMESTAMPNS}, {36, SO_MARK},         {38, SO_PROTOCOL},  {42, SO_PEEK_OFF},
#endif
};

constexpr ValuePair tcp_options[] = {
    {1, TCP_NODELAY},       {2, TCP_MAXSEG},    {5, TCP_KEEPINTVL},      {6, TCP_KEEPCNT},
#ifdef TCP_KEEPIDLE
    {4, TCP_KEEPIDLE},
#endif
#ifdef REX64_LINUX_HOST
    {3, TCP_CORK},          {7, TCP_SYNCNT},    {8, TCP_LINGER2},        {9, TCP_DEFER_ACCEPT},
    {10, TCP_WINDOW_CLAMP}, {11, TCP_INFO},     {12, TCP_QUICKACK},      {13, TCP_CONGESTION},
    {18, TCP_USER_TIMEOUT}, {23, TCP_FASTOPEN}, {25, TCP_NOTSENT_LOWAT},
#endif
};

constexpr ValuePair ip_options[] = {
    {1, IP_TOS},
    {2, IP_TTL},
    {3, IP_HDRINCL},
    {4, IP_OPTIONS},
    {32, IP_MULTICAST_IF},
    {33, IP_MULTICAST_TTL},
    {34, IP_MULTICAST_LOOP},
    {35, IP_ADD_MEMBERSHIP},
    {36, IP_DROP_MEMBERSHIP},
#ifdef REX64_LINUX_HOST
    {8, IP_PKTINFO},
    {10, IP_MTU_DISCOVER},
    {11, IP_RECVERR},
    {12, IP_RECVTTL},
    {13, IP_RECVTOS},
    {14, IP_MTU},
    {15, IP_FREEBIND},
    {24, IP_BIND_ADDRESS_NO_PORT},
    {39, IP_ADD_SOURCE_MEMBERSHIP},
    {40, IP_DROP_SOURCE_MEMBERSHIP},
    {49, IP_MULTICAST_ALL},
#endif
};

constexpr ValuePair ipv6_options[] = {
    {16, IPV6_UNICAST_HOPS}, {17, IPV6_MULTICAST_IF}, {18, IPV6_MULTICAST_HOPS}, {19, IPV6_MULTICAST_LOOP},
    {20, IPV6_JOIN_GROUP},   {21, IPV6_LEAVE_GROUP},  {26, IPV6_V6ONLY},         {67, IPV6_TCLASS},
#ifdef REX64_LINUX_HOST
    {23, IPV6_MTU_DISCOVER}, {24, IPV6_MTU},          {25, IPV6_RECVERR},        {29, IPV6_MULTICAST_ALL},
    {49, IPV6_RECVPKTINFO},  {51, IPV6_RECVHOPLIMIT}, {62, IPV6_DONTFRAG},       {66, IPV6_RECVTCLASS},
#endif
};

struct Level {
  u32 guest;
  int host;
  Translation options;
};

constexpr Level levels[] = {{sol_socket, SOL_SOCKET, socket_options},
                            {sol_tcp, IPPROTO_TCP, tcp_options},
                            {sol_ip, IPPROTO_IP, ip_options},
                            {sol_ipv6, IPPROTO_IPV6, ipv6_options}};

// Addresses differ between hosts only in the two bytes before this.
constexpr std::size_t data_offset = offsetof(sockaddr, sa_data);

}  // namespace

const Translation socket_families = family_pairs, socket_types = type_pairs, message_flags = message_flag_pairs;

Result<HostAddress> address_to_host(const SocketAddress& address) {
  const auto family = value_to_host(socket_families, address.family);
  if (!family) return Errno::eafnosupport;
  const std::size_t largest = address.family == af_unix ? sizeof(sockaddr_un) : sizeof(sockaddr_storage);
  if (data_offset + address.data.size() > largest) return Errno::enametoolong;
  HostAddress result{.size = socklen_t(data_offset + address.data.size())};
  result.storage.ss_family = sa_family_t(*family);
  std::memcpy(reinterpret_cast<char*>(&result.storage) + data_offset, address.data.data(), address.data.size());
  return result;
}

SocketAddress address_to_guest(const HostAddress& address) {
  const std::size_t size = std::clamp<std::size_t>(address.size, data_offset, sizeof address.storage) - data_offset;
  SocketAddress result{u16(value_to_guest(socket_families, address.storage.ss_family).value_or(af_unspec)),
                       std::string(reinterpret_cast<const char*>(&address.storage) + data_offset, size)};
  const bool is_path = result.family == af_unix && size > 0 && result.data[0] != '\0';
  if (is_path) result.data.resize(std::strlen(result.data.c_str()));
  return result;
}

Result<HostOption> option_to_host(u32 level, u32 name) {
  for (const Level& known : levels) {
    if (known.guest != level) continue;
    if (const auto host_name = value_to_host(known.options, name)) return HostOption{known.host, *host_name};
  }
  return Errno::enoprotoopt;
}

}  // namespace rex64::host
