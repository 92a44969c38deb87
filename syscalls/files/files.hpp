// What the rest of the kernel needs from descriptors, paths and files.
#pragma once

#include "syscalls/syscall.hpp"

namespace rex64::sys {

class File;
class FileLayer;

// One per machine.
std::shared_ptr<FileLayer> make_file_layer(Kernel& kernel);

// Before the machine is taken apart: closing a file wakes its waiters, so the kernel must still be whole.
void close_all_files(Kernel& kernel);

std::vector<Syscalls> file_syscalls();

// Wakes the threads whose host descriptors are ready, waiting up to `timeout` (0 to `never`) for one or for an
// outside signal. The scheduler also calls it every few milliseconds with no timeout, so that should be cheap.
void poll_host(Kernel& kernel, Nanoseconds timeout);

// Where Ctrl-C goes: the foreground process group of the host's terminal, if a guest has set one.
std::optional<Pid> foreground_group(Kernel& kernel);

// Gives the first thread its descriptors, root, working folder and umask.
Result<> inherit_files(Task& task);
// For fork and unshare. Sharing is copying the pointer; closing everything is dropping it.
std::shared_ptr<DescriptorTable> copy_descriptors(const DescriptorTable& descriptors);
std::shared_ptr<FsContext> copy_fs(const FsContext& fs);
// The thread's table is its own by now.
void close_on_exec(Task& task);
// After its last thread has dropped its table: for record locks and the controlling terminal.
void release_process_files(Kernel& kernel, Process& process);

// A regular file that is open to be executed. Memory::executable keeps it for /proc/PID/exe.
class ExecutableFile {
 public:
  ExecutableFile(std::shared_ptr<File> file, std::shared_ptr<emu::MemoryObject> contents)
      : file_(std::move(file)), contents_(std::move(contents)) {}

  const std::shared_ptr<File>& file() const { return file_; }
  std::shared_ptr<emu::MemoryObject> contents() const { return contents_; }  // The same for every user of the file.
  std::string path() const;                                                  // Absolute, as the guest sees it.

 private:
  std::shared_ptr<File> file_;
  std::shared_ptr<emu::MemoryObject> contents_;
};

struct ExecutablePath {
  static constexpr i32 working_folder = -100;

  i32 folder = working_folder;
  std::string path;  // When empty, `folder` is the file itself.
  bool follows_link = true;
  bool needs_execute_bit = true;
};
Result<std::shared_ptr<ExecutableFile>> open_executable(Task& task, const ExecutablePath& where);
Result<bool> is_close_on_exec(Task& task, i32 descriptor);

struct MappedFile {
  std::shared_ptr<emu::MemoryObject> object;  // Null for /dev/zero.
  std::string name;
  bool may_write = true;  // Whether a shared mapping may be made writable, now or by mprotect.
};
// Checks the descriptor, its access mode and its seals, as mmap does.
Result<MappedFile> map_descriptor(Task& task, i32 descriptor, bool is_shared, emu::Protection protection);
// For msync. `object` is any region's, so it may be no file at all.
Result<> sync_mapping(emu::MemoryObject& object, emu::Range offsets);

// A pidfd is readable once its process is a zombie or gone; Process::exit_waiters is woken then.
Result<i32> open_pidfd(Task& task, Pid pid, bool is_nonblocking);
struct Pidfd {
  Pid pid = 0;
  bool is_nonblocking = false;
};
Result<Pidfd> find_pidfd(Task& task, i32 descriptor);

}  // namespace rex64::sys
