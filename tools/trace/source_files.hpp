// The text of source lines, where the files are still there.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace rex64::trace {

class SourceFiles {
 public:
  // Printable, without its indentation, and empty when it cannot be had.
  std::string line(const std::string& path, std::size_t number);

 private:
  std::map<std::string, std::vector<std::string>> files_;
  std::size_t bytes_kept_ = 0;
};

}  // namespace rex64::trace
