// The status file's JSON. docs/usage.md lists its fields.
#include "status_file.hpp"

#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>

namespace rex64::cli {
namespace {

using Json = nlohmann::ordered_json;

const char* name_of(const Stop& stop) {
  constexpr const char* limits[] = {"instruction-limit", "memory-limit", "timeout", "output-limit"};
  if (stop.reason == Stop::Reason::limit) return limits[static_cast<int>(stop.limit)];
  return stop.reason == Stop::Reason::exited ? "exit" : "signal";
}

const char* name_of(Error::Kind kind) {
  constexpr const char* kinds[] = {"not-found", "cannot-run", "error"};
  return kinds[static_cast<int>(kind)];
}

// File names need not be UTF-8, but JSON must be.
std::string to_text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

StatusFile::StatusFile(std::string path) : path_(std::move(path)) {
  if (path_.empty()) return;
  file_.reset(std::fopen(path_.c_str(), "w"));
  if (!file_) fail();
}

void StatusFile::write(const Stop& stop, int exit_status, const Statistics& statistics, double seconds) {
  if (!file_) return;
  Json json{{"reason", name_of(stop)}, {"status", exit_status}, {"message", stop.message}};
  if (stop.reason == Stop::Reason::killed) {
    json["signal"] = stop.signal;
    json["signal_name"] = signal_name(stop.signal);
  }
  json["instructions"] = statistics.instructions;
  json["peak_memory"] = statistics.peak_memory;
  json["seconds"] = seconds;
  write_line(to_text(json));
}

void StatusFile::write(const Error& error, int exit_status) {
  if (file_)
    write_line(to_text({{"reason", name_of(error.kind())}, {"status", exit_status}, {"message", error.what()}}));
}

void StatusFile::write_line(const std::string& text) {
  if (std::fprintf(file_.get(), "%s\n", text.c_str()) < 0 || std::fflush(file_.get()) != 0) fail();
}

void StatusFile::fail() const {
  throw Error(Error::Kind::other, "cannot write the status file " + path_ + ": " + std::strerror(errno));
}

}  // namespace rex64::cli
