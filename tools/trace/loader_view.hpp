// How files become a process: their segments, the first stack, and the filling of the GOT.
#pragma once

#include "event.hpp"
#include "names.hpp"

namespace rex64::trace {

Event describe_first_stack(const Machine& machine, const Names& names, const Moment& at);
// At a program's first instruction.
std::vector<Event> describe_start(const Machine& machine, Names& names, const Moment& at);
// The files that have been mapped since these were.
std::vector<Event> describe_libraries(const Names& names, const std::vector<Module>& earlier, const Moment& at);

// Adds the slots that calls to other files go through, where they are not there yet.
void add_got_slots(const Names& names, std::vector<AddressRange>& slots);
// When the instruction has made such a slot lead to its function.
std::optional<Event> describe_binding(const Step& step, Names& names, bool hides_libc);

// From the stack of a program that has not started yet.
u64 find_entry_point(const Machine& machine);

}  // namespace rex64::trace
