// What the interpreter and its code cache know of the native tier.
#pragma once

#include <memory>

#include "emu/processor.hpp"

namespace rex64::emu {

class CodeCache;
struct Core;

class Accelerator {
 public:
  // It takes no part in the last instructions of a budget.
  static constexpr u64 margin = 640;

  virtual ~Accelerator() = default;

  // Runs the thread, compiled or not, for as long as the interpreter has a spare budget.
  virtual void run(AddressSpace& space) = 0;

  // For a CodePage that has an `accelerator_index`.
  virtual void on_deactivate(u32 index, u64 address) = 0;
  virtual void on_discard(u32 index) = 0;
  virtual void on_clear() = 0;
};

// It keeps data of its own in this many zeroed bytes before the Core.
extern const std::size_t accelerator_room;

// Null where there is no back end for the host, or the host refuses executable memory.
std::unique_ptr<Accelerator> make_accelerator(Interpreter& interpreter, Core& core, CodeCache& cache,
                                              ProcessorStatistics& statistics, Engine engine);

}  // namespace rex64::emu
