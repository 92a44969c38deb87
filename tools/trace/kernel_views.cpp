#include "kernel_views.hpp"

#include <fmt/format.h>

namespace rex64::trace {
namespace {

Event describe_mapping_change(const PageEvent& page) {
  using enum PageEvent::Kind;
  const std::string verb = page.kind == mapped        ? "map"
                           : page.kind == unmapped    ? "unmap"
                           : page.kind == stack_grown ? "grow"
                                                      : "protect";
  const u64 pages = (page.range.end - page.range.start) / 4096;
  Event event{
      page.at,
      "mapping",
      fmt::format("{:13} {:#x}-{:#x}, {} page{}", verb, page.range.start, page.range.end, pages, pages == 1 ? "" : "s"),
      {{"change", verb}, {"start", hex(page.range.start)}, {"end", hex(page.range.end)}}};
  if (page.kind == unmapped) return event;
  const std::string name = printable(page.mapping.name);
  event.text += fmt::format(", {}{}{}", permissions_of(page.mapping), name.empty() ? "" : " ", name);
  event.fields.insert(event.fields.end(), {{"permissions", permissions_of(page.mapping)}, {"name", name}});
  return event;
}

struct Touch {
  std::string_view heading;
  std::string_view change;
  std::string outcome;
};

Touch touch_of(const PageEvent& page) {
  const auto index = [&page](int level) { return page.range.start >> (12 + 9 * level) & 511; };
  switch (page.kind) {
    case PageEvent::Kind::zero_page_shared:
      return {"first touch", "zero_page", fmt::format("shares the page of zeroes, frame {}", page.frame)};
    case PageEvent::Kind::zero_page_made:
      return {"first touch", "new_page", fmt::format("gets frame {}, zeroed", page.frame)};
    case PageEvent::Kind::object_page_mapped:
      return {"first touch", "file_page",
              fmt::format("gets frame {}, from {}", page.frame, page.mapping.shared ? "what it shares" : "its file")};
    case PageEvent::Kind::page_copied:
      return {"copy on write", "copy", fmt::format("is copied to frame {}", page.frame)};
    case PageEvent::Kind::page_reclaimed:
      return {"copy on write", "reclaim", fmt::format("keeps frame {}, which nobody else has now", page.frame)};
    default:
      return {"TLB miss", "walk",
              fmt::format("walks PML4[{}] PDPT[{}] PD[{}] PT[{}] to frame {}", index(3), index(2), index(1), index(0),
                          page.frame)};
  }
}

}  // namespace

std::string in_words(const SyscallEvent& call) {
  const bool is_blocked = call.phase == SyscallEvent::Phase::blocked;
  return fmt::format("{}({}) {}{}", call.name, fmt::join(call.arguments, ", "), is_blocked ? "<unfinished ...>" : "= ",
                     is_blocked ? "" : call.result_text);
}

Event describe(const SyscallEvent& call, bool was_blocked) {
  std::vector<std::string> words(call.arguments.size());
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = hex(call.words[i]);
  Fields fields{{"name", call.name}, {"number", i64{call.number}}, {"arguments", call.arguments}, {"words", words}};
  if (call.phase == SyscallEvent::Phase::blocked) return {call.at, "blocked", in_words(call), fields};

  if (call.phase == SyscallEvent::Phase::returned) fields.push_back({"result", call.result});
  if (!call.error.empty()) fields.push_back({"error", call.error});
  return {call.at, "syscall", (was_blocked ? "<... resumed> " : "") + in_words(call), fields};
}

Event describe(const SignalEvent& signal) {
  const std::string name = signal_name(signal.signal);
  return {
      signal.at,
      "signal",
      fmt::format("--- {} {} ---", name, signal.details),
      {{"name", name}, {"number", i64{signal.signal}}, {"details", signal.details}, {"handled", signal.has_handler}}};
}

Event describe(const TaskEvent& change, const Names& names) {
  const auto event = [&change](const std::string& kind, const std::string& words, Fields fields = {}) {
    fields.insert(fields.begin(), {"change", kind});
    return Event{change.at, "task", "+++ " + words + " +++", std::move(fields)};
  };
  switch (change.kind) {
    case TaskEvent::Kind::thread_started:
      return event("thread", fmt::format("thread started by {}", change.creator), {{"creator", i64{change.creator}}});
    case TaskEvent::Kind::process_started:
      return event("process", fmt::format("process started by {}", change.creator), {{"creator", i64{change.creator}}});
    case TaskEvent::Kind::program_started:
      return event("exec", "now running " + names.program(), {{"path", names.program()}});
    case TaskEvent::Kind::thread_ended:
      return event("end", "thread ended");
    case TaskEvent::Kind::exited:
      return event("exit", fmt::format("exited with {}", change.status), {{"status", i64{change.status}}});
    default:
      return event("kill", "killed by " + signal_name(change.signal), {{"signal", signal_name(change.signal)}});
  }
}

Event describe(const PageEvent& page, Names& names, u64 rsp) {
  if (page.kind <= PageEvent::Kind::stack_grown) return describe_mapping_change(page);
  const std::string access = page.access == PageEvent::Access::read    ? "read"
                             : page.access == PageEvent::Access::write ? "write"
                                                                       : "fetch";
  const Touch touch = touch_of(page);
  const std::string area = names.contents_of_page(page.range.start, rsp);
  const std::string location = names.of_code(page.at.address);
  return {page.at,
          "page",
          fmt::format("{:13} {:#x} ({}) {}, for a {} at {}", touch.heading, page.range.start, area, touch.outcome,
                      access, location),
          {{"change", std::string(touch.change)},
           {"page", hex(page.range.start)},
           {"name", area},
           {"access", access},
           {"frame", static_cast<i64>(page.frame)},
           {"location", location}}};
}

}  // namespace rex64::trace
