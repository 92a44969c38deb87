#include "emu/interpreter/access_log.hpp"

#include <cstring>

#include "host/compiler.hpp"

namespace rex64::emu {
namespace {

u32 size_of(const AccessLog::Pieces& pieces) { return pieces[0].size() + pieces[1].size(); }

void copy_start(const AccessLog::Pieces& pieces, std::span<u8> to) {
  for (const std::span<u8> piece : pieces) {
    const std::size_t size = std::min(piece.size(), to.size());
    std::copy_n(piece.data(), size, to.data());
    to = to.subspan(size);
  }
}

REX64_INLINE void copy_value(const AccessLog::Pieces& pieces, ObservedAccess::Bytes& to) {
  const std::size_t size = pieces[1].empty() ? pieces[0].size() : 0;
  if (size == 8) {
    std::memcpy(to.data(), pieces[0].data(), 8);
  } else if (size == 4) {
    std::memcpy(to.data(), pieces[0].data(), 4);
  } else if (size == 1) {
    to[0] = pieces[0][0];
  } else {
    copy_start(pieces, to);
  }
}

}  // namespace

void AccessLog::add(u64 address, const Pieces& pieces, Access access) {
  const bool is_write = access == Access::write;
  // FXSAVE and its kin load their area only to keep the bytes that they leave alone.
  if (!is_write && !facts_.reads_memory) return;
  if (facts_.string_pointers > 0) {
    const std::size_t pointer = elements_++ % facts_.string_pointers;
    if (pointer < accesses_.size()) return extend(pointer, address, pieces);
  }
  ObservedAccess& added = accesses_.emplace_back();
  added.address = address;
  added.size = size_of(pieces);
  added.is_write = is_write;
  copy_value(pieces, added.previous);
  copy_value(pieces, added.value);
  places_.push_back(pieces);
}

void AccessLog::extend(std::size_t index, u64 address, const Pieces& pieces) {
  ObservedAccess& access = accesses_[index];
  const std::span<u8> start = access.previous;
  const std::size_t kept =
      std::min<std::size_t>(address < access.address ? size_of(pieces) : access.size, start.size());
  if (address < access.address) {
    std::shift_right(start.begin(), start.end(), static_cast<std::ptrdiff_t>(kept));
    copy_start(pieces, start);
    access.address = address;
  } else {
    copy_start(pieces, start.subspan(kept));
  }
  access.size += size_of(pieces);
  access.value = access.previous;
}

void AccessLog::read_written_values(const AddressSpace& space) {
  for (std::size_t i = 0; i < accesses_.size(); ++i) {
    ObservedAccess& access = accesses_[i];
    if (!access.is_write) continue;
    if (access.size == size_of(places_[i])) {
      copy_value(places_[i], access.value);
    } else {
      space.peek(access.address,
                 std::span(access.value).first(std::min<std::size_t>(access.size, access.value.size())));
    }
  }
}

}  // namespace rex64::emu
