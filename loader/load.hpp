// Turns a checked ELF program into a process image, laid out as Linux does with randomisation off.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "emu/cpu_model.hpp"
#include "emu/cpu_state.hpp"
#include "emu/memory/address_space.hpp"
#include "loader/executable.hpp"

namespace rex64::loader {

// Linux's TASK_SIZE: the last page of the lower half is never mapped. The stack ends here.
constexpr u64 user_space_end = emu::address_space_end - emu::page_size;

// What a new program is told on its stack.
struct Launch {
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  std::string file_name;  // AT_EXECFN: the path as execve got it.
  u32 uid = 0;
  u32 effective_uid = 0;
  u32 gid = 0;
  u32 effective_gid = 0;
  std::array<u8, 16> random{};  // AT_RANDOM
  u64 stack_limit = 8 << 20;    // RLIMIT_STACK, which bounds the arguments and places mmap_base.
  emu::CpuModel model = emu::CpuModel::x86_64_v3;
  bool loads_low = false;  // A position-independent program goes where Valgrind puts it, and its heap after it.
};

struct Image {
  emu::CpuState cpu;      // Ready to run.
  u64 program_break = 0;  // Where the heap starts. It is page-aligned, and nothing is mapped there yet.
  u64 mmap_base = 0;      // mmap takes the highest gap below this.
  // These are for /proc/PID.
  emu::Range code;
  emu::Range data;
  emu::Range arguments;
  emu::Range environment;
  std::vector<u64> auxiliary_vector;  // Type and value in turn, ending with AT_NULL's pair.
};

// Fills an empty address space, and sets its stack limit. `interpreter` is null for a program without one.
// After an error, or std::bad_alloc, the space is of no use.
Result<Image> load(emu::AddressSpace& space, const Elf& program, const Elf* interpreter, const Launch& launch);

}  // namespace rex64::loader
