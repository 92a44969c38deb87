// Zeroed memory straight from the host, which costs nothing until it is touched.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include "host/integers.hpp"

namespace rex64::host {

class Pages {
 public:
  enum class Use : u8 {
    sparse,  // Little of it will be touched.
    dense,   // All of it will be touched soon, so the host may use large pages.
  };

  // Throws std::bad_alloc when the host refuses.
  explicit Pages(std::size_t size, Use use = Use::sparse);
  Pages(Pages&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  Pages& operator=(Pages&&) = delete;
  ~Pages();

  u8* data() const { return bytes_.data(); }
  std::size_t size() const { return bytes_.size(); }

 private:
  std::span<u8> bytes_;
};

}  // namespace rex64::host
