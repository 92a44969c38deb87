// The table of packets, and those that read and change a stopped guest.
#include "session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "registers.hpp"
#include "thread_storage.hpp"

namespace rex64::debug {
namespace {

constexpr std::string_view our_features =
    "QStartNoAckMode+;QPassSignals+;multiprocess+;swbreak+;hwbreak+;fork-events+;vfork-events+;exec-events+;"
    "no-resumed+;vContSupported+;ConditionalBreakpoints+;ReverseStep+;ReverseContinue+;native-signals+;"
    "qXfer:features:read+;qXfer:auxv:read+;qXfer:exec-file:read+;qXfer:threads:read+;qXfer:siginfo:read+;"
    "QEnvironmentHexEncoded+;QEnvironmentUnset+;QEnvironmentReset+";

// The packets whose answer never changes.
constexpr std::pair<std::string_view, std::string_view> fixed_answers[] = {
    {"!", "OK"},           {"QStartNoAckMode", "OK"}, {"vCont?", "vCont;c;C;s;S;r"},
    {"qsThreadInfo", "l"}, {"qAttached", "0"},        {"qSymbol", "OK"},
};

// A word must be whole: qC does not stand for qCRC.
bool is_named(std::string_view packet, std::string_view name) {
  if (!packet.starts_with(name)) return false;
  const bool is_word = name.size() > 1 && name != "qThreadStopInfo";
  return !is_word || packet == name || std::string_view(":;,").find(packet[name.size()]) != std::string_view::npos;
}

std::string bytes_of(const auto& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0])};
}

std::string as_xml(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    const bool is_plain = byte >= ' ' && byte <= '~';
    const bool is_markup = byte == '<' || byte == '>' || byte == '&' || byte == '"';
    escaped += is_markup ? fmt::format("&#{};", int{byte}) : std::string{is_plain ? byte : '?'};
  }
  return escaped;
}

std::string platform_for_lldb() {
  return fmt::format("triple:{};ostype:linux;endian:little;ptrsize:8;", to_hex("x86_64-pc-linux-gnu"));
}

}  // namespace

Session::Session(const Options& options, const Command& command, bool is_own_debugger, Surroundings& surroundings)
    : options_(options),
      first_command_(command),
      next_command_(command),
      is_own_debugger_(is_own_debugger),
      surroundings_(surroundings),
      files_(options, command) {
  start(command);
}

Session::Replies Session::answer(std::string_view packet) {
  std::string reply;
  try {
    reply = dispatch(packet);
  } catch (const Refusal& refusal) {
    reply = fmt::format("E{:02x}", static_cast<int>(refusal.number));
  } catch (const Error& error) {
    surroundings_.complain(error.what());
    reply = "E01";
  }
  if (packet != "k" || client_.is_lldb) output_.push_back(reply);
  return std::exchange(output_, {});
}

std::string Session::dispatch(std::string_view packet) {
  static constexpr std::pair<std::string_view, Handler> handlers[] = {
      {"?", &Session::on_why_stopped},
      {"g", &Session::on_read_registers},
      {"G", &Session::on_write_registers},
      {"p", &Session::on_read_register},
      {"P", &Session::on_write_register},
      {"m", &Session::on_read_memory},
      {"M", &Session::on_write_hex},
      {"X", &Session::on_write_binary},
      {"Z", &Session::on_insert_point},
      {"z", &Session::on_remove_point},
      {"H", &Session::on_choose_thread},
      {"T", &Session::on_is_thread_alive},
      {"D", &Session::on_detach},
      {"k", &Session::on_kill_all},
      {"b", &Session::on_go_back},
      {"vCont", &Session::on_resume},
      {"vFile", &Session::on_file},
      {"vRun", &Session::on_run},
      {"vKill", &Session::on_kill},
      {"qSupported", &Session::on_features},
      {"qC", &Session::on_current_thread},
      {"qfThreadInfo", &Session::on_list_threads},
      {"qXfer", &Session::on_transfer},
      {"qGetTLSAddr", &Session::on_thread_storage},
      {"qRcmd", &Session::on_monitor},
      {"QPassSignals", &Session::on_pass_signals},
      {"QEnvironmentHexEncoded", &Session::on_set_variable},
      {"QEnvironmentUnset", &Session::on_unset_variable},
      {"QEnvironmentReset", &Session::on_reset_variables},
      // The rest are LLDB's.
      {"qHostInfo", &Session::on_host_info},
      {"qProcessInfo", &Session::on_process_info},
      {"qMemoryRegionInfo", &Session::on_memory_region},
      {"qThreadStopInfo", &Session::on_why_thread_stopped},
  };
  Fields fields(packet);
  for (const auto& [name, handler] : handlers) {
    if (!is_named(packet, name)) continue;
    fields.expect(name);
    return (this->*handler)(fields);
  }
  for (const auto& [name, reply] : fixed_answers) {
    if (is_named(packet, name)) return std::string(reply);
  }
  const bool resumes = packet.find_first_of("cCsS") == 0;
  return resumes ? on_resume_simply(fields) : "";
}

