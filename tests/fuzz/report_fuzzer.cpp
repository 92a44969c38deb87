// Any bytes are refused with an Error, or are a report that survives being written, compared and shown.
#include <cstdlib>

#include "report_file.hpp"
#include "rex64/stop.hpp"
#include "tables.hpp"

using namespace rex64;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  count::Report report;
  try {
    report = compare::decode_report({data, size});
  } catch (const Error&) {
    return 0;
  }
  if (compare::decode_report(count::to_json(report)) != report) std::abort();

  count::Report other = report;
  other.totals.fill(1);
  for (count::Report::Function& function : other.functions) function.self.fill(1);
  const compare::Settings settings{.old_path{}, .new_path{}, .allows_failed = true};
  const std::vector benchmarks{compare::compare_reports(report, other, settings)};
  for (const auto format : {compare::Format::table, compare::Format::markdown}) {
    if (compare::render(benchmarks, settings, format).find_first_of("\x1b\r") != std::string::npos) std::abort();
  }
  return 0;
}
