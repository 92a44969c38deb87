#include "syscalls/describe/values.hpp"

#include <fmt/core.h>

#include "syscalls/abi/socket.hpp"
#include "syscalls/describe/names.hpp"

namespace rex64::sys {
namespace {

constexpr std::size_t most_bytes = 32;
constexpr std::size_t longest_string = 4096;

std::string quote(std::string_view text, bool is_cut) {
  constexpr std::string_view special = "\"\\\f\n\r\t\v";
  std::string quoted = "\"";
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<u8>(text[i]);
    if (const std::size_t which = special.find(text[i]); which != std::string_view::npos) {
      quoted += {'\\', "\"\\fnrtv"[which]};
    } else if (byte >= ' ' && byte <= '~') {
      quoted += text[i];
    } else {
      const bool precedes_digit = i + 1 < text.size() && text[i + 1] >= '0' && text[i + 1] <= '7';
      quoted += fmt::format("\\{:0{}o}", byte, precedes_digit ? 3 : 1);
    }
  }
  return quoted + (is_cut ? "\"..." : "\"");
}

std::string peek_text(const emu::AddressSpace& space, u64 address, std::size_t size) {
  std::string text(size, '\0');
  text.resize(space.peek(address, {reinterpret_cast<u8*>(text.data()), size}));
  return text;
}

std::string describe_mode(u32 mode) {
  return names::file_types.of(mode >> 12) + "|" + describe_permissions(mode & 07777);
}

std::string describe_bound(u64 bound) {
  if (bound == ~u64{0}) return "RLIM64_INFINITY";
  return bound > 1024 && bound % 1024 == 0 ? fmt::format("{}*1024", bound / 1024) : std::to_string(bound);
}

const Names* fault_codes(abi::Signal signal) {
  switch (signal) {
    case abi::sigsegv:
      return &names::segv_codes;
    case abi::sigbus:
      return &names::bus_codes;
    case abi::sigill:
      return &names::illegal_codes;
    case abi::sigfpe:
      return &names::arithmetic_codes;
    case abi::sigtrap:
      return &names::trap_codes;
    default:
      return nullptr;
  }
}

std::string describe_cause(const abi::Siginfo& info) {
  const bool is_specific = info.code > 0 && info.code != abi::code::kernel;
  if (const Names* const codes = fault_codes(info.signal); codes && is_specific) {
    return fmt::format("{}, si_addr={}", codes->of(info.code), describe_address(info.address()));
  }
  const std::string sender = fmt::format(", si_pid={}, si_uid={}", info.pid, info.uid);
  if (info.signal == abi::sigchld && is_specific) {
    const auto status = static_cast<u32>(info.value);
    return fmt::format("{}{}, si_status={}", names::child_codes.of(info.code), sender,
                       info.code == abi::code::child_exited ? std::to_string(status) : names::signals.of(status));
  }
  const bool has_sender = info.code <= 0 && info.code != abi::code::timer;
  return names::sender_codes.of(static_cast<u32>(info.code)) + (has_sender ? sender : "");
}

}  // namespace

std::string describe_address(u64 address) { return address == 0 ? "NULL" : fmt::format("{:#x}", address); }

std::string describe_permissions(u32 mode) { return fmt::format("0{:02o}", mode); }

std::string describe_clone_flags(u64 flags) {
  const u64 signal = flags & static_cast<u64>(abi::Clone::exit_signal);
  if (signal == 0) return names::clone_flags.of(flags);
  return (flags == signal ? "" : names::clone_flags.of(flags - signal) + "|") + names::signals.of(signal);
}

std::string describe_wait_status(i32 status) {
  const u32 low = status & 0x7f;
  const u32 high = status >> 8 & 0xff;
  if (status == 0xffff) return "[{WIFCONTINUED(s)}]";
  if (low == 0) return fmt::format("[{{WIFEXITED(s) && WEXITSTATUS(s) == {}}}]", high);
  if (low == 0x7f) return fmt::format("[{{WIFSTOPPED(s) && WSTOPSIG(s) == {}}}]", names::signals.of(high));
  return fmt::format("[{{WIFSIGNALED(s) && WTERMSIG(s) == {}}}]", names::signals.of(low));
}

std::string describe(abi::Timespec time) {
  return fmt::format("{{tv_sec={}, tv_nsec={}}}", time.seconds, time.fraction);
}

std::string describe(abi::Timeval time) {
  return fmt::format("{{tv_sec={}, tv_usec={}}}", time.seconds, time.fraction);
}

std::string describe(const abi::Itimerspec& setting) {
  return fmt::format("{{it_interval={}, it_value={}}}", describe(setting.interval), describe(setting.value));
}

std::string describe(const abi::Itimerval& setting) {
  return fmt::format("{{it_interval={}, it_value={}}}", describe(setting.interval), describe(setting.value));
}

