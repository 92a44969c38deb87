// What all of a machine's files share.
#pragma once

#include "host/file_system.hpp"
#include "syscalls/files/host_watcher.hpp"
#include "syscalls/files/locks.hpp"
#include "syscalls/files/net/unix_namespace.hpp"
#include "syscalls/files/page_cache.hpp"
#include "syscalls/files/path.hpp"
#include "syscalls/files/terminal/terminals.hpp"
#include "syscalls/kernel.hpp"

namespace rex64::sys {

class FileLayer {
 public:
  // Devices for the files that exist only in the emulator, beyond the numbers that a host gives out.
  static constexpr u64 anonymous_device = abi::device_number(0, 0xffff0);
  static constexpr u64 synthetic_device = abi::device_number(0, 0xffff1);

  explicit FileLayer(Kernel& kernel) : locks(kernel), page_cache(kernel), terminals(kernel), unix_namespace(kernel) {}

  u64 next_serial() { return ++last_serial_; }

  HostWatcher host_watcher;
  LockTable locks;
  PageCache page_cache;
  Terminals terminals;
  UnixNamespace unix_namespace;

  host::FileId root_id{};  // Of the machine's root, which chroot does not change.
  std::optional<Directory> sysroot;
  host::FileId sysroot_id{};
  WaitQueue fifo_openers;
  u64 bytes_output = 0;
  std::vector<std::span<u8>> views;  // Storage for Buffer::view(), so that a transfer allocates nothing.

 private:
  u64 last_serial_ = 0;
};

inline host::FileSystem& file_system(const Task& task) { return task.kernel.host().file_system(); }

}  // namespace rex64::sys
