// The syscall table, and the page of the manual that is made from it.
#include "syscalls/table.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <set>

#include "syscalls/legacy.hpp"
#include "tests/support/command.hpp"

namespace rex64::sys {
namespace {

using Names = std::set<std::string_view>;

// A paragraph or a table cell of at most 120 columns a line.
std::string wrapped(const Names& names) {
  std::string text;
  std::size_t column = 0;
  for (const std::string_view name : names) {
    if (column != 0) text += column + name.size() > 115 ? (column = 0, ",\n") : (column += 2, ", ");
    text += fmt::format("`{}`", name);
    column += name.size() + 2;
  }
  return text;
}

std::string table(const std::map<std::string_view, Names>& names_by_gap, std::string_view heading) {
  std::set<std::string> rows;
  for (const auto& [gap, names] : names_by_gap)
    rows.insert(fmt::format("| `{}` | {} |", fmt::join(names, "`, `"), gap));
  return fmt::format("| Calls | {} |\n|---|---|\n{}", heading, fmt::join(rows, "\n"));
}

std::string make_manual() {
  Names full;
  Names legacy;
  std::map<std::string_view, Names> partial;
  std::map<std::string_view, Names> missing;
  for (const Syscalls group : all_syscalls()) {
    for (const Syscall& call : group) {
      (!call.handler ? missing[call.gap] : call.gap.empty() ? full : partial[call.gap]).insert(call.name);
    }
  }
  for (const Syscall& call : i386_syscalls()) legacy.insert(call.name);
  return fmt::format(R"(# Syscalls

This page is made from the syscall table, and a test keeps it current. [linux.md](linux.md) has the limits that concern
all calls. A call that is not supported, or not listed, fails with `ENOSYS`; `--stats` shows which ones a run tried.

## Supported

{}

## Supported in part

{}

## Not supported

{}

## Through `int 0x80`

These take i386's numbers and 32-bit arguments:

{}
)",
                     wrapped(full), table(partial, "Difference from Linux"), table(missing, "Reason"), wrapped(legacy));
}

TEST(Table, NoNumberOrNameHasTwoRows) {
  for (const Syscalls group : all_syscalls()) {
    for (const Syscall& call : group) {
      EXPECT_EQ(find_syscall(Convention::x86_64, call.number), &call) << call.name;
      EXPECT_EQ(find_syscall(call.name), &call) << call.name;
    }
  }
}

TEST(Table, EveryCallOfLinux61HasARow) {
  for (const auto& [first, last] : {std::pair{0U, 334U}, {424, 450}}) {
    for (u32 number = first; number <= last; ++number) EXPECT_TRUE(find_syscall(Convention::x86_64, number)) << number;
  }
}

TEST(Table, TheManualIsCurrent) {
  const std::string fresh = REX64_GUESTS "/syscalls.md";
  std::ofstream(fresh, std::ios::binary) << make_manual();
  EXPECT_TRUE(test::read_file(fresh) == test::read_file(REX64_SYSCALL_MANUAL))
      << "Update it with: cp " << fresh << " " << REX64_SYSCALL_MANUAL;
}

}  // namespace
}  // namespace rex64::sys
