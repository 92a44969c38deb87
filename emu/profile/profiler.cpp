#include "emu/profile/profiler.hpp"

#include "emu/interpreter/interpreter.hpp"

namespace rex64::emu {
namespace {

using Kind = Footprint::Kind;

// An instruction takes up to three records and a capture; a block has a probe and may be closed by a jump.
static_assert(4 * Simulation::longest_run + 2 <= Translator::max_records);

Transfer::Kind transfer_kind(Kind kind) {
  switch (kind) {
    case Kind::call:
    case Kind::indirect_call:
      return Transfer::Kind::call;
    case Kind::ret:
      return Transfer::Kind::ret;
    case Kind::start_marker:
      return Transfer::Kind::start_marker;
    case Kind::stop_marker:
      return Transfer::Kind::stop_marker;
    default:
      return Transfer::Kind::jump;
  }
}

bool needs_care(const Footprint& footprint) { return footprint.kind >= Kind::syscall; }

// The first four of Counts. An irregular instruction's loads and stores are counted when it has run.
std::array<u8, 4> fixed_counts(const Footprint& footprint) {
  if (footprint.is_irregular()) return {1};
  return {!footprint.is_marker(), footprint.loads, footprint.stores, footprint.is_branch()};
}

u64 address_of(const Footprint::Reference& reference, const CpuState& cpu, u64 index) {
  const u64 base = reference.base == Footprint::no_register ? 0 : cpu.gpr[reference.base];
  const u64 offset = base + (index << reference.shift) + reference.displacement;
  const std::array segments{cpu.fs_base, cpu.gs_base, u64{0}};
  return segments[reference.segment - Footprint::fs_base] + (reference.is_short ? static_cast<u32>(offset) : offset);
}

// Each of these three calls `access(address, size)` for what the instruction touched, and returns its number of
// elements.
u64 follow_operands(const Footprint& footprint, const CpuState& before, auto access) {
  for (const Footprint::Reference& reference : footprint.references()) {
    const u64 index = reference.index == Footprint::no_register ? 0 : before.gpr[reference.index];
    access(address_of(reference, before, index), reference.size);
  }
  return 1;
}

u64 follow_gather(const Footprint& footprint, const CpuState& before, auto access) {
  const Footprint::Reference& reference = footprint.references().front();
  const auto [lanes, index_size, mask] = footprint.gather;
  u64 chosen = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    if (before.ymm[mask].bytes[(lane + 1) * reference.size - 1] < 0x80) continue;
    const u8* const index = &before.ymm[reference.index].bytes[lane * index_size];
    access(address_of(reference, before, index_size == 4 ? load_unaligned<i32>(index) : load_unaligned<i64>(index)),
           reference.size);
    ++chosen;
  }
  return chosen;
}

u64 follow_string(const Footprint& footprint, const CpuState& before, const CpuState& after, auto access) {
  constexpr u64 bytes_per_turn = 64;  // The two pointers take turns.
  const u64 size = footprint.references().front().size;
  const u64 elements = static_cast<u32>(before.gpr[rcx] - after.gpr[rcx]);
  for (u64 done = 0; done < elements * size; done += bytes_per_turn) {
    const u64 bytes = std::min(bytes_per_turn, elements * size - done);
    const u64 offset = before.rflags & flag::direction ? size - done - bytes : done;
    for (const Footprint::Reference& reference : footprint.references())
      access(address_of(reference, before, 0) + offset, bytes);
  }
  return elements;
}

}  // namespace

// Its record has four registers as its slots and base, and their place in the log as its displacement.
struct Profiler::Capture {
  static constexpr FlagUse flag_use = FlagUse::passes;
  static constexpr u64 needs = 0;
  static constexpr bool can_fault = false;
  static constexpr bool ends_block = false;

  REX64_INLINE static void perform(Machine auto& m, const Record& record) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a record has no field for a pointer.
    auto* const log = reinterpret_cast<u64*>(static_cast<std::uintptr_t>(record.displacement));
    const std::array slots{record.slots[0], record.slots[1], record.slots[2], record.base};
    for (u32 i = 0; i < slots.size(); ++i) log[i] = opaque(load_unaligned<u64>(m.core().general_register(slots[i])));
  }
};

struct Profiler::SaveRegisters : Capture {
  static void perform(Machine auto& m, const Record& /*record*/) { m.core().interpreter->profiler()->saved_ = m.cpu(); }
};

Profiler::Profiler(Core& core, ProfileListener& listener, const ProfileOptions& options)
    : most_transfers_(options.is_prompt ? 0 : batch_size - 1), core_(core), listener_(listener) {
  if (options.model) simulation_ = std::make_unique<Simulation>(*options.model, core, totals_);
}

