// The memory accesses of the instruction that is being observed.
#pragma once

#include <vector>

#include "emu/memory/address_space.hpp"
#include "emu/observer.hpp"

namespace rex64::emu {

class AccessLog {
 public:
  using Pieces = std::array<std::span<u8>, 2>;  // The host's view of an access, split at a page boundary.

  void start(const InstructionFacts& facts) {
    facts_ = facts;
    accesses_.clear();
    places_.clear();
    elements_ = 0;
  }

  // Each is told of an access before it happens. An operand that is bound for writing may be read as well.
  void add(u64 address, const Pieces& pieces, Access access);
  void add_operand(u64 address, const Pieces& pieces, Access access) {
    if (access == Access::write && facts_.modifies_memory) add(address, pieces, Access::read);
    add(address, pieces, access);
  }

  // Once the instruction has run.
  std::span<const ObservedAccess> finish(const AddressSpace& space) {
    if (!accesses_.empty()) read_written_values(space);
    return accesses_;
  }

 private:
  void read_written_values(const AddressSpace& space);
  void extend(std::size_t index, u64 address, const Pieces& pieces);

  InstructionFacts facts_;
  std::vector<ObservedAccess> accesses_;
  std::vector<Pieces> places_;  // Of each access's first bytes.
  u64 elements_ = 0;            // How many accesses a repeated string instruction has made.
};

}  // namespace rex64::emu
