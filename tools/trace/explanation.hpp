// What --explain remembers of a thread: its last instructions, and the stores that overwrote its return addresses.
#pragma once

#include <map>

#include "call_stack.hpp"
#include "format.hpp"
#include "kept_step.hpp"

namespace rex64::trace {

class Explanation {
 public:
  void remember(const Step& step);
  void remember_fault(const Step& step, std::string signal);
  // Call this before `frames` follow the step.
  void check_stores(const Step& step, std::span<const Frame> frames);
  void check_syscall(const SyscallEvent& call, std::span<const Frame> frames, const Machine& machine);
  void note_leaving(const Frame& frame, Ending ending, const Moment& at, u64 destination);

  // The thread is dying.
  void write(Format& format, Names& names, const Machine& machine, const Moment& at) const;

 private:
  // The first store that changed a frame's return address, or else its canary.
  struct Overwrite {
    Frame frame;
    u64 slot;
    Moment at;
    u64 call_site;  // Where the frame's function had called whoever stored; zero if it stored itself.
    std::optional<KeptStep> store;
    std::string syscall{};
  };

  bool is_news(const Frame& frame, u64 slot) const;
  void write(const Overwrite& overwrite, Format& format, Names& names, const Machine& machine) const;

  std::vector<KeptStep> last_steps_;  // A ring.
  std::size_t count_ = 0;
  std::string fault_;                    // What the last of them raised.
  std::map<u64, Overwrite> overwrites_;  // Of frames that have not ended, by their slots.
  std::optional<Overwrite> returned_through_;
  u64 returned_at_ = 0;
};

}  // namespace rex64::trace
