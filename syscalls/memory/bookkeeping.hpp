// The memory that the emulator spends on guests' mappings, timers and queued signals.
#pragma once

namespace rex64::sys {

class Kernel;

// Whether those, together with the memory that is charged, exceed the limit. It visits every thread.
bool exceeds_memory_limit(Kernel& kernel);

}  // namespace rex64::sys
