#include "api/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "rex64/instruction.hpp"

namespace rex64::api {
namespace {

using emu::Access;
using emu::Cause;

constexpr u64 red_zone = 128;
constexpr u64 null_area = 64 << 10;  // Linux maps nothing below this.

class Doctor {
 public:
  Doctor(const sys::Crash& crash, const ProcessView& process)
      : process_(process),
        fault_(crash.fault),
        rsp_(crash.cpu.gpr[emu::rsp]),
        instruction_(disassemble(crash.code, crash.instruction_address).value_or(Instruction{})) {}

  std::string diagnose() const {
    switch (fault_.cause) {
      case Cause::unmapped:
      case Cause::forbidden:
        return fault_.access == Access::execute ? of_jump() : of_access();
      case Cause::non_canonical:
        if (fault_.access != Access::execute) return "wild pointer: no memory can have this address";
        return instruction_.kind == InstructionKind::ret ? of_return(rsp_) : "wild jump: no code can have this address";
      case Cause::misaligned:
        return fault_.trap == emu::Trap::general_protection ? of_misalignment() : "";
      case Cause::division_by_zero:
        return "division by zero: the divisor of an integer division or remainder is 0";
      case Cause::quotient_too_large:
        return "division overflow: the quotient does not fit, as with INT_MIN / -1, or when rdx was not set first";
      default:
        if (instruction_.mnemonic != "ud2") return "";
        return "trap: a compiler puts ud2 at __builtin_trap(), and where it sees undefined behaviour, such as a "
               "missing return";
    }
  }

 private:
  std::string with_name(std::string_view diagnosis, std::string_view otherwise) const {
    const std::string name = name_of_data(fault_.address, process_);
    return fmt::format("{}: {}", diagnosis, name.empty() ? otherwise : name);
  }

  std::string of_return(u64 slot) const {
    if (slot == process_.memory.stack_start) {
      return "return from the entry point: nothing called it, so it must end with the exit syscall";
    }
    return fmt::format(
        "overwritten return address: ret took {:#x} from the stack at {:#x}; a buffer overflowed, or "
        "pushes and pops do not match",
        fault_.address, slot);
  }

  // The jump is over, but a call leaves its return address on top of the stack, and a return its target just below.
  std::string of_jump() const {
    const bool was_called = process_.follows_call(process_.word_at(rsp_).value_or(0));
    if (!was_called && process_.word_at(rsp_ - word_size) == fault_.address) return of_return(rsp_ - word_size);
    if (fault_.address < null_area) return "null pointer: a call or jump through a function pointer that is null";
    if (fault_.cause == Cause::unmapped) return "wild jump: nothing is mapped at this address";
    return with_name("execution of data", "memory that was mapped without PROT_EXEC");
  }

  // The stack's top has left its memory, and the access is to that top or to the frame above it.
  bool is_stack_overflow() const {
    if (fault_.address + red_zone + word_size < rsp_) return false;
    if (process_.allows(std::min(rsp_, fault_.address), Access::read)) return false;
    const emu::RegionMap& regions = process_.memory.space->regions();
    const emu::Region* stack = regions.find_from(fault_.address);
    const bool has_guard = stack && !stack->protection.allows(Access::read);
    if (has_guard) stack = regions.find(stack->range.end);
    if (!stack || !stack->protection.write || !(has_guard || stack->grows_down)) return false;
    const u64 largest_frame = stack->grows_down ? u64{16} << 30 : 1 << 20;
    return rsp_ + largest_frame > stack->range.start;
  }

  std::string of_access() const {
    if (fault_.address == 0) return "null pointer";
    if (fault_.address < null_area && fault_.cause == Cause::unmapped) {
      return fmt::format("null pointer: a member or element at offset {} from it, or a number used as a pointer",
                         fault_.address);
    }
    if (is_stack_overflow()) return "stack overflow: the recursion is too deep, or local variables are too large";
    if (fault_.cause == Cause::unmapped)
      return "bad pointer: it is out of bounds, was never set, or its memory was freed";
    if (!process_.allows(fault_.address, Access::read)) return "";
    return with_name("write to read-only memory", "memory that was mapped without PROT_WRITE");
  }

  std::string of_misalignment() const {
    const emu::Region* const stack = process_.region_at(rsp_);
    const bool is_in_frame = instruction_.based &&
                             (instruction_.based->base == gpr::rsp || instruction_.based->base == gpr::rbp) && stack &&
                             stack->range.contains(fault_.address);
    if (!is_in_frame) return fmt::format("misaligned data: {} needs an aligned address", instruction_.mnemonic);
    return fmt::format("misaligned stack: {} needs an aligned address, so rsp must be a multiple of 16 at every call",
                       instruction_.mnemonic);
  }

  const ProcessView& process_;
  const emu::Fault& fault_;
  u64 rsp_;
  Instruction instruction_;
};

// Why a library calls abort(), by one of its functions that is then on the stack. Empty for any other function.
std::string_view reason_to_abort(std::string_view function) {
  const auto is_any = [function](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, function) != 0;
  };
  if (function.starts_with("__assert")) return "failed assertion: the condition of an assert() was false";
  if (function.starts_with("__stack_chk_fail"))
    return "stack buffer overflow: a function's canary was overwritten; rex64 trace --explain finds the store";
  if (function.starts_with("__") && (function.ends_with("_chk") || function == "__chk_fail"))
    return "buffer overflow: a checked library function was asked to write past the end of a buffer";
  if (is_any({"free", "cfree", "realloc", "malloc", "calloc", "malloc_printerr"}) ||
      function.starts_with("operator delete") || function.starts_with("operator new"))
    return "heap error: memory was freed twice or never came from malloc, or an earlier write damaged the heap";
  if (is_any({"__cxa_throw", "__cxa_rethrow"}) || function.starts_with("std::__throw_"))
    return "uncaught exception: no catch took it, or it left a noexcept function";
  if (function == "__cxa_pure_virtual")
    return "pure virtual call: the object is being constructed, or has been destroyed";
  if (function == "std::terminate()") return "std::terminate() was called, as when a std::thread was never joined";
  return function == "abort" ? "abort() was called" : "";
}

}  // namespace

std::string diagnose(const sys::Crash& crash, const ProcessView& process) { return Doctor(crash, process).diagnose(); }

// The outermost function knows best: an assertion calls abort() too. The search ends where the program's own code
// starts.
AbortDiagnosis diagnose_abort(std::span<const StackFrame> frames) {
  constexpr std::size_t deepest_library_call = 12;
  AbortDiagnosis found;
  for (std::size_t i = 0; i < std::min(frames.size(), deepest_library_call) && !frames[i].is_guess; ++i) {
    const std::string_view reason = reason_to_abort(frames[i].function);
    if (reason.empty() && frames[i].line && !found.diagnosis.empty()) break;
    if (!reason.empty()) found = {reason, frames.subspan(i + 1)};
  }
  return found;
}

std::string name_of_data(u64 address, const ProcessView& process) {
  const Module* const module = process.module_at(address);
  if (const Section* const section = module ? module->file->section_at(address - module->bias) : nullptr) {
    const Symbol* const symbol = module->file->symbol_at(address - module->bias);
    if (!symbol) return "section " + section->name;
    const u64 offset = address - module->bias - symbol->range.start;
    return fmt::format("{}{}, in section {}", symbol->name, offset ? fmt::format("+{}", offset) : "", section->name);
  }
  const emu::Region* const region = process.region_at(address);
  if (!region) return "";
  return region->name == "[stack]" ? "the stack" : region->name == "[heap]" ? "the heap" : region->name;
}

}  // namespace rex64::api
