// Runs each case on the CPU once, and in the emulator three times: cold, warm, and a few instructions at a time.
#include "tests/differential/tester.hpp"

#include <fmt/format.h>

#include <regex>

#include "emu/interpreter/accelerator.hpp"
#include "tests/differential/report.hpp"
#include "tests/differential/sequences.hpp"
#include "tests/differential/undefined.hpp"

namespace rex64::differential {
namespace {

constexpr std::array models{emu::CpuModel::x86_64, emu::CpuModel::x86_64_v2, emu::CpuModel::x86_64_v3};

std::string_view name_of(emu::CpuModel model) { return std::array{"x86-64", "x86-64-v2", "x86-64-v3"}[u8(model)]; }

// Whether the form raises #UD in user mode even on a processor that has its extension.
bool may_be_refused(const Instruction& instruction) {
  return instruction.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED ||
         instruction.is_any_of({ZYDIS_MNEMONIC_UD0, ZYDIS_MNEMONIC_UD1, ZYDIS_MNEMONIC_UD2, ZYDIS_MNEMONIC_RSM,
                                ZYDIS_MNEMONIC_SYSENTER, ZYDIS_MNEMONIC_SYSEXIT});
}

// Without their extensions, these encodings are BSR, BSF and hints.
bool has_older_meaning(const Instruction& instruction) {
  return instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
         instruction.is_any_of({ZYDIS_MNEMONIC_LZCNT, ZYDIS_MNEMONIC_TZCNT, ZYDIS_MNEMONIC_PREFETCHWT1});
}

// Where a later instruction would have overwritten them, the emulator need not have the flags at a fault.
void forget_flags_at_fault(Outcome& outcome) {
  if (outcome.has_faulted()) outcome.cpu.rflags &= ~emu::flag::status;
}

}  // namespace

Tester::Tester(const Settings& settings) : settings_(settings), host_(settings.uses_host ? HostCpu::open() : nullptr) {
  for (const Extension& extension : extensions()) {
    if (host_ && host_->has(extension)) host_extensions_.insert(&extension);
  }
}

std::vector<const Form*> Tester::chosen_forms() const {
  const std::regex pattern(settings_.mnemonics);
  std::vector<const Form*> chosen;
  for (const Form& form : forms_) {
    const std::string_view extension = form.extension ? form.extension->name : "";
    if (extension == settings_.mnemonics || std::regex_match(std::string(form.sample.name()), pattern)) {
      chosen.push_back(&form);
    }
  }
  if (chosen.empty()) throw std::invalid_argument("no mnemonic or extension matches " + settings_.mnemonics);
  return chosen;
}

bool Tester::host_has(const Extension& extension) {
  const bool has_it = host_extensions_.contains(&extension);
  has_host_run_everything_ &= has_it;
  return has_it;
}

void Tester::fail(std::string_view group, const std::function<std::string()>& describe) {
  if (failures_[std::string(group)]++ < settings_.reports) fmt::print("FAILED {}\n", describe());
}

std::string Tester::compare(const Case& test, bool is_on_host, const Leniency& leniency, u64 small_budget,
                            Digest& digest) {
  const bool is_sequence = small_budget > 1;
  const auto run = [&](u64 budget) {
    Emulator::Run result = emulator_.run(test, budget);
    if (is_sequence) forget_flags_at_fault(result.outcome);
    return result;
  };
  const Emulator::Run cold = run(Emulator::whole_case);
  digest.add(test, cold.outcome);
  if (is_on_host) {
    Outcome expected = host_->run(test);
    if (is_sequence) forget_flags_at_fault(expected);
    accept_x87_pointers(cold.outcome, expected);
    if (!settings_.is_strict) leniency(cold.outcome, expected);
    if (expected != cold.outcome) return describe_difference(test, expected, cold.outcome);
  }
  for (const u64 budget : {Emulator::whole_case, small_budget}) {
    const Emulator::Run again = run(budget);
    if (again.outcome == cold.outcome && again.retired == cold.retired) continue;
    return fmt::format("  the first run, of {} instructions, was right; not so a later one, of {} in budgets of {}\n{}",
                       cold.retired, again.retired, budget, describe_difference(test, cold.outcome, again.outcome));
  }
  if (compared_cases_++ % settings_.native_interval != 0) return "";
  return compare_engines(test, is_sequence ? small_budget : 0);
}

// Nothing is lenient here. The first run fills the TLB, and the last leaves native code wherever the budget is looked
// at.
std::string Tester::compare_engines(const Case& test, u64 small_budget) {
  const Emulator::Run expected = emulator_.run(test, Emulator::whole_case);
  for (const u64 budget : {Emulator::whole_case, Emulator::whole_case, emu::Accelerator::margin + small_budget}) {
    if (budget == emu::Accelerator::margin) break;
    const Emulator::Run native = native_.run(test, budget);
    if (native.outcome == expected.outcome && native.retired == expected.retired) continue;
    return fmt::format(
        "  the interpreter's run, of {} instructions, was right; not so native code's, of {} in budgets of {}\n{}",
        expected.retired, native.retired, budget, describe_difference(test, expected.outcome, native.outcome));
  }
  return "";
}

void Tester::check_instructions() {
  u32 form_count = 0;
  std::set<std::string_view> mnemonics;
  for (const Form* form : chosen_forms()) {
    if (!form->is_in(emu::CpuModel::x86_64_v3) || !is_comparable(*form)) continue;
    const std::string_view mnemonic = form->sample.name();
    ++form_count;
    mnemonics.insert(mnemonic);
    Digest& digest = digests_.groups[std::string(mnemonic)];
    Random random(Hash().add(settings_.seed).add(form->name).value());
    for (u32 i = 0; i < settings_.cases_per_form; ++i) {
      const SingleCase single = make_single_case(*form, random);
      const auto leniency = [&](const Outcome& emulator, Outcome& cpu) { accept_undefined(single, emulator, cpu); };
      const std::string problem = compare(single.test, host_has(*form->extension), leniency, 1, digest);
      if (problem.empty()) continue;
      fail(mnemonic,
           [&] { return fmt::format("{}, case {}\n{}{}", form->name, i, describe_case(single.test), problem); });
    }
  }
  fmt::print("{} cases of {} forms of {} mnemonics\n", u64{form_count} * settings_.cases_per_form, form_count,
             mnemonics.size());
}

void Tester::check_sequences() {
  const Vocabulary vocabulary(forms_);
  const bool is_on_host = std::ranges::all_of(
      extensions(), [&](const Extension& extension) { return !extension.first_model || host_has(extension); });
  std::multimap<u32, std::string> failures_by_size;
  Random random(settings_.seed);
  for (u32 i = 0; i < settings_.sequences; ++i) {
    const Sequence sequence = make_sequence(vocabulary, random);
    const auto leniency = [&](const Outcome& emulator, Outcome& cpu) {
      accept_flags(sequence.undefined_flags, emulator, cpu);
      accept_x87_conditions(emulator, cpu);
      accept_fault_order(emulator, cpu);
    };
    const std::string problem =
        compare(sequence.test, is_on_host, leniency, random.between(2, 9), digests_.groups["(sequences)"]);
    if (problem.empty()) continue;
    failures_by_size.emplace(sequence.test.code_size,
                             fmt::format("sequence {}\n{}{}", i, describe_case(sequence.test), problem));
  }
  for (const auto& failure : failures_by_size) fail("(sequences)", [&] { return failure.second; });
  fmt::print("{} sequences\n", settings_.sequences);
}

void Tester::check_presence(const Form& form, Emulator& emulator, emu::CpuModel model) {
  Case test;
  test.set_code(code_base, encode_sample(form.opcodes.front()).value().bytes);
  const bool exists = !emulator.run(test, Emulator::whole_case).outcome.ended_with(emu::Trap::invalid_opcode);
  const bool should_exist = form.is_in(model) || has_older_meaning(form.sample);
  if (exists == should_exist || may_be_refused(form.sample)) return;
  fail(form.sample.name(),
       [&] { return fmt::format("{} {} {}", form.name, exists ? "runs on" : "is missing from", name_of(model)); });
}

void Tester::check_models() {
  const std::vector<const Form*> forms = chosen_forms();
  for (const emu::CpuModel model : models) {
    for (const Extension& extension : extensions()) {
      const bool is_announced = extension.is_announced_by(std::bind_front(emu::cpuid, model));
      if (is_announced == extension.is_in(model)) continue;
      fail(extension.name,
           [&] { return fmt::format("CPUID of {} is wrong about {}", name_of(model), extension.name); });
    }
    Emulator emulator(model);
    for (const Form* form : forms) check_presence(*form, emulator, model);
    const auto count = std::ranges::count_if(forms, [&](const Form* form) { return form->is_in(model); });
    fmt::print("{} has {} forms and lacks {}\n", name_of(model), count, forms.size() - count);
  }
}

void Tester::check_digests(const Digests& recorded) {
  u32 checked = 0;
  for (const auto& entry : digests_.groups) {
    const auto& [group, digest] = entry;
    const auto found = recorded.groups.find(group);
    if (found != recorded.groups.end() && found->second.cases == digest.cases) {
      ++checked;
      if (found->second.outcomes == digest.outcomes) continue;
      fail(group,
           [&] { return entry.first + ": the outcomes differ from the recorded ones, if only where undefined"; });
    } else if (recorded.zydis_version == digests_.zydis_version) {
      fail(group, [&] { return entry.first + ": the cases differ from the recorded ones"; });
    }
  }
  if (!digests_.groups.empty()) fmt::print("{} of {} digests compared\n", checked, digests_.groups.size());
}

bool Tester::conclude() const {
  if (!has_host_run_everything_) fmt::print("Not every case ran on this host's CPU.\n");
  if (failures_.empty()) return true;
  fmt::print("Failures:");
  for (const auto& [group, count] : failures_) fmt::print(" {}:{}", group, count);
  fmt::print("\n");
  return false;
}

}  // namespace rex64::differential
