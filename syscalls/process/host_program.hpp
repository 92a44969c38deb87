// A process that has executed one of the host's own programs. It stays in execve, and stands for that program: it
// passes signals on, and stops and ends as the program does.
#pragma once

#include "syscalls/files/files.hpp"

namespace rex64::sys {

// Whether the file is for the host to run. It never is for a guest that has any bounds, which the program would escape.
bool is_host_program(Task& task, const ExecutableFile& file);

// Sets Process::host_program, and takes the thread's descriptors from it.
Result<> start_host_program(Task& task, const ExecutableFile& file, std::vector<std::string> arguments,
                            std::vector<std::string> environment);
// What execve does from then on, each time that it is woken.
SysResult attend_host_program(Task& task);

void signal_host_program(Kernel& kernel, Process& process, const abi::Siginfo& info);
void wake_host_programs(Kernel& kernel);

}  // namespace rex64::sys
