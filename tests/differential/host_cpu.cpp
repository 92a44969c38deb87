// A case is entered with IRETQ, and comes back as a signal whose frame holds the outcome.
#include "tests/differential/host_cpu.hpp"

#if defined(__x86_64__) && defined(__linux__)

#include <asm/hwcap2.h>
#include <cpuid.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#include "tests/differential/save_image.hpp"

namespace rex64::differential {

// What the signal frame leaves out.
struct Segments {
  u64 fs_base;
  u64 gs_base;
  u16 es, ds, fs, gs;
};

// In the order in which enter_case pops it.
struct Entry {
  u64 fs_base;
  u64 gs_base;
  std::array<u64, 16> gpr;
  u64 rip, cs, rflags, rsp, ss;
};

extern "C" {
// Returns the frame of the signal that ended the case, which lies on the alternate stack.
const ucontext_t* enter_case(const Entry* entry, const SaveImage* image, Segments* segments_at_end);
// The signal handler. It never goes back to the kernel: it returns from enter_case.
void leave_case(int signal, siginfo_t* information, void* frame);
}

asm(R"(
  .pushsection .text
  .local tester_stack
  .comm tester_stack, 8, 8
enter_case:
  .irp reg, rbx, rbp, r12, r13, r14, r15, rdx
  push %\reg
  .endr
  rdfsbase %rax
  push %rax
  mov %rsp, tester_stack(%rip)
  mov $7, %eax
  xor %edx, %edx
  xrstor64 (%rsi)
  mov %rdi, %rsp
  pop %rax
  wrfsbase %rax
  pop %rax
  wrgsbase %rax
  .irp reg, rax, rcx, rdx, rbx, rbp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
  pop %\reg
  .endr
  iretq

leave_case:
  mov tester_stack(%rip), %rax
  test %rax, %rax
  jz abort@PLT  # The tester itself, or the emulator, has crashed.
  movq $0, tester_stack(%rip)
  mov %rax, %rsp
  push $0
  popfq
  pop %rsi
  pop %rdi
  rdfsbase %rax
  mov %rax, (%rdi)
  rdgsbase %rax
  mov %rax, 8(%rdi)
  mov %es, 16(%rdi)
  mov %ds, 18(%rdi)
  mov %fs, 20(%rdi)
  mov %gs, 22(%rdi)
  xor %eax, %eax
  .irp reg, es, ds, fs, gs
  mov %eax, %\reg
  .endr
  wrfsbase %rsi
  .irp reg, r15, r14, r13, r12, rbp, rbx
  pop %\reg
  .endr
  mov %rdx, %rax
  ret
  .popsection
)");

namespace {

void check(bool has_worked, const char* what) {
  if (!has_worked) throw std::system_error(errno, std::generic_category(), what);
}

u8* pointer_to(u64 address) { return reinterpret_cast<u8*>(address); }  // NOLINT(performance-no-int-to-ptr)

void protect(u64 address, u64 size, int protection) {
  check(mprotect(pointer_to(address), size, protection) == 0, "cannot protect the cases' memory");
}

Ending ending_of(const mcontext_t& context) {
  const auto trap = emu::Trap(context.gregs[REG_TRAPNO]);
  if (trap != emu::Trap::page_fault) return {trap};
  constexpr u64 write_bit = 2, fetch_bit = 16;
  const u64 error = context.gregs[REG_ERR];
  const auto access = error & fetch_bit   ? emu::Access::execute
                      : error & write_bit ? emu::Access::write
                                          : emu::Access::read;
  return {trap, access, u64(context.gregs[REG_CR2])};
}

emu::CpuState registers_of(const mcontext_t& context, const Segments& segments) {
  constexpr std::array slots{REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                             REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  emu::CpuState cpu;
  for (u32 i = 0; i < slots.size(); ++i) cpu.gpr[i] = context.gregs[slots[i]];
  cpu.rip = context.gregs[REG_RIP];
  cpu.rflags = context.gregs[REG_EFL] & ~emu::flag::resume;
  cpu.fs_base = segments.fs_base;
  cpu.gs_base = segments.gs_base;
  const u64 cs_to_ss = context.gregs[REG_CSGSFS];
  cpu.selectors = {segments.es, u16(cs_to_ss), u16(cs_to_ss >> 48), segments.ds, segments.fs, segments.gs};

  SaveImage image;
  std::memcpy(static_cast<void*>(&image), context.fpregs, sizeof image);
  if (!(image.components & 4)) image.ymm_high = {};
  image.copy_to(cpu);
  return cpu;
}

class LinuxCpu final : public HostCpu {
 public:
  LinuxCpu() {
    for (const u64 base : data_bases) {
      void* const start = pointer_to(base - guard_size);
      check(mmap(start, 2 * guard_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == start,
            "cannot map the cases' memory");
      protect(base, window_size + page_size, PROT_READ | PROT_WRITE);
      std::memcpy(pointer_to(base + window_size), background().data(), page_size);
      protect(base + window_size, page_size, PROT_READ);
    }
    protect(code_base, window_size, PROT_READ | PROT_WRITE | PROT_EXEC);

    const stack_t stack{signal_stack_.data(), 0, signal_stack_.size()};
    check(sigaltstack(&stack, &previous_stack_) == 0, "cannot set a signal stack");
    struct sigaction action{};
    action.sa_sigaction = leave_case;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP}) {
      check(sigaction(signal, &action, nullptr) == 0, "cannot catch faults");
    }
  }
  ~LinuxCpu() override { sigaltstack(&previous_stack_, nullptr); }

  bool has(const Extension& extension) const override {
    return extension.is_announced_by([](u32 leaf, u32 subleaf) {
      emu::CpuidResult result;
      __get_cpuid_count(leaf, subleaf, &result.eax, &result.ebx, &result.ecx, &result.edx);
      return result;
    });
  }

  Outcome run(const Case& test) override {
    std::memcpy(pointer_to(code_base), test.code.data(), window_size);
    std::memcpy(pointer_to(test.data_base), test.data.data(), window_size);
    const emu::CpuState& cpu = test.cpu;
    const SaveImage image(cpu);
    const auto selector = [&](emu::Segment segment) { return cpu.selectors[u8(segment)]; };
    const Entry entry{cpu.fs_base,
                      cpu.gs_base,
                      cpu.gpr,
                      cpu.rip,
                      selector(emu::Segment::cs),
                      cpu.rflags,
                      cpu.gpr[emu::rsp],
                      selector(emu::Segment::ss)};
    Segments segments{};
    const mcontext_t& context = enter_case(&entry, &image, &segments)->uc_mcontext;

    Outcome outcome;
    outcome.cpu = registers_of(context, segments);
    outcome.ending = ending_of(context);
    std::memcpy(outcome.data.data(), pointer_to(test.data_base), window_size);
    return outcome;
  }

 private:
  Bytes signal_stack_ = Bytes(256 << 10);
  stack_t previous_stack_{};
};

}  // namespace

std::unique_ptr<HostCpu> HostCpu::open() {
  const bool can_load_a_case = __builtin_cpu_supports("avx") && getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;
  return can_load_a_case ? std::make_unique<LinuxCpu>() : nullptr;
}

}  // namespace rex64::differential

#else

std::unique_ptr<rex64::differential::HostCpu> rex64::differential::HostCpu::open() { return nullptr; }

#endif
