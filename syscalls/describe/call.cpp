#include "syscalls/describe/call.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "syscalls/abi/futex.hpp"
#include "syscalls/abi/memory.hpp"
#include "syscalls/describe/names.hpp"
#include "syscalls/describe/values.hpp"
#include "syscalls/files/descriptors.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

constexpr u64 most_elements = 32;

struct Argument {
  const Task& task;
  const Parameter& parameter;
  u64 word;
  u64 next_word;  // The size of a buffer, or of an array.
  i64 result;     // Only for what the call has filled in.

  const emu::AddressSpace& space() const { return task.space(); }
  bool is_output() const { return parameter.direction == Direction::out; }
};

using Style = std::string (*)(const Argument&);

bool is_error(i64 result) { return result < 0 && result >= -4095; }

template <const Names& names>
std::string named(const Argument& a) {
  return names.of(a.word);
}

template <class T>
std::string structure(const Argument& a) {
  const auto value = peek<T>(a.space(), a.word);
  return value ? describe(*value) : describe_address(a.word);
}

// `element` describes one T.
template <class T, class Element>
std::string array(const Argument& a, u64 count, Element element) {
  std::string text;
  for (u64 i = 0; i < std::min(count, most_elements); ++i) {
    const auto value = peek<T>(a.space(), a.word + i * sizeof(T));
    if (!value) return describe_address(a.word);
    text += (i == 0 ? "" : ", ") + element(*value);
  }
  return "[" + text + (count > most_elements ? ", ...]" : "]");
}

template <class T, u64 count = 1>
std::string numbers(const Argument& a) {
  return array<T>(a, count, [](T number) { return std::to_string(number); });
}

std::string address(const Argument& a) { return describe_address(a.word); }
std::string hexadecimal(const Argument& a) { return a.word == 0 ? "0" : describe_address(a.word); }
std::string permissions(const Argument& a) { return describe_permissions(a.word); }
std::string clone_flags(const Argument& a) { return describe_clone_flags(a.word); }
std::string text(const Argument& a) { return describe_string(a.space(), a.word); }

std::string descriptor(const Argument& a) {
  const auto number = static_cast<i32>(a.word);
  return number == abi::at_fdcwd ? "AT_FDCWD" : std::to_string(number);
}

std::string buffer(const Argument& a) {
  return describe_bytes(a.space(), a.word, a.is_output() ? std::min<u64>(a.result, a.next_word) : a.next_word);
}

std::string pieces(const Argument& a) {
  return array<abi::Iovec>(a, a.next_word, [&a](abi::Iovec piece) {
    return fmt::format("{{iov_base={}, iov_len={}}}", describe_bytes(a.space(), piece.base, piece.size), piece.size);
  });
}

std::string poll_requests(const Argument& a) {
  return array<abi::Pollfd>(a, static_cast<u32>(a.next_word), [](abi::Pollfd request) { return describe(request); });
}

std::string socket_address(const Argument& a) {
  const u64 size = a.is_output() ? peek<u32>(a.space(), a.next_word).value_or(0) : static_cast<u32>(a.next_word);
  return describe_socket_address(a.space(), a.word, size);
}

std::string wait_status(const Argument& a) {
  const auto status = peek<i32>(a.space(), a.word);
  return status && a.result > 0 ? describe_wait_status(*status) : address(a);
}

std::string futex_operation(const Argument& a) {
  const abi::FutexOperation operation{static_cast<u32>(a.word)};
  return names::futex_commands.of(static_cast<u32>(operation.command())) + (operation.is_private() ? "_PRIVATE" : "") +
         (operation.uses_realtime() ? "|FUTEX_CLOCK_REALTIME" : "");
}

u64 count_strings(const Argument& a) {
  u64 count = 0;
  while (peek<u64>(a.space(), a.word + count * sizeof(u64)).value_or(0) != 0) ++count;
  return count;
}

std::string argument_list(const Argument& a) {
  if (a.word == 0 || a.task.call.convention == Convention::i386) return address(a);
  return array<u64>(a, count_strings(a), [&a](u64 pointer) { return describe_string(a.space(), pointer); });
}

std::string environment_list(const Argument& a) {
  if (a.word == 0 || a.task.call.convention == Convention::i386) return address(a);
  return fmt::format("{} /* {} vars */", address(a), count_strings(a));
}

struct TypeStyle {
  const std::type_info* type;
  Style style;
};

