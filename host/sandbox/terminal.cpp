#include "host/sandbox/terminal.hpp"

#include <algorithm>

#include "host/basic_file.hpp"
#include "host/buffers.hpp"

namespace rex64::host::sandbox {

class CallersTerminal::Opening final : public BasicFile {
 public:
  Opening(CallersTerminal& terminal, const FileStatus& status)
      : terminal_(terminal), discipline_(terminal.discipline_), status_(status) {}

  Result<u64> read(Buffers buffers, std::optional<u64> offset) override {
    if (offset) return Errno::espipe;
    if (!discipline_.has_input(size_of(buffers))) return Errno::eagain;
    const std::size_t size = scatter(discipline_.next_input(), buffers);
    discipline_.drop_input(size);
    terminal_.type({});
    return size;
  }

  Result<u64> write(Buffers buffers, std::optional<u64> offset) override {
    if (offset) return Errno::espipe;
    if (!discipline_.has_room_for_output()) return Errno::eagain;
    for (const auto piece : buffers) {
      for (const u8 byte : piece) discipline_.print(byte);
      terminal_.draw();
    }
    return size_of(buffers);
  }

  u32 ready(u32 events) override {
    return events &
           ((discipline_.has_input() ? poll_readable : 0) | (discipline_.has_room_for_output() ? poll_writable : 0));
  }

  Result<u64> readable_bytes() override { return discipline_.input_size(); }
  std::string path() override { return "/dev/console"; }
  Result<FileStatus> status() override { return status_; }
  Result<std::unique_ptr<File>> reopen(u32 /*flags*/) override { return terminal_.open(status_); }
  Terminal* terminal() override { return &terminal_; }

 private:
  CallersTerminal& terminal_;
  LineDiscipline& discipline_;
  FileStatus status_;
};

std::unique_ptr<File> CallersTerminal::open(const FileStatus& status) {
  return std::make_unique<Opening>(*this, status);
}

void CallersTerminal::type(std::string_view keys) {
  waiting_keys_.insert(waiting_keys_.end(), keys.begin(), keys.end());
  // Ctrl-C must reach a program that has left a long paste unread, and it would discard the paste anyway.
  const TerminalModes& modes = discipline_.modes();
  const std::size_t interrupt = keys.rfind(char(modes.characters[vintr]));
  if ((modes.local & isig) && interrupt != std::string_view::npos && !discipline_.has_room_for_keys()) {
    waiting_keys_.assign(keys.begin() + std::ptrdiff_t(interrupt), keys.end());
    discipline_.discard_input();
  }
  for (; !waiting_keys_.empty() && discipline_.has_room_for_keys(); waiting_keys_.pop_front()) {
    raise(discipline_.press(u8(waiting_keys_.front())));
    draw();
  }
}

void CallersTerminal::raise(TerminalSignal signal) {
  if (signal != TerminalSignal::none && std::ranges::count(signals_, signal) == 0) signals_.push_back(signal);
}

TerminalSignal CallersTerminal::take_signal() {
  if (signals_.empty()) return TerminalSignal::none;
  const TerminalSignal signal = signals_.front();
  signals_.pop_front();
  return signal;
}

void CallersTerminal::draw() {
  if (screen_ && !discipline_.screen().empty()) screen_(discipline_.screen());
  discipline_.screen().clear();
}

Result<> CallersTerminal::set_modes(const TerminalModes& modes, ModeChange when) {
  if (when == ModeChange::after_output_dropping_input) REX64_TRY(discard(TerminalQueue::input));
  discipline_.set_modes(modes);
  return {};
}

Result<> CallersTerminal::set_window_size(WindowSize size) {
  if (std::exchange(window_, size) != size) raise(TerminalSignal::resize);
  return {};
}

Result<> CallersTerminal::discard(TerminalQueue queue) {
  if (queue == TerminalQueue::output) return {};
  discipline_.discard_input();
  waiting_keys_.clear();
  return {};
}

Result<> CallersTerminal::control_flow(Flow flow) {
  if (flow == Flow::stop_output || flow == Flow::start_output) discipline_.set_stopped(flow == Flow::stop_output);
  return {};
}

}  // namespace rex64::host::sandbox
