// Descriptor tables, and the calls that act on a descriptor whatever its file: close, dup, fcntl and ioctl.
#include "syscalls/files/descriptors.hpp"

#include "syscalls/files/calls.hpp"
#include "syscalls/files/layer.hpp"
#include "syscalls/files/memfd.hpp"
#include "syscalls/files/pipe.hpp"

namespace rex64::sys {

i32 DescriptorTable::lowest_free(i32 from) {
  while (find(all_open_below_)) ++all_open_below_;
  i32 number = std::max(from, all_open_below_);
  while (find(number)) ++number;
  return number;
}

DescriptorTable::Slot DescriptorTable::exchange(i32 number, Slot slot) {
  if (number >= end()) {
    slots_.resize(std::size_t(number) + 1);
    charge_.set(slots_.capacity() * sizeof(Slot));
  }
  if (!slot.file) all_open_below_ = std::min(all_open_below_, number);
  Slot previous = std::exchange(slots_[number], std::move(slot));
  while (!slots_.empty() && !slots_.back().file) slots_.pop_back();
  return previous;
}

namespace {

using abi::FcntlCommand;

constexpr u64 most_descriptors = 1 << 20;  // Linux's fs.nr_open.

// Closing any descriptor of a file drops all of the process's record locks on it.
void replace(Task& task, i32 number, DescriptorTable::Slot slot) {
  const auto closed = task.descriptors->exchange(number, std::move(slot)).file;
  if (closed && !closed->has_flag(abi::o_path))
    task.kernel.files().locks.release(closed->id(), LockOwner::of(task.process));
}

SysResult sys_close(Task& task, Fd fd) {
  if (!task.descriptors->find(fd.number)) return Errno::ebadf;
  replace(task, fd.number, {});
  return 0;
}

SysResult sys_close_range(Task& task, u32 first, u32 last, u32 flags) {
  if (first > last || (flags & ~(abi::close_range_unshare | abi::close_range_cloexec))) return Errno::einval;
  if (flags & abi::close_range_unshare) task.descriptors = copy_descriptors(*task.descriptors);
  for (u32 number = first; number <= last && number < u32(task.descriptors->end()); ++number) {
    auto* const slot = task.descriptors->find(i32(number));
    if (!slot) continue;
    if (flags & abi::close_range_cloexec) {
      slot->closes_on_exec = true;
    } else {
      replace(task, i32(number), {});
    }
  }
  return 0;
}

SysResult sys_dup(Task& task, Fd fd) { return add_descriptor(task, REX64_TRY(any_file_of(task, fd)), 0); }

SysResult sys_dup3(Task& task, Fd from, Fd to, u32 flags) {
  if ((flags & ~abi::o_cloexec) || from.number == to.number) return Errno::einval;
  if (u32(to.number) >= descriptor_limit(task)) return Errno::ebadf;
  auto file = REX64_TRY(any_file_of(task, from));
  replace(task, to.number, {std::move(file), flags != 0});
  return to.number;
}

SysResult sys_dup2(Task& task, Fd from, Fd to) {
  if (from.number != to.number) return sys_dup3(task, from, to, 0);
  REX64_TRY(any_file_of(task, from));
  return to.number;
}

Result<> set_status_flags(File& file, u32 flags) {
  const auto handle = file.host_file();
  if (handle && ((file.flags() ^ flags) & abi::o_append)) REX64_TRY(handle->set_append(flags & abi::o_append));
  for (const u32 flag : {abi::o_append, abi::o_nonblock, abi::o_async, abi::o_direct, abi::o_noatime}) {
    file.set_flag(flag, flags & flag);
  }
  return {};
}

SysResult fcntl_on_file(Task& task, File& file, FcntlCommand command, u64 argument) {
  const InOut<abi::FileOwner> owner(task.space(), argument);
  switch (command) {
    case FcntlCommand::setfl:
      return set_status_flags(file, u32(argument));
    case FcntlCommand::getlk:
    case FcntlCommand::setlk:
    case FcntlCommand::setlkw:
    case FcntlCommand::ofd_getlk:
    case FcntlCommand::ofd_setlk:
    case FcntlCommand::ofd_setlkw:
      return control_record_lock(task, file, command, {task.space(), argument});
    case FcntlCommand::setown:
      file.owner = i32(argument) < 0 ? abi::FileOwner{abi::FileOwner::group, i32(-argument)}
                                     : abi::FileOwner{abi::FileOwner::process, i32(argument)};
      return 0;
    case FcntlCommand::getown:
      return file.owner.type == abi::FileOwner::group ? -i64{file.owner.pid} : file.owner.pid;
    case FcntlCommand::setown_ex:
      file.owner = REX64_TRY(owner.load());
      return 0;
    case FcntlCommand::getown_ex:
      return owner.store(file.owner);
    case FcntlCommand::setpipe_sz:
      return set_pipe_size(task, file, u32(argument));
    case FcntlCommand::getpipe_sz:
      return pipe_size(file);
    case FcntlCommand::add_seals:
      return add_seals(file, u32(argument));
    case FcntlCommand::get_seals:
      return seals_of(file);
    default:
      return Errno::einval;
  }
}

SysResult sys_fcntl(Task& task, Fd fd, FcntlCommand command, u64 argument) {
  auto* const slot = task.descriptors->find(fd.number);
  if (!slot) return Errno::ebadf;
  switch (command) {
    case FcntlCommand::dupfd:
    case FcntlCommand::dupfd_cloexec:
      if (u32(argument) >= descriptor_limit(task)) return Errno::einval;
      return add_descriptor(task, slot->file, command == FcntlCommand::dupfd ? 0 : abi::o_cloexec, i32(argument));
    case FcntlCommand::dupfd_query:
      return REX64_TRY(any_file_of(task, {i32(argument)})) == slot->file;
    case FcntlCommand::getfd:
      return slot->closes_on_exec ? abi::fd_cloexec : 0;
    case FcntlCommand::setfd:
      slot->closes_on_exec = argument & abi::fd_cloexec;
      return 0;
    case FcntlCommand::getfl:
      return slot->file->flags();
    default:
      return fcntl_on_file(task, *REX64_TRY(file_of(task, fd)), command, argument);
  }
}

SysResult sys_ioctl(Task& task, Fd fd, abi::Ioctl request, Address argument) {
  File& file = *REX64_TRY(file_of(task, fd));
  const InOut<i32> value(task.space(), argument);
  switch (request) {
    case abi::Ioctl::fioclex:
    case abi::Ioctl::fionclex:
      return sys_fcntl(task, fd, FcntlCommand::setfd, request == abi::Ioctl::fioclex);
    case abi::Ioctl::fionbio:
    case abi::Ioctl::fioasync:
      file.set_flag(request == abi::Ioctl::fionbio ? abi::o_nonblock : abi::o_async, REX64_TRY(value.load()) != 0);
      return 0;
    case abi::Ioctl::fionread:
      return value.store(i32(REX64_TRY(file.readable_bytes())));
    default:
      return file.control(task, request, argument);
  }
}

constexpr Syscall descriptor_rows[] = {
    row<sys_close>(3, "close"),
    row<sys_ioctl>(16, "ioctl").except("Only the requests for descriptors, terminals and reading network interfaces."),
    row<sys_dup>(32, "dup"),
    row<sys_dup2>(33, "dup2"),
    row<sys_fcntl>(72, "fcntl").except("No leases, F_NOTIFY or SIGIO. Only a pipe that a guest made has a size."),
    row<sys_dup3>(292, "dup3"),
    row<sys_close_range>(436, "close_range"),
};

}  // namespace

Syscalls descriptor_calls() { return descriptor_rows; }

Result<std::shared_ptr<File>> any_file_of(Task& task, Fd fd) {
  const auto* const slot = task.descriptors->find(fd.number);
  if (!slot) return Errno::ebadf;
  return slot->file;
}

u64 descriptor_limit(const Task& task) {
  return std::min(task.process.limit(abi::Resource::open_files), most_descriptors);
}

Result<i32> free_descriptor(Task& task, i32 from) {
  const i32 number = task.descriptors->lowest_free(from);
  if (u64(number) >= descriptor_limit(task)) return Errno::emfile;
  return number;
}

Result<i32> add_descriptor(Task& task, std::shared_ptr<File> file, u32 flags, i32 from) {
  const i32 number = REX64_TRY(free_descriptor(task, from));
  task.descriptors->exchange(number, {std::move(file), (flags & abi::o_cloexec) != 0});
  return number;
}

Result<> add_descriptor_pair(Task& task, std::array<std::shared_ptr<File>, 2> files, u32 flags, Out<i32> numbers) {
  const i32 lower = REX64_TRY(free_descriptor(task));
  const i32 higher = REX64_TRY(free_descriptor(task, lower + 1));
  REX64_TRY(numbers.store_all(std::array{lower, higher}));
  for (auto& file : files) REX64_TRY(add_descriptor(task, std::move(file), flags));
  return {};
}

std::shared_ptr<DescriptorTable> copy_descriptors(const DescriptorTable& descriptors) {
  return std::make_shared<DescriptorTable>(descriptors);
}

void close_on_exec(Task& task) {
  for (i32 number = 0; number < task.descriptors->end(); ++number) {
    const auto* const slot = task.descriptors->find(number);
    if (slot && slot->closes_on_exec) replace(task, number, {});
  }
}

Result<bool> is_close_on_exec(Task& task, i32 descriptor) {
  const auto* const slot = task.descriptors->find(descriptor);
  if (!slot) return Errno::ebadf;
  return slot->closes_on_exec;
}

}  // namespace rex64::sys
