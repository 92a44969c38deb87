#include "writer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace rex64::playground {
namespace {

// The machine stands just before the write.
std::string describe_writer(const Driver& driver, const Writer& writer, Syntax syntax) {
  const Journal::Entry* const call = driver.journal.syscall_at(writer.at.step);
  if (writer.kind == Writer::Kind::mapping) {
    return "Nothing has written it since it was mapped" + (call ? " by " + call->text : "");
  }
  Names names(driver.machine);
  names.refresh();
  const std::string place = names.with_line(writer.at.address, writer.at.address);
  if (writer.kind == Writer::Kind::system) return "The kernel wrote it, for " + (call ? call->text : place);
  const auto instruction = trace::instruction_at(driver.machine, writer.at.address, syntax, names.for_operands());
  return fmt::format("Written by {}: {}", place, instruction ? instruction->text : "");
}

}  // namespace

Story tell_last_writer(Driver& driver, AddressRange bytes, Syntax syntax) {
  History& history = driver.history;
  if (!driver.machine.mapping_at(bytes.start)) return {"Nothing is mapped here"};
  const auto writer = history.last_writer(bytes);
  if (!writer && history.first_step() > 0) return {"It was written before the oldest step that is kept"};
  if (!writer) return {"Nothing has written it since the program was loaded"};

  // The writer may be another process, or an earlier program.
  history.go_to(std::max(writer->at.step - (writer->at.step > 0), history.first_step()));
  if (std::ranges::count(driver.machine.threads(), writer->at.tid, &Thread::tid) != 0) {
    driver.machine.select_thread(writer->at.tid);
  }
  Story story{describe_writer(driver, *writer, syntax), writer->at.step};
  driver.return_to_place();
  return story;
}

}  // namespace rex64::playground
