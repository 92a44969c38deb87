// The resources whose limits the host keeps too.
#pragma once

#include <sys/resource.h>

#include <utility>

#include "host/integers.hpp"

namespace rex64::host {

// Linux's numbers, and the host's.
constexpr std::pair<u32, int> resources[] = {
    {0, RLIMIT_CPU},         {1, RLIMIT_FSIZE},  {2, RLIMIT_DATA},    {3, RLIMIT_STACK}, {4, RLIMIT_CORE},
    {6, RLIMIT_NPROC},       {7, RLIMIT_NOFILE}, {8, RLIMIT_MEMLOCK}, {9, RLIMIT_AS},
#ifdef REX64_LINUX_HOST
    {11, RLIMIT_SIGPENDING}, {13, RLIMIT_NICE},
#endif
};

}  // namespace rex64::host