// A block lies within one place. Whatever needs care ends it, and an irregular instruction is a block of its own.
std::span<const u8> Profiler::plan(std::span<const u8> bytes, u64 address, BlockKind kind) {
  const Place place = listener_.place_at(address);
  planned_place_ = place.number;
  planned_.clear();
  u32 used = 0;
  while (planned_.size() < (kind == BlockKind::full ? Simulation::longest_run : 1)) {
    const Footprint footprint = footprint_of(bytes.subspan(used), address + used);
    if (!planned_.empty() && (footprint.length == 0 || footprint.is_irregular())) break;
    planned_.push_back({address + used, footprint});
    used += footprint.length;
    const bool goes_on = footprint.kind == Kind::other || footprint.kind == Kind::conditional_jump;
    if (!goes_on || used == 0 || address + used >= place.end) break;
  }
  return bytes.first(used);
}

u32 Profiler::instrument(Record* records, Origin* origins, u32 record_count) {
  if (simulation_) Simulation::choose_captures(planned_);
  const auto first_exit = static_cast<i32>(exits_.size());
  const u64 address = planned_.front().address;
  const bool is_irregular = planned_.front().footprint.is_irregular();
  exits_.push_back({.from = address, .key = careful_key});
  sites_.emplace_back();
  for (const Site& site : planned_) {
    Exit exit{.from = site.address, .key = careful_key, .counts = fixed_counts(site.footprint)};
    std::ranges::transform(exit.counts, exits_.back().counts, exit.counts.begin(), std::plus{});
    exits_.push_back(exit);
    sites_.push_back(site);
  }
  places_.resize(exits_.size(), planned_place_);
  if (simulation_) simulation_->make_room(sites_.size());

  const std::vector own_records(records, records + record_count);
  const std::vector own_origins(origins, origins + record_count);
  u32 count = 0;
  const auto add = [&](const Form& form, u8 position, Record record) {
    origins[count] = {planned_[position].address, &form, 0, 0, position, position};
    record.handler = form.handler;
    records[count++] = record;
  };
  static constexpr std::array<Form, 2> probes{
      {{.handler = probe<false>, .perform_carefully = probe_carefully, .flag_use = FlagUse::passes},
       {.handler = probe<true>, .perform_carefully = probe_carefully, .flag_use = FlagUse::passes}}};
  add(probes[simulation_ != nullptr], 0,
      {.displacement = address, .immediate = static_cast<i32>(planned_place_), .link = first_exit});
  if (is_irregular) add(form_of<SaveRegisters>, 0, {});
  for (u32 i = 0; i < record_count; ++i) {
    const u8 position = own_origins[i].position;
    const bool starts_instruction = position < planned_.size() && (i == 0 || own_origins[i - 1].position != position);
    if (starts_instruction && planned_[position].captured != Site::nothing) {
      const auto slot = [&](int k) { return Simulation::slot_of(planned_[position].captured[k]); };
      add(form_of<Capture>, position,
          {.displacement = reinterpret_cast<std::uintptr_t>(simulation_->log_at(position)),
           .slots = {slot(0), slot(1), slot(2)},
           .base = slot(3)});
    }
    origins[count] = own_origins[i];
    records[count] = own_records[i];
    if (records[count].handler != run_carefully) records[count].handler = origins[count].form->handler;
    ++count;
  }
  return count;
}

REX64_INLINE void Profiler::count(Exit& exit) {
  if (!is_counting_) return;
  ++exit.count;
  using Wide = Lanes<u64, 32>;
  const Wide more = __builtin_convertvector(std::bit_cast<Lanes<u8, 4>>(exit.counts), Wide);
  auto* const totals = reinterpret_cast<u8*>(totals_.data());
  store_unaligned(totals, load_unaligned<Wide>(totals) + more);
}

REX64_INLINE void Profiler::add_transfer(Transfer::Kind kind, u64 from, u64 to, u32 place) {
  transfers_[transfer_count_++] = {totals_, from, to, core_.cpu.gpr[rsp], place, kind};
}

// Its record has the block's address as its displacement, the place as its immediate and the first exit as its link.
template <bool simulates>
REX64_HANDLER_ABI void Profiler::probe(REX64_HANDLER_PARAMETERS) {
  Profiler& self = *core->interpreter->profiler();
  if (!self.is_running_) [[unlikely]] {
    REX64_TAIL_CALL return run_carefully(core, record, budget, left, right, mode);
  }
  Exit& exit = self.exits_[self.first_exit_ + self.entry_budget_ - budget];
  const auto place = static_cast<u32>(record->immediate);
  const u32 key = exit.key;
  if (key != place && (key == careful_key || self.transfer_count_ == self.most_transfers_)) [[unlikely]] {
    REX64_TAIL_CALL return run_carefully(core, record, budget, left, right, mode);
  }
  self.first_exit_ = record->link;
  self.entry_budget_ = budget;
  self.count(exit);
  if constexpr (simulates) self.simulation_->play(exit.script, record->displacement);
  if (key != place) {
    const auto kind = static_cast<Transfer::Kind>(std::max(key, first_kind_key) - first_kind_key);
    self.add_transfer(kind, exit.from, record->displacement, place);
  }
  ++record;
  REX64_TAIL_CALL return record->handler(core, record, budget, left, right, mode);
}

