// The Windows console as a Linux terminal. It only draws and reports keys: editing, echo and signals are ours.
#pragma once

#include <thread>

#include "host/file.hpp"
#include "host/line_discipline.hpp"
#include "host/windows/monitor.hpp"
#include "host/windows/poller.hpp"

namespace rex64::host {

class Console final : public Terminal {
 public:
  static Result<std::shared_ptr<Console>> open(std::shared_ptr<WindowsPoller> poller);
  Console(Handle keyboard, Handle screen, std::shared_ptr<WindowsPoller> poller);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() override { restore(); }

  Result<u64> read(Buffers buffers);
  Result<u64> write(Buffers buffers);
  u64 readable_bytes();
  u32 ready(u32 events);

  // Leaves the console as it was found, until it is next used.
  void restore();

  Result<TerminalModes> modes() override;
  Result<> set_modes(const TerminalModes& modes, ModeChange when) override;
  Result<WindowSize> window_size() override;
  Result<> set_window_size(WindowSize size) override;
  Result<> discard(TerminalQueue queue) override;
  Result<> control_flow(Flow flow) override;
  bool is_controlling() override { return true; }
  i32 foreground_group() override { return i32(GetCurrentProcessId()); }

 private:
  // These need the lock.
  void take_keyboard();
  void handle_event(const INPUT_RECORD& event);
  Result<> draw();

  void listen();

  Handle keyboard_;
  Handle screen_;
  std::shared_ptr<WindowsPoller> poller_;
  Handle stop_listening_;
  std::thread listener_;
  DWORD old_keyboard_mode_ = 0;
  std::optional<DWORD> old_screen_mode_;

  Monitor monitor_;
  LineDiscipline discipline_;
  std::wstring typed_;   // Half a surrogate pair.
  std::string undrawn_;  // A part of a character.
  WindowSize window_;
};

std::unique_ptr<File> make_console_file(std::shared_ptr<Console> console);

}  // namespace rex64::host
