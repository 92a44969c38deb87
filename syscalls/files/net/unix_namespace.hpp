// What the host cannot know about guests' Unix sockets: the names that they gave, who they are, and the files they
// send.
#pragma once

#include <deque>
#include <map>

#include "syscalls/abi/socket.hpp"
#include "syscalls/files/file.hpp"

namespace rex64::sys {

// A name that a guest has bound. The sockets that can report it keep it alive.
struct Binding {
  std::string name;
  abi::Ucred owner;
  std::deque<abi::Ucred> callers{};  // The guests that wait to be accepted.
};

class UnixNamespace {
 public:
  explicit UnixNamespace(Kernel& kernel) : kernel_(kernel) {}

  Result<std::shared_ptr<Binding>> bind(Task& task, host::Socket& socket, std::string name);

  struct Route {
    host::SocketAddress address;
    std::shared_ptr<Binding> binding;  // Null if no guest has bound it.
  };
  Result<Route> route_to(Task& task, const std::string& name);
  host::SocketAddress as_guest_sees(const Task& task, host::SocketAddress address) const;

  // Between guests, a file stays here and a token travels in its place.
  Result<std::unique_ptr<host::File>> issue_token(std::shared_ptr<File> file);
  std::shared_ptr<File> redeem(host::File& token) const;
  // Lets go of the files whose tokens have all been closed, by their receiver or with the socket that held them.
  void drop_spent_tokens();
  void drop_all_tokens();

 private:
  struct InFlight {
    std::shared_ptr<File> file;
    std::unique_ptr<host::File> other_end;  // Of the token, which is a socket: it hangs up when the token is gone.
  };

  bool is_isolated() const;
  std::string abstract_name_on_host(const std::string& name);
  std::shared_ptr<Binding> find(const std::string& key) const;

  Kernel& kernel_;
  std::string abstract_prefix_;
  u32 automatic_names_ = 0;
  std::map<std::string, std::weak_ptr<Binding>> bindings_;  // By the host's name, and by inode.
  std::size_t size_after_sweep_ = 0;
  std::map<host::FileId, InFlight> in_flight_;  // By token.
};

abi::Ucred credentials_of(const Task& task);

}  // namespace rex64::sys
