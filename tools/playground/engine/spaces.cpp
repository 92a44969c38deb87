#include "spaces.hpp"

#include <algorithm>

namespace rex64::playground {

Spaces::Space& Spaces::begin(const Moment& at, u64 stack_start) {
  return *(living_[at.pid] = &(spaces_[{at.pid, at.step}] = {stack_start}));
}

void Spaces::note(const TaskEvent& event) {
  using enum TaskEvent::Kind;
  if (event.kind == exited || event.kind == killed) living_.erase(event.at.pid);
  if (event.kind == program_started) {
    Space& space = begin(event.at, machine_.registers().rsp);
    for (const Mapping& mapping : machine_.mappings()) {
      add_present_pages(space, {mapping.start, mapping.end}, event.at.step);
    }
  }
  if (event.kind == process_started) {
    const std::vector<Thread> threads = machine_.threads();
    const auto creator = std::ranges::find(threads, event.creator, &Thread::tid);
    if (creator == threads.end() || !living_.contains(creator->pid)) return;
    const Space& parent = *living_[creator->pid];
    Space& child = begin(event.at, parent.stack_start);
    for (const auto& [page, touches] : parent.touches) {
      if (touches.back().until == never) add(child, page, touches.back());
    }
  }
  make_room();
}

void Spaces::note(const PageEvent& event) {
  using enum PageEvent::Kind;
  const auto living = living_.find(event.at.pid);
  if (living == living_.end()) return;
  auto& touches = living->second->touches;
  if (event.kind == unmapped || event.kind == mapped) {
    const auto end = touches.lower_bound(event.range.end);
    for (auto page = touches.lower_bound(event.range.start); page != end; ++page) {
      page->second.back().until = std::min(page->second.back().until, event.at.step);
    }
  } else if (event.kind >= zero_page_shared) {
    add(*living->second, event.range.start, {event.at.step, event.at.address, event.access});
    make_room();
  }
}

// mremap takes pages along without touching them.
void Spaces::note(const SyscallEvent& call) {
  if (call.phase != SyscallEvent::Phase::returned || call.name != "mremap" || !call.error.empty()) return;
  const auto start = static_cast<u64>(call.result);
  if (start == call.words[0] || !living_.contains(call.at.pid)) return;
  add_present_pages(*living_[call.at.pid], {start, start + call.words[1]}, call.at.step);
}

void Spaces::add(Space& space, u64 page, const Touch& touch) {
  std::vector<Touch>& touches = space.touches[page];
  if (!touches.empty() && touches.back().until == never) return;
  touches.push_back(touch);
  room_ -= room_ > 0;
}

// A mapping can be far larger than all memory, so the middle of a huge one is skipped.
void Spaces::add_present_pages(Space& space, AddressRange range, u64 step) {
  constexpr u64 margin = u64{128} << 20;
  for (u64 page = range.start; page < range.end; page += page_size) {
    if (machine_.is_page_present(page)) add(space, page, {step, 0, PageEvent::Access::write});
    if (page - range.start == margin) page = std::max(page, range.end - margin);
  }
}

void Spaces::make_room() {
  if (room_ > 0) return;
  std::erase_if(spaces_, [this](const auto& entry) {
    const auto living = living_.find(entry.first.first);
    return living == living_.end() || living->second != &entry.second;
  });
  room_ = least_room;
  for (auto& [key, space] : spaces_) {
    std::erase_if(space.touches, [](const auto& page) { return page.second.back().until != never; });
    for (auto& [page, touches] : space.touches) touches = std::vector{touches.back()};
    room_ += space.touches.size();
  }
}

const Spaces::Space* Spaces::find(int pid, u64 step) const {
  const auto later = spaces_.upper_bound({pid, step});
  return later != spaces_.begin() && std::prev(later)->first.first == pid ? &std::prev(later)->second : nullptr;
}

const Spaces::Touch* Spaces::first_touch(int pid, u64 step, AddressRange pages) const {
  const Space* const space = find(pid, step);
  if (!space) return nullptr;
  const auto& touches = space->touches;
  for (auto page = touches.lower_bound(pages.start); page != touches.end() && page->first < pages.end; ++page) {
    const auto later = std::ranges::upper_bound(page->second, step, {}, &Touch::step);
    if (later != page->second.begin() && step < std::prev(later)->until) return &*std::prev(later);
  }
  return nullptr;
}

u64 Spaces::stack_start(int pid, u64 step) const {
  const Space* const space = find(pid, step);
  return space ? space->stack_start : 0;
}

}  // namespace rex64::playground
