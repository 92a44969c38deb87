// Describes a guest process from the kernel's own records.
#include "syscalls/files/proc/process_text.hpp"

#include <fmt/core.h>

#include "syscalls/files/layer.hpp"

namespace rex64::sys {
namespace {

constexpr u64 kib_per_page = emu::page_size / 1024;

const Memory* memory_of(const Subject& subject) { return subject.thread ? subject.thread->memory.get() : nullptr; }

std::string copy_of(const Subject& subject, emu::Range Layout::* part) {
  const Memory* const memory = memory_of(subject);
  if (!memory) return {};
  std::string text((memory->*part).size(), '\0');
  text.resize(memory->space->read((memory->*part).start, {reinterpret_cast<u8*>(text.data()), text.size()}));
  return text;
}

std::string cmdline(Task&, const Subject& subject) { return copy_of(subject, &Layout::arguments); }
std::string environment(Task&, const Subject& subject) { return copy_of(subject, &Layout::environment); }
std::string comm(Task&, const Subject& subject) { return subject.name() + '\n'; }

std::string auxv(Task&, const Subject& subject) {
  const Memory* const memory = memory_of(subject);
  if (!memory) return {};
  return {reinterpret_cast<const char*>(memory->auxiliary_vector.data()),
          memory->auxiliary_vector.size() * sizeof(u64)};
}

std::string describe(const emu::Region& region) {
  constexpr std::size_t name_column = 72;
  const auto* const contents = dynamic_cast<const FileContents*>(region.object.get());
  const host::FileId id = contents ? contents->id() : host::FileId{};
  const auto [read, write, execute] = region.protection;
  const std::string line =
      fmt::format("{:08x}-{:08x} {}{}{}{} {:08x} {:02x}:{:02x} {} ", region.range.start, region.range.end,
                  read ? 'r' : '-', write ? 'w' : '-', execute ? 'x' : '-', region.is_shared ? 's' : 'p',
                  region.object ? region.offset : 0, abi::major_of(id.device), abi::minor_of(id.device), id.inode);
  return region.name.empty() ? line + '\n' : fmt::format("{:<{}} {}\n", line, name_column, region.name);
}

std::string describe_regions(const Subject& subject, bool with_sizes) {
  const Memory* const memory = memory_of(subject);
  if (!memory) return {};
  std::string text;
  for (const auto& [end, region] : memory->space->regions().all()) {
    text += describe(region);
    if (!with_sizes) continue;
    u64 resident = 0;
    memory->space->pages().for_each(region.range, [&](u64, emu::PageEntry&) { resident += kib_per_page; });
    text += fmt::format(
        "Size:           {:8} kB\nKernelPageSize:        4 kB\nRss:            {:8} kB\n"
        "Swap:                  0 kB\n",
        region.range.size() / 1024, resident);
  }
  return text;
}

std::string maps(Task&, const Subject& subject) { return describe_regions(subject, false); }
std::string smaps(Task&, const Subject& subject) { return describe_regions(subject, true); }

// In pages.
struct Sizes {
  u64 mapped = 0;
  u64 resident = 0;
  u64 code = 0;
  u64 data = 0;
  u64 stack = 0;
};

Sizes sizes_of(const Subject& subject) {
  const Memory* const memory = memory_of(subject);
  if (!memory) return {};
  Sizes sizes{.mapped = memory->space->regions().mapped_bytes() / emu::page_size,
              .resident = memory->space->pages().present_pages(),
              .code = emu::page_ceiling(memory->code.size()) / emu::page_size};
  for (const auto& [end, region] : memory->space->regions().all()) {
    if (!region.protection.write || region.is_shared) continue;
    (region.grows_down ? sizes.stack : sizes.data) += region.range.size() / emu::page_size;
  }
  return sizes;
}

std::string statm(Task&, const Subject& subject) {
  const Sizes sizes = sizes_of(subject);
  return fmt::format("{} {} 0 {} 0 {} 0\n", sizes.mapped, sizes.resident, sizes.code, sizes.data + sizes.stack);
}

std::string_view state_of(const Subject& subject) {
  if (!subject.thread) return "Z (zombie)";
  if (subject.process.is_stopped) return "T (stopped)";
  return subject.thread->state == Task::State::parked ? "S (sleeping)" : "R (running)";
}

struct Signals {
  abi::SignalSet pending, blocked, ignored, caught;
};

Signals signals_of(const Subject& subject) {
  if (!subject.thread) return {};
  Signals signals{subject.thread->pending.set(), subject.thread->blocked, {}, {}};
  for (i32 number = 1; number <= abi::sigrtmax; ++number) {
    const abi::Sigaction& action = (*subject.process.actions)[abi::Signal(number)];
    if (action.handler != abi::Sigaction::by_default)
      (action.has_handler() ? signals.caught : signals.ignored).add(abi::Signal(number));
  }
  return signals;
}

std::string stat(Task& reader, const Subject& subject) {
  reader.kernel.charge_cpu_time();
  const Process& process = subject.process;
  const auto terminal = reader.kernel.files().terminals.controlling(process.session);
  const bool has_terminal = terminal && terminal->number != 0;
  const Sizes sizes = sizes_of(subject);
  const Signals signals = signals_of(subject);
  const Layout no_layout;
  const Layout& layout = memory_of(subject) ? *memory_of(subject) : no_layout;
  const Nanoseconds cpu_time = subject.is_thread ? subject.thread->cpu_time : process.usage.cpu_time;

  std::string text =
      fmt::format("{} ({}) {} {} {} {} {} {} 0 0 0 0 0 ", subject.id(), subject.name(), state_of(subject)[0],
                  process.parent, process.group, process.session, has_terminal ? terminal->number : 0,
                  has_terminal ? terminal->foreground.value_or(process.group) : -1);
  text += fmt::format("{} 0 {} 0 {} {} {} 0 {} ", cpu_time / abi::clock_tick,
                      process.children_usage.cpu_time / abi::clock_tick, 20 + process.niceness, process.niceness,
                      std::max<std::size_t>(process.threads.size(), 1), process.start_time / abi::clock_tick);
  text += fmt::format("{} {} {} {} {} {} 0 0 ", sizes.mapped * emu::page_size, sizes.resident,
                      process.limit(abi::Resource::resident), layout.code.start, layout.code.end, layout.stack_start);
  text += fmt::format("{} {} {} {} 0 0 0 {} 0 0 0 0 0 0 ", signals.pending.bits, signals.blocked.bits,
                      signals.ignored.bits, signals.caught.bits, i32{process.exit_signal});
  return text + fmt::format("{} {} {} {} {} {} {} 0\n", layout.data.start, layout.data.end, layout.heap.start,
                            layout.arguments.start, layout.arguments.end, layout.environment.start,
                            layout.environment.end);
}

std::string status(Task&, const Subject& subject) {
  const Process& process = subject.process;
  const host::Credentials& credentials = *(subject.thread ? subject.thread->credentials : process.credentials);
  const auto ids = [](const host::Ids& of) {
    return fmt::format("{}\t{}\t{}\t{}", of.real, of.effective, of.saved, of.filesystem);
  };
  std::string text = fmt::format("Name:\t{}\n", subject.name());
  if (subject.thread) text += fmt::format("Umask:\t{:04o}\n", subject.thread->fs->creation_mask);
  text += fmt::format("State:\t{}\nTgid:\t{}\nNgid:\t0\nPid:\t{}\nPPid:\t{}\nTracerPid:\t0\nUid:\t{}\nGid:\t{}\n",
                      state_of(subject), process.pid, subject.id(), process.parent, ids(credentials.user),
                      ids(credentials.group));
  text += fmt::format("FDSize:\t{}\nGroups:\t", subject.thread ? subject.thread->descriptors->capacity() : 0);
  for (const Gid group : credentials.groups) text += fmt::format("{} ", group);
  text += '\n';
  if (subject.thread) {
    const Sizes sizes = sizes_of(subject);
    const std::pair<std::string_view, u64> lines[] = {{"VmPeak", sizes.mapped},
                                                      {"VmSize", sizes.mapped},
                                                      {"VmHWM", std::max(process.usage.peak_pages, sizes.resident)},
                                                      {"VmRSS", sizes.resident},
                                                      {"VmData", sizes.data},
                                                      {"VmStk", sizes.stack},
                                                      {"VmExe", sizes.code},
                                                      {"VmSwap", 0}};
    for (const auto& [label, pages] : lines) text += fmt::format("{}:\t{:8} kB\n", label, pages * kib_per_page);
  }
  const Signals signals = signals_of(subject);
  return text + fmt::format(
                    "Threads:\t{}\nSigPnd:\t{:016x}\nShdPnd:\t{:016x}\nSigBlk:\t{:016x}\nSigIgn:\t{:016x}\n"
                    "SigCgt:\t{:016x}\nSeccomp:\t0\nCpus_allowed:\t1\nCpus_allowed_list:\t0\n",
                    std::max<std::size_t>(process.threads.size(), 1), signals.pending.bits, process.pending.set().bits,
                    signals.blocked.bits, signals.ignored.bits, signals.caught.bits);
}

std::string limits(Task&, const Subject& subject) {
  static constexpr std::pair<std::string_view, std::string_view> names_and_units[abi::resource_count] = {
      {"cpu time", "seconds"},    {"file size", "bytes"},      {"data size", "bytes"},
      {"stack size", "bytes"},    {"core file size", "bytes"}, {"resident set", "bytes"},
      {"processes", "processes"}, {"open files", "files"},     {"locked memory", "bytes"},
      {"address space", "bytes"}, {"file locks", "locks"},     {"pending signals", "signals"},
      {"msgqueue size", "bytes"}, {"nice priority", ""},       {"realtime priority", ""},
      {"realtime timeout", "us"}};
  const auto amount = [](u64 limit) { return limit == abi::Rlimit::infinity ? "unlimited" : std::to_string(limit); };
  std::string text = fmt::format("{:25} {:20} {:20} {:10}\n", "Limit", "Soft Limit", "Hard Limit", "Units");
  for (u32 resource = 0; resource < abi::resource_count; ++resource) {
    const auto [soft, hard] = subject.process.limits[resource];
    const auto [name, unit] = names_and_units[resource];
    text += fmt::format("Max {:21} {:20} {:20} {:10}\n", name, amount(soft), amount(hard), unit);
  }
  return text;
}

std::string children(Task&, const Subject& subject) {
  std::string text;
  for (const Pid child : subject.process.children) text += fmt::format("{} ", child);
  return text;
}

// An unconfined guest shares the host's mounts and control groups, where the host has such things.
std::string from_host_or(Task& reader, const std::string& name, std::string_view fallback) {
  const auto file = reader.kernel.options().is_confined()
                        ? Errno::eacces
                        : file_system(reader).open_path("/proc/self/" + name, abi::o_rdonly);
  if (!file) return std::string(fallback);
  std::string text;
  std::array<u8, emu::page_size> page;
  const std::span<u8> piece = page;
  while (const u64 size = (*file)->read({&piece, 1}, std::nullopt).value_or(0))
    text.append(page.begin(), page.begin() + size);
  return text;
}

std::string cgroup(Task& reader, const Subject&) { return from_host_or(reader, "cgroup", "0::/\n"); }
std::string mounts(Task& reader, const Subject&) {
  return from_host_or(reader, "mounts", "rootfs / rootfs rw 0 0\nproc /proc proc rw 0 0\ndev /dev tmpfs rw 0 0\n");
}
std::string mountinfo(Task& reader, const Subject&) {
  return from_host_or(
      reader, "mountinfo",
      "1 1 0:1 / / rw - rootfs rootfs rw\n2 1 0:2 / /proc rw - proc proc rw\n3 1 0:3 / /dev rw - tmpfs dev rw\n");
}

constexpr ProcessText texts[] = {
    {"auxv", auxv, 0400}, {"cgroup", cgroup},   {"children", children},
    {"cmdline", cmdline}, {"comm", comm, 0644}, {"environ", environment, 0400},
    {"limits", limits},   {"maps", maps},       {"mountinfo", mountinfo},
    {"mounts", mounts},   {"smaps", smaps},     {"stat", stat},
    {"statm", statm},     {"status", status},
};

}  // namespace

std::span<const ProcessText> process_texts() { return texts; }

}  // namespace rex64::sys
