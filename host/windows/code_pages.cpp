#include "host/code_pages.hpp"

#include "host/windows/system.hpp"

namespace rex64::host {
namespace {

bool protect(std::span<u8> bytes, DWORD protection) {
  DWORD before = 0;
  return VirtualProtect(bytes.data(), bytes.size(), protection, &before) != 0;
}

}  // namespace

bool make_writable(std::span<u8> bytes) { return protect(bytes, PAGE_READWRITE); }

bool make_executable(std::span<u8> bytes) {
  return protect(bytes, PAGE_EXECUTE_READ) && FlushInstructionCache(GetCurrentProcess(), bytes.data(), bytes.size());
}

}  // namespace rex64::host
