// These come and go in too many places to be charged one by one, so the kernel adds them up now and then.
#include "syscalls/memory/bookkeeping.hpp"

#include "syscalls/kernel.hpp"

namespace rex64::sys {

bool exceeds_memory_limit(Kernel& kernel) {
  constexpr u64 bytes_per_record = 160;  // With its node in a tree. It is the same on every host.
  if (kernel.options().max_memory == Options::unlimited) return false;
  u64 records = 0;
  for (const auto& [pid, process] : kernel.processes()) {
    records += process.timers.by_id.size() + process.pending.count();
    for (const Pid tid : process.threads) records += kernel.find_task(tid)->pending.count();
    if (!process.is_zombie()) records += kernel.find_task(*process.threads.begin())->space().regions().all().size();
  }
  return kernel.memory().in_use() + records * bytes_per_record > kernel.options().max_memory;
}

}  // namespace rex64::sys
