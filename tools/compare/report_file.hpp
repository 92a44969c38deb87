// Finds and reads the reports of rex64 count, however they were saved.
#pragma once

#include "report.hpp"
#include "rex64/stop.hpp"

namespace rex64::compare {

[[noreturn]] inline void refuse(const std::string& cause) { throw Error(Error::Kind::other, cause); }

// These throw Error, whose message names the cause.
count::Report decode_report(std::string_view bytes);
count::Report read_report(const std::string& path);

bool is_folder(const std::string& path);
// The paths of the .json files in and below a folder, by their names: "parser/large" for FOLDER/parser/large.json.
std::map<std::string, std::string> reports_in(const std::string& folder);

}  // namespace rex64::compare
