// The contents go to a new file in the same folder, which then takes the name.
#include "whole_file.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>

#include "rex64/machine.hpp"

namespace rex64::count {
namespace {

namespace fs = std::filesystem;

fs::path path_of(const std::string& text) { return std::u8string(text.begin(), text.end()); }

std::string resolved(const fs::path& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  const fs::path real = fs::weakly_canonical(absolute, error);
  const std::u8string text = (error ? absolute : real).u8string();
  return {text.begin(), text.end()};
}

bool write_all(std::FILE* file, std::string_view contents) {
  return std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() && std::fflush(file) == 0;
}

}  // namespace

WholeFile::WholeFile(std::string path) : path_(std::move(path)) {
  std::error_code unknown;
  const fs::file_status status = fs::status(path_of(path_), unknown);
  const bool is_descriptor = path_.starts_with("/dev/std") || path_.starts_with("/dev/fd/");
  if (path_ == "-" || is_descriptor || (fs::exists(status) && !fs::is_regular_file(status))) {
    stream_.reset(create_private_stream(path_ == "/dev/stdout" ? "-" : path_));
    return;
  }
  real_path_ = resolved(path_of(path_));
  const std::string draft = create_draft().second;
  std::remove(draft.c_str());
}

std::pair<WholeFile::Stream, std::string> WholeFile::create_draft() const {
  std::string name = fmt::format("{}.{:08x}.tmp", real_path_, std::random_device{}());
  Stream stream(std::fopen(name.c_str(), "wb"));
  if (!stream) fail(std::strerror(errno));
  return {std::move(stream), std::move(name)};
}

void WholeFile::write(std::string_view contents) {
  if (stream_) {
    if (!write_all(stream_.get(), contents)) fail(std::strerror(errno));
    return;
  }
  // A confined guest must not be able to send the file elsewhere by putting a link on its way.
  const fs::path folder = path_of(real_path_).parent_path();
  if (path_of(resolved(folder)) != folder) fail("its folder has been replaced by a link");

  auto [stream, draft] = create_draft();
  std::error_code error;
  const fs::file_status old = fs::symlink_status(path_of(real_path_), error);
  if (fs::is_regular_file(old)) fs::permissions(path_of(draft), old.permissions() & fs::perms::all, error);
  error.clear();
  if (!write_all(stream.get(), contents) || std::fclose(stream.release()) != 0)
    error = {errno, std::generic_category()};
  stream.reset();
  if (!error) fs::rename(path_of(draft), path_of(real_path_), error);
  if (!error) return;
  std::remove(draft.c_str());
  fail(error.message());
}

void WholeFile::fail(const std::string& cause) const {
  throw Error(Error::Kind::other, fmt::format("cannot write to {}: {}", path_, cause));
}

}  // namespace rex64::count