void Profiler::probe_carefully(CarefulMachine& m, const Record& record) {
  Profiler& self = *m.core().interpreter->profiler();
  if (self.is_running_) self.leave_block(record.immediate);
  if (std::exchange(self.is_new_turn_, false)) {
    if (self.simulation_) self.simulation_->switch_to(self.listener_.space_number());
    self.add_transfer(Transfer::Kind::resume, 0, record.displacement, record.immediate);
    self.tell_transfers();
  }
  self.first_exit_ = record.link;
  self.entry_budget_ = m.core().budget;
  self.is_running_ = true;
}

// A syscall may never return to the instruction after it, so that one's place is of no concern yet.
void Profiler::end_run() {
  if (!is_running_) return;
  const i64 exit = first_exit_ + entry_budget_ - core_.budget;
  leave_block(sites_[exit].footprint.kind == Kind::syscall ? places_[exit] : listener_.place_at(core_.cpu.rip).number);
}

// An exit's first use comes here too, and prepares it for the probes.
void Profiler::leave_block(u32 next_place) {
  is_running_ = false;
  const auto length = static_cast<u32>(entry_budget_ - core_.budget);
  const auto first_site = static_cast<u32>(first_exit_ + 1);
  Exit& exit = exits_[first_exit_ + length];
  const Footprint& last = sites_[first_exit_ + length].footprint;
  const Transfer::Kind kind = transfer_kind(last.kind);
  if (simulation_) {
    if (exit.script.fetches == 0) exit.script = simulation_->compose({&sites_[first_site], length}, first_site);
    simulation_->play(exit.script, core_.cpu.rip);
  }
  if (length > 0 && !needs_care(last))
    exit.key = kind == Transfer::Kind::jump ? places_[first_site] : first_kind_key + static_cast<u32>(kind);

  count(exit);
  totals_[counted::syscalls] += is_counting_ && last.kind == Kind::syscall;
  if (sites_[first_site].footprint.is_irregular()) count_irregular(first_site, length > 0);
  if (last.kind == Kind::start_marker && !std::exchange(has_met_start_marker_, true)) tell_counts();
  add_transfer(kind, exit.from, core_.cpu.rip, next_place);
  tell_transfers();
}

// A repeated string instruction that has paused or faulted has done some of its elements all the same.
void Profiler::count_irregular(u32 index, bool is_complete) {
  const Footprint& footprint = sites_[index].footprint;
  const bool is_string = footprint.kind == Kind::repeated_string;
  if (!is_complete && !is_string) return;
  const auto follow = [&](auto access) {
    if (is_string) return follow_string(footprint, saved_, core_.cpu, access);
    return footprint.kind == Kind::gather ? follow_gather(footprint, saved_, access)
                                          : follow_operands(footprint, saved_, access);
  };
  const u64 elements = simulation_ ? follow([&](u64 address, u64 size) { simulation_->access(address, size, index); })
                                   : follow([](u64 /*address*/, u64 /*size*/) {});
  if (!is_counting_) return;
  for (Counts* const counts : {&totals_, &irregular_[index]}) {
    (*counts)[counted::loads] += elements * footprint.loads;
    (*counts)[counted::stores] += elements * footprint.stores;
    (*counts)[counted::string_elements] += is_string ? elements : 0;
  }
}

void Profiler::tell_transfers() {
  is_counting_ = listener_.on_transfers(std::span(transfers_).first(std::exchange(transfer_count_, 0)), totals_);
  if (simulation_) simulation_->set_counting(is_counting_);
}

// An instruction has run as often as the runs that reached it: those that left by its own exit or by a later one.
void Profiler::tell_counts() {
  u64 runs = 0;
  for (u32 index = exits_.size(); index-- > 0;) {
    const Footprint& footprint = sites_[index].footprint;
    runs += std::exchange(exits_[index].count, 0);
    if (sites_[index].address == 0 && footprint.length == 0) {
      runs = 0;
      continue;
    }
    Counts counts = footprint.is_irregular() ? std::exchange(irregular_[index], {}) : Counts{};
    const std::array fixed = fixed_counts(footprint);
    for (u32 event = 0; event < fixed.size(); ++event) counts[event] += runs * fixed[event];
    counts[counted::syscalls] = footprint.kind == Kind::syscall ? runs : 0;
    if (simulation_) simulation_->take_misses(index, counts);
    if (counts != Counts{}) listener_.on_counts(places_[index], sites_[index].address, counts);
  }
}

void Profiler::forget_blocks() {
  end_run();
  tell_counts();
  exits_.clear();
  sites_.clear();
  places_.clear();
  irregular_.clear();
  if (simulation_) simulation_->forget_sites();
}

}  // namespace rex64::emu
