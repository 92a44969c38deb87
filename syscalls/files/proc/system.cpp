// What /proc and /sys say of the machine as a whole.
#include "syscalls/system.hpp"

#include <fmt/core.h>

#include "syscalls/files/proc/nodes.hpp"
#include "syscalls/kernel.hpp"

namespace rex64::sys {
namespace {

using emu::CpuidResult;

// The names of one CPUID register's bits, from the lowest, with a dash for those that Linux does not show.
struct FeatureWord {
  u32 leaf;
  u32 CpuidResult::* word;
  std::string_view names;
};

constexpr FeatureWord feature_words[] = {
    {1, &CpuidResult::edx,
     "fpu vme de pse tsc msr pae mce cx8 apic - sep mtrr pge mca cmov pat pse36 - clflush - - - mmx fxsr sse sse2 - "
     "ht"},
    {0x8000'0001, &CpuidResult::edx,
     "- - - - - - - - - - - syscall - - - - - - - - nx - mmxext - - - pdpe1gb rdtscp - lm"},
    {1, &CpuidResult::ecx,
     "pni pclmulqdq - - - - - - - ssse3 - - fma cx16 - - - pcid - sse4_1 sse4_2 x2apic movbe popcnt - aes xsave - avx "
     "f16c rdrand hypervisor"},
    {0x8000'0001, &CpuidResult::ecx, "lahf_lm - - - - abm sse4a - 3dnowprefetch"},
    {7, &CpuidResult::ebx,
     "fsgsbase - - bmi1 - avx2 - - bmi2 erms - - - - - - - - rdseed adx - - - clflushopt clwb - - - - sha_ni"},
};

std::string feature_names(emu::CpuModel model) {
  std::string flags;
  for (auto [leaf, word, names] : feature_words) {
    for (u32 bits = emu::cpuid(model, leaf, 0).*word; !names.empty(); bits >>= 1) {
      const std::string_view name = names.substr(0, names.find(' '));
      if ((bits & 1) && name != "-") flags += fmt::format(" {}", name);
      names.remove_prefix(std::min(name.size() + 1, names.size()));
    }
  }
  return flags;
}

std::string text_of(std::initializer_list<u32> words) {
  const std::string text(reinterpret_cast<const char*>(words.begin()), words.size() * sizeof(u32));
  return text.substr(0, text.find('\0'));
}

std::string cpuinfo(Task& task) {
  const emu::CpuModel model = task.kernel.options().cpu;
  const CpuidResult vendor = emu::cpuid(model, 0, 0);
  const u32 version = emu::cpuid(model, 1, 0).eax;
  std::string brand;
  for (u32 leaf = 0x8000'0002; leaf <= 0x8000'0004; ++leaf) {
    const CpuidResult part = emu::cpuid(model, leaf, 0);
    brand += text_of({part.eax, part.ebx, part.ecx, part.edx});
  }
  return fmt::format(
      "processor\t: 0\nvendor_id\t: {}\ncpu family\t: {}\nmodel\t\t: {}\nmodel name\t: {}\nstepping\t: {}\n"
      "cpu MHz\t\t: 1000.000\nphysical id\t: 0\nsiblings\t: 1\ncore id\t\t: 0\ncpu cores\t: 1\napicid\t\t: 0\n"
      "fpu\t\t: yes\nfpu_exception\t: yes\ncpuid level\t: {}\nwp\t\t: yes\nflags\t\t:{}\nbugs\t\t:\n"
      "bogomips\t: 2000.00\nclflush size\t: 64\ncache_alignment\t: 64\n"
      "address sizes\t: {} bits physical, 48 bits virtual\npower management:\n\n",
      text_of({vendor.ebx, vendor.edx, vendor.ecx}), (version >> 8 & 0xf) + (version >> 20 & 0xff),
      (version >> 4 & 0xf) | (version >> 12 & 0xf0), brand, version & 0xf, vendor.eax, feature_names(model),
      emu::cpuid(model, 0x8000'0008, 0).eax & 0xff);
}

std::string meminfo(Task& task) {
  const host::SystemInfo system = system_info(task.kernel);
  const std::pair<std::string_view, u64> lines[] = {{"MemTotal:", system.total_memory},
                                                    {"MemFree:", system.free_memory},
                                                    {"MemAvailable:", system.free_memory},
                                                    {"Buffers:", 0},
                                                    {"Cached:", 0},
                                                    {"SwapTotal:", 0},
                                                    {"SwapFree:", 0},
                                                    {"Shmem:", 0}};
  std::string text;
  for (const auto& [label, bytes] : lines) text += fmt::format("{:<16}{:>8} kB\n", label, bytes / 1024);
  return text;
}

Nanoseconds busy_time(Task& task) { return task.kernel.host().now(host::Clock::processor); }

std::string stat(Task& task) {
  Kernel& kernel = task.kernel;
  const Nanoseconds busy = busy_time(task);
  return fmt::format(
      "cpu  {0} 0 0 {1} 0 0 0 0 0 0\ncpu0 {0} 0 0 {1} 0 0 0 0 0 0\nintr 0\nctxt 0\nbtime {2}\n"
      "processes {3}\nprocs_running 1\nprocs_blocked 0\n",
      busy / abi::clock_tick, (kernel.now() - busy) / abi::clock_tick, (kernel.realtime() - kernel.now()) / second,
      kernel.statistics().threads);
}

std::string uptime(Task& task) {
  const Nanoseconds now = task.kernel.now();
  return fmt::format("{:.2f} {:.2f}\n", double(now) / second, double(now - busy_time(task)) / second);
}

std::string loadavg(Task& task) {
  return fmt::format("0.00 0.00 0.00 1/{} {}\n", task.kernel.table().task_count(),
                     task.kernel.processes().rbegin()->first);
}

std::string random_uuid(Task& task) {
  std::array<u64, 2> bits{};
  task.kernel.host().fill_random(bytes_of(bits));
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}\n", bits[0] >> 32, bits[0] >> 16 & 0xffff, bits[0] & 0xfff,
                     bits[1] >> 50 | 0x8000, bits[1] & 0xffff'ffff'ffff);
}

std::string host_name(Task& task) { return system_info(task.kernel).host_name + '\n'; }

template <std::string (*source)(Task&)>
Node generated(Task& /*task*/) {
  return text_node(source);
}

Node line(std::string_view text) {
  return text_node([whole = std::string(text) + '\n'](Task&) { return whole; });
}

Node only_cpu(Task& /*task*/) { return line("0"); }

constexpr NodeRow system_nodes[] = {
    {"/proc/cpuinfo", generated<cpuinfo>},
    {"/proc/loadavg", generated<loadavg>},
    {"/proc/meminfo", generated<meminfo>},
    {"/proc/mounts", [](Task&) { return link_node("self/mounts"); }},
    {"/proc/self", [](Task& task) { return link_node(std::to_string(task.process.pid)); }},
    {"/proc/stat", generated<stat>},
    {"/proc/sys/kernel/hostname", generated<host_name>},
    {"/proc/sys/kernel/osrelease", [](Task&) { return line(linux_release); }},
    {"/proc/sys/kernel/ostype", [](Task&) { return line("Linux"); }},
    {"/proc/sys/kernel/random/uuid", generated<random_uuid>},
    {"/proc/sys/kernel/randomize_va_space", [](Task&) { return line("0"); }},
    {"/proc/thread-self", [](Task& task) { return link_node(fmt::format("{}/task/{}", task.process.pid, task.tid)); }},
    {"/proc/uptime", generated<uptime>},
    {"/proc/version", [](Task&) { return line(fmt::format("Linux version {} (rex64) #1 SMP", linux_release)); }},
    {"/sys/devices/system/cpu/online", only_cpu},
    {"/sys/devices/system/cpu/possible", only_cpu},
    {"/sys/devices/system/cpu/present", only_cpu},
};

}  // namespace

std::span<const NodeRow> system_rows() { return system_nodes; }

}  // namespace rex64::sys
