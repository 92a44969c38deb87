// What a guest can ask about the host's network interfaces. It can change nothing.
#include "syscalls/files/net/socket_file.hpp"
#include "syscalls/kernel.hpp"

namespace rex64::sys {
namespace {

using abi::InterfaceRequest;
using abi::Ioctl;

std::vector<InterfaceRequest> all_interfaces(Task& task) {
  std::vector<InterfaceRequest> requests;
  if (!task.kernel.options().network) return requests;
  for (const auto& [index, name] : task.kernel.host().network().interfaces()) {
    requests.push_back({.index = index});
    name.copy(requests.back().name.data(), requests.back().name.size() - 1);
  }
  return requests;
}

SysResult look_up(Task& task, bool by_name, InOut<InterfaceRequest> pointer) {
  InterfaceRequest wanted = REX64_TRY(pointer.load());
  wanted.name.back() = '\0';
  for (const InterfaceRequest& found : all_interfaces(task)) {
    const bool matches =
        by_name ? std::string_view(found.name.data()) == wanted.name.data() : found.index == wanted.index;
    if (matches) return pointer.store(found);
  }
  return Errno::enodev;
}

// Those that have an IPv4 address. Without a buffer, it tells how large one must be.
SysResult list_addresses(Task& task, host::Socket& socket, InOut<abi::InterfaceList> pointer) {
  abi::InterfaceList list = REX64_TRY(pointer.load());
  const Out<InterfaceRequest> requests(task.space(), list.requests);
  u32 count = 0;
  for (InterfaceRequest& request : all_interfaces(task)) {
    if (requests && count == list.size / sizeof request) break;
    if (!socket.query_interface(u32(Ioctl::siocgifaddr), bytes_of(request))) continue;
    if (requests) REX64_TRY(requests[count].store(request));
    ++count;
  }
  list.size = count * sizeof(InterfaceRequest);
  return pointer.store(list);
}

SysResult query(Task& task, host::Socket& socket, Ioctl request, InOut<InterfaceRequest> pointer) {
  InterfaceRequest answer = REX64_TRY(pointer.load());
  if (!task.kernel.options().network) return Errno::enodev;
  REX64_TRY(socket.query_interface(u32(request), bytes_of(answer)));
  return pointer.store(answer);
}

}  // namespace

SysResult control_interfaces(Task& task, host::Socket& socket, Ioctl request, u64 argument) {
  switch (request) {
    case Ioctl::siocgifname:
    case Ioctl::siocgifindex:
      return look_up(task, request == Ioctl::siocgifindex, {task.space(), argument});
    case Ioctl::siocgifconf:
      return list_addresses(task, socket, {task.space(), argument});
    case Ioctl::siocgifflags:
    case Ioctl::siocgifaddr:
    case Ioctl::siocgifdstaddr:
    case Ioctl::siocgifbrdaddr:
    case Ioctl::siocgifnetmask:
    case Ioctl::siocgifmtu:
    case Ioctl::siocgifhwaddr:
      return query(task, socket, request, {task.space(), argument});
    default:
      return Errno::enotty;
  }
}

}  // namespace rex64::sys
