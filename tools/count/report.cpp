// A reader ignores the fields that it does not know, so adding one needs no new version. Changing one does.
#include "report.hpp"

#include <fmt/core.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "rex64/stop.hpp"

namespace rex64::count {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view format_name = "rex64-count";
constexpr std::uint64_t format_version = 1;

// Names need not be UTF-8, but JSON must be.
std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// A line for each item, so that diff and grep are of use.
template <class Item>
std::string list_of(std::string_view name, const std::vector<Item>& items, auto convert) {
  std::string text = fmt::format(" \"{}\": [", name);
  for (const Item& item : items) text += (&item == items.data() ? "\n  " : ",\n  ") + text_of(convert(item));
  return text + "]";
}

[[noreturn]] void refuse(const std::string& cause) { throw Error(Error::Kind::other, cause); }

// A value that knows its place in the file, for complaints.
class Field {
 public:
  Field(const nlohmann::json& json, std::string path) : json_(json), path_(std::move(path)) {}

  bool has(std::string_view name) const { return require(json_.is_object(), "an object").contains(std::string(name)); }
  Field operator[](std::string_view name) const {
    const std::string path = fmt::format("{}.{}", path_, name);
    if (!has(name)) refuse(fmt::format("{} is missing", path));
    return {json_[std::string(name)], path};
  }

  std::string text() const { return require(json_.is_string(), "a string").get<std::string>(); }
  template <class Number = std::uint64_t>
  Number number() const {
    constexpr std::uint64_t largest = std::numeric_limits<Number>::max();
    return require(json_.is_number_unsigned() && json_.get<std::uint64_t>() <= largest, "a count")
        .template get<Number>();
  }
  auto list(auto convert) const {
    std::vector<decltype(convert(*this))> items;
    for (const auto& item : require(json_.is_array(), "a list"))
      items.push_back(convert(Field(item, fmt::format("{}[{}]", path_, items.size()))));
    return items;
  }
  std::map<std::string, std::string> texts() const {
    std::map<std::string, std::string> all;
    for (const auto& item : require(json_.is_object(), "an object").items()) {
      all[item.key()] = Field(item.value(), fmt::format("{}[{}]", path_, text_of(item.key()))).text();
    }
    return all;
  }

 private:
  const nlohmann::json& require(bool holds, std::string_view kind) const {
    if (!holds) refuse(fmt::format("{} is not {}", path_, kind));
    return json_;
  }

  const nlohmann::json& json_;
  std::string path_;
};

nlohmann::json parse_json(std::string_view text) {
  if (text.empty()) refuse("the file is empty");
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    if (error.byte > text.size()) refuse("the file is cut short");
    refuse(fmt::format("the file is not valid JSON at byte {}", error.byte));
  } catch (const nlohmann::json::out_of_range&) {
    refuse("a number is too large");
  }
}

}  // namespace

std::string json_string(const std::string& text) { return text_of(text); }

std::string to_json(const Report& report) {
  const auto figures = [&report](const Figures& counts) {
    Json json = Json::object();
    for (const Event event : report.events) json[std::string(event_names[event])] = counts[event];
    return json;
  };
  const Json head{{"format", format_name},           {"version", format_version},
                  {"producer", report.producer},     {"name", report.name},
                  {"command", report.command},       {"settings", report.settings},
                  {"failed", report.status != 0},    {"status", report.status},
                  {"ending", report.ending},         {"instructions", report.totals[instructions]},
                  {"totals", figures(report.totals)}};
  const auto process = [&](const Report::Process& item) {
    Json threads = Json::array();
    for (const auto& [tid, counts] : item.threads) threads.push_back({{"tid", tid}, {"counts", figures(counts)}});
    return Json{{"pid", item.pid}, {"program", item.program}, {"counts", figures(item.counts)}, {"threads", threads}};
  };
  const auto function = [&](const Report::Function& item) {
    return Json{{"name", item.name},
                {"module", item.module},
                {"file", item.file},
                {"line", item.line},
                {"calls", item.calls},
                {"self", figures(item.self)},
                {"inclusive", figures(item.inclusive)}};
  };
  const auto line = [&](const Report::Line& item) {
    return Json{{"file", item.file}, {"line", item.line}, {"counts", figures(item.counts)}};
  };

  std::string text = "{\n";
  for (const auto& item : head.items()) text += fmt::format(" \"{}\": {},\n", item.key(), text_of(item.value()));
  return fmt::format("{}{},\n{},\n{}\n}}\n", text, list_of("processes", report.processes, process),
                     list_of("functions", report.functions, function), list_of("lines", report.lines, line));
}

Report parse_report(std::string_view text) {
  const nlohmann::json json = parse_json(text);
  if (!json.is_object() || !json.contains("format") || json["format"] != format_name)
    refuse("the file is not a report of rex64 count");
  const Field top(json, "");
  if (const auto version = top["version"].number(); version != format_version)
    refuse(fmt::format("the report is of version {}, and this rex64 reads up to version {}", version, format_version));

  Report report;
  for (Event event = 0; event < event_names.size(); ++event) {
    if (event == instructions || top["totals"].has(event_names[event])) report.events.push_back(event);
  }
  const auto figures = [&report](const Field& field) {
    Figures counts{};
    for (const Event event : report.events) counts[event] = field[event_names[event]].number();
    return counts;
  };
  const auto thread = [&](const Field& item) {
    return Report::Thread{item["tid"].number<int>(), figures(item["counts"])};
  };

  report.producer = top["producer"].text();
  report.name = top["name"].text();
  report.command = top["command"].list([](const Field& word) { return word.text(); });
  report.settings = top["settings"].texts();
  report.status = top["status"].number<int>();
  report.ending = top["ending"].text();
  report.totals = figures(top["totals"]);
  if (top["instructions"].number() != report.totals[instructions])
    refuse(".instructions differs from .totals.instructions");
  report.processes = top["processes"].list([&](const Field& item) {
    return Report::Process{item["pid"].number<int>(), item["program"].text(), figures(item["counts"]),
                           item["threads"].list(thread)};
  });
  report.functions = top["functions"].list([&](const Field& item) {
    return Report::Function{
        item["name"].text(),    item["module"].text(), item["file"].text(),       item["line"].number<std::uint32_t>(),
        item["calls"].number(), figures(item["self"]), figures(item["inclusive"])};
  });
  report.lines = top["lines"].list([&](const Field& item) {
    return Report::Line{item["file"].text(), item["line"].number<std::uint32_t>(), figures(item["counts"])};
  });
  return report;
}

}  // namespace rex64::count
