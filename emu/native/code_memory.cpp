#include "emu/native/code_memory.hpp"

#include <algorithm>
#include <cstring>

#include "host/code_pages.hpp"

namespace rex64::emu::native {
namespace {

// Patches that are closer than this share one change of permissions, which costs more for each call than for each page.
constexpr std::size_t widest_gap = 128 << 10;

}  // namespace

void CodeMemory::append(std::span<const u8> code) {
  constexpr std::size_t alignment = 16;
  appended_.insert(appended_.end(), code.begin(), code.end());
  appended_.resize((appended_.size() + alignment - 1) / alignment * alignment);
}

void CodeMemory::truncate(const u8* place) {
  used_ = place - pages_.data();
  appended_.clear();
  patches_.clear();
}

bool CodeMemory::commit() {
  const auto change = [this](std::size_t start, std::size_t end, auto write) {
    const std::span<u8> bytes(pages_.data() + start, end - start);
    if (!host::make_writable(bytes)) return false;
    write();
    return host::make_executable(bytes);
  };
  const std::size_t start = std::exchange(used_, used_ + appended_.size());
  if (!appended_.empty() && !change(start, used_, [&] { std::ranges::copy(appended_, pages_.data() + start); }))
    return false;
  appended_.clear();

  for (auto first = patches_.begin(); first != patches_.end();) {
    auto last = first;
    while (std::next(last) != patches_.end() && std::next(last)->first - last->first < widest_gap) ++last;
    const auto write = [&] {
      for (const auto& [offset, bytes] : std::ranges::subrange(first, std::next(last)))
        std::memcpy(pages_.data() + offset, &bytes, sizeof bytes);
    };
    if (!change(first->first, last->first + sizeof(u32), write)) return false;
    first = std::next(last);
  }
  patches_.clear();
  return true;
}

}  // namespace rex64::emu::native
