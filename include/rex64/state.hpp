// What can be seen of a machine: registers, mappings and counts.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace rex64 {

/// One thread's registers.
struct Registers {
  std::uint64_t rax = 0, rcx = 0, rdx = 0, rbx = 0, rsp = 0, rbp = 0, rsi = 0, rdi = 0;
  std::uint64_t r8 = 0, r9 = 0, r10 = 0, r11 = 0, r12 = 0, r13 = 0, r14 = 0, r15 = 0;
  std::uint64_t rip = 0, rflags = 0, fs_base = 0, gs_base = 0;

  std::array<std::array<std::uint8_t, 32>, 16> ymm{};  ///< The first 16 bytes of each are the XMM register.
  std::uint32_t mxcsr = 0;

  std::array<std::array<std::uint8_t, 10>, 8> st{};  ///< ST(0) to ST(7), as 80-bit numbers.
  std::uint16_t x87_control = 0;
  std::uint16_t x87_status = 0;
  std::uint8_t x87_tags = 0;  ///< As FXSAVE abridges them: bit i is set when physical register i is not empty.

  bool operator==(const Registers&) const = default;
};

/// A line of /proc/self/maps.
struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;  ///< The first address past it.
  bool readable = false;
  bool writable = false;
  bool executable = false;
  bool shared = false;
  std::string name;          ///< A path, "[stack]", "[heap]" or nothing.
  std::uint64_t offset = 0;  ///< Of `start`, in the file.
};

struct Thread {
  int pid = 0;
  int tid = 0;
  std::string name;

  bool operator==(const Thread&) const = default;
};

/// What a process has executed.
struct LoadedProgram {
  std::string path;                             ///< Absolute, as the guest sees it.
  std::vector<std::uint64_t> auxiliary_vector;  ///< Each type, and then its value.
};

/// Totals over all processes, since the machine was made.
struct Statistics {
  std::uint64_t instructions = 0;
  std::uint64_t syscalls = 0;
  std::uint64_t processes = 0;
  std::uint64_t threads = 0;
  std::uint64_t peak_memory = 0;  ///< In bytes, as Options::max_memory counts them.
  std::uint64_t instructions_decoded = 0;
  std::uint64_t blocks_decoded = 0;
  std::uint64_t code_pages_discarded = 0;  ///< Because their bytes changed or went away.
  std::uint64_t block_cache_flushes = 0;
  std::uint64_t tlb_fills = 0;
  std::uint64_t instructions_compiled = 0;
  std::uint64_t host_instructions_emitted = 0;  ///< For those, without the ways out to the interpreter.
  std::uint64_t native_instructions = 0;        ///< The part of `instructions` that ran as compiled code.
  /// How often each number failed with ENOSYS. Those of `int 0x80` have 2^32 added.
  std::map<std::uint64_t, std::uint64_t> unsupported_syscalls;
};

/// Of a number as Statistics has it: "rseq", or else "number 999".
std::string syscall_name(std::uint64_t number);

}  // namespace rex64
