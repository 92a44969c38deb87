// Answers the packets of one debugger, which may run the program many times.
#pragma once

#include "files.hpp"
#include "run.hpp"

namespace rex64::debug {

// What a session needs from outside, besides packets.
class Surroundings {
 public:
  virtual ~Surroundings() = default;

  // The guest is about to run. LLDB, unlike GDB, goes on reading the keyboard meanwhile.
  virtual void before_running(bool is_lldb) = 0;
  virtual bool is_interrupted() = 0;
  // Shows the user a line, since most error packets have no room for a reason.
  virtual void complain(const std::string& message) = 0;
};

class Session {
 public:
  using Replies = std::vector<std::string>;

  // `is_own_debugger` means that we have started it, with the guest's arguments and our own commands.
  Session(const Options& options, const Command& command, bool is_own_debugger, Surroundings& surroundings);

  // One reply, but for the few packets that have none or several.
  Replies answer(std::string_view packet);
  // The next packet comes from a new connection. It finds a new run.
  void reconnect();
  // LLDB needs a new connection for each run, but does not close the old one.
  bool should_hang_up() const { return client_.is_lldb && !has_inferiors(); }

  // Whether processes that the debugger has left behind are still running. If so, they run for a moment.
  bool run_unattended();
  // As a shell gives it, for the latest run that ended by itself.
  int exit_status() const { return exit_status_; }

 private:
  using Handler = std::string (Session::*)(Fields&);

  std::string dispatch(std::string_view packet);
  bool has_inferiors() const { return run_ && run_->has_inferiors(); }
  Run& run();
  // With the thread that the debugger has chosen as the current one.
  Run& focus();
  Run& focus(ThreadId id);
  Inferior& inferior();
  int shown(int pid) const { return client_.is_lldb ? pid_disguise + pid : pid; }
  std::string text_of(ThreadId id) const;

  // session.cpp: the state of a stopped guest.
  std::string on_features(Fields& fields);
  std::string on_choose_thread(Fields& fields);
  std::string on_is_thread_alive(Fields& fields);
  std::string on_current_thread(Fields& fields);
  std::string on_list_threads(Fields& fields);
  std::string on_read_registers(Fields& fields);
  std::string on_write_registers(Fields& fields);
  std::string on_read_register(Fields& fields);
  std::string on_write_register(Fields& fields);
  std::string on_read_memory(Fields& fields);
  std::string on_write_hex(Fields& fields);
  std::string on_write_binary(Fields& fields);
  std::string write_memory(Fields& fields, bool is_hex);
  std::string on_thread_storage(Fields& fields);
  std::string on_transfer(Fields& fields);
  std::optional<std::string> contents_of(std::string_view object, std::string_view annex);
  std::string on_file(Fields& fields);
  std::string on_host_info(Fields& fields);
  std::string on_process_info(Fields& fields);
  std::string on_memory_region(Fields& fields);

  // session_running.cpp: breakpoints, running and stopping.
  std::string on_insert_point(Fields& fields);
  std::string on_remove_point(Fields& fields);
  std::string on_pass_signals(Fields& fields);
  std::string on_resume(Fields& fields);
  std::string on_resume_simply(Fields& fields);
  std::string on_go_back(Fields& fields);
  std::string resume(Plan plan);
  std::string on_why_stopped(Fields& fields);
  std::string on_why_thread_stopped(Fields& fields);
  std::string describe(const Halt& halt);
  std::string describe(ThreadId id);
  std::string reason_for(const Halt& halt);
  void settle_on(const Halt& halt);
  int linux_signal(u64 number) const;
  int protocol_signal(int signal) const;

  // session_processes.cpp: starting and ending.
  std::string on_run(Fields& fields);
  std::string on_set_variable(Fields& fields);
  std::string on_unset_variable(Fields& fields);
  std::string on_reset_variables(Fields& fields);
  std::string on_kill(Fields& fields);
  std::string on_kill_all(Fields& fields);
  std::string on_detach(Fields& fields);
  void start(const Command& command);
  void report_ending();

  // session_monitor.cpp: our own commands.
  std::string on_monitor(Fields& fields);
  std::string tell_step(const std::vector<std::string>& words);
  std::string go_to_step(const std::vector<std::string>& words);
  std::string walk_page_table(const std::vector<std::string>& words);
  std::string tell_writer(const std::vector<std::string>& words);
  std::string set_next_arguments(const std::vector<std::string>& words);
  std::string set_direction(const std::vector<std::string>& words);

  Options options_;
  Command first_command_;
  Command next_command_;
  bool is_own_debugger_;
  Surroundings& surroundings_;
  Files files_;
  std::optional<Run> run_;
  bool has_reported_ending_ = false;
  int exit_status_ = 0;

  // What a connection has told us, and what we have told it.
  struct Client {
    std::set<std::string, std::less<>> features;
    bool is_lldb = false;
    SignalSet unreported_signals;
    ThreadId general;   // For registers and memory.
    ThreadId resuming;  // For the packets that resume without naming a thread.
    int user_tid = 0;   // The thread that the user is most likely in.
    bool goes_backwards = false;
    bool is_out_of_date = false;  // The machine has moved without it, so its next step only shows it where.
  } client_;
  Halt halt_;
  Replies output_;  // What goes before the reply.
};

}  // namespace rex64::debug
