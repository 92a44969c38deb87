#include "api/crash_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "api/diagnosis.hpp"
#include "api/registers.hpp"
#include "api/relay.hpp"
#include "api/unwind.hpp"

namespace rex64::api {
namespace {

constexpr const char* out_of_memory = "there is too little memory left to say more";

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// "main+20 at hello.c:7", "qsort+9 in libc.so.6" or "libc.so.6+0x2724a".
std::string place_of(const StackFrame& frame) {
  if (frame.module.empty()) return "no file's code";
  const std::string place = frame.function.empty() ? fmt::format("{}+{:#x}", file_name(frame.module), frame.offset)
                                                   : fmt::format("{:.300}+{}", frame.function, frame.offset);
  if (frame.line) return fmt::format("{} at {}:{}", place, file_name(frame.line->path), frame.line->number);
  return frame.function.empty() ? place : fmt::format("{} in {}", place, file_name(frame.module));
}

// The innermost that is neither a library's nor from a system header, as far as can be told. There must be a frame.
const StackFrame& first_own_frame(std::span<const StackFrame> frames, const ProcessView& process) {
  const auto has_own_source = [](const StackFrame& frame) {
    return !frame.is_guess && frame.line && !frame.line->path.starts_with("/usr/include/") &&
           frame.line->path.find("/include/c++/") == std::string::npos;
  };
  const auto is_in_program = [&process](const StackFrame& frame) {
    return !frame.is_guess && !process.modules.empty() && frame.module == process.modules.front().path;
  };
  auto own = std::ranges::find_if(frames, has_own_source);
  if (own == frames.end()) own = std::ranges::find_if(frames, is_in_program);
  return own == frames.end() ? frames.front() : *own;
}

std::string describe(const Mapping& mapping) {
  return fmt::format("{:#x}-{:#x} {}{}{} {}", mapping.start, mapping.end, mapping.readable ? 'r' : '-',
                     mapping.writable ? 'w' : '-', mapping.executable ? 'x' : '-',
                     mapping.name.empty() ? "anonymous memory" : mapping.name);
}

std::string describe_surroundings(u64 address, const emu::RegionMap& regions) {
  constexpr u64 near = 1 << 20;
  const auto above = regions.all().upper_bound(address);
  const u64 up = above == regions.all().end() ? ~u64{0} : above->second.range.start - address;
  const u64 down = above == regions.all().begin() ? ~u64{0} : address - std::prev(above)->first;
  if (std::min(up, down) > near) return "none";
  return up < down
             ? fmt::format("none; {} bytes below {}", up, describe(mapping_of(above->second)))
             : fmt::format("none; {} bytes past the end of {}", down, describe(mapping_of(std::prev(above)->second)));
}

void describe(const Backtrace& backtrace, std::vector<std::string>& lines) {
  lines.emplace_back("backtrace:");
  for (const StackFrame& frame : backtrace.frames) {
    lines.push_back(fmt::format("  #{:<2} {:#014x} {}{}", frame.depth, frame.address, place_of(frame),
                                frame.is_guess ? " (a guess)" : ""));
    if (frame.folded)
      lines.push_back(fmt::format("  ... recursion: {} more frames repeat the calls above", frame.folded));
  }
  if (backtrace.is_cut_short) lines.emplace_back("  ... and more frames");
  if (backtrace.bad_return_address) {
    lines.push_back(
        fmt::format("  ... the next return address is {:#x}, which is no code: the stack has been overwritten",
                    *backtrace.bad_return_address));
  }
}

}  // namespace

std::vector<std::string> investigate(const sys::Crash& crash, Modules& modules, Fault& fault) {
  std::vector<std::string> lines;
  try {
    const ProcessView process{*crash.memory, modules.of(*crash.memory)};
    Registers registers = fault.registers;
    registers.rip = fault.instruction_address;
    fault.diagnosis = diagnose(crash, process);
    fault.backtrace = unwind(process, registers);
    if (const emu::Region* const region = fault.address ? process.region_at(*fault.address) : nullptr) {
      fault.mapping = mapping_of(*region);
    }

    if (!fault.diagnosis.empty()) lines.push_back("cause:   " + fault.diagnosis);
    // After a wild jump there is no instruction, and the place of interest is the call.
    const std::vector<StackFrame>& frames = fault.backtrace.frames;
    if (!fault.bytes.empty()) {
      lines.push_back("in:      " + place_of(frames[0]));
      // A library function that crashes has usually been given a bad argument.
      const StackFrame& own = first_own_frame(frames, process);
      if (&own != frames.data()) lines.push_back("from:    " + place_of(own));
    } else if (frames.size() > 1 && !frames[1].is_guess) {
      lines.push_back("from:    " + place_of(frames[1]));
    }
    if (fault.address) {
      lines.push_back("mapping: " + (fault.mapping
                                         ? describe(*fault.mapping)
                                         : describe_surroundings(*fault.address, crash.memory->space->regions())));
    }
    describe(fault.backtrace, lines);
  } catch (const std::bad_alloc&) {
    lines.emplace_back(out_of_memory);
  }
  return lines;
}

std::vector<std::string> investigate_abort(const sys::Crash& crash, Modules& modules) try {
  const ProcessView process{*crash.memory, modules.of(*crash.memory)};
  const Backtrace backtrace = unwind(process, read_registers(crash.cpu));
  const auto [diagnosis, callers] = diagnose_abort(backtrace.frames);
  if (diagnosis.empty() && std::ranges::count(backtrace.frames, "raise", &StackFrame::function) != 0) return {};
  std::vector<std::string> lines;
  if (!diagnosis.empty()) lines.push_back(fmt::format("cause:   {}", diagnosis));
  if (!callers.empty()) lines.push_back("from:    " + place_of(first_own_frame(callers, process)));
  describe(backtrace, lines);
  return lines;
} catch (const std::bad_alloc&) {
  return {out_of_memory};
}

}  // namespace rex64::api
