// Turns an instruction's references to guest memory into places in the host's, with as few looks at the TLB as it can.
#pragma once

#include "emu/native/temporaries.hpp"
#include "emu/native/trace.hpp"

namespace rex64::emu::native {

class Accesses {
 public:
  // Gives the label to leave by. The argument says that the look was for later instructions too.
  using Miss = std::function<Label(bool is_shared)>;

  Accesses(const Workshop& shop, const Trace& trace, Temporaries& temporaries, Miss miss)
      : shop_(shop), trace_(trace), temporaries_(temporaries), miss_(std::move(miss)) {}

  Place locate(std::size_t index, const Reference& reference, bool may_share);
  void prefetch(const MemoryAddress& address);

 private:
  Place home_if_any(u8 guest) const { return guest == no_register ? Place{} : shop_.home(guest); }
  void widen(Translated& wanted, std::size_t index) const;
  Temporaries::Register& translate(std::size_t index, const Reference& reference, bool may_share);
  void check_alignment(Temporaries::Register& pointer, Place place, u8 alignment);

  const Workshop& shop_;
  const Trace& trace_;
  Temporaries& temporaries_;
  Miss miss_;
};

}  // namespace rex64::emu::native
