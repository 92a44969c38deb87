// The host's termios, in Linux's terms.
#include "host/terminal.hpp"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "host/posix/file.hpp"

namespace rex64::host {
namespace {

constexpr ValuePair input_pairs[] = {
    {ignbrk, IGNBRK}, {brkint, BRKINT}, {ignpar, IGNPAR},   {parmrk, PARMRK}, {inpck, INPCK},
    {istrip, ISTRIP}, {inlcr, INLCR},   {igncr, IGNCR},     {icrnl, ICRNL},   {ixon, IXON},
    {ixany, IXANY},   {ixoff, IXOFF},   {imaxbel, IMAXBEL},
#ifdef IUTF8
    {iutf8, IUTF8},
#endif
};
constexpr ValuePair output_pairs[] = {{opost, OPOST}, {onlcr, ONLCR}, {ocrnl, OCRNL}, {onocr, ONOCR}, {onlret, ONLRET}};
constexpr ValuePair control_pairs[] = {
    {cs6, CS6},       {cs7, CS7},       {cstopb, CSTOPB}, {cread, CREAD},
    {parenb, PARENB}, {parodd, PARODD}, {hupcl, HUPCL},   {clocal, CLOCAL},
};
constexpr ValuePair local_pairs[] = {
    {isig, ISIG},     {icanon, ICANON}, {echo, ECHO},       {echoe, ECHOE},     {echok, ECHOK},   {echonl, ECHONL},
    {noflsh, NOFLSH}, {tostop, TOSTOP}, {echoctl, ECHOCTL}, {echoprt, ECHOPRT}, {echoke, ECHOKE}, {iexten, IEXTEN},
};
constexpr ValuePair character_pairs[] = {
    {vintr, VINTR},       {vquit, VQUIT},     {verase, VERASE}, {vkill, VKILL}, {veof, VEOF},
    {vstart, VSTART},     {vstop, VSTOP},     {vsusp, VSUSP},   {veol, VEOL},   {vreprint, VREPRINT},
    {vdiscard, VDISCARD}, {vwerase, VWERASE}, {vlnext, VLNEXT}, {veol2, VEOL2},
};
constexpr ValuePair speed_pairs[] = {
    {0, B0},      {1, B50},     {2, B75},         {3, B110},         {4, B134},         {5, B150},   {6, B200},
    {7, B300},    {8, B600},    {9, B1200},       {10, B1800},       {11, B2400},       {12, B4800}, {13, B9600},
    {14, B19200}, {15, B38400}, {010001, B57600}, {010002, B115200}, {010003, B230400},
};

// Flags that Linux has no name for keep their values.
void assign(tcflag_t& host_flags, Translation table, u32 flags) {
  host_flags = tcflag_t((host_flags & ~flags_to_host(table, ~0U)) | flags_to_host(table, flags));
}

u32 speed_of(const termios& modes) { return value_to_guest(speed_pairs, cfgetospeed(&modes)).value_or(b38400); }

class PosixTerminal final : public Terminal {
 public:
  explicit PosixTerminal(int descriptor) : descriptor_(descriptor) {}

  Result<TerminalModes> modes() override {
    termios host{};
    REX64_TRY(checked(tcgetattr(descriptor_, &host)));
    TerminalModes result{.input = flags_to_guest(input_pairs, host.c_iflag),
                         .output = flags_to_guest(output_pairs, host.c_oflag),
                         .control = flags_to_guest(control_pairs, host.c_cflag) | speed_of(host),
                         .local = flags_to_guest(local_pairs, host.c_lflag)};
    for (const auto [guest_index, host_index] : character_pairs) {
      result.characters[guest_index] = host.c_cc[host_index] == _POSIX_VDISABLE ? 0 : host.c_cc[host_index];
    }
    result.characters[vmin] = host.c_cc[VMIN];
    result.characters[vtime] = host.c_cc[VTIME];
    return result;
  }

  Result<> set_modes(const TerminalModes& wanted, ModeChange when) override {
    termios host{};
    REX64_TRY(checked(tcgetattr(descriptor_, &host)));
    assign(host.c_iflag, input_pairs, wanted.input);
    assign(host.c_oflag, output_pairs, wanted.output);
    assign(host.c_cflag, control_pairs, wanted.control);
    assign(host.c_lflag, local_pairs, wanted.local);
    for (const auto [guest_index, host_index] : character_pairs) {
      host.c_cc[host_index] = wanted.characters[guest_index] ? wanted.characters[guest_index] : _POSIX_VDISABLE;
    }
    host.c_cc[VMIN] = wanted.characters[vmin];
    host.c_cc[VTIME] = wanted.characters[vtime];
    const auto speed = value_to_host(speed_pairs, wanted.control & cbaud);
    if (speed && (wanted.control & cbaud) != speed_of(host)) cfsetspeed(&host, speed_t(*speed));
    constexpr int actions[] = {TCSANOW, TCSADRAIN, TCSAFLUSH};
    return checked(tcsetattr(descriptor_, actions[u8(when)], &host));
  }

  Result<WindowSize> window_size() override {
    winsize size{};
    REX64_TRY(checked(ioctl(descriptor_, TIOCGWINSZ, &size)));
    return WindowSize{size.ws_row, size.ws_col, size.ws_xpixel, size.ws_ypixel};
  }

  Result<> set_window_size(WindowSize size) override {
    const winsize host{size.rows, size.columns, size.width, size.height};
    return checked(ioctl(descriptor_, TIOCSWINSZ, &host));
  }

  Result<> discard(TerminalQueue queue) override {
    constexpr int queues[] = {TCIFLUSH, TCOFLUSH, TCIOFLUSH};
    return checked(tcflush(descriptor_, queues[u8(queue)]));
  }

  Result<> control_flow(Flow flow) override {
    constexpr int actions[] = {TCOOFF, TCOON, TCIOFF, TCION};
    return checked(tcflow(descriptor_, actions[u8(flow)]));
  }

  // Only that terminal and the masters tell their foreground group. QEMU 7.2 loses the answer of tcgetsid().
  bool is_controlling() override { return tcgetpgrp(descriptor_) >= 0 && !ptsname(descriptor_); }
  i32 foreground_group() override { return std::max(tcgetpgrp(descriptor_), 0); }

 private:
  int descriptor_;
};

}  // namespace

std::unique_ptr<Terminal> make_terminal(int descriptor) { return std::make_unique<PosixTerminal>(descriptor); }

}  // namespace rex64::host
