// The packets that set breakpoints and resume the guest, and the replies that say why it stopped.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "registers.hpp"
#include "session.hpp"

namespace rex64::debug {
namespace {

using Kind = Halt::Kind;

constexpr u64 longest_watchpoint = 64 << 20;

// What the Z and z packets begin with.
struct Point {
  u64 address;
  std::optional<Watchpoint> watchpoint;  // Or else it is a breakpoint, and one of hardware is as good as any.
};

Point read_point(Fields& fields) {
  constexpr u64 first_watchpoint = 2, last_watchpoint = 4;
  const u64 type = fields.number_before(",");
  const u64 address = fields.number_before(",");
  const u64 size = fields.number();
  if (type < first_watchpoint && address + 1 != 0) return {address, std::nullopt};
  if (type < first_watchpoint || type > last_watchpoint || size > longest_watchpoint || address + size <= address)
    throw Refusal{Refusal::malformed};
  return {address, Watchpoint{static_cast<Watchpoint::Kind>(type - first_watchpoint), {address, address + size}}};
}

struct Action {
  bool steps = false;
  u64 signal = 0;
  AddressRange range{};
  ThreadId threads{-1, -1};

  bool covers(const Thread& thread) const {
    return (threads.pid <= 0 || threads.pid == thread.pid) && (threads.tid <= 0 || threads.tid == thread.tid);
  }
};

Action read_action(Fields& fields) {
  const char letter = fields.letter();
  if (std::string_view("cCsSr").find(letter) == std::string_view::npos) throw Refusal{Refusal::malformed};
  Action action{.steps = letter != 'c' && letter != 'C'};
  if (letter == 'C' || letter == 'S') action.signal = fields.number();
  if (letter == 'r') action.range = {fields.number_before(","), fields.number()};
  return action;
}

}  // namespace

std::string Session::on_insert_point(Fields& fields) {
  const auto [address, watchpoint] = read_point(fields);
  std::vector<std::string> conditions;
  while (fields.skip(";X") || fields.skip("X")) {
    conditions.push_back(from_hex(fields.take(2 * std::min<u64>(fields.number_before(","), largest_packet))));
  }
  fields.expect_end();
  if (watchpoint) {
    inferior().watchpoints.push_back(*watchpoint);
  } else {
    // A debugger expects this, and so learns of a library that is not loaded yet, or of a mistyped address.
    if (!focus().machine().mapping_at(address)) throw Refusal{Refusal::bad_address};
    inferior().breakpoints[address] = std::move(conditions);
  }
  return "OK";
}

std::string Session::on_remove_point(Fields& fields) {
  const auto [address, watchpoint] = read_point(fields);
  fields.expect_end();
  Inferior& owner = inferior();
  if (!watchpoint) owner.breakpoints.erase(address);
  const auto found = std::ranges::find(owner.watchpoints, watchpoint);
  if (found != owner.watchpoints.end()) owner.watchpoints.erase(found);
  return "OK";
}

int Session::linux_signal(u64 number) const {
  if (!client_.is_lldb) return from_gdb_signal(number);
  return number <= last_signal ? static_cast<int>(number) : 0;
}

int Session::protocol_signal(int signal) const { return client_.is_lldb ? signal : to_gdb_signal(signal); }

std::string Session::on_pass_signals(Fields& fields) {
  SignalSet signals;
  for (fields.expect(":"); !fields.is_done();) signals.set(linux_signal(Fields(fields.until(';')).last_number()));
  client_.unreported_signals = signals;
  return "OK";
}

// Each thread follows the first action that covers it.
std::string Session::on_resume(Fields& fields) {
  std::vector<Action> actions;
  do {
    fields.expect(";");
    actions.push_back(read_action(fields));
    if (fields.skip(":")) actions.back().threads = read_thread_id(fields);
  } while (!fields.is_done());

  Plan plan;
  const std::vector<Thread> threads = run().threads();
  for (const Thread& thread : threads) {
    const auto action = std::ranges::find_if(actions, [&](const Action& each) { return each.covers(thread); });
    if (action == actions.end()) {
      plan.held.insert(thread.tid);
      continue;
    }
    const bool is_singled_out = action->threads.tid > 0 || thread.tid == client_.user_tid;
    if (const int signal = linux_signal(action->signal); signal && is_singled_out) plan.signals[thread.tid] = signal;
    if (action->steps && is_singled_out && !plan.steps) {
      plan.tid = thread.tid;
      plan.steps = true;
      plan.range = action->range;
    }
  }
  if (plan.held.size() == threads.size()) throw Refusal{Refusal::no_process};
  return resume(plan);
}

std::string Session::on_resume_simply(Fields& fields) {
  const Action action = read_action(fields);
  const std::optional<u64> address =
      fields.is_done() ? std::nullopt : std::optional((fields.skip(";"), fields.last_number()));
  Run& current = focus(client_.resuming.tid > 0 ? client_.resuming : ThreadId{0, client_.user_tid});
  Plan plan{.tid = current.machine().now().tid, .steps = action.steps};
  if (const int signal = linux_signal(action.signal)) plan.signals[plan.tid] = signal;
  Registers registers = current.machine().registers();
  registers.rip = address.value_or(registers.rip);
  current.set_registers(registers);
  return resume(plan);
}

std::string Session::on_go_back(Fields& fields) {
  const std::string_view kind = fields.rest();
  if (kind != "s" && kind != "c") return "";
  const ThreadId thread = client_.resuming.tid > 0 ? client_.resuming : ThreadId{0, client_.user_tid};
  return resume({.tid = focus(thread).machine().now().tid, .steps = kind == "s", .is_backwards = true});
}

std::string Session::resume(Plan plan) {
  if (std::exchange(client_.is_out_of_date, false) && plan.steps) {
    settle_on({Kind::stepped, {focus({0, plan.tid}).machine().now().pid, plan.tid}});
    return describe(halt_);
  }
  plan.is_backwards |= client_.goes_backwards;
  if (!plan.is_backwards) surroundings_.before_running(client_.is_lldb);
  const auto is_interrupted = [this] { return surroundings_.is_interrupted(); };
  while (true) {
    const Halt halt = run().resume(plan, client_.unreported_signals, is_interrupted);
    report_ending();
    plan.signals.clear();
    if (halt.kind == Kind::forked && !client_.features.contains("fork-events+")) {
      run_->inferiors().erase(halt.number);
    } else if (halt.kind == Kind::none_running && !client_.features.contains("no-resumed+")) {
      plan = {};
    } else {
      settle_on(halt);
      return describe(halt);
    }
  }
}

void Session::settle_on(const Halt& halt) {
  halt_ = halt;
  client_.general = halt.kind < Kind::exited ? halt.thread : ThreadId{};
  client_.user_tid = client_.general.tid;
}

std::string Session::on_why_stopped(Fields& /*fields*/) { return has_inferiors() ? describe(halt_) : "W00"; }

std::string Session::on_why_thread_stopped(Fields& fields) {
  const Moment now = focus(read_thread_id(fields)).machine().now();
  return now.tid == halt_.thread.tid ? describe(halt_) : "T00" + describe(ThreadId{now.pid, now.tid});
}

std::string Session::describe(const Halt& halt) {
  if (halt.kind == Kind::none_running) return "N";
  if (halt.kind >= Kind::exited) {
    const bool is_killed = halt.kind == Kind::killed;
    return fmt::format(
        "{}{:02x}{}", is_killed ? 'X' : 'W', is_killed ? protocol_signal(halt.number) : halt.number,
        client_.features.contains("multiprocess+") ? fmt::format(";process:{:x}", shown(halt.thread.pid)) : "");
  }
  const int signal = halt.kind == Kind::signal ? halt.number : halt.kind == Kind::interrupted ? sigint : sigtrap;
  const std::string thread = describe(halt.thread);
  return fmt::format("T{:02x}{}{}", protocol_signal(signal), reason_for(halt), thread);
}

std::string Session::describe(ThreadId id) {
  const Registers registers = focus(id).machine().registers();
  const std::vector<Thread> threads = run().threads();
  std::string reply = fmt::format("thread:{};", text_of(id));
  if (client_.is_lldb)
    reply += fmt::format("hexname:{};", to_hex(std::ranges::find(threads, id.tid, &Thread::tid)->name));
  // With these the debugger can find the frame, and most steps need no more.
  for (const u64 number : {rbp_number, rsp_number, rip_number}) {
    reply += fmt::format("{:02x}:{};", number, to_hex(read_register(registers, number)));
  }
  return reply;
}

std::string Session::reason_for(const Halt& halt) {
  const auto for_lldb = [this](const std::string& text) { return client_.is_lldb ? text : ""; };
  const auto if_understood = [this](std::string_view feature, const std::string& text) {
    return client_.features.contains(feature) ? text : "";
  };
  switch (halt.kind) {
    case Kind::stepped:
      return for_lldb("reason:trace;");
    case Kind::breakpoint:
      return client_.is_lldb ? "reason:breakpoint;" : if_understood("swbreak+", "swbreak:;");
    case Kind::watchpoint: {
      constexpr const char* keys[] = {"watch", "rwatch", "awatch"};
      return fmt::format("{}:{:x};", keys[static_cast<int>(halt.watchpoint.kind)], halt.watchpoint.range.start);
    }
    case Kind::start_of_history:
      return "replaylog:begin;" + for_lldb("reason:exception;description:" + to_hex("start of history") + ';');
    case Kind::forked:
      return fmt::format("fork:{};{}", text_of({halt.number, halt.number}), for_lldb("reason:fork;"));
    case Kind::executed:
      return for_lldb("reason:exec;") +
             if_understood("exec-events+", "exec:" + to_hex(run_->machine().program().path) + ';');
    default:
      return for_lldb("reason:signal;");
  }
}

}  // namespace rex64::debug