Run& Session::run() {
  if (!has_inferiors()) throw Refusal{Refusal::no_process};
  return *run_;
}

Run& Session::focus(ThreadId id) {
  const std::vector<Thread> threads = run().threads();
  const auto chosen = std::ranges::find_if(threads, [id](const Thread& thread) {
    return (id.pid <= 0 || id.pid == thread.pid) && (id.tid <= 0 || id.tid == thread.tid);
  });
  if (chosen == threads.end()) throw Refusal{Refusal::no_process};
  run_->machine().select_thread(chosen->tid);
  return *run_;
}

Run& Session::focus() { return focus(client_.general); }

Inferior& Session::inferior() { return run().inferiors().at(focus().machine().now().pid); }

std::string Session::text_of(ThreadId id) const {
  return client_.features.contains("multiprocess+") ? fmt::format("p{:x}.{:x}", shown(id.pid), id.tid)
                                                    : fmt::format("{:x}", id.tid);
}

std::string Session::on_features(Fields& fields) {
  client_.features.clear();
  for (fields.skip(":"); !fields.is_done();) client_.features.emplace(fields.until(';'));
  return fmt::format("PacketSize={:x};{}", largest_packet, our_features);
}

std::string Session::on_choose_thread(Fields& fields) {
  const char purpose = fields.letter();
  const ThreadId id = read_thread_id(fields);
  fields.expect_end();
  if (purpose != 'g' && purpose != 'c') throw Refusal{Refusal::malformed};
  if (id.tid > 0) focus(id);
  (purpose == 'g' ? client_.general : client_.resuming) = id;
  return "OK";
}

// GDB asks this when its user changes thread, and never says in which thread it wants to step back.
std::string Session::on_is_thread_alive(Fields& fields) {
  client_.user_tid = focus(read_thread_id(fields)).machine().now().tid;
  return "OK";
}

std::string Session::on_current_thread(Fields& /*fields*/) {
  const Moment now = focus().machine().now();
  return "QC" + text_of({now.pid, now.tid});
}

std::string Session::on_list_threads(Fields& /*fields*/) {
  std::string list;
  for (const Thread& thread : run_ ? run_->threads() : std::vector<Thread>()) {
    list += (list.empty() ? 'm' : ',') + text_of({thread.pid, thread.tid});
  }
  return list.empty() ? "l" : list;
}

std::string Session::on_read_registers(Fields& fields) {
  fields.expect_end();
  const Registers registers = focus().machine().registers();
  std::string bytes;
  for (u64 number = 0; number < register_count(); ++number) bytes += read_register(registers, number);
  return to_hex(bytes);
}

std::string Session::on_write_registers(Fields& fields) {
  Registers registers = focus().machine().registers();
  for (u64 number = 0; number < register_count(); ++number) {
    write_register(registers, number, from_hex(fields.take(2 * register_size(number))));
  }
  fields.expect_end();
  run().set_registers(registers);
  return "OK";
}

std::string Session::on_read_register(Fields& fields) {
  return to_hex(read_register(focus().machine().registers(), fields.last_number()));
}

std::string Session::on_write_register(Fields& fields) {
  Registers registers = focus().machine().registers();
  const u64 number = fields.number_before("=");
  write_register(registers, number, from_hex(fields.rest()));
  run().set_registers(registers);
  return "OK";
}

