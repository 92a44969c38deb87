// Writes the part of each page between its first and its last changed byte.
#include "syscalls/files/page_copies.hpp"

#include <algorithm>

namespace rex64::sys {

void PageCopies::remember(u64 offset, std::span<const u8> page) {
  std::vector<u8>& as_in_file = as_in_file_[offset];
  if (allows_stores_) as_in_file.assign(page.begin(), page.end());
}

void PageCopies::allow_stores() {
  allows_stores_ = true;
  for (const auto& [offset, nothing] : as_in_file_) {
    if (const emu::Frame* const frame = pages_.resident_frame(offset)) remember(offset, {frame->bytes, emu::page_size});
  }
}

Result<> PageCopies::write_back(host::File& file, emu::Range offsets) {
  if (!allows_stores_) return {};
  auto it = as_in_file_.lower_bound(emu::page_floor(offsets.start));
  for (; it != as_in_file_.end() && it->first < offsets.end; ++it) {
    auto& [offset, as_in_file] = *it;
    const emu::Frame* const frame = pages_.resident_frame(offset);
    if (!frame || std::equal(as_in_file.begin(), as_in_file.end(), frame->bytes)) continue;
    const std::span<u8> page(frame->bytes, emu::page_size);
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
