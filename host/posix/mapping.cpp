// Shared mappings of files, which survive the file being cut short by another process.
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <map>
#include <mutex>

#include "host/posix/file.hpp"

namespace rex64::host {
namespace {

class PosixMapping final : public Mapping {
 public:
  PosixMapping(std::span<u8> bytes, u64 offset);
  PosixMapping(const PosixMapping&) = delete;
  PosixMapping& operator=(const PosixMapping&) = delete;
  ~PosixMapping() override;

  u8* bytes() override { return bytes_.data(); }

  Result<> flush() override {
    if (has_lost_pages_) return Errno::eio;
    return checked(msync(bytes_.data(), bytes_.size(), MS_SYNC));
  }

  Result<> make_writable(int descriptor) {
    protection_ |= PROT_WRITE;
    return remap(descriptor);
  }

  Result<> restore(int descriptor) { return has_lost_pages_.exchange(false) ? remap(descriptor) : Result<>(); }

  bool replace_lost_page(const u8* address) {
    if (address >= bytes_.data() + bytes_.size()) return false;
    has_lost_pages_ = true;
    const auto page_size = std::size_t(sysconf(_SC_PAGESIZE));
    u8* const page = bytes_.data() + std::size_t(address - bytes_.data()) / page_size * page_size;
    return mmap(page, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
  }

 private:
  Result<> remap(int descriptor) {
    const void* const start =
        mmap(bytes_.data(), bytes_.size(), protection_, MAP_SHARED | MAP_FIXED, descriptor, off_t(offset_));
    return checked(start == MAP_FAILED ? -1 : 0);
  }

  std::span<u8> bytes_;
  u64 offset_;
  int protection_ = PROT_READ;
  std::atomic<bool> has_lost_pages_ = false;
};

// A signal's handler belongs to the whole process, so its list of mappings does too.
// The handler may take the lock, because no mapped byte is touched while it is held.
class BusErrorGuard {
 public:
  static BusErrorGuard& instance() {
    static auto* const guard = new BusErrorGuard;  // Never destroyed, as the handler stays.
    return *guard;
  }

  void add(PosixMapping& mapping) {
    const std::lock_guard lock(mutex_);
    mappings_[mapping.bytes()] = &mapping;
  }
  void remove(PosixMapping& mapping) {
    const std::lock_guard lock(mutex_);
    mappings_.erase(mapping.bytes());
  }

 private:
  BusErrorGuard() {
    struct sigaction action{};
    action.sa_sigaction = [](int, siginfo_t* info, void*) { instance().handle(*info); };
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, &previous_);
  }

  void handle(const siginfo_t& info) {
    if (info.si_code == BUS_ADRERR || info.si_code == BUS_OBJERR) {
      const auto* const address = static_cast<const u8*>(info.si_addr);
      const std::lock_guard lock(mutex_);
      const auto found = mappings_.lower_bound(address);
      if (found != mappings_.end() && found->second->replace_lost_page(address)) return;
    }
    sigaction(SIGBUS, &previous_, nullptr);
    raise(SIGBUS);
  }

  std::mutex mutex_;
  std::map<const u8*, PosixMapping*, std::greater<>> mappings_;  // By start, highest first.
  struct sigaction previous_{};
};

PosixMapping::PosixMapping(std::span<u8> bytes, u64 offset) : bytes_(bytes), offset_(offset) {
  BusErrorGuard::instance().add(*this);
}

PosixMapping::~PosixMapping() {
  BusErrorGuard::instance().remove(*this);
  munmap(bytes_.data(), bytes_.size());
}

}  // namespace

Result<std::unique_ptr<Mapping>> PosixFile::map(u64 offset, std::size_t size) {
  void* const start = mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor_, off_t(offset));
  if (start == MAP_FAILED) return last_error();
  return std::make_unique<PosixMapping>(std::span(static_cast<u8*>(start), size), offset);
}

Result<> PosixFile::make_writable(Mapping& mapping) {
  return static_cast<PosixMapping&>(mapping).make_writable(descriptor_);
}

Result<> PosixFile::restore(Mapping& mapping) { return static_cast<PosixMapping&>(mapping).restore(descriptor_); }

}  // namespace rex64::host
