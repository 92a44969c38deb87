// The vFile packets, by which a debugger reads libraries and /proc. It sees what the guest sees, and writes nothing.
#pragma once

#include "run.hpp"

namespace rex64::debug {

class Files {
 public:
  Files(const Options& options, const Command& command) : idle_(load(options, command)) {}

  // `run` may be null.
  std::string answer(Fields& fields, Run* run);

 private:
  std::string open(const std::string& path, u64 flags, Run* run);
  std::string read(const std::string& path, u64 offset, std::size_t size, Run* run);
  Control& control_for(const std::string& path, Run* run);

  Machine idle_;  // It never runs, so it has the guest's view of the files even once the guest has ended.
  std::map<u64, std::string> paths_;  // By descriptor.
  u64 last_descriptor_ = 0;
};

}  // namespace rex64::debug
