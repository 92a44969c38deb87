// A terminal whose keyboard and screen are the caller's.
#pragma once

#include <functional>

#include "host/file.hpp"
#include "host/line_discipline.hpp"

namespace rex64::host::sandbox {

class CallersTerminal final : public Terminal {
 public:
  using Screen = std::function<void(std::string_view)>;

  CallersTerminal(Screen screen, i32 first_group) : screen_(std::move(screen)), first_group_(first_group) {}

  // Keys for which the terminal has no room yet wait their turn.
  void type(std::string_view keys);
  bool has_signal() const { return !signals_.empty(); }
  TerminalSignal take_signal();

  std::unique_ptr<File> open(const FileStatus& status);

  Result<TerminalModes> modes() override { return discipline_.modes(); }
  Result<> set_modes(const TerminalModes& modes, ModeChange when) override;
  Result<WindowSize> window_size() override { return window_; }
  Result<> set_window_size(WindowSize size) override;
  Result<> discard(TerminalQueue queue) override;
  Result<> control_flow(Flow flow) override;
  bool is_controlling() override { return true; }
  i32 foreground_group() override { return first_group_; }

 private:
  class Opening;

  void raise(TerminalSignal signal);
  void draw();

  Screen screen_;
  i32 first_group_;
  LineDiscipline discipline_;
  std::deque<char> waiting_keys_;
  std::deque<TerminalSignal> signals_;
  WindowSize window_{.rows = 24, .columns = 80};
};

}  // namespace rex64::host::sandbox
