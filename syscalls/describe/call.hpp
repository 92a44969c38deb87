// A syscall in the words of strace. The types of its handler's parameters say how each argument is written.
#pragma once

#include <string>
#include <vector>

#include "syscalls/task.hpp"

namespace rex64::sys {

std::string name_of(const Call& call);

// Of the call that the thread has just entered. What the call is to fill in is an address, for now.
std::vector<std::string> describe_arguments(const Task& task);
// Replaces those addresses, once the call has ended with `result`.
void describe_outputs(const Task& task, i64 result, std::vector<std::string>& arguments);

std::string describe_result(const Call& call, i64 result);
// Such as "ENOENT". Empty for a result that is no error.
std::string error_name(i64 result);

}  // namespace rex64::sys
