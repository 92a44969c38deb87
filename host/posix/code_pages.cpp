#include "host/code_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

namespace rex64::host {
namespace {

bool protect(std::span<u8> bytes, int protection) {
  const std::size_t before = reinterpret_cast<std::uintptr_t>(bytes.data()) % sysconf(_SC_PAGESIZE);
  return mprotect(bytes.data() - before, bytes.size() + before, protection) == 0;
}

}  // namespace

bool make_writable(std::span<u8> bytes) { return protect(bytes, PROT_READ | PROT_WRITE); }

bool make_executable(std::span<u8> bytes) {
  char* const start = reinterpret_cast<char*>(bytes.data());
  __builtin___clear_cache(start, start + bytes.size());
  return protect(bytes, PROT_READ | PROT_EXEC);
}

}  // namespace rex64::host
