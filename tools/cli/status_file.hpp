// --status-file: why a run ended, for a script that cannot tell from the exit status alone.
#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "rex64/stop.hpp"

namespace rex64::cli {

class StatusFile {
 public:
  // Opens the file now, before a guest can put a link in its place. With an empty path, nothing is written.
  explicit StatusFile(std::string path);

  void write(const Stop& stop, int exit_status, const Statistics& statistics, double seconds);
  void write(const Error& error, int exit_status);

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void write_line(const std::string& text);
  [[noreturn]] void fail() const;

  std::string path_;
  std::unique_ptr<std::FILE, Closer> file_;
};

}  // namespace rex64::cli
