#include "trace.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "tracer.hpp"

namespace rex64::trace {
namespace {

constexpr int sigpipe = 13;

std::unique_ptr<Format> make_format(Output& output, const Settings& settings) {
  if (settings.format == FormatKind::lackey) return make_lackey_format(output);
  return settings.format == FormatKind::jsonl ? make_json_format(output, settings) : make_text_format(output, settings);
}

}  // namespace

Trace::Trace(Settings settings) : settings_(std::move(settings)) {
  Views& views = settings_.views;
  const bool has_events = views.calls || views.syscalls || views.stack || views.loader || views.pages;
  if (settings_.format == FormatKind::lackey && (has_events || settings_.explains)) {
    throw Error(Error::Kind::other, "Lackey's format has only instructions: leave out --show and --explain");
  }
  views.instructions |= !settings_.watches.empty() || !(has_events || settings_.explains);
  std::ignore = Filter(settings_);  // A bad place is refused before the output is emptied.
  output_ = std::make_unique<Output>(settings_.output);
}

Trace::~Trace() = default;

Stop Trace::run(Machine& machine) {
  const auto format = make_format(*output_, settings_);
  Stop stop = Tracer(machine, settings_, *format, output_.get()).run();
  const int error = output_->error();
  if (error == 0) return stop;
  // Windows's C library has no EPIPE for a reader that has gone: it gives EINVAL, and Wine's EBADF.
  if (error == EPIPE || error == EINVAL || error == EBADF)
    return {.reason = Stop::Reason::killed, .signal = sigpipe, .message = "killed by SIGPIPE"};
  throw Error(Error::Kind::other, fmt::format("cannot write to {}: {}", output_->name(), std::strerror(error)));
}

}  // namespace rex64::trace
