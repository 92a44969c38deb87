// The commands that follow `monitor`.
#include <fmt/core.h>

#include <charconv>
#include <iomanip>
#include <sstream>

#include "filter.hpp"
#include "part.hpp"
#include "registers.hpp"
#include "rex64/text.hpp"
#include "session.hpp"

namespace rex64::debug {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view help =
    R"(monitor step                   How many instructions have run, and which steps are recorded
monitor goto STEP|start|end    Go to where that many had run
monitor walk PLACE             Translate an address through the page table
monitor writer PLACE [SIZE]    What last wrote these bytes (by default, one)
monitor reverse|forward        For LLDB: which way `continue` and `stepi` go
monitor arguments WORD...      For LLDB: the arguments and redirections of the next `run`
A PLACE is a symbol, SYMBOL+OFFSET, a register such as $rsp, or an address that starts with 0x.
)";

[[noreturn]] void fail(const std::string& message) { throw Error(Error::Kind::other, message); }

u64 number_in(const std::string& word) {
  u64 value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) fail(printable(word) + " is not a number");
  return value;
}

// With a register's value in place of its name.
std::string place_in(const std::string& word, const Machine& machine) {
  if (!word.starts_with('$')) return word;
  const auto number = register_named(word == "$pc" ? "rip" : word == "$sp" ? "rsp" : word.substr(1));
  if (!number || register_size(*number) != 8) fail(printable(word) + " is not a 64-bit register");
  return trace::hex(register_as_number(machine.registers(), *number));
}

trace::Names names_of(const Machine& machine) {
  trace::Names names(machine);
  names.refresh();
  return names;
}

}  // namespace

std::string Session::on_monitor(Fields& fields) {
  struct Entry {
    std::string_view name;
    std::size_t fewest_words, most_words;
    std::string (Session::*perform)(const Words&);
  };
  static constexpr Entry entries[] = {
      {"step", 1, 1, &Session::tell_step},
      {"goto", 2, 2, &Session::go_to_step},
      {"walk", 2, 2, &Session::walk_page_table},
      {"writer", 2, 3, &Session::tell_writer},
      {"reverse", 1, 1, &Session::set_direction},
      {"forward", 1, 1, &Session::set_direction},
      {"arguments", 1, largest_packet, &Session::set_next_arguments},
  };
  fields.expect(",");
  std::istringstream line(from_hex(fields.rest()));
  Words words;
  for (std::string word; line >> std::quoted(word);) words.push_back(word);

  std::string text(help);
  for (const Entry& entry : entries) {
    if (words.size() < entry.fewest_words || words.size() > entry.most_words || words[0] != entry.name) continue;
    try {
      if (!has_inferiors()) fail("the program is not running");
      text = (this->*entry.perform)(words);
    } catch (const Error& error) {
      text = fmt::format("rex64: {}\n", error.what());
    }
  }
  if (!text.empty()) output_.push_back('O' + to_hex(text));
  return "OK";
}

std::string Session::tell_step(const Words& /*words*/) {
  const History& history = run().history();
  return fmt::format("Step {}, {}. Steps {} to {} are recorded.\n", history.step(),
                     history.is_in_past() ? "in the past" : "the present", run().first_step(), history.last_step());
}

std::string Session::go_to_step(const Words& words) {
  const u64 first = run().first_step(), last = run().history().last_step();
  const u64 step = words[1] == "start" ? first : words[1] == "end" ? last : number_in(words[1]);
  if (step < first || step > last) fail(fmt::format("only steps {} to {} are recorded", first, last));
  run().go_to(step);

  // The debugger stays in its thread, if that existed then.
  const std::vector<Thread> threads = run().threads();
  const auto same = std::ranges::find(threads, client_.user_tid, &Thread::tid);
  settle_on({Halt::Kind::stepped, same == threads.end() ? run().some_thread() : ThreadId{same->pid, same->tid}});
  client_.is_out_of_date = client_.is_lldb;
  const char* const advice = client_.is_lldb    ? "Type `stepi` to see it. That step will not move.\n"
                             : is_own_debugger_ ? ""
                                                : "To see it: maint flush register-cache, and maint flush dcache\n";
  return tell_step(words) + advice;
}

std::string Session::walk_page_table(const Words& words) {
  const Machine& machine = focus().machine();
  return inspect::describe_places(machine, names_of(machine), {place_in(words[1], machine)}).text;
}

std::string Session::tell_writer(const Words& words) {
  const Machine& machine = focus().machine();
  const trace::Names names = names_of(machine);
  const u64 address = trace::addresses_of(place_in(words[1], machine), names).front();
  const u64 size = words.size() > 2 ? number_in(words[2]) : 1;
  if (address + size <= address || !machine.mapping_at(address)) fail("there are no such bytes");

  const std::optional<Writer> writer = run().history().last_writer({address, address + size});
  if (!writer) return "Nothing has written them since the record began.\n";
  if (writer->kind == Writer::Kind::mapping)
    return fmt::format("Nothing has written them since they were mapped, at step {}.\n", writer->at.step);
  const auto line = names.line_at(writer->at.address);
  return fmt::format("Written at step {} in thread {}, by {} at {}{}.\n", writer->at.step, writer->at.tid,
                     writer->kind == Writer::Kind::instruction ? "the instruction" : "the kernel or the debugger",
                     names.of_code(writer->at.address), line ? " (" + line->brief() + ')' : "");
}

std::string Session::set_next_arguments(const Words& words) {
  if (!client_.is_lldb) fail("GDB has `run ARGS` for this");
  Command command = next_command_;
  set_arguments(command, {words.begin() + 1, words.end()});
  next_command_ = command;
  return "";
}

std::string Session::set_direction(const Words& words) {
  if (!client_.is_lldb) fail("GDB has reverse-continue, reverse-step and `set exec-direction reverse` for this");
  client_.goes_backwards = words[0] == "reverse";
  return "";
}

}  // namespace rex64::debug
