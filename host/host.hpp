// The door through which a machine sees the world outside. Whatever can differ between two runs comes through it.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/result.hpp"

namespace rex64::host {

class FileSystem;
class Network;
class Poller;
class Program;
class Programs;

enum class Clock : u8 { realtime, monotonic, processor };  // The last is the CPU time that the emulator has used.

struct Ids {
  u32 real = 0;
  u32 effective = 0;
  u32 saved = 0;
  u32 filesystem = 0;
  bool operator==(const Ids&) const = default;
};

struct Credentials {
  Ids user;
  Ids group;
  std::vector<u32> groups;

  bool is_privileged() const { return user.effective == 0; }
  bool operator==(const Credentials&) const = default;
};

struct ResourceLimit {
  static constexpr u64 infinity = ~u64{0};
  u64 soft = infinity;
  u64 hard = infinity;
};

// What the first program takes over from whoever started the emulator. Signals and resources have Linux's numbers.
struct StartingState {
  i32 pid = 0;
  i32 parent_pid = 0;
  i32 group_id = 0;
  i32 session_id = 0;
  i32 niceness = 0;
  Credentials credentials;
  u64 ignored_signals = 0;  // Bit 0 is signal 1.
  u64 blocked_signals = 0;
  std::vector<std::pair<u32, ResourceLimit>> limits;
};

struct SystemInfo {
  std::string host_name;
  u64 total_memory = 0;
  u64 free_memory = 0;
};

struct OutsideSignal {
  i32 number = 0;
  bool is_from_terminal = false;  // Ctrl-C and its kin, which are meant for the whole foreground job.
  i32 sender_pid = 0;
  u32 sender_uid = 0;
  bool is_about_program = false;  // Not for a guest: a Program may have an event.
};

class Host {
 public:
  virtual ~Host() = default;

  virtual FileSystem& file_system() = 0;
  virtual Network& network() = 0;
  virtual Poller& poller() = 0;
  // Null where a guest cannot run the host's own programs.
  virtual Programs* programs() { return nullptr; }

  virtual i64 now(Clock clock) = 0;  // In nanoseconds.
  virtual void fill_random(std::span<u8> bytes) = 0;
  // For names that must differ from another machine's, even if its randomness is the same.
  virtual void fill_unique(std::span<u8> bytes) { fill_random(bytes); }
  // A host whose clocks do not show real time keeps the run's time limit itself.
  virtual bool is_out_of_time() { return false; }
  virtual StartingState starting_state() = 0;
  virtual SystemInfo system_info() = 0;

  // Makes the host check file access for this user, after a guest has changed its identity.
  virtual Result<> act_as(const Credentials& credentials) = 0;
  // Signals a host process, or the group -pid.
  virtual Result<> send_signal(i32 pid, i32 signal) = 0;

  // The next signal that was sent to the emulator. Its arrival interrupts the poller.
  virtual std::optional<OutsideSignal> take_signal() = 0;
  // Stops the emulator as this signal would, and returns once it is continued. False if it may not be stopped.
  virtual bool stop(i32 signal) = 0;

  // Called when a program has ended. A host that emulates a terminal gives it back, and one that writes in the
  // background finishes, unless that would mean waiting and it may not.
  virtual void settle(bool /*may_wait*/) {}
};

enum class Role : u8 {
  embedded,  // The process is somebody else's: leave its signals and its identity alone.
  stand_in,  // The process stands for the guest: signals to it go to the guest, and it stops when the guest does.
};

// The system that we were built for. A process can have only one stand-in.
std::unique_ptr<Host> make_native_host(Role role);

// Ends this process as one killed by a Linux signal ends, without a core file.
[[noreturn]] void die_by_signal(i32 signal);

// For whoever waits on this process, it ends now: by `signal`, or with `status` if that is 0. The caller goes on in
// the background. Returns false, with nothing done, where the host cannot do that.
bool detach(i32 status, i32 signal);

}  // namespace rex64::host
