// A Machine is a host and a kernel.
#include "rex64/machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "api/control.hpp"
#include "api/history/timeline.hpp"
#include "api/modules.hpp"
#include "api/profile_relay.hpp"
#include "api/registers.hpp"
#include "api/relay.hpp"
#include "api/report.hpp"
#include "api/sandbox.hpp"
#include "api/thread_view.hpp"
#include "api/unwind.hpp"
#include "host/deterministic/host.hpp"
#include "host/environment.hpp"
#include "host/stream.hpp"
#include "syscalls/files/files.hpp"
#include "syscalls/files/layer.hpp"
#include "syscalls/kernel.hpp"

namespace rex64 {
namespace {

constexpr u64 no_budget = sys::Options::unlimited;

sys::Options kernel_options(const Options& options) {
  constexpr emu::CpuModel models[] = {emu::CpuModel::x86_64, emu::CpuModel::x86_64_v2, emu::CpuModel::x86_64_v3};
  sys::Options result;
  result.cpu = models[static_cast<int>(options.cpu)];
  constexpr emu::Engine engines[] = {emu::Engine::interpreter, emu::Engine::automatic, emu::Engine::native};
  result.engine = engines[static_cast<int>(options.engine)];
  result.sysroot = options.sysroot;
  result.root = options.root;
  result.network = options.network;
  result.loads_low = options.loads_low;
  result.is_deterministic = options.deterministic.has_value();
  result.max_instructions = options.max_instructions.value_or(result.max_instructions);
  result.max_memory = options.max_memory.value_or(result.max_memory);
  result.max_output = options.max_output.value_or(result.max_output);
  result.max_tasks = options.max_processes.value_or(result.max_tasks);
  if (options.timeout) result.timeout = options.timeout->count();
  return result;
}

// The paths that `program` may mean, best first. They are the guest's paths, so they stay within its root.
std::vector<std::string> candidates_for(const std::string& program, const std::vector<std::string>& environment) {
  if (program.find('/') != std::string::npos) return {program};
  constexpr std::string_view prefix = "PATH=";
  const auto variable = std::ranges::find_if(environment, [&](const auto& word) { return word.starts_with(prefix); });
  const std::string folders = variable == environment.end() ? "/bin:/usr/bin" : variable->substr(prefix.size());

  std::vector<std::string> paths;
  for (std::size_t start = 0; start <= folders.size();) {
    const std::size_t end = std::min(folders.find(':', start), folders.size());
    paths.push_back(fmt::format("{}/{}", end == start ? "." : folders.substr(start, end - start), program));
    start = end + 1;
  }
  paths.push_back("./" + program);
  return paths;
}

// A guest's page can be touched for the first time here, and so meet the limit.
template <class Action>
auto within_memory(Action action) {
  try {
    return action();
  } catch (const emu::MemoryLimitReached&) {
    throw Error(Error::Kind::other, "the memory limit is too low for this program");
  } catch (const std::bad_alloc&) {
    throw Error(Error::Kind::other, "out of memory");
  }
}

// Looking at a guest can bring in pages of its files, and must work on one that has used up its memory.
template <class Action>
auto with_overdraft(emu::PhysicalMemory& memory, Action action) {
  constexpr u64 overdraft = u64{16} << 20;
  struct Restorer {
    ~Restorer() { memory.set_limit(limit); }
    emu::PhysicalMemory& memory;
    u64 limit;
  } const restorer{memory, memory.limit()};
  memory.set_limit(std::max(memory.limit(), memory.limit() + overdraft));
  return within_memory(action);
}

}  // namespace

struct Machine::Parts {
  explicit Parts(Options chosen)
      : options(std::move(chosen)), host(make_host()), kernel(*host, make_kernel_options()) {}

  sys::Options make_kernel_options() {
    sys::Options result = kernel_options(options);
    // A guest can crash children without end, and each report costs time and output.
    result.on_child_crash = [this, reports_left = options.on_child_crash ? 10 : 0](const sys::Crash& crash) mutable {
      if (reports_left == 0) return;
      --reports_left;
      options.on_child_crash(api::report_child(crash, options, modules));
    };
    return result;
  }

