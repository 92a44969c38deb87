// rex64's C++ interface: make a machine, load a program, run it and look inside. See docs/library.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rex64/backtrace.hpp"
#include "rex64/control.hpp"
#include "rex64/history.hpp"
#include "rex64/observer.hpp"
#include "rex64/options.hpp"
#include "rex64/profile.hpp"
#include "rex64/state.hpp"
#include "rex64/stop.hpp"
#include "rex64/symbols.hpp"

namespace rex64 {

/// Such as "1.2.3".
std::string_view version();

/// The calling process's environment, as NAME=VALUE words.
std::vector<std::string> host_environment();

/// Opens or empties a file for the caller's own output, which no guest inherits; "-" is standard output.
/// Throws Error if it cannot.
std::FILE* create_private_stream(const std::string& path);
/// Whether the stream leads to a terminal that understands ANSI colours.
bool shows_colours(std::FILE* stream);

/// An x86-64 computer that runs one Linux program, and the processes that it starts, on the caller's thread.
/// Outside a sandbox, the program inherits the caller's open descriptors and working folder. Machines share no state.
class Machine {
 public:
  explicit Machine(Options options = {});
  Machine(Machine&& other) noexcept;
  Machine& operator=(Machine&& other) noexcept;
  ~Machine();

  /// Loads `command[0]`, stopped before its first instruction, with `command` as its argv. A name without a slash is
  /// looked for in the environment's PATH, and then in the working folder. The file needs no execute bit.
  void load(const std::vector<std::string>& command, const std::vector<std::string>& environment = host_environment());

  /// Runs until the program ends. Once it has, this and the next two give the same answer again.
  Stop run();
  /// Runs exactly this many instructions, unless the program ends or has to wait first. Never sleeps, except
  /// that a deterministic machine waits here for a slow standard stream.
  Stop run_for(std::uint64_t instructions);
  /// Runs one instruction, sleeping first if the program is waiting.
  Stop step();
  /// Sleeps until a waiting thread may be able to go on. A deterministic machine skips that time here.
  /// So does one in a sandbox, where this throws Error if only type() could end the wait.
  void wait();

  /// These two work a sandbox's terminal, in the present. Without a sandbox they throw Error.
  void type(std::string_view keys);
  void resize_terminal(std::uint16_t rows, std::uint16_t columns);

  /// Replaces the observer, which may be null, and what it hears of. It must outlive its place here.
  void observe(Observer* observer, const Interest& interest = {});
  /// For an observer: the function that is running the machine returns, with Reason::paused unless the program ends.
  /// No further instruction runs, except after a PageEvent, when some thousands may.
  void pause();
  /// For debuggers. It lasts as long as the machine.
  Control& control();
  /// Replaces the profiler, which may be null, between runs. It must outlive its place here.
  /// Throws Error for a model that cannot be built.
  void profile(Profiler* profiler, const ProfileOptions& options = {});

  /// Runs the processes that outlive the program to their end. Destroying the machine kills them instead.
  void finish();
  /// As run_for(), but the program's ending is given only when no process is left.
  Stop finish_for(std::uint64_t instructions);
  /// Ends the calling process as the program ended: by `signal`, or with `status` if that is 0. Whoever waits for it
  /// hears at once, while the processes that outlive the program go on in the background.
  [[noreturn]] void exit_process(int status, int signal = 0);

  /// Records the run from here on, once a program is loaded. The history lasts as long as the machine.
  History& record(const HistoryLimits& limits = {});

  /// The living threads of all processes, by pid and then tid.
  std::vector<Thread> threads() const;
  /// Makes it the current thread, until the machine next runs or moves in time. Throws Error if there is none such.
  void select_thread(int tid);

  /// These concern the current thread, which is the one that runs next, and throw Error when there is none.
  Moment now() const;
  LoadedProgram program() const;
  Registers registers() const;
  /// Bits of rflags and mxcsr that no instruction can change are ignored.
  void set_registers(const Registers& registers);
  /// As a debugger, these two ignore the permissions of private pages. They return how many bytes they could reach.
  std::size_t read_memory(std::uint64_t address, std::span<std::byte> bytes) const;
  std::size_t write_memory(std::uint64_t address, std::span<const std::byte> bytes);
  std::vector<Mapping> mappings() const;
  std::optional<Mapping> mapping_at(std::uint64_t address) const;
  /// Whether the page table has the address yet. Pages enter it when they are first touched.
  bool is_page_present(std::uint64_t address) const;
  /// The program comes first. Each file is read once, while it stays mapped.
  std::vector<Module> modules() const;
  /// It needs no frame pointers, and folds recursion.
  Backtrace backtrace() const;

  Statistics statistics() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace rex64
