#include "recording.hpp"

#include <fmt/core.h>

#include "kernel_views.hpp"

namespace rex64::playground {
namespace {

// Together these fit into WebAssembly's 4 GiB.
constexpr u64 most_guest_memory = u64{768} << 20;
constexpr HistoryLimits history_limits{.memory = u64{512} << 20, .disk = 0, .preferred_memory = u64{64} << 20};
constexpr u64 most_processes = 1024;

const std::string home = "/home/guest";

}  // namespace

Recording::Recording(Launch launch) : machine(load(std::move(launch))), history(machine.record(history_limits)) {
  spaces.note(TaskEvent{.at = machine.now(), .kind = TaskEvent::Kind::program_started});
}

Machine Recording::load(Launch launch) {
  u64 size = 0;
  for (const Sandbox::File& file : launch.files) size += file.contents.size();
  if (size > largest_upload) {
    throw Error(Error::Kind::other, fmt::format("the files are larger than {} MiB", largest_upload >> 20));
  }
  launch.files.push_back({"/etc/passwd", "root:x:0:0::/:\nguest:x:1000:1000::" + home + ":/bin/sh\n"});
  launch.files.push_back({"/etc/group", "root:x:0:\nguest:x:1000:\n"});
  Sandbox sandbox{
      .files = std::move(launch.files),
      .working_folder = home,
      .input = std::move(launch.input),
      .on_output = [this](std::string_view bytes) { screen.add(machine.statistics().instructions, bytes); }};
  Machine loaded({.sandbox = std::move(sandbox), .max_memory = most_guest_memory, .max_processes = most_processes});
  loaded.resize_terminal(launch.rows, launch.columns);
  loaded.load(launch.command, {"HOME=" + home, "PATH=/bin", "TERM=xterm-256color", "USER=guest"});
  return loaded;
}

void Recording::on_syscall(const SyscallEvent& call) {
  journal.note(call);
  spaces.note(call);
}

void Recording::on_task(const TaskEvent& event) {
  if (history.is_in_past() || event.kind == TaskEvent::Kind::thread_ended) return;
  if (event.kind == TaskEvent::Kind::program_started) names_.refresh();
  journal.note(trace::describe(event, names_));
  spaces.note(event);
}

void Recording::on_signal(const SignalEvent& event) {
  if (history.is_in_past()) return;
  journal.note(trace::describe(event));
  if (event.at.pid == first_pid) faulting_tid = event.is_fault ? event.at.tid : 0;
}

}  // namespace rex64::playground