  std::unique_ptr<host::Host> make_host() {
    // A host may read its clock before there is a kernel.
    const auto busy_time = [this] { return is_loaded ? kernel.busy_time() : 0; };
    if (options.sandbox) {
      if (options.deterministic || options.stand_in) {
        throw Error(Error::Kind::other, "a sandbox excludes the options `deterministic` and `stand_in`");
      }
      return api::make_sandbox_host(std::exchange(*options.sandbox, {}), busy_time);
    }
    auto native = host::make_native_host(options.stand_in ? host::Role::stand_in : host::Role::embedded);
    if (!options.deterministic) return native;
    return host::deterministic::wrap(std::move(native), {.seed = options.deterministic->seed,
                                                         .keeps_file_times = options.deterministic->keeps_file_times,
                                                         .is_confined = !options.root.empty(),
                                                         .sysroot = options.sysroot,
                                                         .timeout = options.timeout,
                                                         .busy_time = busy_time});
  }

  host::sandbox::SandboxHost& sandbox() const {
    if (!options.sandbox) throw Error(Error::Kind::other, "the machine has no sandbox");
    return static_cast<host::sandbox::SandboxHost&>(*host);
  }

  std::optional<sys::ExecError> start(const std::string& path, std::vector<std::string> arguments,
                                      const std::vector<std::string>& environment) {
    if (!options.deterministic) return kernel.start(path, std::move(arguments), environment);
    const std::string alias = static_cast<host::deterministic::DeterministicHost&>(*host).introduce(path, arguments);
    arguments[0] = alias;
    return kernel.start(alias, std::move(arguments), options.deterministic->environment);
  }

  bool is_in_past() const { return timeline && timeline->is_in_past(); }
  int tid_in_past() const { return timeline->is_telling() ? 0 : selected_tid; }

  api::Relay& connected_relay() {
    if (!relay) relay = std::make_unique<api::Relay>(kernel);
    return *relay;
  }

  sys::Task& task() {
    if (is_in_past()) throw Error(Error::Kind::other, "the past cannot be changed: go forward to the present first");
    sys::Task* current = relay && relay->subject() ? relay->subject() : kernel.find_task(selected_tid);
    if (!current) current = kernel.current_task();
    if (!current) throw Error(Error::Kind::other, "no program is running");
    return *current;
  }

  api::ThreadView view() {
    if (is_in_past()) return timeline->replica().view(tid_in_past());
    sys::Task& current = task();
    return {api::moment_of(current), api::live_registers(current), *current.memory};
  }

  bool has_survivors() const {
    return ending && ending->reason != Stop::Reason::limit && kernel.has_living_processes();
  }

  void refuse_observer() const {
    const bool is_telling = (relay && relay->subject()) || (timeline && timeline->is_telling());
    if (is_telling) throw Error(Error::Kind::other, "an observer may not run or change the machine");
  }

