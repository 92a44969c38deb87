// The syscalls that Linux has and we do not, each with the reason.
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

constexpr Syscall rows[] = {
    unsupported(101, "ptrace", "Guests cannot debug one another."),
};

}  // namespace

Syscalls unsupported_syscalls() { return rows; }

}  // namespace rex64::sys
