// Zeroed memory from WebAssembly's one heap.
#include "host/pages.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace rex64::host {

Pages::Pages(std::size_t size, Use /*use*/) {
  constexpr std::size_t alignment = 4096;
  u8* const never_used = static_cast<u8*>(sbrk(0));
  u8* const start = static_cast<u8*>(std::aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment));
  if (!start) throw std::bad_alloc();
  // What the heap has just grown by is zero already, and costs nothing until it is touched.
  std::fill(start, std::clamp(never_used, start, start + size), u8{0});
  bytes_ = {start, size};
}

Pages::~Pages() { std::free(bytes_.data()); }

}  // namespace rex64::host
