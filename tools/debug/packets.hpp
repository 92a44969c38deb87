// The packets of GDB's remote protocol: their frames, their encodings and their fields.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace rex64::debug {

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

// The most that a debugger may put in one packet, or ask for.
constexpr std::size_t largest_packet = 128 << 10;

// The debugger gets an error packet with this number, which is one of Linux's errno values.
struct Refusal {
  enum Number : u8 { no_process = 3, bad_address = 14, malformed = 22 };
  Number number;
};

struct Arrival {
  enum class Kind { packet, damaged, too_long, interrupt, request_to_resend };
  Kind kind;
  std::string text{};
};

// Takes the bytes of a connection, cut anywhere.
class Unframer {
 public:
  std::optional<Arrival> take(char byte);

 private:
  enum class State { between, text, checksum };

  State state_ = State::between;
  std::string text_;
  std::string checksum_;
  u8 sum_ = 0;
};

// Escapes what has to be, so the text may be binary.
std::string frame(std::string_view text);

std::string to_hex(std::string_view bytes);
std::string from_hex(std::string_view text);

// Reads a packet from left to right. Whatever is not as expected throws Refusal.
class Fields {
 public:
  explicit Fields(std::string_view text) : rest_(text) {}

  bool is_done() const { return rest_.empty(); }
  bool skip(std::string_view prefix);
  void expect(std::string_view prefix);
  void expect_end() const;

  char letter();
  u64 number();  // In hexadecimal.
  u64 number_before(std::string_view separator);
  u64 last_number();
  // Passes the separator too. Without one, this is the rest.
  std::string_view until(char separator);
  std::string_view take(u64 size);
  std::string_view rest() { return take(rest_.size()); }

 private:
  std::string_view rest_;
};

// Zero is any, and -1 is all.
struct ThreadId {
  int pid = 0;
  int tid = 0;
};
// LLDB looks a pid up among the host's processes, and would debug whatever it found. It is told this much more.
constexpr int pid_disguise = 1'000'000'000;
// With or without that.
int read_pid(Fields& fields);
// "TID", "pPID" or "pPID.TID".
ThreadId read_thread_id(Fields& fields);

}  // namespace rex64::debug
