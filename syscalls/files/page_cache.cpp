// Lends the guest the host's own pages of a file, so that it is coherent with every other process that uses it.
#include "syscalls/files/page_cache.hpp"

#include <algorithm>

#include "syscalls/abi/files.hpp"
#include "syscalls/files/page_copies.hpp"
#include "syscalls/kernel.hpp"

namespace rex64::sys {
namespace {

constexpr u64 window_size = 16 << 20;
constexpr std::size_t executables_kept = 64;
constexpr emu::Range whole_file{0, abi::largest_offset};

std::set<emu::AddressSpace*> all_spaces(Kernel& kernel) {
  std::set<emu::AddressSpace*> spaces;
  for (const auto& [pid, process] : kernel.processes()) {
    for (const Pid thread : process.threads) {
      if (const auto& memory = kernel.find_task(thread)->memory) spaces.insert(memory->space.get());
    }
  }
  return spaces;
}

}  // namespace

FileContents::FileContents(Kernel& kernel, host::FileId id, u64 size)
    : MemoryObject(kernel.memory(), size), kernel_(kernel), id_(id) {}

void FileContents::set_size(u64 new_size) {
  const bool loses_pages = emu::page_ceiling(new_size) < size();
  resize(new_size);
  if (!loses_pages) return;
  for (emu::AddressSpace* const space : all_spaces(kernel_)) space->forget(*this, emu::page_ceiling(new_size));
}

bool FileContents::has_writable_mapping() const {
  for (const emu::AddressSpace* const space : all_spaces(kernel_)) {
    for (const auto& [end, region] : space->regions().all()) {
      if (region.object.get() == this && region.is_shared && region.protection.write) return true;
    }
  }
  return false;
}

// The file is mapped a window at a time. Where the host cannot map it, its pages are copies.
class CachedFile final : public FileContents {
 public:
  CachedFile(Kernel& kernel, const std::shared_ptr<host::File>& file, const host::FileStatus& status)
      : FileContents(kernel, status.id, status.size), file_(own_copy(file, abi::o_rdonly)), changed_(status.changed) {}
  ~CachedFile() override { std::ignore = write_back(whole_file); }

  bool is_writable() const { return is_writable_; }
  bool holds_stores() const { return copies_.allows_stores(); }
  bool is_stale(const host::FileStatus& status) const { return status.changed != changed_ || status.size != size(); }

  void catch_up(emu::Range offsets) {
    if (const auto status = file_->status()) {
      set_size(status->size);
      changed_ = status->changed;
    }
    for (const auto& [start, window] : windows_) std::ignore = file_->restore(*window);
    std::ignore = write_back(offsets);
    reload(offsets);
  }

  Result<> make_writable(const std::shared_ptr<host::File>& file) {
    if (is_writable_) return {};
    const auto writable = own_copy(file, abi::o_rdwr);
    if (const auto mapped = make_windows_writable(*writable); !mapped) {
      const bool is_beyond_host = mapped.failed_with(Errno::enodev) || mapped.failed_with(Errno::einval);
      if (!is_beyond_host || has_lent_) return mapped;
      windows_.clear();
      copies_.allow_stores();
    }
    file_ = writable;
    is_writable_ = true;
    return {};
  }

  Result<> write_back(emu::Range offsets) { return copies_.write_back(*file_, offsets); }

  Result<> flush(emu::Range offsets) override {
    if (holds_stores()) {
      REX64_TRY(write_back(offsets));
      return file_->sync(true);
    }
    for (const auto& [start, window] : windows_) {
      if (is_writable_ && start < offsets.end && offsets.start < start + window_size) REX64_TRY(window->flush());
    }
    return {};
  }

 private:
  // Holding the guest's own description would keep its flock alive after the guest has closed it.
  static std::shared_ptr<host::File> own_copy(const std::shared_ptr<host::File>& file, u32 flags) {
    auto copy = file->reopen(flags);
    return copy ? copy.take() : file;
  }

