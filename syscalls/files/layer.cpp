// Sets up a machine's files, and gives the first process what rex64 was started with.
#include "syscalls/files/layer.hpp"

#include "syscalls/files/calls.hpp"
#include "syscalls/files/descriptors.hpp"
#include "syscalls/files/host_file.hpp"

namespace rex64::sys {
namespace {

constexpr int standard_streams = 3;

Result<Directory> open_directory(Task& task, const std::string& host_path, std::string path) {
  return Directory{REX64_TRY(file_system(task).open_path(host_path, abi::o_path | abi::o_directory)), std::move(path)};
}

Result<> inherit_directories(Task& task) {
  const Options& options = task.kernel.options();
  FileLayer& layer = task.kernel.files();
  FsContext& fs = *task.fs;

  const std::string root = REX64_TRY(file_system(task).real_path(options.is_confined() ? options.root : "/"));
  fs.root = REX64_TRY(open_directory(task, root, "/"));
  fs.root_id = layer.root_id = REX64_TRY(fs.root.handle->status()).id;
  fs.host_prefix = root == "/" ? "" : root;

  // Unconfined, even a working directory that has been removed, or that no path may reach, is kept.
  const std::string here = file_system(task).real_path(".").value_or("");
  const auto inside = is_within(here, root) ? std::optional(here.substr(fs.host_prefix.size())) : std::nullopt;
  fs.working = fs.root;
  if (inside && is_synthetic(*inside)) {
    if (auto synthetic = resolve_directory(task, *inside)) fs.working = *std::move(synthetic);
  } else if (here != root && (inside || !options.is_confined())) {
    fs.working = open_directory(task, ".", inside.value_or("/.")).value_or(fs.root);
  }

  if (!options.sysroot.empty()) {
    layer.sysroot = REX64_TRY(open_directory(task, options.sysroot, "/"));
    layer.sysroot->origin = Origin::sysroot;
    layer.sysroot_id = REX64_TRY(layer.sysroot->handle->status()).id;
  }
  return {};
}

}  // namespace

std::shared_ptr<FileLayer> make_file_layer(Kernel& kernel) { return std::make_shared<FileLayer>(kernel); }

void close_all_files(Kernel& kernel) {
  for (const auto& [pid, process] : kernel.processes()) {
    for (const Pid tid : process.threads) {
      Task& task = *kernel.find_task(tid);
      task.descriptors.reset();
      task.call.file.reset();
      if (task.memory) task.memory->executable.reset();
    }
  }
  kernel.files().unix_namespace.drop_all_tokens();
}

std::vector<Syscalls> file_syscalls() {
  return {attribute_calls(), copy_calls(), descriptor_calls(), directory_calls(), epoll_calls(), event_calls(),
          io_calls(),        lock_calls(), memfd_calls(),      message_calls(),   name_calls(),  open_calls(),
          pipe_calls(),      poll_calls(), socket_calls(),     status_calls()};
}

void poll_host(Kernel& kernel, Nanoseconds timeout) { kernel.files().host_watcher.poll(kernel, timeout); }

std::optional<Pid> foreground_group(Kernel& kernel) { return kernel.files().terminals.host_foreground(); }

Result<> inherit_files(Task& task) {
  task.descriptors = std::make_shared<DescriptorTable>(task.kernel.memory());
  task.fs = std::make_shared<FsContext>();
  task.fs->creation_mask = file_system(task).creation_mask();
  task.kernel.files().terminals.attach_host_terminal(task.process.session);
  REX64_TRY(inherit_directories(task));
  for (host::InheritedFile& inherited : file_system(task).inherit()) {
    if (task.kernel.options().is_confined() && inherited.number >= standard_streams) continue;
    const auto file = REX64_TRY(adopt_outside_file(task, std::move(inherited.file), inherited.flags));
    file->is_output = true;
    task.descriptors->exchange(inherited.number, {file});
  }
  return {};
}

std::shared_ptr<FsContext> copy_fs(const FsContext& fs) { return std::make_shared<FsContext>(fs); }

void release_process_files(Kernel& kernel, Process& process) {
  kernel.files().locks.release_everywhere(LockOwner::of(process));
  if (process.pid == process.session) kernel.files().terminals.end_session(process.session);
}

}  // namespace rex64::sys
