// A terminal of the host's, described in Linux's terms.
#pragma once

#include <array>

#include "host/result.hpp"

namespace rex64::host {

inline namespace values {

constexpr u32 ignbrk = 1, brkint = 2, ignpar = 4, parmrk = 010, inpck = 020, istrip = 040, inlcr = 0100, igncr = 0200;
constexpr u32 icrnl = 0400, ixon = 02000, ixany = 04000, ixoff = 010000, imaxbel = 020000, iutf8 = 040000;
constexpr u32 opost = 1, onlcr = 4, ocrnl = 010, onocr = 020, onlret = 040;
constexpr u32 cbaud = 010017, b38400 = 017, cs6 = 020, cs7 = 040, cs8 = 060, cstopb = 0100, cread = 0200;
constexpr u32 parenb = 0400, parodd = 01000, hupcl = 02000, clocal = 04000;
constexpr u32 isig = 1, icanon = 2, echo = 010, echoe = 020, echok = 040, echonl = 0100, noflsh = 0200, tostop = 0400;
constexpr u32 echoctl = 01000, echoprt = 02000, echoke = 04000, iexten = 0100000;
constexpr u32 vintr = 0, vquit = 1, verase = 2, vkill = 3, veof = 4, vtime = 5, vmin = 6, vstart = 8, vstop = 9;
constexpr u32 vsusp = 10, veol = 11, vreprint = 12, vdiscard = 13, vwerase = 14, vlnext = 15, veol2 = 16;

}  // namespace values

// The kernel's struct termios.
struct TerminalModes {
  u32 input = 0;
  u32 output = 0;
  u32 control = 0;
  u32 local = 0;
  u8 discipline = 0;
  std::array<u8, 19> characters{};
};
static_assert(sizeof(TerminalModes) == 36);

struct WindowSize {
  u16 rows = 0;
  u16 columns = 0;
  u16 width = 0;
  u16 height = 0;
  bool operator==(const WindowSize&) const = default;
};

// These are in the order of Linux's values.
enum class ModeChange : u8 { now, after_output, after_output_dropping_input };
enum class TerminalQueue : u8 { input, output, both };
enum class Flow : u8 { stop_output, start_output, stop_input, start_input };

// What a terminal sends to the job in its foreground, by Linux's numbers.
enum class TerminalSignal : u8 { none = 0, hang_up = 1, interrupt = 2, quit = 3, suspend = 20, resize = 28 };

class Terminal {
 public:
  virtual ~Terminal() = default;

  virtual Result<TerminalModes> modes() = 0;
  virtual Result<> set_modes(const TerminalModes& modes, ModeChange when) = 0;
  virtual Result<WindowSize> window_size() = 0;
  virtual Result<> set_window_size(WindowSize size) = 0;
  virtual Result<> discard(TerminalQueue queue) = 0;
  virtual Result<> control_flow(Flow flow) = 0;
  // Whether it is this process's controlling terminal.
  virtual bool is_controlling() = 0;
  // The host's own foreground process group, or 0.
  virtual i32 foreground_group() = 0;
};

}  // namespace rex64::host
