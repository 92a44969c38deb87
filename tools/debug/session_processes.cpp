// The packets that start a run and end one. Every run has the options that rex64 was given, confinement included.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "session.hpp"

namespace rex64::debug {
namespace {

std::string read_word(std::string_view hex) {
  std::string word = from_hex(hex);
  if (word.find('\0') != std::string::npos) throw Refusal{Refusal::malformed};
  return word;
}

void unset(std::vector<std::string>& environment, const std::string& name) {
  std::erase_if(environment, [&](const std::string& word) { return word.starts_with(name + '='); });
}

}  // namespace

void Session::start(const Command& command) {
  run_.reset();
  run_.emplace(options_, command);
  has_reported_ending_ = false;
  settle_on({Halt::Kind::stepped, run_->some_thread()});
}

void Session::reconnect() {
  client_ = {};
  try {
    start(next_command_);
  } catch (const Error& error) {
    surroundings_.complain(error.what());
    next_command_ = first_command_;
  }
}

std::string Session::on_run(Fields& fields) {
  fields.expect(";");
  Command command = next_command_;
  const std::string program = read_word(fields.until(';'));
  std::vector<std::string> arguments;
  for (Fields rest(fields.rest()); !rest.is_done();) arguments.push_back(read_word(rest.until(';')));

  if (!program.empty()) command.words[0] = program;
  // The words of our own command line are no redirections, whatever they look like.
  const bool keeps_arguments =
      std::ranges::equal(arguments, std::span(command.words).subspan(1)) || (arguments.empty() && !is_own_debugger_);
  if (!keeps_arguments) set_arguments(command, arguments);
  start(command);
  return describe(halt_);
}

std::string Session::on_set_variable(Fields& fields) {
  fields.expect(":");
  const std::string word = read_word(fields.rest());
  unset(next_command_.environment, word.substr(0, word.find('=')));
  next_command_.environment.push_back(word);
  return "OK";
}

std::string Session::on_unset_variable(Fields& fields) {
  fields.expect(":");
  unset(next_command_.environment, read_word(fields.rest()));
  return "OK";
}

std::string Session::on_reset_variables(Fields& /*fields*/) {
  next_command_.environment = first_command_.environment;
  return "OK";
}

std::string Session::on_kill(Fields& fields) {
  fields.expect(";");
  const int pid = read_pid(fields);
  fields.expect_end();
  // Without the multiprocess extension, the debugger has made the number up.
  if (run().inferiors().size() == 1) {
    run_.reset();
  } else {
    focus({pid}).kill();
  }
  return "OK";
}

std::string Session::on_kill_all(Fields& /*fields*/) {
  run_.reset();
  return fmt::format("X{:02x}", sigkill);
}

std::string Session::on_detach(Fields& fields) {
  const int pid = fields.skip(";") ? read_pid(fields) : 0;
  fields.expect_end();
  const int leaving = focus({pid}).machine().now().pid;
  run_->inferiors().erase(leaving);
  if (client_.general.pid == leaving) client_.general = {};
  return "OK";
}

bool Session::run_unattended() {
  if (!run_ || has_inferiors()) return false;
  const bool goes_on = run_->run_unattended();
  report_ending();
  if (!goes_on) run_.reset();
  return goes_on;
}

void Session::report_ending() {
  constexpr int own_failure = 125;
  const std::optional<Stop>& ending = run_->ending();
  if (!ending || std::exchange(has_reported_ending_, true)) return;
  const bool is_limit = ending->reason == Stop::Reason::limit;
  exit_status_ = is_limit ? own_failure : ending->signal != 0 ? 128 + ending->signal : ending->status;
  std::string report = ending->message;
  for (const std::string& line : ending->details) report += "\n  " + line;
  if (ending->fault || is_limit) surroundings_.complain(report);
}

}  // namespace rex64::debug
