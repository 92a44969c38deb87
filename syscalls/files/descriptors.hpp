// A process's table of descriptors.
#pragma once

#include <bit>

#include "syscalls/files/file.hpp"

namespace rex64::sys {

// A descriptor as a syscall's parameter.
struct Fd {
  i32 number = -1;
};

class DescriptorTable {
 public:
  struct Slot {
    std::shared_ptr<File> file{};
    bool closes_on_exec = false;
  };

  explicit DescriptorTable(emu::PhysicalMemory& memory) : charge_(memory) {}

  // Null unless the descriptor is open.
  Slot* find(i32 number) { return u32(number) < slots_.size() && slots_[number].file ? &slots_[number] : nullptr; }
  // Every open descriptor is below this.
  i32 end() const { return i32(slots_.size()); }
  // The size that Linux's table would have, which select looks no further than.
  i32 capacity() const { return i32(std::bit_ceil(std::max(u32(end()), 64U))); }
  i32 lowest_free(i32 from = 0);
  // Returns what was there before.
  Slot exchange(i32 number, Slot slot);

 private:
  Charge charge_;
  std::vector<Slot> slots_;
  i32 all_open_below_ = 0;
};

// The file of a descriptor that can be used for more than naming it, so not one opened with O_PATH.
inline Result<File*> file_of(Task& task, Fd fd) {
  if (task.call.file) return task.call.file.get();
  const auto* const slot = task.descriptors->find(fd.number);
  if (!slot || slot->file->has_flag(abi::o_path)) return Errno::ebadf;
  return slot->file.get();
}
Result<std::shared_ptr<File>> any_file_of(Task& task, Fd fd);

// The file as a Kind, or `otherwise`.
template <class Kind>
Result<Kind*> file_of(Task& task, Fd fd, Errno otherwise) {
  auto* const file = dynamic_cast<Kind*>(REX64_TRY(file_of(task, fd)));
  if (!file) return otherwise;
  return file;
}

u64 descriptor_limit(const Task& task);
// The number that a new descriptor would get, or EMFILE.
Result<i32> free_descriptor(Task& task, i32 from = 0);
// Of `flags`, only O_CLOEXEC counts.
Result<i32> add_descriptor(Task& task, std::shared_ptr<File> file, u32 flags, i32 from = 0);
// As pipe and socketpair do: both or neither.
Result<> add_descriptor_pair(Task& task, std::array<std::shared_ptr<File>, 2> files, u32 flags, Out<i32> numbers);

}  // namespace rex64::sys
