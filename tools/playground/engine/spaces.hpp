// The life of each address space: where its stack began, and who first touched each page.
#pragma once

#include <map>

#include "types.hpp"

namespace rex64::playground {

class Spaces {
 public:
  static constexpr u64 never = ~u64{0};

  struct Touch {
    u64 step;
    u64 instruction;  // Zero for a page that the kernel put there.
    PageEvent::Access access;
    u64 until = never;  // When it was unmapped.
  };

  explicit Spaces(const Machine& machine) : machine_(machine) {}

  // Each event is of the machine's current thread.
  void note(const TaskEvent& event);
  void note(const PageEvent& event);
  void note(const SyscallEvent& call);

  // Of the first of these pages that had been touched by then.
  const Touch* first_touch(int pid, u64 step, AddressRange pages) const;
  // Where argc lies, or zero.
  u64 stack_start(int pid, u64 step) const;

 private:
  static constexpr std::size_t least_room = 1 << 19;

  struct Space {
    u64 stack_start = 0;
    std::map<u64, std::vector<Touch>> touches{};  // By page, and then by step.
  };

  const Space* find(int pid, u64 step) const;
  Space& begin(const Moment& at, u64 stack_start);
  void add(Space& space, u64 page, const Touch& touch);
  void add_present_pages(Space& space, AddressRange range, u64 step);
  void make_room();

  const Machine& machine_;
  std::map<std::pair<int, u64>, Space> spaces_;  // By process and birth.
  std::map<int, Space*> living_;
  std::size_t room_ = least_room;  // In touches, before those that have ended are forgotten.
};

}  // namespace rex64::playground
