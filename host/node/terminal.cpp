// A terminal under Node, which has two modes: cooked and raw.
#include "host/terminal.hpp"

#include "host/node/bridge.hpp"
#include "host/node/file.hpp"

namespace rex64::host::node {
namespace {

// What Linux gives a new terminal.
constexpr TerminalModes cooked{
    .input = icrnl | ixon | iutf8,
    .output = opost | onlcr,
    .control = b38400 | cs8 | cread,
    .local = isig | icanon | echo | echoe | echok | echoctl | echoke | iexten,
    .characters = {3, 28, 127, 21, 4, 0, 1, 0, 17, 19, 26, 0, 18, 15, 23, 22},
};

class NodeTerminal final : public Terminal {
 public:
  explicit NodeTerminal(TerminalModes& modes) : modes_(modes) {}

  Result<TerminalModes> modes() override { return modes_; }

  Result<> set_modes(const TerminalModes& wanted, ModeChange /*when*/) override {
    REX64_TRY(tell("setRawMode", {!(wanted.local & icanon) || !(wanted.local & echo)}));
    modes_ = wanted;
    return {};
  }

  Result<WindowSize> window_size() override {
    const auto [columns, rows] = REX64_TRY(ask_words<2>("windowSize"));
    return WindowSize{u16(rows), u16(columns)};
  }

  Result<> set_window_size(WindowSize /*size*/) override { return Errno::einval; }
  Result<> discard(TerminalQueue /*queue*/) override { return Errno::einval; }
  Result<> control_flow(Flow /*flow*/) override { return Errno::einval; }
  bool is_controlling() override { return true; }
  i32 foreground_group() override { return 0; }

 private:
  TerminalModes& modes_;
};

}  // namespace

std::unique_ptr<Terminal> make_terminal() {
  static TerminalModes modes = cooked;  // The process has one terminal, whichever descriptor leads to it.
  return std::make_unique<NodeTerminal>(modes);
}

}  // namespace rex64::host::node
