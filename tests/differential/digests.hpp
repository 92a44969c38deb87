// Hashes of the CPU's outcomes, kept in a file for the hosts that cannot run the cases.
#pragma once

#include <map>
#include <string>

#include "tests/differential/instruction.hpp"
#include "tests/differential/random.hpp"

namespace rex64::differential {

// Of a group of cases. The cases are hashed too, so that a changed generator is not taken for a wrong emulator.
struct Digest {
  void add(const Case& test, const Outcome& outcome);

  u64 cases = 0;
  u64 outcomes = 0;
};

struct Digests {
  u64 zydis_version = ZydisGetVersion();  // Another version may describe forms otherwise, and so make other cases.
  std::map<std::string, Digest> groups;
};

// Both throw when the file cannot be used.
Digests read_digests(const std::string& path);
void write_digests(const std::string& path, const Digests& digests);

}  // namespace rex64::differential
