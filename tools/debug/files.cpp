// An answer is F and a result, then either a comma and an errno or a semicolon and data.
#include "files.hpp"

#include <fmt/core.h>

namespace rex64::debug {
namespace {

constexpr std::size_t most_open_files = 4096;

// The protocol's own numbers, which are Linux's too.
enum class Failure { not_found = 2, bad_descriptor = 9, no_access = 13, too_many_files = 24, read_only = 30 };

std::string failure(Failure number) { return fmt::format("F-1,{:x}", static_cast<int>(number)); }
std::string with_data(const std::string& data) { return fmt::format("F{:x};{}", data.size(), data); }

std::string read_path(std::string_view hex) {
  std::string path = from_hex(hex);
  if (path.size() > 4096 || path.find('\0') != std::string::npos) throw Refusal{Refusal::malformed};
  return path;
}

// The protocol's struct stat, whose numbers begin with their highest bytes.
std::string status_of_regular_file(u64 size) {
  constexpr u32 readable_file = 0100444;
  return from_hex(fmt::format("{:016x}{:08x}{:08x}{:024x}{:016x}{:056x}", 0, readable_file, 1, 0, size, 0));
}

// The kernel's own /proc knows only the present.
std::optional<std::string> maps_at(const std::string& path, Run* run) {
  if (!run || !path.ends_with("/maps")) return std::nullopt;
  for (const Thread& thread : run->threads()) {
    if (path != fmt::format("/proc/{}/maps", thread.pid) &&
        path != fmt::format("/proc/{}/task/{}/maps", thread.pid, thread.tid)) {
      continue;
    }
    run->machine().select_thread(thread.tid);
    std::string text;
    for (const Mapping& each : run->machine().mappings()) {
      text += fmt::format("{:08x}-{:08x} {}{}{}{} {:08x} 00:00 0 ", each.start, each.end, each.readable ? 'r' : '-',
                          each.writable ? 'w' : '-', each.executable ? 'x' : '-', each.shared ? 's' : 'p', each.offset);
      for (const char byte : each.name) text += byte == '\n' ? "\\012" : std::string{byte};
      text += '\n';
    }
    return text;
  }
  return std::nullopt;
}

}  // namespace

std::string Files::answer(Fields& fields, Run* run) try {
  const std::string_view operation = fields.until(':');
  if (operation == "setfs") return "F0";
  if (operation == "pwrite" || operation == "unlink") return failure(Failure::read_only);
  if (operation == "open") {
    const std::string path = read_path(fields.until(','));
    return open(path, fields.number_before(","), run);
  }
  if (operation == "readlink") {
    const std::string path = read_path(fields.rest());
    return with_data(control_for(path, run).read_link(path));
  }
  if (operation != "pread" && operation != "fstat" && operation != "close") return "";

  const auto file = paths_.find(fields.number());
  if (file == paths_.end()) return failure(Failure::bad_descriptor);
  const std::string& path = file->second;
  if (operation == "fstat") return with_data(status_of_regular_file(control_for(path, run).file_size(path)));
  if (operation == "pread") {
    fields.expect(",");
    const auto size = static_cast<std::size_t>(std::min<u64>(fields.number_before(","), largest_packet / 2));
    return with_data(read(path, fields.last_number(), size, run));
  }
  paths_.erase(file);
  return "F0";
} catch (const Error& error) {
  return failure(error.kind() == Error::Kind::not_found ? Failure::not_found : Failure::no_access);
}

std::string Files::open(const std::string& path, u64 flags, Run* run) {
  if (flags != 0) return failure(Failure::read_only);
  if (paths_.size() == most_open_files) return failure(Failure::too_many_files);
  read(path, 0, 0, run);
  paths_[++last_descriptor_] = path;
  return fmt::format("F{:x}", last_descriptor_);
}

std::string Files::read(const std::string& path, u64 offset, std::size_t size, Run* run) {
  const std::optional<std::string> maps = maps_at(path, run);
  if (!maps) return control_for(path, run).read_file(path, offset, size);
  return maps->substr(static_cast<std::size_t>(std::min<u64>(offset, maps->size())), size);
}

Control& Files::control_for(const std::string& path, Run* run) {
  return run && path.starts_with("/proc/") ? run->machine().control() : idle_.control();
}

}  // namespace rex64::debug
