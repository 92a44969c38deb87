// Between two views a mapping's addresses are free. They lie at the top of the address space, where Windows puts
// nothing of its own accord, and one lock keeps other mappings out of them.
#include "host/windows/mapping.hpp"

#include <algorithm>
#include <mutex>
#include <new>

#include "host/windows/nt_file.hpp"

namespace rex64::host {
namespace {

constexpr std::size_t granule = 64 << 10;  // Views and reservations start at multiples of this.

std::mutex addresses;  // They are the whole process's.

}  // namespace

WindowsMapping::WindowsMapping(Handle file, u64 offset, std::size_t size, std::shared_ptr<Mappings> siblings)
    : file_(std::move(file)), offset_(offset), size_(size), siblings_(std::move(siblings)) {
  siblings_->insert(this);
}

Result<std::unique_ptr<Mapping>> WindowsMapping::make(HANDLE file, u64 offset, std::size_t size,
                                                      std::shared_ptr<Mappings> siblings) {
  auto mapping = std::make_unique<WindowsMapping>(REX64_TRY(copy_of(file)), offset, size, std::move(siblings));
  const std::lock_guard lock(addresses);
  mapping->reservation_ = VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_TOP_DOWN, PAGE_NOACCESS);
  mapping->start_ = static_cast<u8*>(mapping->reservation_);
  if (!mapping->start_) return Errno::enomem;
  mapping->vacate();
  REX64_TRY(mapping->occupy());
  return mapping;
}

WindowsMapping::~WindowsMapping() {
  siblings_->erase(this);
  vacate();
}

std::size_t WindowsMapping::size_within_file() const {
  return std::clamp(nt::size_of(file_.get()).value_or(0), offset_, offset_ + size_) - offset_;
}

void WindowsMapping::vacate() {
  if (std::exchange(view_size_, 0)) UnmapViewOfFile(start_);
  if (reservation_) VirtualFree(std::exchange(reservation_, nullptr), 0, MEM_RELEASE);
}

// Should the view fail, zeroes take its place: the guest may still hold pages of the last one.
Result<> WindowsMapping::occupy() {
  const auto map_view = [&](std::size_t size) -> Result<> {
    const DWORD protection = is_writable_ ? PAGE_READWRITE : PAGE_READONLY;
    const Handle section = REX64_TRY(owned(CreateFileMappingW(file_.get(), nullptr, protection, 0, 0, nullptr)));
    return checked(MapViewOfFileEx(section.get(), is_writable_ ? FILE_MAP_WRITE : FILE_MAP_READ, DWORD(offset_ >> 32),
                                   DWORD(offset_), size, start_));
  };
  const std::size_t wanted = size_within_file();
  const Result<> result = wanted ? map_view(wanted) : Result<>();
  view_size_ = result ? wanted : 0;
  const std::size_t used = (view_size_ + granule - 1) / granule * granule;
  if (used >= size_) return result;
  reservation_ = VirtualAlloc(start_ + used, size_ - used, MEM_RESERVE | (result ? 0 : MEM_COMMIT), PAGE_READWRITE);
  if (!reservation_) throw std::bad_alloc();
  return result;
}

u8* WindowsMapping::bytes() {
  const auto page_count = [](std::size_t size) { return (size + 4095) / 4096; };
  if (view_size_ < size_ && page_count(size_within_file()) > page_count(view_size_)) {
    const std::lock_guard lock(addresses);
    vacate();
    if (!occupy()) throw std::bad_alloc();
  }
  return start_;
}

Result<> WindowsMapping::flush() {
  if (view_size_ == 0) return {};
  return checked(FlushViewOfFile(start_, 0) && FlushFileBuffers(file_.get()));
}

Result<> WindowsMapping::make_writable(HANDLE file) {
  file_ = REX64_TRY(copy_of(file));
  is_writable_ = true;
  const std::lock_guard lock(addresses);
  vacate();
  return occupy();
}

Result<> WindowsMapping::resize_file(HANDLE file, u64 size, const Mappings& mappings) {
  FILE_END_OF_FILE_INFORMATION end{};
  end.EndOfFile.QuadPart = i64(size);
  if (size >= REX64_TRY(nt::size_of(file))) return nt::set(file, FileEndOfFileInformation, end);
  const std::lock_guard lock(addresses);
  for (WindowsMapping* const mapping : mappings) mapping->vacate();
  Result<> result = nt::set(file, FileEndOfFileInformation, end);
  for (WindowsMapping* const mapping : mappings) {
    if (const auto restored = mapping->occupy(); !restored) result = restored;
  }
  return result;
}

}  // namespace rex64::host
