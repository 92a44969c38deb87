// Follows termios(3) and Linux's default discipline.
#include "host/line_discipline.hpp"

#include <algorithm>
#include <cctype>

namespace rex64::host {
namespace {

constexpr u32 tab_width = 8;
constexpr u8 control(char letter) { return u8(letter ^ 0x40); }

constexpr TerminalModes default_modes = [] {
  TerminalModes modes{.input = icrnl | ixon,
                      .output = opost | onlcr,
                      .control = b38400 | cs8 | cread,
                      .local = isig | icanon | echo | echoe | echok | echoctl | echoke | iexten};
  constexpr std::pair<u32, char> keys[] = {{vintr, 'C'},    {vquit, '\\'},   {verase, '?'},  {vkill, 'U'},
                                           {veof, 'D'},     {vstart, 'Q'},   {vstop, 'S'},   {vsusp, 'Z'},
                                           {vreprint, 'R'}, {vdiscard, 'O'}, {vwerase, 'W'}, {vlnext, 'V'}};
  for (const auto& [character, letter] : keys) modes.characters[character] = control(letter);
  modes.characters[vmin] = 1;
  return modes;
}();

}  // namespace

LineDiscipline::LineDiscipline() : modes_(default_modes) {}

void LineDiscipline::set_modes(const TerminalModes& modes) {
  const bool switches_editing = (modes.local ^ modes_.local) & icanon;
  modes_ = modes;
  if (!(modes.input & ixon)) is_stopped_ = false;
  if (!switches_editing) return;
  end_line();
  line_sizes_.clear();
  if (has(icanon) && !input_.empty()) line_sizes_.push_back(u32(input_.size()));
}

TerminalSignal LineDiscipline::press(u8 key) {
  using enum TerminalSignal;
  if (modes_.input & istrip) key &= 0x7f;
  if (std::exchange(quotes_next_key_, false)) {
    accept(key);
    return none;
  }
  if (controls_flow(key)) return none;
  const TerminalSignal signal = is(key, vintr) ? interrupt : is(key, vquit) ? quit : is(key, vsusp) ? suspend : none;
  if (signal != none && has(isig)) {
    if (!has(noflsh)) discard_input();
    is_stopped_ = false;
    echo_key(key);
    return signal;
  }
  if (key == '\r' && (modes_.input & igncr)) return none;
  const bool becomes_newline = key == '\r' && (modes_.input & icrnl);
  key = becomes_newline ? '\n' : key == '\n' && (modes_.input & inlcr) ? '\r' : key;
  if (has(icanon)) {
    edit(key);
  } else if (becomes_newline) {
    input_ += char(key);
    echo_text("\n");
  } else {
    accept(key);
  }
  return none;
}

bool LineDiscipline::controls_flow(u8 key) {
  if (!(modes_.input & ixon)) return false;
  const bool is_flow_key = is(key, vstart) || is(key, vstop);
  if (is_flow_key || (modes_.input & ixany)) is_stopped_ = is(key, vstop) && !is(key, vstart);
  return is_flow_key;
}

void LineDiscipline::edit(u8 key) {
  if (is(key, verase)) {
    if (!has(echoe) && !line_.empty()) echo_key(key);
    erase_character();
  } else if (is(key, vkill)) {
    erase_line(key);
  } else if (is(key, vwerase) && has(iexten)) {
    erase_word();
  } else if (is(key, vlnext) && has(iexten)) {
    quotes_next_key_ = true;
    if (has(echoctl)) echo_text("^\b");
  } else if (is(key, vreprint) && has(iexten) && has(echo)) {
    echo_key(key);
    echo_text("\n");
    for (const char typed : line_) echo_key(u8(typed));
  } else if (is(key, veof)) {
    end_line();
  } else if (key == '\n') {
    if (has(echo) || has(echonl)) print('\n');
    line_ += '\n';
    end_line();
  } else {
    accept(key);
    if (is(key, veol) || (is(key, veol2) && has(iexten))) end_line();
  }
}

void LineDiscipline::accept(u8 key) {
  if (line_.empty()) line_column_ = column_;
  echo_key(key);
  if (!has(icanon)) {
    input_ += char(key);
  } else if (line_.size() < longest_line) {
    line_ += char(key);
  }
}

void LineDiscipline::end_line() {
  input_ += line_;
  line_sizes_.push_back(u32(line_.size()));
  line_.clear();
}

void LineDiscipline::erase_character() {
  while (line_.size() > 1 && is_continuation(u8(line_.back()))) line_.pop_back();
  if (line_.empty()) return;
  const auto erased = u8(line_.back());
  line_.pop_back();
  if (!has(echoe)) return;
  if (erased != '\t') {
    echo_text(shows_as_caret(erased) ? "\b \b\b \b" : "\b \b");
    return;
  }
  u32 column = line_column_;
  for (const char typed : line_) {
    column += typed == '\t'               ? tab_width - column % tab_width
              : shows_as_caret(u8(typed)) ? 2
                                          : !is_continuation(u8(typed));
  }
  echo_text(std::string(tab_width - column % tab_width, '\b'));
}

void LineDiscipline::erase_word() {
  const auto ends_in_word = [&] {
    return std::isalnum(u8(line_.back())) || line_.back() == '_' || u8(line_.back()) > 0x7f;
  };
  while (!line_.empty() && !ends_in_word()) erase_character();
  while (!line_.empty() && ends_in_word()) erase_character();
}

void LineDiscipline::erase_line(u8 key) {
  while (has(echok) && has(echoke) && has(echoe) && !line_.empty()) erase_character();
  if (line_.empty()) return;
  line_.clear();
  echo_key(key);
  if (has(echok)) echo_text("\n");
}

void LineDiscipline::echo_key(u8 key) {
  echo_text(shows_as_caret(key) ? std::string{'^', char(control(char(key)))} : std::string{char(key)});
}

void LineDiscipline::echo_text(std::string_view text) {
  if (!has(echo)) return;
  for (const char byte : text) print(u8(byte));
}

void LineDiscipline::print(u8 byte) {
  if (screen_.size() > 2 * capacity) return;  // Echoes that nobody reads are lost, so that typing never waits for them.
  const u32 output = modes_.output & opost ? modes_.output : 0;
  if (byte == '\n') {
    if (output & onlcr) screen_ += '\r';
    if (output & (onlcr | onlret)) column_ = 0;
  } else if (byte == '\r') {
    if ((output & onocr) && column_ == 0) return;
    if (output & ocrnl) byte = '\n';
    column_ = 0;
  } else if (byte == '\t') {
    column_ += tab_width - column_ % tab_width;
  } else if (byte == '\b') {
    column_ -= column_ > 0;
  } else if (byte >= ' ' && !is_continuation(byte)) {
    ++column_;
  }
  screen_ += char(byte);
}

bool LineDiscipline::has_input(u64 wanted) const {
  if (has(icanon)) return !line_sizes_.empty();
  const u64 least = modes_.characters[vtime] ? 1 : std::min<u64>(modes_.characters[vmin], wanted);
  return input_.size() >= std::max<u64>(least, 1);
}

std::string_view LineDiscipline::next_input() const {
  return std::string_view(input_).substr(0, has(icanon) ? line_sizes_.front() : input_.size());
}

void LineDiscipline::drop_input(std::size_t size) {
  input_.erase(0, size);
  if (!has(icanon)) return;
  line_sizes_.front() -= u32(size);
  if (line_sizes_.front() == 0) line_sizes_.pop_front();
}

void LineDiscipline::discard_input() {
  line_.clear();
  line_sizes_.clear();
  input_.clear();
}

}  // namespace rex64::host
