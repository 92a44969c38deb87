// What a syscall handler is, what it returns, and how it becomes a row of the table.
#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "syscalls/parameter.hpp"
#include "syscalls/task.hpp"

namespace rex64::sys {

// A number for the guest, an Errno, or a Result of either. Task::park() gives the one other kind.
class [[nodiscard]] SysResult {
 public:
  SysResult(std::integral auto value) : value_(static_cast<i64>(value)) {}
  SysResult(Errno error) : value_(-static_cast<i64>(error)) {}
  SysResult(Parked /*parked*/) : is_parked_(true) {}
  SysResult(const Result<>& result) : SysResult(result ? SysResult{0} : result.error()) {}
  template <std::integral T>
  SysResult(const Result<T>& result) : SysResult(result ? SysResult{*result} : result.error()) {}

  i64 value() const { return value_; }  // As rax will hold it.
  bool is_parked() const { return is_parked_; }
  bool failed_with(Errno error) const { return value_ == -static_cast<i64>(error); }

 private:
  i64 value_ = 0;
  bool is_parked_ = false;
};

struct Syscall {
  u32 number = 0;
  std::string_view name;
  SysResult (*handler)(Task&) = nullptr;
  std::string_view gap{};  // How it falls short of Linux, in a sentence for the manual.
  std::span<const Parameter> parameters{};

  constexpr Syscall except(std::string_view shortfall) const { return {number, name, handler, shortfall, parameters}; }
};
using Syscalls = std::span<const Syscall>;

template <class T>
T unpack(Task& task, u64 word) {
  if constexpr (std::derived_from<T, GuestPointer>) {
    return T{task.space(), word};
  } else if constexpr (std::is_class_v<T>) {
    T wrapper{};
    auto& [member] = wrapper;
    member = static_cast<std::remove_reference_t<decltype(member)>>(word);
    return wrapper;
  } else {
    return static_cast<T>(word);
  }
}

template <class... Parameters>
SysResult call_with_arguments(SysResult (*handler)(Task&, Parameters...), Task& task) {
  return [&]<std::size_t... index>(std::index_sequence<index...>) {
    return handler(task, unpack<Parameters>(task, task.call.arguments[index])...);
  }(std::index_sequence_for<Parameters...>{});
}

template <class... Parameters>
constexpr std::span<const Parameter> parameters_of(SysResult (* /*handler*/)(Task&, Parameters...)) {
  return parameter_list<Parameters...>;
}

// `handler` takes the calling Task&, then the syscall's parameters.
template <auto handler>
constexpr Syscall row(u32 number, std::string_view name) {
  return {number, name, [](Task& task) { return call_with_arguments(handler, task); }, {}, parameters_of(handler)};
}

// A call that is known, and fails with ENOSYS for the given reason.
constexpr Syscall unsupported(u32 number, std::string_view name, std::string_view reason) {
  return {number, name, nullptr, reason};
}

}  // namespace rex64::sys
