// A process's and a thread's own settings: prctl, arch_prctl and personality.
#include "emu/save_area.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/memory/mapping.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

enum class Prctl : i32 {
  set_pdeathsig = 1,
  get_pdeathsig = 2,
  get_dumpable = 3,
  set_dumpable = 4,
  get_keepcaps = 7,
  set_name = 15,
  get_name = 16,
  capbset_read = 23,
  get_securebits = 27,
  set_timerslack = 29,
  get_timerslack = 30,
  set_child_subreaper = 36,
  get_child_subreaper = 37,
  set_no_new_privs = 38,
  get_no_new_privs = 39,
  get_tid_address = 40,
  set_thp_disable = 41,
  get_thp_disable = 42,
};

enum class ArchPrctl : i32 {
  set_gs = 0x1001,
  set_fs = 0x1002,
  get_fs = 0x1003,
  get_gs = 0x1004,
  get_cpuid = 0x1011,
  set_cpuid = 0x1012,
  get_xcomp_supp = 0x1021,
  get_xcomp_perm = 0x1022,
};

using Name = std::array<char, 16>;

SysResult set_name(Task& task, In<char> text) {
  std::string name;
  while (name.size() + 1 < sizeof(Name)) {
    const char letter = REX64_TRY(text[name.size()].load());
    if (letter == 0) break;
    name += letter;
  }
  task.name = name;
  if (task.tid == task.process.pid) task.process.name = name;
  return 0;
}

SysResult sys_prctl(Task& task, Prctl option, u64 value) {
  constexpr u64 last_capability = 40;
  Process& process = task.process;
  Preferences& preferences = task.preferences;
  const Out<i32> answer{task.space(), value};
  switch (option) {
    case Prctl::set_pdeathsig:
      if (value > abi::sigrtmax) return Errno::einval;
      process.parent_death_signal = static_cast<abi::Signal>(value);
      return 0;
    case Prctl::get_pdeathsig:
      return answer.store(process.parent_death_signal);
    case Prctl::set_dumpable:
      if (value > 1) return Errno::einval;
      process.is_dumpable = value != 0;
      return 0;
    case Prctl::get_dumpable:
      return process.is_dumpable;
    case Prctl::set_name:
      return set_name(task, {task.space(), value});
    case Prctl::get_name: {
      Name name{};
      task.name.copy(name.data(), name.size() - 1);
      return Out<Name>{task.space(), value}.store(name);
    }
    case Prctl::get_keepcaps:
    case Prctl::get_securebits:
      return 0;
    case Prctl::capbset_read:
      return value <= last_capability ? SysResult{1} : Errno::einval;
    case Prctl::set_timerslack:
      preferences.timer_slack = value != 0 ? value : Preferences{}.timer_slack;
      return 0;
    case Prctl::get_timerslack:
      return preferences.timer_slack;
    case Prctl::set_child_subreaper:
      process.is_subreaper = value != 0;
      return 0;
    case Prctl::get_child_subreaper:
      return answer.store(process.is_subreaper);
    case Prctl::set_no_new_privs:
      if (value != 1) return Errno::einval;
      preferences.gains_no_privileges = true;
      return 0;
    case Prctl::get_no_new_privs:
      return preferences.gains_no_privileges;
    case Prctl::get_tid_address:
      return Out<u64>{task.space(), value}.store(task.clear_tid_address);
    case Prctl::set_thp_disable:
      preferences.avoids_huge_pages = value != 0;
      return 0;
    case Prctl::get_thp_disable:
      return preferences.avoids_huge_pages;
  }
  return Errno::einval;
}

SysResult set_segment_base(Task& task, emu::Segment segment, u64& base, u64 value) {
  if (value >= user_space_end) return Errno::eperm;
  task.cpu.selectors[static_cast<int>(segment)] = 0;
  base = value;
  return 0;
}

SysResult sys_arch_prctl(Task& task, ArchPrctl option, Address value) {
  const Out<u64> answer{task.space(), value};
  switch (option) {
    case ArchPrctl::set_fs:
      return set_segment_base(task, emu::Segment::fs, task.cpu.fs_base, value);
    case ArchPrctl::set_gs:
      return set_segment_base(task, emu::Segment::gs, task.cpu.gs_base, value);
    case ArchPrctl::get_fs:
      return answer.store(task.cpu.fs_base);
    case ArchPrctl::get_gs:
      return answer.store(task.cpu.gs_base);
    case ArchPrctl::get_cpuid:
      return 1;
    case ArchPrctl::set_cpuid:
      return Errno::enodev;
    case ArchPrctl::get_xcomp_supp:
    case ArchPrctl::get_xcomp_perm:
      return answer.store(emu::xsave_components(task.kernel.options().cpu) | emu::component::x87 | emu::component::sse);
  }
  return Errno::einval;
}

SysResult sys_personality(Task& task, u32 personality) {
  constexpr u32 query = 0xffff'ffff;
  return personality == query ? task.process.personality : std::exchange(task.process.personality, personality);
}

constexpr Syscall prctl_rows[] = {
    row<sys_personality>(135, "personality").except("The setting is kept, but has no effect."),
    row<sys_prctl>(157, "prctl").except("Seccomp, capabilities and the rarer options fail with EINVAL."),
    row<sys_arch_prctl>(158, "arch_prctl"),
};

}  // namespace

Syscalls prctl_syscalls() { return prctl_rows; }

}  // namespace rex64::sys
