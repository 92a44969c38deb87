// An output file that is written whole or not at all.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace rex64::count {

class WholeFile {
 public:
  // Changes nothing yet, but throws Error if the file could not be written. "-" is standard output.
  explicit WholeFile(std::string path);

  // Throws Error, and leaves what was there, if it fails.
  void write(std::string_view contents);

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  using Stream = std::unique_ptr<std::FILE, Closer>;

  std::pair<Stream, std::string> create_draft() const;
  [[noreturn]] void fail(const std::string& cause) const;

  std::string path_;
  std::string real_path_;  // Without links, as they were before the guest ran.
  Stream stream_;          // For a device or a pipe, which cannot be replaced.
};

}  // namespace rex64::count