std::string describe(abi::Rlimit limit) {
  return fmt::format("{{rlim_cur={}, rlim_max={}}}", describe_bound(limit.soft), describe_bound(limit.hard));
}

std::string describe(abi::SignalSet set) {
  const bool is_inverted = std::popcount(set.bits) > abi::sigrtmax * 2 / 3;
  std::string members;
  for (const abi::Signal signal : is_inverted ? ~set : set) {
    members += members.empty() ? "" : " ";
    members += signal >= abi::sigrtmin ? fmt::format("RT_{}", signal - abi::sigrtmin)
                                       : names::signals.of(signal).substr(names::signals.prefix.size());
  }
  return fmt::format("{}[{}]", is_inverted ? "~" : "", members);
}

std::string describe(const abi::Sigaction& action) {
  const bool has_restorer = action.has(abi::ActionFlag::restorer);
  return fmt::format("{{sa_handler={}, sa_mask={}, sa_flags={}{}}}", names::handlers.of(action.handler),
                     describe(action.mask), names::action_flags.of(static_cast<u32>(action.flags)),
                     has_restorer ? ", sa_restorer=" + describe_address(action.restorer) : "");
}

std::string describe(const abi::SignalStack& stack) {
  return fmt::format("{{ss_sp={}, ss_flags={}, ss_size={}}}", describe_address(stack.base),
                     names::signal_stack_flags.of(stack.flags), stack.size);
}

std::string describe(const abi::Siginfo& info) {
  return fmt::format("{{si_signo={}, si_code={}}}", names::signals.of(info.signal), describe_cause(info));
}

std::string describe(const abi::Stat& status) {
  return fmt::format("{{st_mode={}, st_size={}, ...}}", describe_mode(status.mode), status.size);
}

std::string describe(const abi::Statx& status) {
  return fmt::format("{{stx_mode={}, stx_size={}, ...}}", describe_mode(status.mode), status.size);
}

std::string describe(abi::Pollfd request) {
  return fmt::format("{{fd={}, events={}}}", request.descriptor, names::poll_events.of(request.events));
}

std::string describe(const abi::CloneArgs& arguments) {
  return fmt::format("{{flags={}, exit_signal={}, stack={}, stack_size={:#x}, tls={}}}",
                     names::clone_flags.of(arguments.flags), names::signals.of(arguments.exit_signal),
                     describe_address(arguments.stack), arguments.stack_size, describe_address(arguments.tls));
}

std::string describe_string(const emu::AddressSpace& space, u64 address) {
  const std::string text = peek_text(space, address, longest_string);
  const std::size_t end = text.find('\0');
  return text.empty() ? describe_address(address) : quote(text.substr(0, end), end == std::string::npos);
}

std::string describe_bytes(const emu::AddressSpace& space, u64 address, u64 size) {
  const std::size_t shown = std::min<u64>(size, most_bytes);
  const std::string text = peek_text(space, address, shown);
  return text.size() < shown || address == 0 ? describe_address(address) : quote(text, shown < size);
}

std::string describe_socket_address(const emu::AddressSpace& space, u64 address, u64 size) {
  const std::string bytes = peek_text(space, address, std::min<u64>(size, abi::sockaddr_max));
  if (bytes.size() < 2) return describe_address(address);
  const auto byte = [&bytes](std::size_t index) -> u32 { return static_cast<u8>(bytes[index]); };
  const std::string family = names::families.of(byte(0) | byte(1) << 8);
  if (family == "AF_UNIX" && bytes.size() > 2) {
    const bool is_abstract = byte(2) == 0;
    return fmt::format("{{sa_family=AF_UNIX, sun_path={}{}}}", is_abstract ? "@" : "",
                       quote(is_abstract ? bytes.substr(3) : bytes.substr(2, bytes.find('\0', 2) - 2), false));
  }
  if (family == "AF_INET" && bytes.size() >= 8) {
    return fmt::format("{{sa_family=AF_INET, sin_port=htons({}), sin_addr=inet_addr(\"{}.{}.{}.{}\")}}",
                       byte(2) << 8 | byte(3), byte(4), byte(5), byte(6), byte(7));
  }
  if (family == "AF_INET6" && bytes.size() >= 24) {
    std::string groups;
    for (std::size_t i = 8; i < 24; i += 2)
      groups += fmt::format("{}{:x}", i > 8 ? ":" : "", byte(i) << 8 | byte(i + 1));
    return fmt::format("{{sa_family=AF_INET6, sin6_port=htons({}), sin6_addr={}}}", byte(2) << 8 | byte(3), groups);
  }
  return fmt::format("{{sa_family={}, ...}}", family);
}

}  // namespace rex64::sys
