// What a terminal does between its keyboard, its screen and the programs on it: editing, echo and signals.
#pragma once

#include <deque>
#include <string>

#include "host/terminal.hpp"

namespace rex64::host {

class LineDiscipline {
 public:
  static constexpr u64 most_memory = 64 << 10;  // Roughly, with every queue full.

  LineDiscipline();

  const TerminalModes& modes() const { return modes_; }
  void set_modes(const TerminalModes& modes);

  // The keyboard's side. A key may ask for a signal to the foreground job.
  bool has_room_for_keys() const { return input_.size() + line_sizes_.size() < capacity; }
  TerminalSignal press(u8 key);

  // The programs' side.
  bool has_input(u64 wanted = capacity) const;
  u64 input_size() const { return input_.size(); }
  // What one read may take, once there is input. It is empty at an end of file.
  std::string_view next_input() const;
  void drop_input(std::size_t size);
  bool has_room_for_output() const { return !is_stopped_ && screen_.size() < capacity; }
  void print(u8 byte);

  std::string& screen() { return screen_; }
  void discard_input();
  void set_stopped(bool is_stopped) { is_stopped_ = is_stopped; }

 private:
  static constexpr u64 capacity = 16 << 10;
  static constexpr std::size_t longest_line = 4095;

  bool has(u32 local_flag) const { return (modes_.local & local_flag) != 0; }
  bool is(u8 key, u32 character) const { return key != 0 && key == modes_.characters[character]; }
  bool is_continuation(u8 byte) const { return (modes_.input & iutf8) && (byte & 0xc0) == 0x80; }
  bool shows_as_caret(u8 key) const { return has(echoctl) && key != '\t' && (key < ' ' || key == 0x7f); }

  bool controls_flow(u8 key);
  void edit(u8 key);
  void accept(u8 key);
  void end_line();
  void erase_character();
  void erase_word();
  void erase_line(u8 key);
  void echo_key(u8 key);
  void echo_text(std::string_view text);

  TerminalModes modes_;
  std::string line_;            // Still being edited.
  std::string input_;           // Ready to be read.
  std::deque<u32> line_sizes_;  // In canonical mode, the lines in input_. An empty one is an end of file.
  std::string screen_;
  u32 column_ = 0;
  u32 line_column_ = 0;  // Where line_ starts on the screen.
  bool is_stopped_ = false;
  bool quotes_next_key_ = false;
};

}  // namespace rex64::host
