// The identifiers that Linux gives to processes and users.
#pragma once

#include "host/integers.hpp"

namespace rex64::sys {

using Pid = i32;  // Of a process, a thread, a group or a session.
using Uid = u32;
using Gid = u32;

}  // namespace rex64::sys
