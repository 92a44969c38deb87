// What all kinds of file have in common.
#include "syscalls/files/file.hpp"

#include "host/poller.hpp"
#include "syscalls/files/layer.hpp"
#include "syscalls/signal/signals.hpp"

namespace rex64::sys {

File::File(Kernel& kernel, u32 flags, const host::FileStatus& status, std::string name)
    : kernel_(kernel),
      charge_(kernel.memory(), typical_size),
      flags_(flags & ~(abi::o_creat | abi::o_excl | abi::o_noctty | abi::o_trunc | abi::o_cloexec)),
      status_(status),
      name_(std::move(name)),
      serial_(kernel.files().next_serial()) {}

File::~File() { kernel_.files().locks.release(id(), LockOwner::of(*this)); }

SysResult File::block(Task& task, u32 event) {
  if (has_flag(abi::o_nonblock)) return Errno::eagain;
  return task.park(OnSignal::restart_if_asked, watch(task, event));
}

SysResult wait_for(Task& task, File& file, u32 event) {
  const SysResult result = file.block(task, event);
  if (result.is_parked()) task.call.file = file.shared_from_this();
  return result;
}

host::FileTime file_time_now(Task& task) {
  const auto now = abi::Timespec::from(task.kernel.realtime());
  return {now.seconds, now.fraction};
}

host::FileStatus make_status(Task& task, u32 mode) {
  const host::FileTime time = file_time_now(task);
  return {.id = {FileLayer::anonymous_device, task.kernel.files().next_serial()},
          .mode = mode,
          .user = task.credentials->user.filesystem,
          .group = task.credentials->group.filesystem,
          .accessed = time,
          .modified = time,
          .changed = time};
}

Result<u64> seek_within(u64 position, u64 size, i64 offset, u32 whence) {
  if (whence == abi::seek_data || whence == abi::seek_hole) {
    if (u64(offset) >= size) return Errno::enxio;
    return whence == abi::seek_data ? u64(offset) : size;
  }
  const u64 target = u64(offset) + (whence == abi::seek_cur ? position : whence == abi::seek_end ? size : 0);
  if (target > abi::largest_offset) return Errno::einval;
  return target;
}

Result<> check_file_size(Task& task, u64 size) {
  if (size <= task.process.limit(abi::Resource::file_size)) return {};
  raise_signal(task, abi::sigxfsz);
  return Errno::efbig;
}

Result<> limit_file_size(Task& task, Buffer& buffer, u64 position) {
  if (buffer.remaining() == 0) return {};
  REX64_TRY(check_file_size(task, position + 1));
  buffer.limit(task.process.limit(abi::Resource::file_size) - position);
  return {};
}

void probe_all(Task& task, std::span<Probe> probes) {
  std::vector<host::PollRequest> requests;
  std::vector<Probe*> asked;
  for (Probe& probe : probes) {
    if (const auto handle = probe.file->host_file()) {
      requests.push_back({handle.get(), probe.events});
      asked.push_back(&probe);
    } else {
      probe.ready = probe.file->ready(task) & (probe.events | abi::poll_always);
    }
  }
  task.kernel.host().poller().wait(requests, std::chrono::nanoseconds::zero());
  for (std::size_t i = 0; i < asked.size(); ++i) asked[i]->ready = requests[i].ready;
}

}  // namespace rex64::sys
