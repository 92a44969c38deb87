// execve: finds a program and its interpreters, loads it, and makes the process over.
#include "loader/load.hpp"
#include "syscalls/abi/process.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/process/host_program.hpp"
#include "syscalls/process/lifecycle.hpp"
#include "syscalls/signal/signals.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

template <class T>
using ExecResult = tl::expected<T, ExecError>;

constexpr int most_scripts = 5;
constexpr std::size_t longest_name = 15;

struct Program {
  std::shared_ptr<ExecutableFile> file;
  std::optional<loader::Elf> elf;  // None for a program of the host's.
  std::optional<loader::Elf> interpreter;
};

tl::unexpected<ExecError> refuse(const loader::Error& error, std::string interpreter = {}) {
  return tl::unexpected{ExecError{static_cast<Errno>(error.failure), error.message, std::move(interpreter)}};
}

ExecResult<std::shared_ptr<ExecutableFile>> open_interpreter(Task& task, const std::string& path,
                                                             const loader::Executable& user, bool needs_execute_bit) {
  auto file = open_executable(task, {.path = path, .needs_execute_bit = needs_execute_bit});
  if (file && !path.empty()) return file.take();
  if (file || file.error() == Errno::enoent) {
    return tl::unexpected{ExecError{Errno::enoent, loader::explain_missing_interpreter(user), path}};
  }
  return tl::unexpected{ExecError{file.error(), {}, path}};
}

// The name by which the new program, or a script's interpreter, can find the file.
std::string file_name_for(const ExecutablePath& where) {
  if (where.folder == ExecutablePath::working_folder || where.path.starts_with('/')) return where.path;
  return "/dev/fd/" + std::to_string(where.folder) + (where.path.empty() ? "" : "/" + where.path);
}

// Follows #! lines, which change `arguments`, to a program.
ExecResult<Program> find_program(Task& task, const ExecutablePath& where, std::vector<std::string>& arguments) {
  auto opened = open_executable(task, where);
  if (!opened) return tl::unexpected{ExecError{opened.error()}};
  std::shared_ptr<ExecutableFile> file = opened.take();
  std::string name = file_name_for(where);

  for (int scripts = 0; scripts <= most_scripts; ++scripts) {
    if (is_host_program(task, *file)) return Program{file, std::nullopt, std::nullopt};
    const auto executable = loader::read_executable(file->contents(), file->path());
    if (!executable) return refuse(executable.error(), scripts ? name : "");
    const auto* const elf = std::get_if<loader::Elf>(&*executable);
    if (elf && !elf->interpreter) return Program{file, *elf, std::nullopt};

    const auto* const script = std::get_if<loader::Script>(&*executable);
    const std::string& path = elf ? *elf->interpreter : script->interpreter;
    const auto interpreter = open_interpreter(task, path, *executable, where.needs_execute_bit);
    if (!interpreter) return tl::unexpected{interpreter.error()};
    if (elf) {
      const auto linker = loader::read_interpreter((*interpreter)->contents(), (*interpreter)->path());
      if (!linker) return refuse(linker.error(), path);
      return Program{file, *elf, *linker};
    }

    const bool is_named_by_descriptor = scripts == 0 && name != where.path;
    if (is_named_by_descriptor && is_close_on_exec(task, where.folder).value_or(true)) {
      return tl::unexpected{ExecError{Errno::enoent}};
    }
    arguments.front() = name;
    if (script->argument) arguments.insert(arguments.begin(), *script->argument);
    arguments.insert(arguments.begin(), path);
    name = path;
    file = *interpreter;
  }
  return tl::unexpected{ExecError{Errno::eloop}};
}

void leave_old_program(Task& task) {
  task.kernel.charge_cpu_time();
  end_other_threads(task);
  leave_memory(task);
  task.kernel.table().make_leader(task);
}

// Everything but memory and registers.
void reset_process(Task& task, std::string_view file_name) {
  Process& process = task.process;
  if (task.descriptors.use_count() > 1) task.descriptors = copy_descriptors(*task.descriptors);
  close_on_exec(task);
  delete_posix_timers(task.kernel, process);
  process.actions = std::make_shared<SignalActions>(*process.actions);
  process.actions->forget_handlers();
  process.exit_signal = abi::sigchld;
  process.has_executed = true;
  process.is_dumpable = true;
  process.name = task.name = file_name.substr(file_name.rfind('/') + 1, longest_name);
  task.signal_stack = {};

  host::Credentials credentials = *task.credentials;
  for (host::Ids* ids : {&credentials.user, &credentials.group}) ids->saved = ids->effective;
  if (credentials != *task.credentials) {
    process.credentials = task.credentials = std::make_shared<host::Credentials>(credentials);
  }
}