std::string Session::on_read_memory(Fields& fields) {
  const u64 address = fields.number_before(",");
  const auto size = static_cast<std::size_t>(std::min<u64>(fields.last_number(), largest_packet / 2));
  const std::string bytes = focus().read_memory(address, size);
  if (bytes.empty()) throw Refusal{Refusal::bad_address};
  return to_hex(bytes);
}

std::string Session::on_write_hex(Fields& fields) { return write_memory(fields, true); }
std::string Session::on_write_binary(Fields& fields) { return write_memory(fields, false); }

std::string Session::write_memory(Fields& fields, bool is_hex) {
  const u64 address = fields.number_before(",");
  const u64 size = fields.number_before(":");
  const std::string bytes = is_hex ? from_hex(fields.rest()) : std::string(fields.rest());
  if (bytes.size() != size) throw Refusal{Refusal::malformed};
  if (focus().write_memory(address, bytes) != size) throw Refusal{Refusal::bad_address};
  return "OK";
}

std::string Session::on_thread_storage(Fields& fields) {
  fields.expect(":");
  const Machine& machine = focus(read_thread_id(fields)).machine();
  fields.expect(",");
  const u64 offset = fields.number_before(",");
  return fmt::format("{:x}", thread_storage_of(machine, fields.last_number()) + offset);
}

std::string Session::on_transfer(Fields& fields) {
  fields.expect(":");
  const std::string_view object = fields.until(':');
  if (fields.until(':') != "read") return "";
  const std::optional<std::string> contents = contents_of(object, fields.until(':'));
  if (!contents) return "";
  Fields rest(*contents);
  rest.take(std::min<u64>(fields.number_before(","), contents->size()));
  const std::string_view remainder = rest.rest();
  const auto size = static_cast<std::size_t>(std::min<u64>(fields.last_number(), largest_packet / 2));
  return (remainder.size() > size ? 'm' : 'l') + std::string(remainder.substr(0, size));
}

std::optional<std::string> Session::contents_of(std::string_view object, std::string_view annex) {
  if (object == "features") {
    if (annex != "target.xml") throw Refusal{Refusal::malformed};
    return target_description();
  }
  if (object == "auxv") return bytes_of(focus().machine().program().auxiliary_vector);
  if (object == "siginfo") return bytes_of(halt_.siginfo);
  if (object == "exec-file") {
    Fields pid(annex);
    return focus({annex.empty() ? 0 : read_pid(pid)}).machine().program().path;
  }
  if (object != "threads") return std::nullopt;
  std::string text = "<threads>";
  for (const Thread& thread : run_ ? run_->threads() : std::vector<Thread>()) {
    text += fmt::format(R"(<thread id="{}" name="{}"/>)", text_of({thread.pid, thread.tid}), as_xml(thread.name));
  }
  return text + "</threads>";
}

std::string Session::on_file(Fields& fields) {
  fields.expect(":");
  return files_.answer(fields, run_ ? &*run_ : nullptr);
}

std::string Session::on_host_info(Fields& /*fields*/) {
  client_.is_lldb = true;
  return platform_for_lldb() + "watchpoint_exceptions_received:after;";
}

std::string Session::on_process_info(Fields& /*fields*/) {
  return fmt::format("pid:{:x};{}", shown(focus().machine().now().pid), platform_for_lldb());
}

std::string Session::on_memory_region(Fields& fields) {
  if (fields.is_done()) return "OK";
  fields.expect(":");
  const u64 address = fields.last_number();
  const std::vector<Mapping> mappings = focus().machine().mappings();
  const auto next = std::ranges::upper_bound(mappings, address, {}, &Mapping::end);
  if (next == mappings.end() || next->start > address)
    return fmt::format("start:{:x};size:{:x};", address, (next == mappings.end() ? ~u64{0} : next->start) - address);
  return fmt::format("start:{:x};size:{:x};permissions:{}{}{};name:{};", next->start, next->end - next->start,
                     next->readable ? "r" : "", next->writable ? "w" : "", next->executable ? "x" : "",
                     to_hex(next->name));
}

}  // namespace rex64::debug
