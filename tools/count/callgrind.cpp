// The file that callgrind_annotate and KCachegrind read.
#include <fmt/format.h>

#include <algorithm>

#include "formats.hpp"

namespace rex64::count {
namespace {

constexpr std::array<std::string_view, event_names.size()> short_names{"Ir",  "Dr",  "Dw",  "Br", "Sys",   "Rep",
                                                                       "I1m", "D1m", "LLm", "Bm", "Cycles"};

// A name is written once, with a number that stands for it from then on.
class Abbreviations {
 public:
  std::string operator()(const std::string& name) {
    const auto [known, is_new] = numbers_.try_emplace(name, numbers_.size() + 1);
    if (!is_new) return fmt::format("({})", known->second);
    return fmt::format("({}) {}", known->second, name.empty() ? "???" : printable(name));
  }

 private:
  std::map<std::string, std::size_t> numbers_;
};

class Writer {
 public:
  Writer(const Report& report, const Profile& profile) : report_(report), profile_(profile) {}

  std::string write() {
    write_header();
    std::vector<std::vector<const Profile::Call*>> calls(profile_.functions.size());
    for (const Profile::Call& call : profile_.calls) calls[call.caller].push_back(&call);
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const Profile::Function& function = profile_.functions[i];
      if (function.inclusive == Counts{}) continue;
      file_ = function.source.file;
      text_ += fmt::format("\nob={}\n", modules_(function.module));
      text_ += fmt::format("fl={}\nfn={}\n", files_(file_), functions_(function.name));
      write_own_cost(function);
      for (const Profile::Call* const call : calls[i]) write_call(function, *call);
    }
    return std::move(text_) + fmt::format("\ntotals: {}\n", columns(report_.totals));
  }

 private:
  std::string columns(const Figures& figures) const {
    return fmt::to_string(fmt::join(std::span(figures).first(report_.events.size()), " "));
  }

  void write_header() {
    text_ = fmt::format("# callgrind format\nversion: 1\ncreator: {}\ncmd: {}\n", report_.producer,
                        printable(fmt::to_string(fmt::join(report_.command, " "))));
    if (report_.status != 0) text_ += fmt::format("desc: Failed: {}\n", printable(report_.ending));
    text_ += "positions: line\n";
    for (const Event event : report_.events)
      text_ += fmt::format("event: {} : {}\n", short_names[event], event_names[event]);
    text_ += fmt::format("events: {}\nsummary: {}\n",
                         fmt::join(std::span(short_names).first(report_.events.size()), " "), columns(report_.totals));
  }

  void turn_to(const std::string& file) {
    if (std::exchange(file_, file) != file) text_ += fmt::format("fi={}\n", files_(file_));
  }

  void write_cost(const Profile::Source& source, const Counts& cost) {
    turn_to(source.file);
    text_ += fmt::format("{} {}\n", source.line, columns(figures_of(cost)));
  }

  // The lines of a label that is called lie within the function before it, which then has more than its own.
  void write_own_cost(const Profile::Function& function) {
    Counts rest = function.self;
    for (const auto& [source, cost] : function.lines) subtract(rest, cost);
    if (!std::ranges::equal(rest, function.self, std::less_equal{})) return write_cost(function.source, function.self);
    if (rest != Counts{}) write_cost(function.source, rest);
    for (const auto& [source, cost] : function.lines) write_cost(source, cost);
  }

  // A count of zero would not be taken for a call. It has one that started before counting did.
  void write_call(const Profile::Function& caller, const Profile::Call& call) {
    const Profile::Function& callee = profile_.functions[call.callee];
    const Profile::Source& source = call.source.file.empty() ? caller.source : call.source;
    turn_to(source.file);
    if (callee.module != caller.module) text_ += fmt::format("cob={}\n", modules_(callee.module));
    if (callee.source.file != file_ || file_ != caller.source.file)
      text_ += fmt::format("cfi={}\n", files_(callee.source.file));
    text_ +=
        fmt::format("cfn={}\ncalls={} {}\n", functions_(callee.name), std::max<u64>(call.count, 1), callee.source.line);
    write_cost(source, call.cost);
  }

  const Report& report_;
  const Profile& profile_;
  Abbreviations modules_;
  Abbreviations files_;
  Abbreviations functions_;
  std::string file_;  // That line numbers refer to.
  std::string text_;
};

}  // namespace

std::string to_callgrind(const Report& report, const Profile& profile) { return Writer(report, profile).write(); }

}  // namespace rex64::count
