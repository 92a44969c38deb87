#include "screen.hpp"

#include <algorithm>

namespace rex64::playground {
namespace {

constexpr std::size_t most_kept = 8 << 20;
constexpr u64 largest_update = 256 << 10;  // About as much as a terminal can scroll back through.

}  // namespace

void Screen::add(u64 step, std::string_view bytes) {
  bytes_ += bytes;
  if (marks_.empty() || marks_.back().step != step) marks_.push_back({step, 0});
  marks_.back().end = start_ + bytes_.size();
  if (bytes_.size() <= most_kept) return;
  const std::size_t dropped = bytes_.size() - most_kept / 2;
  bytes_.erase(0, dropped);
  start_ += dropped;
  while (marks_.front().end <= start_) marks_.pop_front();
}

Screen::Update Screen::update(u64 shown, u64 step) const {
  const auto later = std::ranges::upper_bound(marks_, step, {}, &Mark::step);
  const u64 end = later == marks_.begin() ? start_ : std::prev(later)->end;
  const u64 earliest = end - std::min(end - start_, largest_update);
  const bool continues = earliest <= shown && shown <= end;
  const u64 from = continues ? shown : earliest;
  return {std::string_view(bytes_).substr(from - start_, end - from), !continues, end};
}

}  // namespace rex64::playground