  Options options;
  bool is_loaded = false;
  std::unique_ptr<host::Host> host;
  sys::Kernel kernel;
  std::unique_ptr<api::Relay> relay;            // Null until there is an observer.
  std::unique_ptr<history::Timeline> timeline;  // Null unless the run is recorded.
  std::unique_ptr<Control> control = api::make_control(kernel);
  std::unique_ptr<api::ProfileRelay> profile_relay;
  api::Modules modules;
  int selected_tid = 0;
  std::optional<Stop> ending;
};

std::string_view version() { return REX64_VERSION; }

std::vector<std::string> host_environment() { return host::environment(); }

std::FILE* create_private_stream(const std::string& path) {
  std::FILE* const stream = host::create_private_stream(path);
  if (!stream) throw Error(Error::Kind::other, fmt::format("cannot write to {}: {}", path, std::strerror(errno)));
  return stream;
}

bool shows_colours(std::FILE* stream) { return host::shows_colours(stream); }

Machine::Machine(Options options)
    : parts_(within_memory([&] { return std::make_unique<Parts>(std::move(options)); })) {}
Machine::Machine(Machine&& other) noexcept = default;
Machine& Machine::operator=(Machine&& other) noexcept = default;
Machine::~Machine() = default;

void Machine::load(const std::vector<std::string>& command, const std::vector<std::string>& environment) {
  if (parts_->is_loaded) throw Error(Error::Kind::other, "the machine already has a program");
  if (command.empty()) throw Error(Error::Kind::other, "the command is empty");
  if (command[0].empty()) throw Error(Error::Kind::not_found, "the program's name is empty");

  // A file that cannot run, such as the host's own build of the program, gives way to a later one that can.
  std::optional<Error> refusal;
  std::vector<std::string> arguments = command;
  const std::string& program = arguments[0] = host::guest_path(command[0]);
  for (const std::string& path : candidates_for(program, environment)) {
    const auto failure = within_memory([&] { return parts_->start(path, arguments, environment); });
    parts_->is_loaded = !failure;
    if (parts_->is_loaded) return;
    const Error error = api::report(*failure, path, parts_->options);
    // A folder of PATH that we may not look into, or a folder within it, says nothing about the program.
    const bool is_in_path = path != program && path != "./" + program;
    const bool is_no_file =
        failure->interpreter.empty() && (failure->error == Errno::eacces || failure->error == Errno::eisdir);
    const bool is_absent = (error.kind() == Error::Kind::not_found && path != program) || (is_in_path && is_no_file);
    if (!refusal && !is_absent) refusal = error;
  }
  throw refusal.value_or(Error(Error::Kind::not_found, command[0] + ": not found in PATH or in the working folder"));
}

Stop Machine::run_for(std::uint64_t instructions) {
  if (!parts_->is_loaded) throw Error(Error::Kind::other, "no program is loaded");
  parts_->refuse_observer();
  parts_->selected_tid = 0;
  if (parts_->timeline) {
    const auto rest = parts_->timeline->replay(instructions);
    if (!rest) return {};
    instructions = *rest;
  }
  if (parts_->ending) return *parts_->ending;
  Stop stop = api::report(parts_->kernel.run(instructions), parts_->options, parts_->modules);
  if (!stop.has_ended()) return stop;
  parts_->ending = stop;
  parts_->host->settle(stop.reason != Stop::Reason::limit || stop.limit != Limit::time);
  return stop;
}

Stop Machine::run() {
  while (true) {
    Stop stop = run_for(no_budget);
    if (stop.reason != Stop::Reason::waiting) return stop;
    wait();
  }
}

Stop Machine::step() {
  while (true) {
    Stop stop = run_for(1);
    if (stop.reason != Stop::Reason::waiting) return stop;
    wait();
  }
}

void Machine::wait() {
  parts_->kernel.wait();
  if (parts_->options.sandbox && parts_->sandbox().take_is_stuck() && !parts_->kernel.scheduler().current()) {
    throw Error(Error::Kind::other, "the program waits, and nothing in its sandbox can wake it");
  }
}

void Machine::type(std::string_view keys) { parts_->sandbox().terminal().type(keys); }

void Machine::resize_terminal(std::uint16_t rows, std::uint16_t columns) {
  host::sandbox::CallersTerminal& terminal = parts_->sandbox().terminal();
  std::ignore = terminal.set_window_size({.rows = rows, .columns = columns});
  if (!parts_->is_loaded) terminal.take_signal();  // The program has never known another size.
}

void Machine::observe(Observer* observer, const Interest& interest) {
  parts_->connected_relay().connect(observer, interest);
  if (parts_->timeline) parts_->timeline->follow_observer();
}

void Machine::pause() {
  if (parts_->timeline) parts_->timeline->pause();
  parts_->kernel.pause();
}

History& Machine::record(const HistoryLimits& limits) {
  if (!parts_->is_loaded) throw Error(Error::Kind::other, "no program is loaded");
  if (parts_->timeline) throw Error(Error::Kind::other, "the run is being recorded already");
  parts_->refuse_observer();
  parts_->timeline = within_memory([&] {
    return std::make_unique<history::Timeline>(parts_->kernel, parts_->connected_relay(), parts_->selected_tid, limits);
  });
  return *parts_->timeline;
}

Control& Machine::control() { return *parts_->control; }

void Machine::profile(Profiler* profiler, const ProfileOptions& options) {
  parts_->refuse_observer();
  if (!profiler) parts_->kernel.processor().profile(nullptr, {});
  parts_->profile_relay = profiler ? std::make_unique<api::ProfileRelay>(parts_->kernel, *profiler, options) : nullptr;
}

Stop Machine::finish_for(std::uint64_t instructions) {
  const bool had_ended = parts_->ending.has_value() && !parts_->is_in_past();
  Stop stop = run_for(instructions);
  if (!parts_->has_survivors()) return stop;
  stop = had_ended ? api::report(parts_->kernel.run(instructions), parts_->options, parts_->modules) : Stop{};
  if (stop.reason == Stop::Reason::limit) parts_->ending = stop;
  return parts_->has_survivors() ? stop : *parts_->ending;
}

void Machine::finish() {
  while (true) {
    const Stop stop = finish_for(no_budget);
    if (stop.has_ended()) break;
    if (stop.reason == Stop::Reason::waiting) wait();
  }
  parts_->host->settle(!parts_->kernel.has_living_processes());
}

void Machine::exit_process(int status, int signal) {
  std::fflush(nullptr);
  if (parts_->has_survivors()) {
    host::detach(status, signal);
    finish();
  }
  parts_->kernel.files().page_cache.write_all_back();
  if (signal != 0) host::die_by_signal(signal);
  std::_Exit(status);  // The host frees a large guest's memory far sooner than destructors would.
}

std::vector<Thread> Machine::threads() const {
  if (parts_->is_in_past()) return parts_->timeline->replica().state().list_threads();
  std::vector<Thread> threads;
  for (const auto& [pid, process] : parts_->kernel.processes()) {
    for (const int tid : process.threads) threads.push_back({pid, tid, parts_->kernel.find_task(tid)->name});
  }
  return threads;
}

void Machine::select_thread(int tid) {
  parts_->refuse_observer();
  const bool exists = parts_->is_in_past() ? parts_->timeline->replica().state().threads().contains(tid)
                                           : parts_->kernel.find_task(tid) != nullptr;
  if (!exists) throw Error(Error::Kind::other, fmt::format("there is no thread {}", tid));
  parts_->selected_tid = tid;
}

Moment Machine::now() const { return parts_->view().at; }

LoadedProgram Machine::program() const {
  if (parts_->is_in_past()) return parts_->timeline->replica().image(parts_->tid_in_past()).program;
  const sys::Memory& memory = parts_->view().memory;
  return {memory.executable ? memory.executable->path() : "", memory.auxiliary_vector};
}

Registers Machine::registers() const { return api::read_registers(parts_->view().cpu); }

void Machine::set_registers(const Registers& registers) {
  parts_->refuse_observer();
  api::write_registers(parts_->task().cpu, registers);
  if (parts_->timeline) parts_->timeline->recorder().update(parts_->task());
}

std::size_t Machine::read_memory(std::uint64_t address, std::span<std::byte> bytes) const {
  const std::span into(reinterpret_cast<u8*>(bytes.data()), bytes.size());
  return with_overdraft(parts_->kernel.memory(), [&] { return parts_->view().space().peek(address, into); });
}

std::size_t Machine::write_memory(std::uint64_t address, std::span<const std::byte> bytes) {
  parts_->refuse_observer();
  const std::span from(reinterpret_cast<const u8*>(bytes.data()), bytes.size());
  return within_memory([&] { return parts_->task().space().write(address, from, emu::Rights::debugger); });
}

std::vector<Mapping> Machine::mappings() const {
  std::vector<Mapping> mappings;
  for (const auto& [end, region] : parts_->view().space().regions().all()) mappings.push_back(api::mapping_of(region));
  return mappings;
}

std::optional<Mapping> Machine::mapping_at(std::uint64_t address) const {
  const emu::Region* const region = parts_->view().space().regions().find(address);
  return region ? std::optional(api::mapping_of(*region)) : std::nullopt;
}

bool Machine::is_page_present(std::uint64_t address) const {
  return parts_->view().space().pages().find(address).is_present();
}

std::vector<Module> Machine::modules() const {
  return with_overdraft(parts_->kernel.memory(), [&] { return parts_->modules.of(parts_->view().memory); });
}

Backtrace Machine::backtrace() const {
  return with_overdraft(parts_->kernel.memory(),
                        [&] { return api::unwind({parts_->view().memory, modules()}, registers()); });
}

Statistics Machine::statistics() const {
  const sys::KernelStatistics& kernel = parts_->kernel.statistics();
  const emu::ProcessorStatistics& processor = parts_->kernel.processor().statistics();
  return {.instructions = kernel.instructions,
          .syscalls = kernel.syscalls,
          .processes = kernel.processes,
          .threads = kernel.threads,
          .peak_memory = parts_->kernel.memory().peak(),
          .instructions_decoded = processor.instructions_decoded,
          .blocks_decoded = processor.blocks_decoded,
          .code_pages_discarded = processor.code_pages_discarded,
          .block_cache_flushes = processor.cache_flushes,
          .tlb_fills = processor.tlb_fills,
          .instructions_compiled = processor.instructions_compiled,
          .host_instructions_emitted = processor.host_instructions_emitted,
          .native_instructions = processor.native_instructions_retired,
          .unsupported_syscalls = kernel.unsupported_syscalls};
}

}  // namespace rex64