  u64 size_on_host() const { return file_->status().value_or(host::FileStatus{}).size; }

  Result<host::Mapping*> window_at(u64 start) {
    if (const auto found = windows_.find(start); found != windows_.end()) return found->second.get();
    auto window = REX64_TRY(file_->map(start, window_size));
    if (is_writable_) REX64_TRY(file_->make_writable(*window));
    return (windows_[start] = std::move(window)).get();
  }

  Result<> make_windows_writable(host::File& writable) {
    REX64_TRY(window_at(0));
    for (const auto& [start, window] : windows_) REX64_TRY(writable.make_writable(*window));
    return {};
  }

  void refresh_size() override { resize(std::max(size(), size_on_host())); }

  u8* lend(u64 offset) override {
    if (holds_stores() || offset >= size_on_host()) return nullptr;  // Another process may have cut the file short.
    const auto window = window_at(offset - offset % window_size);
    if (window) has_lent_ = true;
    return window ? (*window)->bytes() + offset % window_size : nullptr;
  }

  bool load(u64 offset, std::span<u8> page) override {
    if ((is_writable_ && !holds_stores()) || file_->read({&page, 1}, offset).value_or(0) == 0) return false;
    copies_.remember(offset, page);
    return true;
  }

  std::shared_ptr<host::File> file_;
  host::FileTime changed_;
  bool is_writable_ = false;
  bool has_lent_ = false;
  std::map<u64, std::unique_ptr<host::Mapping>> windows_;
  PageCopies copies_{*this};
};

std::shared_ptr<CachedFile> PageCache::find(host::FileId id) const {
  const auto found = files_.find(id);
  return found == files_.end() ? nullptr : found->second.lock();
}

bool PageCache::holds(host::FileId id) const { return find(id) != nullptr; }

Result<std::shared_ptr<FileContents>> PageCache::contents_of(const std::shared_ptr<host::File>& file, Use use) {
  const host::FileStatus status = REX64_TRY(file->status());
  auto contents = find(status.id);
  if (!contents) {
    if (files_.size() > 2 * size_after_sweep_) {
      std::erase_if(files_, [](const auto& entry) { return entry.second.expired(); });
      size_after_sweep_ = files_.size();
    }
    files_[status.id] = contents = std::make_shared<CachedFile>(kernel_, file, status);
  } else if (contents->is_stale(status)) {
    contents->catch_up(whole_file);
  }
  if (use == Use::writing) {
    REX64_TRY(contents->make_writable(file));
    std::erase(recently_executed_, contents);
  }
  if (use == Use::executing && !contents->is_writable()) keep_for_next_exec(contents);
  return contents;
}

void PageCache::keep_for_next_exec(const std::shared_ptr<CachedFile>& contents) {
  std::erase(recently_executed_, contents);
  recently_executed_.push_back(contents);
  if (recently_executed_.size() > executables_kept) recently_executed_.pop_front();
}

void PageCache::on_change(host::FileId id, emu::Range offsets) {
  const auto contents = find(id);
  if (!contents) return;
  std::erase(recently_executed_, contents);
  contents->catch_up(offsets);
}

bool PageCache::holds_stores(host::FileId id) const {
  const auto contents = find(id);
  return contents && contents->holds_stores();
}

Result<> PageCache::write_back(host::FileId id, emu::Range offsets) const {
  const auto contents = find(id);
  return contents ? contents->write_back(offsets) : Result<>();
}

void PageCache::write_all_back() const {
  for (const auto& [id, contents] : files_) std::ignore = write_back(id, whole_file);
}

Result<> sync_mapping(emu::MemoryObject& object, emu::Range offsets) {
  auto* const contents = dynamic_cast<FileContents*>(&object);
  return contents ? contents->flush(offsets) : Result<>();
}

}  // namespace rex64::sys
