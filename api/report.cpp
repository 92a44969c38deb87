// The words for faults, limits and programs that do not start.
#include "api/report.hpp"

#include <fmt/format.h>

#include "api/crash_report.hpp"
#include "api/process_view.hpp"
#include "api/registers.hpp"
#include "emu/decode/disassemble.hpp"
#include "rex64/state.hpp"
#include "rex64/text.hpp"
#include "syscalls/describe/names.hpp"
#include "syscalls/table.hpp"

namespace rex64 {

Error::Error(Kind kind, const std::string& message) : std::runtime_error(printable(message)), kind_(kind) {}

std::string_view name_of(Cpu cpu) {
  constexpr std::string_view names[] = {"x86-64", "x86-64-v2", "x86-64-v3"};
  return names[static_cast<int>(cpu)];
}

std::string signal_name(int signal) {
  const std::string name = sys::names::signals.of(signal);
  return name.starts_with("SIG") ? name : fmt::format("SIG{}", signal);
}

std::string syscall_name(std::uint64_t number) {
  const auto low = static_cast<u32>(number);
  if (low != number) return fmt::format("number {} of int 0x80", low);
  const sys::Syscall* const syscall = sys::find_syscall(sys::Convention::x86_64, low);
  return syscall ? std::string(syscall->name) : fmt::format("number {}", number);
}

namespace api {
namespace {

std::string_view by_access(emu::Access access, std::string_view read, std::string_view write, std::string_view jump) {
  return access == emu::Access::read ? read : access == emu::Access::write ? write : jump;
}

std::string_view describe(emu::Trap trap) {
  switch (trap) {
    case emu::Trap::divide_error:
      return "division error";
    case emu::Trap::debug:
      return "debug trap";
    case emu::Trap::breakpoint:
      return "breakpoint";
    case emu::Trap::overflow:
      return "overflow trap";
    case emu::Trap::invalid_opcode:
      return "invalid instruction";
    case emu::Trap::x87_exception:
    case emu::Trap::simd_exception:
      return "unmasked floating-point exception";
    case emu::Trap::alignment_check:
      return "misaligned access";
    case emu::Trap::page_fault:
      return "page fault";
    default:
      return "general protection fault";
  }
}

std::string describe(const sys::Crash& crash, std::string_view extension, Cpu cpu) {
  const emu::Fault& fault = crash.fault;
  const std::string_view verb = by_access(fault.access, "read from", "write to", "jump to");
  switch (fault.cause) {
    case emu::Cause::unmapped:
      return fmt::format("{} unmapped memory", verb);
    case emu::Cause::forbidden:
      if (!ProcessView{*crash.memory, {}}.allows(fault.address, emu::Access::read)) {
        return fmt::format("{} inaccessible memory", verb);
      }
      return fmt::format("{} {} memory", verb, fault.access == emu::Access::write ? "read-only" : "non-executable");
    case emu::Cause::past_end_of_file:
      return fmt::format("{} a mapping past the end of its file", verb);
    case emu::Cause::non_canonical:
      return "non-canonical address";
    case emu::Cause::misaligned:
      return "misaligned access";
    case emu::Cause::privileged:
      return "privileged instruction";
    case emu::Cause::bad_operand:
      return "invalid operand";
    case emu::Cause::division_by_zero:
      return "division by zero";
    case emu::Cause::quotient_too_large:
      return "division overflow";
    case emu::Cause::single_step:
      return "single-step trap";
    case emu::Cause::unsupported:
      return fmt::format("unsupported instruction (extension {}, which the {} model lacks)", extension, name_of(cpu));
    default:
      return std::string(describe(fault.trap));
  }
}

bool has_address(const emu::Fault& fault) {
  const bool may_have = fault.cause == emu::Cause::non_canonical || fault.cause == emu::Cause::misaligned;
  return fault.trap == emu::Trap::page_fault || (may_have && fault.address != 0);
}

Fault report(const sys::Crash& crash, Cpu cpu) {
  // After a wild jump, the bytes at rip are whatever happens to be there.
  const bool is_wild_jump = crash.fault.trap == emu::Trap::page_fault && crash.fault.access == emu::Access::execute;
  const std::vector<u8> code = is_wild_jump ? std::vector<u8>() : crash.code;
  const auto decoded = emu::disassemble(code, crash.instruction_address);
  Fault fault{
      .cause = describe(crash, decoded ? decoded->extension : "unknown", cpu),
      .address = has_address(crash.fault) ? std::optional(crash.fault.address) : std::nullopt,
      .instruction_address = crash.instruction_address,
      .instruction = decoded ? decoded->text : "",
      .bytes = code,
      .registers = read_registers(crash.cpu),
  };
  if (decoded) fault.bytes.resize(decoded->length);
  return fault;
}

// SIGSEGV: write to read-only memory at 0x402000, by the instruction at 0x401007: movb $0x48, (%rax) [c6 00 48]
std::string summarise(int signal, const Fault& fault) {
  std::string line = fmt::format("{}: {}", signal_name(signal), fault.cause);
  if (fault.address) line += fmt::format(" at {:#x}", *fault.address);
  if (fault.bytes.empty()) return line;
  line += fmt::format("{} {:#x}:", fault.address ? ", by the instruction at" : " at", fault.instruction_address);
  if (!fault.instruction.empty()) line += " " + fault.instruction;
  return line + fmt::format(" [{:02x}]", fmt::join(fault.bytes, " "));
}

Stop report(const sys::Crash& crash, const Options& options, Modules& modules) {
  Stop stop{.reason = Stop::Reason::killed, .signal = crash.signal};
  if (crash.signal == sys::abi::sigabrt) {
    stop.details = investigate_abort(crash, modules);
    stop.message = stop.details.empty() ? "killed by SIGABRT" : "SIGABRT: the program aborted";
  } else {
    stop.fault = report(crash, options.cpu);
    stop.message = summarise(stop.signal, *stop.fault);
    stop.details = investigate(crash, modules, *stop.fault);
  }
  for (std::string& line : stop.details) line = printable(line);
  return stop;
}

std::string format_size(u64 bytes) {
  if (bytes != 0 && bytes % (1 << 20) == 0) return fmt::format("{} MiB", bytes >> 20);
  return fmt::format("{} bytes", bytes);
}

Stop report(sys::Limit limit, const Options& options) {
  const auto stop = [](Limit reached, std::string message) {
    return Stop{.reason = Stop::Reason::limit, .limit = reached, .message = std::move(message)};
  };
  switch (limit) {
    case sys::Limit::instructions:
      return stop(Limit::instructions,
                  fmt::format("stopped at the instruction limit of {}", options.max_instructions.value_or(0)));
    case sys::Limit::time: {
      const std::chrono::duration<double> timeout = options.timeout.value_or(std::chrono::seconds(0));
      return stop(Limit::time, fmt::format("stopped at the time limit (timeout) of {} s", timeout.count()));
    }
    case sys::Limit::output:
      return stop(Limit::output, "stopped at the output limit of " + format_size(options.max_output.value_or(0)));
    default:
      return stop(Limit::memory, options.max_memory
                                     ? "stopped at the memory limit of " + format_size(*options.max_memory)
                                     : "out of memory: the host has no more for the guest");
  }
}

}  // namespace

Stop report(const sys::Outcome& outcome, const Options& options, Modules& modules) {
  using Kind = sys::Outcome::Kind;
  switch (outcome.kind) {
    case Kind::waiting:
      return {.reason = Stop::Reason::waiting};
    case Kind::exited:
      return {.reason = Stop::Reason::exited,
              .status = outcome.status,
              .message = fmt::format("exited with status {}", outcome.status)};
    case Kind::killed:
      if (outcome.crash) return report(*outcome.crash, options, modules);
      return {.reason = Stop::Reason::killed,
              .signal = outcome.signal,
              .message = "killed by " + signal_name(outcome.signal)};
    case Kind::limit:
      return report(outcome.limit, options);
    default:
      return {.reason = Stop::Reason::paused};
  }
}

Stop report_child(const sys::Crash& crash, const Options& options, Modules& modules) {
  Stop stop = report(crash, options, modules);
  stop.message = fmt::format("child process {} ({}): {}", crash.pid, printable(crash.name), stop.message);
  return stop;
}

Error report(const sys::ExecError& failure, std::string_view program, const Options& options) {
  std::string reason = failure.reason.empty() ? std::string(rex64::describe(failure.error)) : failure.reason;
  if (failure.is_before_program) return {Error::Kind::other, "cannot open the root or the sysroot: " + reason};

  const bool is_missing = failure.error == Errno::enoent || failure.error == Errno::enotdir;
  if (is_missing && failure.interpreter.empty()) {
    const std::string where = options.root.empty() ? "" : " inside the root " + options.root;
    return {Error::Kind::not_found, fmt::format("{}: {}{}", program, reason, where)};
  }
  if (failure.error == Errno::eacces) reason += ", or not a regular file";
  if (failure.error == Errno::eloop) reason += " or of #! lines";
  // The words for a missing interpreter name it already.
  if (!failure.interpreter.empty() && failure.error != Errno::enoent) {
    reason = fmt::format("its interpreter {} cannot run: {}", failure.interpreter, reason);
  }
  return {Error::Kind::cannot_run, fmt::format("{}: {}", program, reason)};
}

}  // namespace api
}  // namespace rex64
