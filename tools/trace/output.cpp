#include "output.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>

#include "rex64/machine.hpp"

namespace rex64::trace {
namespace {

constexpr std::size_t buffer_size = 256 << 10;  // It stays in the host's cache.

}  // namespace

char* Pen::put_decimal(char* place, u64 value, int width) {
  constexpr int most_digits = 20;
  std::memset(place, ' ', most_digits);
  for (u64 bound = 10; --width > 0; bound *= 10) place += value < bound;
  return std::to_chars(place, place + most_digits, value).ptr;
}

Output::Output(const std::string& path)
    : name_(path.empty() ? "standard error" : path),
      stream_(path.empty() ? stderr : create_private_stream(path)),
      is_shared_(path.empty() || path == "-" || path.starts_with("/dev/")),
      buffer_(buffer_size) {
  std::setvbuf(stream_, nullptr, _IONBF, 0);
}

Output::~Output() {
  flush();
  if (stream_ != stderr) std::fclose(stream_);
}

void Output::flush() {
  std::string_view rest(buffer_.data(), std::exchange(used_, 0));
  while (!rest.empty() && error_ == 0) {
    rest.remove_prefix(std::fwrite(rest.data(), 1, rest.size(), stream_));
    // A signal for the guest interrupts us too, and the guest may have made a shared stream non-blocking.
    if (!rest.empty() && errno != EINTR && errno != EAGAIN) error_ = errno;
  }
}

void Output::make_room(std::size_t size) {
  flush();
  buffer_.resize(std::max(buffer_.size(), size + Pen::overshoot));
}

bool Output::shows_colours() const { return rex64::shows_colours(stream_); }

}  // namespace rex64::trace
