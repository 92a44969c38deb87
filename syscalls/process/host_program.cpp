// Hands a process's state to a program of the host's, and mirrors what becomes of it.
#include "syscalls/process/host_program.hpp"

#include "host/programs.hpp"
#include "syscalls/files/layer.hpp"
#include "syscalls/files/pipe.hpp"
#include "syscalls/process/lifecycle.hpp"
#include "syscalls/signal/signals.hpp"

namespace rex64::sys {
namespace {

// The host tells of changes, except once the emulator has gone into the background.
constexpr Nanoseconds time_between_looks = 200 * millisecond;

bool has_bounds(Task& task) {
  const Options& options = task.kernel.options();
  const bool has_limit =
      std::min({options.max_instructions, options.max_memory, options.max_output}) != Options::unlimited;
  return options.is_confined() || !options.network || has_limit || options.timeout != never ||
         task.fs->root_id != task.kernel.files().root_id;
}

// Null for a file that exists only in the emulator.
Result<std::shared_ptr<host::File>> counterpart_on_host(Task& task, File& file) {
  constexpr u32 memory_devices = 1;  // /dev/null and its kin.
  if (auto* const pipe = dynamic_cast<PipeFile*>(&file)) REX64_TRY(pipe->move_to_host(task));
  if (auto handle = file.host_file()) return handle;
  if (file.type() != abi::s_ifchr || abi::major_of(file.own_status().special_device) != memory_devices) return nullptr;
  return REX64_TRY(file_system(task).open_path(file.name(), file.flags() & abi::o_accmode));
}

Result<std::vector<host::PassedFile>> files_to_pass(Task& task) {
  constexpr i32 standard_streams = 3;
  std::vector<host::PassedFile> files;
  for (i32 number = 0; number < task.descriptors->end(); ++number) {
    const auto* const slot = task.descriptors->find(number);
    if (!slot || slot->closes_on_exec) continue;
    const auto handle = REX64_TRY(counterpart_on_host(task, *slot->file));
    if (handle) files.push_back({number, handle, slot->file->has_flag(abi::o_nonblock)});
    if (!handle && number < standard_streams) return Errno::eopnotsupp;
  }
  return files;
}

u64 ignored_signals(const Process& process) {
  abi::SignalSet ignored;
  for (const abi::Signal signal : ~abi::SignalSet{}) {
    if ((*process.actions)[signal].handler == abi::Sigaction::ignore) ignored.add(signal);
  }
  return ignored.bits;
}

}  // namespace

bool is_host_program(Task& task, const ExecutableFile& file) {
  host::Programs* const programs = task.kernel.host().programs();
  const bool is_first_program = !task.process.has_executed && &task.process == task.kernel.first_process();
  if (!programs || is_first_program || has_bounds(task) || !file.file()->host_file()) return false;
  std::array<u8, host::Programs::header_size> header{};
  return file.contents()->read(0, header) == header.size() && programs->claims(header);
}

Result<> start_host_program(Task& task, const ExecutableFile& file, std::vector<std::string> arguments,
                            std::vector<std::string> environment) {
  // The host can run it only by name, which has to lead there: the guest may have found it in the sysroot.
  const auto named = file_system(task).open_path(file.path(), abi::o_path);
  if (!named || REX64_TRY((*named)->status()).id != file.file()->id()) return Errno::enoexec;
  if (!task.fs->working.handle) return Errno::enoent;

  host::Launch launch{.path = file.path(),
                      .arguments = std::move(arguments),
                      .environment = std::move(environment),
                      .files = REX64_TRY(files_to_pass(task)),
                      .directory = task.fs->working.handle,
                      .creation_mask = task.fs->creation_mask,
                      .ignored_signals = ignored_signals(task.process),
                      .blocked_signals = task.blocked.bits,
                      .limits = {}};
  for (const abi::Rlimit& limit : task.process.limits) launch.limits.push_back({limit.soft, limit.hard});
  task.process.host_program = REX64_TRY(task.kernel.host().programs()->start(launch));
  task.descriptors = std::make_shared<DescriptorTable>(task.kernel.memory());
  return {};
}

SysResult attend_host_program(Task& task) {
  using enum host::ProgramEvent::Kind;
  Process& process = task.process;
  const auto event = process.host_program->take_event();
  if (event) process.is_stopped = event->kind == stopped;
  if (event && event->kind != stopped) {
    exit_process(task, {event->kind == exited ? abi::code::child_exited : abi::code::child_killed, event->value});
    return 0;
  }
  if (event) notify_parent(task.kernel, process, {abi::code::child_stopped, event->value});
  return task.park(OnSignal::keep_waiting, task.kernel.now() + time_between_looks);
}

void signal_host_program(Kernel& kernel, Process& process, const abi::Siginfo& info) {
  // The program shares the emulator's process group, so the terminal has sent it these itself.
  constexpr auto from_terminal = abi::SignalSet::of({abi::sigint, abi::sigquit, abi::sigtstp, abi::sigwinch});
  if (info.code == abi::code::kernel && from_terminal.has(info.signal)) return;
  process.host_program->send_signal(info.signal);
  if (info.signal == abi::sigcont) continue_process(kernel, process);
}

void wake_host_programs(Kernel& kernel) {
  for (const auto& [pid, process] : kernel.processes()) {
    if (process.host_program) kernel.scheduler().wake(*kernel.find_task(pid));
  }
}

}  // namespace rex64::sys