constexpr TypeStyle value_styles[] = {
    {&typeid(Address), address},
    {&typeid(Fd), descriptor},
    {&typeid(abi::Signal), named<names::signals>},
    {&typeid(abi::MaskChange), named<names::mask_changes>},
    {&typeid(Flags<abi::Prot>), named<names::protections>},
    {&typeid(Flags<abi::Map>), named<names::map_flags>},
    {&typeid(Flags<abi::Remap>), named<names::remap_flags>},
    {&typeid(Flags<abi::Sync>), named<names::sync_flags>},
    {&typeid(abi::Advice), named<names::advice>},
    {&typeid(Flags<abi::Clone>), clone_flags},
    {&typeid(Flags<abi::ExecFlag>), named<names::path_flags>},
    {&typeid(Flags<abi::Wait>), named<names::wait_options>},
    {&typeid(abi::IdType), named<names::id_types>},
    {&typeid(abi::Resource), named<names::resources>},
    {&typeid(abi::FutexOperation), futex_operation},
    {&typeid(abi::ClockId), named<names::clocks>},
    {&typeid(Flags<abi::TimerFlag>), named<names::timer_flags>},
    {&typeid(abi::Itimer), named<names::interval_timers>},
    {&typeid(abi::FcntlCommand), named<names::file_commands>},
    {&typeid(abi::Ioctl), named<names::device_requests>},
    {&typeid(abi::EpollOperation), named<names::epoll_operations>},
};

constexpr TypeStyle pointer_styles[] = {
    {&typeid(u8), buffer},
    {&typeid(char), buffer},
    {&typeid(i32), numbers<i32>},
    {&typeid(u32), numbers<u32>},
    {&typeid(i64), numbers<i64>},
    {&typeid(abi::Timespec), structure<abi::Timespec>},
    {&typeid(abi::Timeval), structure<abi::Timeval>},
    {&typeid(abi::Itimerspec), structure<abi::Itimerspec>},
    {&typeid(abi::Itimerval), structure<abi::Itimerval>},
    {&typeid(abi::Rlimit), structure<abi::Rlimit>},
    {&typeid(abi::SignalSet), structure<abi::SignalSet>},
    {&typeid(abi::Sigaction), structure<abi::Sigaction>},
    {&typeid(abi::SignalStack), structure<abi::SignalStack>},
    {&typeid(abi::Siginfo), structure<abi::Siginfo>},
    {&typeid(abi::Stat), structure<abi::Stat>},
    {&typeid(abi::Statx), structure<abi::Statx>},
    {&typeid(abi::Iovec), pieces},
    {&typeid(abi::Pollfd), poll_requests},
};

// Where the type says too little. Each word of `places` is a call and the position of its argument, from 1.
struct PlaceStyle {
  std::string_view places;
  Style style;
};

constexpr PlaceStyle place_styles[] = {
    {"open:2 openat:3", named<names::open_flags>},
    {"pipe2:2 dup3:3", named<names::descriptor_flags>},
    {"open:3 openat:4 creat:2 mkdir:2 mkdirat:3 chmod:2 fchmod:2 fchmodat:3 fchmodat2:3 umask:1", permissions},
    {"access:2 faccessat:3 faccessat2:3", named<names::access_modes>},
    {"newfstatat:4 statx:3 unlinkat:3 linkat:5 fchownat:5 utimensat:4", named<names::path_flags>},
    {"lseek:3", named<names::seek_origins>},
    {"flock:2", named<names::lock_operations>},
    {"pipe:1 pipe2:1 socketpair:4", numbers<i32, 2>},
    {"getcwd:1", text},
    {"socket:1 socketpair:1", named<names::families>},
    {"socket:2 socketpair:2", named<names::socket_types>},
    {"accept4:4", named<names::socket_flags>},
    {"setsockopt:2 getsockopt:2", named<names::socket_levels>},
    {"shutdown:2", named<names::shutdown_modes>},
    {"sendto:4 recvfrom:4 sendmsg:3 recvmsg:3", named<names::message_flags>},
    {"bind:2 connect:2 accept:2 accept4:2 getsockname:2 getpeername:2 sendto:5 recvfrom:5", socket_address},
    {"execve:2 execveat:3", argument_list},
    {"execve:3 execveat:4", environment_list},
    {"clone3:1", structure<abi::CloneArgs>},
    {"wait4:2", wait_status},
    {"arch_prctl:1", named<names::architecture_options>},
    {"prctl:1", named<names::process_options>},
    {"getrandom:3", named<names::random_flags>},
    {"rt_sigpending:1", structure<abi::SignalSet>},
    {"mmap:6 statx:4 prctl:2", hexadecimal},
    {"getdents:2 getdents64:2 readv:2 preadv:2 preadv2:2 mincore:3 getsockopt:4 nanosleep:2 clock_nanosleep:4",
     address},
};

using StylesByCall = std::unordered_map<std::string_view, std::array<Style, 6>>;

StylesByCall index_place_styles() {
  StylesByCall index;
  for (auto [places, style] : place_styles) {
    for (std::size_t colon = 0; (colon = places.find(':')) != std::string_view::npos;) {
      index[places.substr(0, colon)][places[colon + 1] - '1'] = style;
      places.remove_prefix(std::min(colon + std::size(":1"), places.size()));
    }
  }
  return index;
}

