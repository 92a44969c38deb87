// The calls around a step, as `rex64 trace --show calls` gives them. They come from a replay, so a run pays nothing.
#pragma once

#include <deque>

#include "driver.hpp"
#include "tracer.hpp"

namespace rex64::playground {

class CallLog final : trace::Format {
 public:
  struct Entry {
    u64 step;
    int tid;
    std::size_t depth;
    bool is_return;
    std::string function;  // Of a return.
    std::string text;      // A call with its arguments, or what follows the name of a function that returns.
  };

  explicit CallLog(Driver& driver) : driver_(driver) {}

  // Makes the log reach from well before the driver's place to a little after it. The driver must be standing still.
  void cover_place(bool shows_libraries);
  const std::deque<Entry>& entries() const { return entries_; }

 private:
  void write(const Step& /*step*/, Names& /*names*/, std::string_view /*fault*/) override {}
  void write(const trace::Event& event, std::size_t depth) override;

  Driver& driver_;
  trace::Settings settings_{.views = {.calls = true}};
  std::unique_ptr<trace::Tracer> tracer_;
  AddressRange range_;  // Of steps.
  std::deque<Entry> entries_;
};

}  // namespace rex64::playground
