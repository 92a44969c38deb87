// memfd_create: a file made of the machine's own frames.
#include "syscalls/files/memfd.hpp"

#include "syscalls/files/calls.hpp"
#include "syscalls/files/descriptors.hpp"
#include "syscalls/files/page_cache.hpp"

namespace rex64::sys {
namespace {

constexpr u32 write_seals = abi::seal_write | abi::seal_future_write;

struct Memfd final : FileContents {
  Memfd(Kernel& kernel, const host::FileStatus& first_status, u32 first_seals)
      : FileContents(kernel, first_status.id, 0), status(first_status), seals(first_seals) {}

  host::FileStatus status;
  u32 seals;
};

class MemfdFile final : public File {
 public:
  MemfdFile(Kernel& kernel, std::shared_ptr<Memfd> memory, u32 flags, std::string name)
      : File(kernel, flags, memory->status, std::move(name)), memory_(std::move(memory)) {}

  Memfd& memory() const { return *memory_; }

  Result<> read(Task&, Buffer& buffer, Offset offset) override {
    u64& position = offset ? *offset : position_;
    std::array<u8, emu::page_size> page;
    while (const u64 size =
               memory_->read(position, std::span(page).first(std::min(emu::page_size, buffer.remaining())))) {
      REX64_TRY(buffer.put(std::span(page).first(size)));
      position += size;
    }
    return {};
  }

  Result<> write(Task& task, Buffer& buffer, Offset offset) override {
    if (memory_->seals & write_seals) return Errno::eperm;
    u64& position = offset ? *offset : position_;
    if (has_flag(abi::o_append)) position = memory_->size();
    REX64_TRY(limit_file_size(task, buffer, position));
    if (position + buffer.remaining() > abi::largest_offset) return Errno::einval;
    std::array<u8, emu::page_size> page;
    while (const u64 size = std::min(emu::page_size, buffer.remaining())) {
      if (position + size > memory_->size()) REX64_TRY(truncate(position + size));
      REX64_TRY(buffer.take(std::span(page).first(size)));
      position += memory_->write(position, std::span(page).first(size));
    }
    return {};
  }

  bool supports_epoll() const override { return false; }
  bool is_seekable() const override { return true; }
  Result<u64> seek(i64 offset, u32 whence) override {
    return position_ = REX64_TRY(seek_within(position_, memory_->size(), offset, whence));
  }
  Result<> sync(bool) override { return {}; }
  Result<u64> readable_bytes() override { return std::max(memory_->size(), position_) - position_; }

  Result<> truncate(u64 size) override {
    if (size != memory_->size() && (memory_->seals & (size < memory_->size() ? abi::seal_shrink : abi::seal_grow))) {
      return Errno::eperm;
    }
    memory_->set_size(size);
    return {};
  }

  Result<> allocate(u32 mode, u64 offset, u64 size) override {
    if (mode == 0) return truncate(std::max(memory_->size(), offset + size));
    if (mode == abi::falloc_keep_size) return {};
    if (mode != (abi::falloc_keep_size | abi::falloc_punch_hole)) return Errno::eopnotsupp;
    if (memory_->seals & write_seals) return Errno::eperm;
    static constexpr std::array<u8, emu::page_size> zeroes{};
    const u64 end = offset + size;
    const u64 head_end = std::min(emu::page_ceiling(offset), end);
    const u64 tail_start = std::max(emu::page_floor(end), head_end);
    memory_->write(offset, std::span(zeroes).first(head_end - offset));
    memory_->punch_hole({head_end, tail_start});
    memory_->write(tail_start, std::span(zeroes).first(end - tail_start));
    return {};
  }

  host::FileStatus& own_status() override {
    memory_->status.size = memory_->size();
    memory_->status.blocks = memory_->resident_bytes() / 512;
    return memory_->status;
  }

  Result<MappedFile> map(bool is_shared, emu::Protection protection) override {
    const bool is_sealed = memory_->seals & write_seals;
    if (is_shared && protection.write && is_sealed) return Errno::eperm;
    return MappedFile{memory_, name(), is_writable() && !is_sealed};
  }

  Result<std::shared_ptr<File>> reopen(Task&, u32 flags) override {
    if (flags & abi::o_trunc) REX64_TRY(truncate(0));
    return std::make_shared<MemfdFile>(kernel_, memory_, flags, name());
  }

 private:
  std::shared_ptr<Memfd> memory_;
  u64 position_ = 0;
};

SysResult sys_memfd_create(Task& task, InString name, u32 flags) {
  constexpr u64 longest_name = 249;
  if (flags & ~(abi::mfd_cloexec | abi::mfd_allow_sealing | abi::mfd_noexec_seal | abi::mfd_exec)) return Errno::einval;
  const auto text = name.load(longest_name + 1);
  if (!text) return text.failed_with(Errno::enametoolong) ? Errno::einval : text.error();
  const bool is_data = flags & abi::mfd_noexec_seal;
  host::FileStatus status = make_status(task, abi::s_ifreg | (is_data ? 0666 : 0777));
  status.links = 0;
  const u32 seals = is_data ? abi::seal_exec : flags & abi::mfd_allow_sealing ? 0 : abi::seal_seal;
  const auto file = std::make_shared<MemfdFile>(task.kernel, std::make_shared<Memfd>(task.kernel, status, seals),
                                                abi::o_rdwr | abi::o_largefile, "/memfd:" + *text + " (deleted)");
  return add_descriptor(task, file, flags & abi::mfd_cloexec ? abi::o_cloexec : 0);
}

constexpr Syscall memfd_rows[] = {row<sys_memfd_create>(319, "memfd_create").except("No huge pages.")};

}  // namespace

Syscalls memfd_calls() { return memfd_rows; }

Result<u32> seals_of(File& file) {
  const auto* const memfd = dynamic_cast<MemfdFile*>(&file);
  if (!memfd) return Errno::einval;
  return memfd->memory().seals;
}

Result<> add_seals(File& file, u32 seals) {
  if (!file.is_writable()) return Errno::eperm;
  const auto* const memfd = dynamic_cast<MemfdFile*>(&file);
  if (!memfd || seals >= 2 * abi::seal_exec) return Errno::einval;
  Memfd& memory = memfd->memory();
  if (memory.seals & abi::seal_seal) return Errno::eperm;
  if ((seals & ~memory.seals & abi::seal_write) && memory.has_writable_mapping()) return Errno::ebusy;
  memory.seals |= seals;
  return {};
}

}  // namespace rex64::sys
