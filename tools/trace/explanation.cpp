#include "explanation.hpp"

#include <fmt/core.h>

namespace rex64::trace {
namespace {

constexpr std::size_t steps_kept = 10;
// A program that lived on for longer than this after returning through a changed address meant to change it.
constexpr u64 longest_aftermath = 100'000;

bool changes(const MemoryAccess& store, u64 slot) {
  if (slot == 0 || !AddressRange{store.address, store.address + store.size}.overlaps({slot, slot + word_size}))
    return false;
  const u64 start = std::max(slot, store.address) - store.address;
  const u64 end = std::min<u64>(slot + word_size - store.address, store.size);
  return end > store.value.size() || std::memcmp(&store.value[start], &store.previous[start], end - start) != 0;
}

u64 call_site_in(const Frame& frame, std::span<const Frame> frames) {
  return &frame == &frames.back() ? 0 : (&frame + 1)->return_address;
}

}  // namespace

void Explanation::remember(const Step& step) {
  if (last_steps_.size() < steps_kept) last_steps_.emplace_back();
  last_steps_[count_++ % steps_kept].keep(step);
}

void Explanation::remember_fault(const Step& step, std::string signal) {
  remember(step);
  fault_ = std::move(signal);
}

bool Explanation::is_news(const Frame& frame, u64 slot) const {
  const auto known = overwrites_.find(frame.slot);
  return !frame.is_outermost && (known == overwrites_.end() || (slot == frame.slot && known->second.slot != slot));
}

void Explanation::check_stores(const Step& step, std::span<const Frame> frames) {
  if (step.kind == InstructionKind::call) return;
  for (const MemoryAccess& store : step.accesses) {
    if (!store.is_write) continue;
    // From the frame that holds the store's first byte, outwards.
    auto next = std::ranges::partition_point(
        frames, [&](const Frame& frame) { return frame.slot + word_size > store.address; });
    while (next != frames.begin()) {
      const Frame& frame = *--next;
      for (const u64 slot : {frame.slot, frame.canary_slot}) {
        if (!changes(store, slot) || !is_news(frame, slot)) continue;
        overwrites_[frame.slot] = {frame, slot, step.at, call_site_in(frame, frames), KeptStep(step)};
      }
      if (frame.slot >= store.address + store.size) break;
    }
  }
}

void Explanation::check_syscall(const SyscallEvent& call, std::span<const Frame> frames, const Machine& machine) {
  constexpr std::size_t most_frames = 64;
  for (const Frame& frame : frames.last(std::min(frames.size(), most_frames))) {
    const bool has_return_address = read_word(machine, frame.slot) == frame.return_address;
    const bool has_canary = frame.canary_slot == 0 || read_word(machine, frame.canary_slot) == frame.canary;
    const u64 slot = has_return_address ? frame.canary_slot : frame.slot;
    if ((has_return_address && has_canary) || !is_news(frame, slot)) continue;
    overwrites_[frame.slot] = {frame, slot, call.at, call_site_in(frame, frames), std::nullopt, call.name};
  }
}

void Explanation::note_leaving(const Frame& frame, Ending ending, const Moment& at, u64 destination) {
  if (overwrites_.empty() || ending == Ending::tail_call) return;
  auto entry = overwrites_.extract(frame.slot);
  if (!entry || ending != Ending::returned || destination == frame.return_address) return;
  // The first wrong return is the cause of any that follow it.
  if (!returned_through_ || at.step - returned_at_ > longest_aftermath) returned_through_ = std::move(entry.mapped());
  returned_at_ = at.step;
}

void Explanation::write(Format& format, Names& names, const Machine& machine, const Moment& at) const {
  if (returned_through_ && at.step - returned_at_ <= longest_aftermath) {
    write(*returned_through_, format, names, machine);
  } else if (!overwrites_.empty()) {
    write(overwrites_.begin()->second, format, names, machine);
  }
  if (last_steps_.empty()) return;
  format.write({at, "last_instructions", "the last instructions were:", {{"count", std::ssize(last_steps_)}}}, 0);
  for (std::size_t i = count_ - last_steps_.size(); i < count_; ++i) {
    format.write(last_steps_[i % steps_kept].step(), names, i + 1 == count_ ? std::string_view(fault_) : "");
  }
}

void Explanation::write(const Overwrite& overwrite, Format& format, Names& names, const Machine& machine) const {
  const Frame& frame = overwrite.frame;
  const bool is_canary = overwrite.slot != frame.slot;
  const std::string function = names.of_code(frame.function);
  const u64 value = read_word(machine, overwrite.slot);
  Event event{overwrite.at,
              "overwrite",
              fmt::format("the {} of {}, at {:#x}, was overwritten\n", is_canary ? "stack canary" : "return address",
                          function, overwrite.slot),
              {{"what", is_canary ? "canary" : "return_address"},
               {"function", function},
               {"slot", hex(overwrite.slot)},
               {"value", hex(value)},
               {"address", hex(overwrite.at.address)},
               {"location", names.of_code(overwrite.at.address)}}};
  if (!is_canary)
    event.text += fmt::format("it led to {}, and now holds {:#x}\n", names.of_code(frame.return_address), value);
  event.text += fmt::format("by {} at {}", overwrite.store ? "the store" : "the " + overwrite.syscall + " syscall",
                            names.with_line(overwrite.at.address, overwrite.at.address));
  if (overwrite.call_site != 0) {
    event.text += "\nduring the call that returns to " + names.with_line(overwrite.call_site, overwrite.call_site - 1);
    event.fields.push_back({"call_site", names.of_code(overwrite.call_site)});
  }
  if (!overwrite.store) event.fields.push_back({"syscall", overwrite.syscall});
  format.write(event, 0);
  if (overwrite.store) format.write(overwrite.store->step(), names, "");
}

}  // namespace rex64::trace
