#include "host/pages.hpp"

#include <sys/mman.h>

#include <new>

namespace rex64::host {

Pages::Pages(std::size_t size, [[maybe_unused]] Use use) {
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  bytes_ = {static_cast<u8*>(start), size};
#ifdef MADV_HUGEPAGE
  madvise(start, size, use == Use::dense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#endif
}

Pages::~Pages() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

}  // namespace rex64::host
