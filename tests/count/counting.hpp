// Runs rex64 count, and reads what it writes.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <nlohmann/json.hpp>

#include "tests/support/command.hpp"

namespace rex64::test {

using Json = nlohmann::json;

inline std::string guest(const std::string& name) { return REX64_GUESTS "/" + name; }

inline Outcome count(Words words) {
  words.insert(words.begin(), "count");
  return run_rex64(words);
}

// What the option writes to its file.
inline std::string written(const std::string& option, Words words) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/file";
  words.insert(words.begin(), {option, path});
  count(words);
  return read_file(path);
}

inline Json report_of(const Words& words) { return Json::parse(written("-o", words)); }

}  // namespace rex64::test
