#include "trace.hpp"

#include "tracer.hpp"

namespace rex64::trace {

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

Stop Trace::run(Machine& machine) { return Tracer(machine, settings_, *output_).run(); }

}  // namespace rex64::trace
