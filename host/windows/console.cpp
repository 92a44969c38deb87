// The keyboard is left alone until a guest shows an interest in it, so that what is typed ahead stays for the shell.
#include "host/windows/console.hpp"

#include "host/basic_file.hpp"
#include "host/buffers.hpp"
#include "host/windows/text.hpp"

namespace rex64::host {
namespace {

constexpr DWORD own_editing = ENABLE_LINE_INPUT | ENABLE_ECHO_INPUT | ENABLE_PROCESSED_INPUT;
constexpr DWORD like_a_terminal =
    ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING | DISABLE_NEWLINE_AUTO_RETURN;

// What an xterm sends, for consoles that do not translate keys themselves.
constexpr std::pair<WORD, std::wstring_view> key_sequences[] = {
    {VK_BACK, L"\x7f"},     {VK_UP, L"\33[A"},     {VK_DOWN, L"\33[B"}, {VK_RIGHT, L"\33[C"},
    {VK_LEFT, L"\33[D"},    {VK_HOME, L"\33[H"},   {VK_END, L"\33[F"},  {VK_INSERT, L"\33[2~"},
    {VK_DELETE, L"\33[3~"}, {VK_PRIOR, L"\33[5~"}, {VK_NEXT, L"\33[6~"}};

std::wstring text_of(const KEY_EVENT_RECORD& key) {
  // A character that was entered by its number comes when Alt is let go.
  if (!key.bKeyDown && key.wVirtualKeyCode != VK_MENU) return {};
  for (const auto& [code, sequence] : key_sequences) {
    if (code == key.wVirtualKeyCode) return std::wstring(sequence);
  }
  return key.uChar.UnicodeChar ? std::wstring{key.uChar.UnicodeChar} : std::wstring();
}

Result<Handle> open_device(const wchar_t* name) {
  return owned(CreateFileW(name, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                           OPEN_EXISTING, 0, nullptr));
}

class ConsoleFile final : public BasicFile {
 public:
  explicit ConsoleFile(std::shared_ptr<Console> console) : console_(std::move(console)) {}

  Result<u64> read(Buffers buffers, std::optional<u64> offset) override {
    return offset ? Errno::espipe : console_->read(buffers);
  }
  Result<u64> write(Buffers buffers, std::optional<u64> offset) override {
    return offset ? Errno::espipe : console_->write(buffers);
  }
  Result<u64> readable_bytes() override { return console_->readable_bytes(); }
  u32 ready(u32 events) override { return console_->ready(events); }
  std::string path() override { return "/dev/tty"; }
  Result<FileStatus> status() override {
    return FileStatus{.mode = s_ifchr | 0620,
                      .user = own_user,
                      .group = own_group,
                      .special_device = device_number(5, 0),
                      .block_size = 1024};
  }
  Result<std::unique_ptr<File>> reopen(u32) override { return make_console_file(console_); }
  Terminal* terminal() override { return console_.get(); }

