// The oracle: runs the tester's own cases on the processor of an x86-64 Linux host.
#pragma once

#include <memory>

#include "tests/differential/extensions.hpp"

namespace rex64::differential {

class HostCpu {
 public:
  // Null on other hosts. It takes over the process's fault signals, so there can be only one.
  static std::unique_ptr<HostCpu> open();

  virtual ~HostCpu() = default;
  virtual bool has(const Extension& extension) const = 0;
  virtual Outcome run(const Case& test) = 0;
};

}  // namespace rex64::differential
