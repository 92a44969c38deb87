// Calls, syscalls and signals in one list, and where they lie on the timeline.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "panels.hpp"

namespace rex64::playground {
namespace {

constexpr std::ptrdiff_t rows_behind = 120;
constexpr std::ptrdiff_t rows_ahead = 30;

struct Row {
  u64 step;
  int tid;
  std::string_view kind;
  std::string text;
  std::optional<std::size_t> depth{};  // The journal's rows take theirs from the calls around them.
  std::string result{};                // Of a call that returns before anything else happens.
  u64 result_step = 0;
};

// The entries on each side of the step.
template <class Entry>
std::vector<Entry> around(const std::deque<Entry>& entries, u64 step, AddressRange& complete) {
  const auto middle = std::ranges::upper_bound(entries, step, {}, &Entry::step);
  const auto first = middle - std::min(middle - entries.begin(), rows_behind);
  const auto last = middle + std::min(entries.end() - middle, rows_ahead);
  if (first != entries.begin()) complete.start = std::max(complete.start, first->step);
  if (last != entries.end()) complete.end = std::min(complete.end, last->step);
  return {first, last};
}

std::vector<Row> merged_rows(const Driver& driver, const CallLog* calls) {
  AddressRange complete{0, ~u64{0}};  // The steps for which neither list has been cut.
  std::vector<Row> rows;
  for (auto& entry : around(driver.journal.entries(), driver.position(), complete)) {
    rows.push_back({entry.step, entry.tid, entry.kind, std::move(entry.text)});
  }
  std::vector<Row> call_rows;
  for (auto& call : calls ? around(calls->entries(), driver.position(), complete) : std::vector<CallLog::Entry>{}) {
    call_rows.push_back(call.is_return ? Row{call.step, call.tid, "return", call.function, call.depth, call.text}
                                       : Row{call.step, call.tid, "call", call.text, call.depth});
  }
  std::vector<Row> merged;
  std::ranges::merge(rows, call_rows, std::back_inserter(merged), {}, &Row::step, &Row::step);
  std::erase_if(merged, [&](const Row& row) { return !complete.contains(row.step); });
  return merged;
}

}  // namespace

Json events_panel(const Driver& driver, const CallLog* calls) {
  std::vector<Row> rows;
  std::map<int, std::size_t> depths;
  for (Row& row : merged_rows(driver, calls)) {
    const std::size_t depth = row.depth.value_or(depths[row.tid]);
    depths[row.tid] = depth + (row.kind == "call");
    row.depth = depth;
    row.result_step = row.step;
    Row* const open = rows.empty() ? nullptr : &rows.back();
    if (row.kind == "return" && open && open->kind == "call" && open->tid == row.tid &&
        open->result_step == open->step) {
      open->result = std::move(row.result);
      open->result_step = row.step;
    } else {
      rows.push_back(std::move(row));
    }
  }
  Json list = Json::array();
  for (const Row& row : rows) {
    list.push_back({{"step", row.step},
                    {"tid", row.tid},
                    {"kind", row.kind},
                    {"depth", row.depth.value_or(0)},
                    {"text", row.text},
                    {"result", row.result_step <= driver.position() || row.kind == "return" ? row.result : ""}});
  }
  return list;
}

// Thousandths of the timeline that hold an entry of the journal.
Json timeline_marks(const Driver& driver) {
  constexpr u64 parts = 1000;
  constexpr u64 least_gap = 6;
  const auto& entries = driver.journal.entries();
  const u64 first = driver.history.first_step();
  const u64 span = std::max<u64>(driver.length() - first, 1);
  Json marks = Json::array();
  for (u64 from = first;;) {
    const auto next = std::ranges::lower_bound(entries, from, {}, &Journal::Entry::step);
    if (next == entries.end()) return marks;
    marks.push_back((next->step - first) * parts / span);
    from = next->step + 1 + span * least_gap / parts;
  }
}

}  // namespace rex64::playground
