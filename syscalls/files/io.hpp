// The rules that all transfers share: blocking, partial counts and SIGPIPE.
#pragma once

#include "syscalls/files/descriptors.hpp"

namespace rex64::sys {

Result<File*> readable_file(Task& task, Fd fd);
Result<File*> writable_file(Task& task, Fd fd);

// What a call returns after a transfer. While it waits for `event`, Call::progress holds the bytes moved so far.
// `may_wait` is false for flags such as MSG_DONTWAIT.
SysResult finish_transfer(Task& task, File& file, const Buffer& buffer, Result<> result, u32 event, bool may_wait);

SysResult read_from(Task& task, File& file, Buffer buffer, Offset offset = {}, bool may_wait = true);
SysResult write_to(Task& task, File& file, Buffer buffer, Offset offset = {}, bool may_wait = true);

}  // namespace rex64::sys
