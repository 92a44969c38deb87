// Writes the part of each page between its first and its last changed byte.
#include "syscalls/files/page_copies.hpp"

#include <algorithm>

namespace rex64::sys {

void PageCopies::remember(u64 offset, std::span<u8> page) {
  Copy& copy = pages_[offset];
  copy.page = page;
  if (allows_stores_) copy.as_in_file.assign(page.begin(), page.end());
}

void PageCopies::allow_stores() {
  allows_stores_ = true;
  for (const auto& [offset, copy] : pages_) remember(offset, copy.page);
}

Result<> PageCopies::write_back(host::File& file, emu::Range offsets) {
  if (!allows_stores_) return {};
  for (auto it = pages_.lower_bound(emu::page_floor(offsets.start)); it != pages_.end() && it->first < offsets.end;
       ++it) {
    auto& [page, as_in_file] = it->second;
    if (std::equal(page.begin(), page.end(), as_in_file.begin())) continue;
    const u64 offset = it->first;
    std::size_t first = 0;
    auto end = std::size_t(std::clamp(REX64_TRY(file.status()).size, offset, offset + page.size()) - offset);
    while (first < end && page[first] == as_in_file[first]) ++first;
    while (first < end && page[end - 1] == as_in_file[end - 1]) --end;
    while (first < end) {
      const std::span<u8> changed = page.subspan(first, end - first);
      const u64 written = REX64_TRY(file.write({&changed, 1}, offset + first));
      if (written == 0) return Errno::eio;
      first += std::size_t(written);
    }
    std::ranges::copy(page, as_in_file.begin());
  }
  return {};
}

}  // namespace rex64::sys
