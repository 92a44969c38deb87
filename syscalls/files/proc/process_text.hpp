// The text files of /proc/PID, laid out as proc(5) says.
#pragma once

#include "syscalls/files/file.hpp"

namespace rex64::sys {

// Whom a directory describes.
struct Subject {
  Process& process;
  Task* thread;    // The one that it names, or else any living one. Null for a zombie.
  bool is_thread;  // It is below task/, or is named by the id of a thread that is not the first.

  Pid id() const { return is_thread ? thread->tid : process.pid; }
  const std::string& name() const { return is_thread ? thread->name : process.name; }
};

struct ProcessText {
  std::string_view name;
  std::string (*make)(Task& reader, const Subject& subject);
  u32 permissions = 0444;
};

std::span<const ProcessText> process_texts();

}  // namespace rex64::sys
