// Windows charges committed pages against its limit at once, but finds memory for one only when it is touched.
#include "host/pages.hpp"

#include <new>

#include "host/windows/system.hpp"

namespace rex64::host {

Pages::Pages(std::size_t size, Use /*use*/) {
  void* const start = VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (!start) throw std::bad_alloc();
  bytes_ = {static_cast<u8*>(start), size};
}

Pages::~Pages() {
  if (!bytes_.empty()) VirtualFree(bytes_.data(), 0, MEM_RELEASE);
}

}  // namespace rex64::host
