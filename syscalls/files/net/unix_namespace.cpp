// Translates the names of Unix sockets, and keeps the files that are on their way through them.
#include "syscalls/files/net/unix_namespace.hpp"

#include <fmt/core.h>

#include "syscalls/files/layer.hpp"
#include "syscalls/files/open.hpp"

namespace rex64::sys {
namespace {

bool is_abstract(const std::string& name) { return name.starts_with('\0'); }

// A socket's address is a whole path, so this is checked to lead to the directory that our own walk has found.
Result<std::string> path_on_host(Task& task, const Target& target) {
  if (target.file || target.node || !target.directory.handle || target.directory.origin == Origin::sysroot) {
    return Errno::eacces;
  }
  const std::string directory = task.fs->host_prefix + REX64_TRY(current_path(task, target.directory));
  const auto reached = REX64_TRY(file_system(task).open_path(directory, abi::o_path | abi::o_directory));
  if (REX64_TRY(reached->status()).id != REX64_TRY(target.directory.handle->status()).id) return Errno::enoent;
  return join(directory, target.name);
}

// A socket's file is still found after it has been renamed.
std::string key_of(const host::FileStatus& file) { return fmt::format("//{}:{}", file.id.device, file.id.inode); }

}  // namespace

abi::Ucred credentials_of(const Task& task) {
  return {task.process.pid, task.credentials->user.effective, task.credentials->group.effective};
}

bool UnixNamespace::is_isolated() const { return kernel_.options().is_confined() || !kernel_.options().network; }

// Abstract names are the whole host's, so an isolated machine has a corner of its own.
std::string UnixNamespace::abstract_name_on_host(const std::string& name) {
  if (!is_isolated()) return name;
  if (abstract_prefix_.empty()) {
    u64 random = 0;
    kernel_.host().fill_unique(bytes_of(random));
    abstract_prefix_ = '\0' + fmt::format("rex64-{:016x}", random);
  }
  const bool fits = abstract_prefix_.size() + name.size() <= abi::unix_path_max;
  return abstract_prefix_ + (fits ? name : std::to_string(std::hash<std::string>{}(name)));
}

std::shared_ptr<Binding> UnixNamespace::find(const std::string& key) const {
  const auto found = bindings_.find(key);
  return found == bindings_.end() ? nullptr : found->second.lock();
}

Result<std::shared_ptr<Binding>> UnixNamespace::bind(Task& task, host::Socket& socket, std::string name) {
  if (name.empty() && is_isolated()) name = '\0' + fmt::format("{:05x}", ++automatic_names_);
  std::string key;
  if (name.empty() || is_abstract(name)) {
    key = abstract_name_on_host(name);
    REX64_TRY(socket.bind({abi::af_unix, key}));
  } else {
    const Target target = REX64_TRY(resolve(task, working_directory, name, Last::entry));
    if (target.status(task)) return Errno::eaddrinuse;
    const std::string path = REX64_TRY(path_on_host(task, target));
    REX64_TRY(socket.bind({abi::af_unix, path}));
    std::ignore = file_system(task).set_mode(REX64_TRY(target.entry()), creation_mode(task, 0777));
    key = key_of(REX64_TRY(target.status(task)));
  }
  if (bindings_.size() > 2 * size_after_sweep_) {
    std::erase_if(bindings_, [](const auto& entry) { return entry.second.expired(); });
    size_after_sweep_ = bindings_.size();
  }
  const std::string reported = REX64_TRY(socket.local_address()).data;
  auto binding = std::make_shared<Binding>(Binding{name.empty() ? reported : name, credentials_of(task)});
  bindings_[key] = bindings_[reported] = binding;
  return binding;
}

Result<UnixNamespace::Route> UnixNamespace::route_to(Task& task, const std::string& name) {
  if (name.empty()) return Errno::einval;
  Route route{{abi::af_unix}, nullptr};
  if (is_abstract(name)) {
    route.address.data = abstract_name_on_host(name);
    route.binding = find(route.address.data);
  } else {
    const Target target = REX64_TRY(resolve(task, working_directory, name, Last::follow));
    const host::FileStatus status = REX64_TRY(target.status(task));
    if (status.type() != abi::s_ifsock) return Errno::econnrefused;
    route.address.data = REX64_TRY(path_on_host(task, target));
    route.binding = find(key_of(status));
  }
  if (!route.binding && !kernel_.options().network) return Errno::econnrefused;
  return route;
}

host::SocketAddress UnixNamespace::as_guest_sees(const Task& task, host::SocketAddress address) const {
  if (address.family != abi::af_unix || address.data.empty()) return address;
  if (const auto binding = find(address.data)) return {abi::af_unix, binding->name};
  const std::string& prefix = is_abstract(address.data) ? abstract_prefix_ : task.fs->host_prefix;
  if (address.data.starts_with(prefix)) address.data.erase(0, prefix.size());
  return address;
}

Result<std::unique_ptr<host::File>> UnixNamespace::issue_token(std::shared_ptr<File> file) {
  auto ends = REX64_TRY(kernel_.host().network().open_socket_pair({abi::af_unix, abi::sock_stream}));
  const host::FileId id = REX64_TRY(ends[0]->status()).id;
  in_flight_[id] = {std::move(file), std::move(ends[1])};
  return std::move(ends[0]);
}

std::shared_ptr<File> UnixNamespace::redeem(host::File& token) const {
  const auto found = in_flight_.find(token.status().value_or(host::FileStatus{}).id);
  return found == in_flight_.end() ? nullptr : found->second.file;
}

void UnixNamespace::drop_spent_tokens() {
  std::vector<InFlight> spent;  // Closing one of these may come back here.
  for (auto entry = in_flight_.begin(); entry != in_flight_.end();) {
    const bool is_spent = entry->second.other_end->ready(abi::pollin) != 0;
    if (is_spent) spent.push_back(std::move(entry->second));
    entry = is_spent ? in_flight_.erase(entry) : std::next(entry);
  }
}

void UnixNamespace::drop_all_tokens() { std::exchange(in_flight_, {}).clear(); }

}  // namespace rex64::sys