 private:
  std::shared_ptr<Console> console_;
};

}  // namespace

std::unique_ptr<File> make_console_file(std::shared_ptr<Console> console) {
  return std::make_unique<ConsoleFile>(std::move(console));
}

Result<std::shared_ptr<Console>> Console::open(std::shared_ptr<WindowsPoller> poller) {
  auto keyboard = open_device(L"CONIN$");
  auto screen = open_device(L"CONOUT$");
  if (!keyboard || !screen) return Errno::enxio;
  return std::make_shared<Console>(keyboard.take(), screen.take(), std::move(poller));
}

Console::Console(Handle keyboard, Handle screen, std::shared_ptr<WindowsPoller> poller)
    : keyboard_(std::move(keyboard)),
      screen_(std::move(screen)),
      poller_(std::move(poller)),
      stop_listening_(CreateEventW(nullptr, false, false, nullptr)) {
  TerminalModes modes = discipline_.modes();
  modes.input |= iutf8;
  discipline_.set_modes(modes);
}

void Console::restore() {
  if (listener_.joinable()) {
    SetEvent(stop_listening_.get());
    listener_.join();
    SetConsoleMode(keyboard_.get(), old_keyboard_mode_);
  }
  if (old_screen_mode_) SetConsoleMode(screen_.get(), *std::exchange(old_screen_mode_, std::nullopt));
}

void Console::take_keyboard() {
  if (listener_.joinable()) return;
  GetConsoleMode(keyboard_.get(), &old_keyboard_mode_);
  const DWORD raw = (old_keyboard_mode_ & ~own_editing) | ENABLE_WINDOW_INPUT;
  if (!SetConsoleMode(keyboard_.get(), raw | ENABLE_VIRTUAL_TERMINAL_INPUT)) SetConsoleMode(keyboard_.get(), raw);
  window_ = window_size().value_or(WindowSize{});
  // Wine leaves its own terminal echoing and editing until the first look at the keys.
  INPUT_RECORD event{};
  DWORD count = 0;
  PeekConsoleInputW(keyboard_.get(), &event, 1, &count);
  listener_ = std::thread(&Console::listen, this);
}

void Console::listen() {
  constexpr DWORD pause_when_full = 20;
  const HANDLE either[] = {stop_listening_.get(), keyboard_.get()};
  bool has_room = true;
  while (WaitForMultipleObjects(has_room ? 2 : 1, either, false, has_room ? INFINITE : pause_when_full) !=
         WAIT_OBJECT_0) {
    const std::lock_guard lock(monitor_);
    has_room = discipline_.has_room_for_keys();
    INPUT_RECORD events[128];
    DWORD count = 0;
    if (!has_room || (GetNumberOfConsoleInputEvents(keyboard_.get(), &count) && count == 0)) continue;
    if (!ReadConsoleInputW(keyboard_.get(), events, std::size(events), &count))
      return poller_->raise(TerminalSignal::hang_up);
    for (const INPUT_RECORD& event : std::span(events, count)) handle_event(event);
    std::ignore = draw();
    poller_->interrupt();
  }
}

void Console::handle_event(const INPUT_RECORD& event) {
  if (event.EventType == WINDOW_BUFFER_SIZE_EVENT) {
    const WindowSize size = window_size().value_or(window_);
    if (std::exchange(window_, size) != size) poller_->raise(TerminalSignal::resize);
  }
  if (event.EventType != KEY_EVENT) return;
  for (WORD i = 0; i < event.Event.KeyEvent.wRepeatCount; ++i) typed_ += text_of(event.Event.KeyEvent);
  if (typed_.empty() || IS_HIGH_SURROGATE(typed_.back())) return;
  for (const char byte : narrow(std::exchange(typed_, {}))) {
    if (const TerminalSignal signal = discipline_.press(u8(byte)); signal != TerminalSignal::none)
      poller_->raise(signal);
  }
}

Result<> Console::draw() {
  undrawn_ += std::exchange(discipline_.screen(), {});
  const std::size_t whole = undrawn_.size() - unfinished_tail(undrawn_);
  const std::wstring text = widen(std::string_view(undrawn_).substr(0, whole));
  undrawn_.erase(0, whole);
  if (text.empty()) return {};
  if (!old_screen_mode_) {
    GetConsoleMode(screen_.get(), &old_screen_mode_.emplace());
    SetConsoleMode(screen_.get(), *old_screen_mode_ | like_a_terminal);
  }
  DWORD count = 0;
  return checked(WriteConsoleW(screen_.get(), text.data(), DWORD(text.size()), &count, nullptr));
}

Result<u64> Console::read(Buffers buffers) {
  const std::lock_guard lock(monitor_);
  take_keyboard();
  if (!discipline_.has_input(size_of(buffers))) return Errno::eagain;
  const std::size_t size = scatter(discipline_.next_input(), buffers);
  discipline_.drop_input(size);
  return size;
}

Result<u64> Console::write(Buffers buffers) {
  constexpr std::size_t most_at_once = 8 << 10;
  const std::lock_guard lock(monitor_);
  if (!discipline_.has_room_for_output()) return Errno::eagain;
  const std::string bytes = gather(buffers, most_at_once);
  for (const char byte : bytes) discipline_.print(u8(byte));
  REX64_TRY(draw());
  return bytes.size();
}

u64 Console::readable_bytes() {
  const std::lock_guard lock(monitor_);
  take_keyboard();
  return discipline_.input_size();
}

u32 Console::ready(u32 events) {
  const std::lock_guard lock(monitor_);
  if (events & poll_readable) take_keyboard();
  return events &
         ((discipline_.has_input() ? poll_readable : 0) | (discipline_.has_room_for_output() ? poll_writable : 0));
}

Result<TerminalModes> Console::modes() {
  const std::lock_guard lock(monitor_);
  return discipline_.modes();
}

Result<> Console::set_modes(const TerminalModes& modes, ModeChange when) {
  if (when == ModeChange::after_output_dropping_input) REX64_TRY(discard(TerminalQueue::input));
  const std::lock_guard lock(monitor_);
  discipline_.set_modes(modes);
  take_keyboard();
  return {};
}

Result<WindowSize> Console::window_size() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  REX64_TRY(checked(GetConsoleScreenBufferInfo(screen_.get(), &screen)));
  const SMALL_RECT& window = screen.srWindow;
  return WindowSize{u16(window.Bottom - window.Top + 1), u16(window.Right - window.Left + 1)};
}

Result<> Console::set_window_size(WindowSize size) {
  return REX64_TRY(window_size()) == size ? Result<>() : Errno::einval;
}

Result<> Console::discard(TerminalQueue queue) {
  if (queue == TerminalQueue::output) return {};
  const std::lock_guard lock(monitor_);
  discipline_.discard_input();
  return checked(FlushConsoleInputBuffer(keyboard_.get()));
}

Result<> Console::control_flow(Flow flow) {
  const std::lock_guard lock(monitor_);
  if (flow == Flow::stop_output || flow == Flow::start_output) discipline_.set_stopped(flow == Flow::stop_output);
  return {};
}

}  // namespace rex64::host