Style style_of_type(std::span<const TypeStyle> styles, const Parameter& parameter, Style otherwise) {
  const auto found = std::ranges::find_if(styles, [&](const TypeStyle& row) { return *row.type == *parameter.type; });
  return found == styles.end() ? otherwise : found->style;
}

std::string signed_number(const Argument& a) {
  const u32 unused_bits = 64 - 8 * a.parameter.size;
  return std::to_string(static_cast<i64>(a.word << unused_bits) >> unused_bits);
}

std::string unsigned_number(const Argument& a) {
  if (a.word == 0xffff'ffff) return "-1";
  return a.word >> 32 == 0 ? std::to_string(a.word) : hexadecimal(a);
}

Style style_of(const Syscall& syscall, std::size_t index) {
  static const StylesByCall by_call = index_place_styles();
  if (const auto own = by_call.find(syscall.name); own != by_call.end() && own->second[index])
    return own->second[index];
  const Parameter& parameter = syscall.parameters[index];
  switch (parameter.kind) {
    case Parameter::Kind::signed_number:
      return signed_number;
    case Parameter::Kind::unsigned_number:
      return unsigned_number;
    case Parameter::Kind::code:
      return style_of_type(value_styles, parameter, hexadecimal);
    case Parameter::Kind::string:
      return text;
    default:
      return style_of_type(pointer_styles, parameter, address);
  }
}

std::string describe_argument(const Task& task, const Syscall& syscall, std::size_t index, i64 result) {
  const Parameter& parameter = syscall.parameters[index];
  const auto& words = task.call.arguments;
  const bool is_number = parameter.kind != Parameter::Kind::pointer && parameter.kind != Parameter::Kind::string;
  const u64 word =
      is_number && parameter.size < sizeof(u64) ? words[index] % (u64{1} << 8 * parameter.size) : words[index];
  return style_of(syscall, index)({task, parameter, word, index + 1 < words.size() ? words[index + 1] : 0, result});
}

// The registers of the rest hold whatever was left in them.
std::size_t used_arguments(const Syscall& syscall, const Call& call) {
  const std::size_t all = syscall.parameters.size();
  if (syscall.name == "open" || syscall.name == "openat") {
    constexpr u64 creates = 0x40'0040;  // O_CREAT or O_TMPFILE.
    return call.arguments[all - 2] & creates ? all : all - 1;
  }
  if (syscall.name == "fcntl") {
    const abi::FcntlCommand command{static_cast<u32>(call.arguments[1])};
    return command == abi::FcntlCommand::getfd || command == abi::FcntlCommand::getfl ? 2 : all;
  }
  if (syscall.name != "futex") return all;
  const abi::FutexCommand command = abi::FutexOperation{static_cast<u32>(call.arguments[1])}.command();
  return command == abi::FutexCommand::wake ? 3 : command == abi::FutexCommand::wait ? 4 : all;
}

}  // namespace

std::string name_of(const Call& call) {
  const Syscall* const syscall = find_syscall(call.convention, call.number);
  return syscall ? std::string(syscall->name) : fmt::format("syscall_{:#x}", call.number);
}

std::vector<std::string> describe_arguments(const Task& task) {
  const Call& call = task.call;
  const Syscall* const syscall = find_syscall(call.convention, call.number);
  std::vector<std::string> arguments;
  if (!syscall || !syscall->handler) {
    for (const u64 word : call.arguments) arguments.push_back(word == 0 ? "0" : describe_address(word));
    return arguments;
  }
  for (std::size_t i = 0; i < used_arguments(*syscall, call); ++i) {
    const bool is_output = syscall->parameters[i].direction == Direction::out;
    arguments.push_back(is_output ? describe_address(call.arguments[i]) : describe_argument(task, *syscall, i, 0));
  }
  return arguments;
}

void describe_outputs(const Task& task, i64 result, std::vector<std::string>& arguments) {
  const Syscall* const syscall = find_syscall(task.call.convention, task.call.number);
  if (!syscall || is_error(result)) return;
  for (std::size_t i = 0; i < std::min(arguments.size(), syscall->parameters.size()); ++i) {
    if (syscall->parameters[i].direction == Direction::out) arguments[i] = describe_argument(task, *syscall, i, result);
  }
}

std::string describe_result(const Call& call, i64 result) {
  if (is_error(result)) return fmt::format("-1 {} ({})", error_name(result), describe(static_cast<Errno>(-result)));
  const std::string name = name_of(call);
  constexpr std::string_view give_addresses[] = {"mmap", "mmap2", "mremap", "brk", "shmat"};
  if (std::ranges::count(give_addresses, name) != 0) return fmt::format("{:#x}", result);
  return name == "umask" ? describe_permissions(result) : std::to_string(result);
}

std::string error_name(i64 result) { return is_error(result) ? names::errors.of(-result) : ""; }

}  // namespace rex64::sys
