#include "api/history/file_shadows.hpp"

#include <algorithm>
#include <cstring>

namespace rex64::history {
namespace {

// Other processes may be writing the other bytes.
void copy_changes(const u8* before, const u8* after, u8* to) {
  constexpr std::size_t line = 64;
  for (std::size_t start = 0; start < emu::page_size; start += line) {
    if (std::memcmp(before + start, after + start, line) == 0) continue;
    for (std::size_t i = start; i < start + line; ++i) {
      if (before[i] != after[i]) to[i] = after[i];
    }
  }
}

}  // namespace

FileShadows::~FileShadows() {
  write_back();
  for (auto& [frame, shadow] : shadows_) frame->bytes = shadow.file_bytes;
}

void FileShadows::cover(emu::Frame& frame, Owner owner) {
  if (!frame.is_borrowed) return;
  Shadow& shadow = shadows_[&frame];
  if (!shadow.file_bytes) {
    std::copy_n(frame.bytes, emu::page_size, shadow.bytes.data());
    shadow.file_bytes = std::exchange(frame.bytes, shadow.bytes.data());
  }
  if (frame.has_aliases && shared_.try_emplace(&frame, owner).second) frame.is_guarded = true;
}

void FileShadows::uncover(emu::Frame& frame) {
  const auto shadow = shadows_.find(&frame);
  if (shadow == shadows_.end()) return;
  write_back();
  frame.bytes = shadow->second.file_bytes;
  shared_.erase(&frame);
  shadows_.erase(shadow);
}

void FileShadows::before_write(emu::Frame& frame) {
  if (shared_.contains(&frame)) dirty_.push_back({&frame, shadows_.at(&frame).bytes});
}

bool FileShadows::write_back() {
  if (dirty_.empty()) return false;
  for (const auto& [frame, before] : dirty_) {
    copy_changes(before.data(), frame->bytes, shadows_.at(frame).file_bytes);
    frame->is_guarded = true;
  }
  dirty_.clear();
  return true;
}

std::vector<FileShadows::Owner> FileShadows::find_changed(std::size_t most_pages) {
  std::vector<Owner> changed;
  auto next = shared_.upper_bound(last_checked_);
  for (std::size_t count = std::min(most_pages, shared_.size()); count > 0; --count, ++next) {
    if (next == shared_.end()) next = shared_.begin();
    last_checked_ = next->first;
    const Shadow& shadow = shadows_.at(last_checked_);
    if (std::memcmp(shadow.bytes.data(), shadow.file_bytes, emu::page_size) != 0) changed.push_back(next->second);
  }
  return changed;
}

}  // namespace rex64::history
