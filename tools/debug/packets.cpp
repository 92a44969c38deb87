// A frame is $TEXT#SUM. Within it, } escapes the next byte.
#include "packets.hpp"

#include <charconv>
#include <limits>
#include <utility>

namespace rex64::debug {
namespace {

constexpr char escape = '}', escaped_bit = 0x20, control_c = 3;

void require(bool is_well_formed) {
  if (!is_well_formed) throw Refusal{Refusal::malformed};
}

std::optional<u8> byte_of(std::string_view digits) {
  u8 value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
  return end == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
}

std::string unescaped(std::string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    bytes += text[i] == escape && i + 1 < text.size() ? static_cast<char>(text[++i] ^ escaped_bit) : text[i];
  }
  return bytes;
}

int read_id(Fields& fields) {
  if (fields.skip("-1")) return -1;
  const u64 id = fields.number();
  require(id <= std::numeric_limits<int>::max());
  return static_cast<int>(id);
}

}  // namespace

std::optional<Arrival> Unframer::take(char byte) {
  using enum Arrival::Kind;
  if (byte == '$') {
    *this = {};
    state_ = State::text;
  } else if (state_ == State::between) {
    if (byte == control_c) return Arrival{interrupt};
    if (byte == '-') return Arrival{request_to_resend};
  } else if (state_ == State::text && byte == '#') {
    state_ = State::checksum;
  } else if (state_ == State::text) {
    sum_ += static_cast<u8>(byte);
    if (text_.size() <= 2 * largest_packet) text_ += byte;
  } else if (checksum_ += byte; checksum_.size() == 2) {
    state_ = State::between;
    if (byte_of(checksum_) != sum_) return Arrival{damaged};
    return text_.size() > 2 * largest_packet ? Arrival{too_long} : Arrival{packet, unescaped(text_)};
  }
  return std::nullopt;
}

std::string frame(std::string_view text) {
  std::string bytes = "$";
  for (const char byte : text) {
    const bool is_special = byte == '$' || byte == '#' || byte == '*' || byte == escape;
    if (is_special) bytes += escape;
    bytes += is_special ? static_cast<char>(byte ^ escaped_bit) : byte;
  }
  u8 sum = 0;
  for (const char byte : std::string_view(bytes).substr(1)) sum += static_cast<u8>(byte);
  return bytes + '#' + to_hex(std::string(1, static_cast<char>(sum)));
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const u8 byte : bytes) text += {digits[byte >> 4], digits[byte & 15]};
  return text;
}

std::string from_hex(std::string_view text) {
  require(text.size() % 2 == 0);
  std::string bytes;
  for (; !text.empty(); text.remove_prefix(2)) {
    const auto byte = byte_of(text.substr(0, 2));
    require(byte.has_value());
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

bool Fields::skip(std::string_view prefix) {
  const bool is_there = rest_.starts_with(prefix);
  if (is_there) rest_.remove_prefix(prefix.size());
  return is_there;
}

void Fields::expect(std::string_view prefix) { require(skip(prefix)); }
void Fields::expect_end() const { require(is_done()); }

char Fields::letter() { return take(1)[0]; }

u64 Fields::number() {
  u64 value = 0;
  const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, 16);
  require(error == std::errc());
  take(end - rest_.data());
  return value;
}

u64 Fields::number_before(std::string_view separator) {
  const u64 value = number();
  expect(separator);
  return value;
}

u64 Fields::last_number() {
  const u64 value = number();
  expect_end();
  return value;
}

std::string_view Fields::until(char separator) {
  const std::string_view field = take(std::min(rest_.find(separator), rest_.size()));
  skip({&separator, 1});
  return field;
}

std::string_view Fields::take(u64 size) {
  require(size <= rest_.size());
  const auto count = static_cast<std::size_t>(size);
  return std::exchange(rest_, rest_.substr(count)).substr(0, count);
}

int read_pid(Fields& fields) { return read_id(fields) % pid_disguise; }

ThreadId read_thread_id(Fields& fields) {
  if (!fields.skip("p")) return {0, read_id(fields)};
  const int pid = read_pid(fields);
  return {pid, fields.skip(".") ? read_id(fields) : -1};
}

}  // namespace rex64::debug