// `room` counts down the bytes that arguments and environment may still take. The loader applies the exact limit.
Result<std::vector<std::string>> load_strings(Task& task, Address list, u64& room) {
  constexpr u64 longest_string = 32 * emu::page_size;
  const std::size_t pointer_size = task.call.convention == Convention::i386 ? sizeof(u32) : sizeof(u64);
  std::vector<std::string> strings;
  for (u64 at = list; at != 0; at += pointer_size) {
    u64 pointer = 0;
    REX64_TRY(InBytes{task.space(), at}.load_all({reinterpret_cast<u8*>(&pointer), pointer_size}));
    if (pointer == 0) break;
    auto text = InString{task.space(), pointer}.load(longest_string);
    if (!text) return text.failed_with(Errno::efault) ? Errno::efault : Errno::e2big;
    const u64 size = text->size() + 1 + sizeof pointer;
    if (size > room) return Errno::e2big;
    room -= size;
    strings.push_back(text.take());
  }
  return strings;
}

SysResult sys_execveat(Task& task, i32 folder, InString path, Address argv, Address envp, Flags<abi::ExecFlag> flags) {
  using enum abi::ExecFlag;
  if (task.process.host_program) return attend_host_program(task);
  const ExecutablePath where{folder, REX64_TRY(path.load()), !flags.has(no_follow)};
  if (!flags.has_only(no_follow, empty_path)) return Errno::einval;
  if (where.path.empty() && !flags.has(empty_path)) return Errno::enoent;
  u64 room = 6 << 20;
  auto arguments = REX64_TRY(load_strings(task, argv, room));
  auto environment = REX64_TRY(load_strings(task, envp, room));
  if (const auto error = execute(task, where, std::move(arguments), std::move(environment))) return error->error;
  return task.process.host_program ? attend_host_program(task) : SysResult(0);
}

SysResult sys_execve(Task& task, InString path, Address argv, Address envp) {
  return sys_execveat(task, ExecutablePath::working_folder, path, argv, envp, {});
}

constexpr std::string_view exec_gap = "Set-user-ID bits of x86-64 programs have no effect.";

constexpr Syscall exec_rows[] = {
    row<sys_execve>(59, "execve").except(exec_gap),
    row<sys_execveat>(322, "execveat").except(exec_gap),
};

}  // namespace

std::optional<ExecError> execute(Task& task, const ExecutablePath& where, std::vector<std::string> arguments,
                                 std::vector<std::string> environment) {
  Kernel& kernel = task.kernel;
  if (arguments.empty()) arguments.emplace_back();
  const auto program = find_program(task, where, arguments);
  if (!program) return program.error();
  const std::string name = where.path.empty() ? program->file->path() : where.path;
  if (!program->elf) {
    const Result<> started = start_host_program(task, *program->file, std::move(arguments), std::move(environment));
    if (!started) return ExecError{started.error()};
    leave_old_program(task);
    task.memory = kernel.make_memory(std::make_unique<emu::AddressSpace>(kernel.memory()), {program->file});
    reset_process(task, name);
    return std::nullopt;
  }
  if (!task.process.has_executed && &task.process == kernel.first_process()) {
    if (auto reason = loader::explain_missing_entry(*program->elf))
      return ExecError{Errno::enoexec, *std::move(reason)};
  }

  const host::Credentials& ids = *task.credentials;
  loader::Launch launch{.arguments = std::move(arguments),
                        .environment = std::move(environment),
                        .file_name = file_name_for(where),
                        .uid = ids.user.real,
                        .effective_uid = ids.user.effective,
                        .gid = ids.group.real,
                        .effective_gid = ids.group.effective,
                        .stack_limit = task.process.limit(abi::Resource::stack),
                        .model = kernel.options().cpu,
                        .loads_low = kernel.options().loads_low};
  kernel.host().fill_random(launch.random);
  auto space = std::make_unique<emu::AddressSpace>(kernel.memory());
  auto image = loader::load(*space, *program->elf, program->interpreter ? &*program->interpreter : nullptr, launch);
  if (!image) return refuse(image.error()).value();

  leave_old_program(task);
  task.cpu = image->cpu;
  task.memory = kernel.make_memory(std::move(space), {.executable = program->file,
                                                      .heap = {image->program_break, image->program_break},
                                                      .code = image->code,
                                                      .data = image->data,
                                                      .arguments = image->arguments,
                                                      .environment = image->environment,
                                                      .stack_start = image->cpu.gpr[emu::rsp],
                                                      .mmap_base = image->mmap_base,
                                                      .auxiliary_vector = std::move(image->auxiliary_vector)});
  reset_process(task, name);
  if (kernel.observer()) kernel.observer()->on_exec(task);
  return std::nullopt;
}

Syscalls exec_syscalls() { return exec_rows; }

}  // namespace rex64::sys
