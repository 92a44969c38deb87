// The Host of a WebAssembly build under Node. It never returns to Node's event loop, so no signal or network reaches
// it.
#include "host/host.hpp"

#include <algorithm>
#include <cstdlib>

#include "host/environment.hpp"
#include "host/local_socket.hpp"
#include "host/node/bridge.hpp"
#include "host/node/file_system.hpp"
#include "host/poller.hpp"

namespace rex64::host {
namespace {

using namespace node;
using namespace std::chrono_literals;

// Asks each file in turn, and sleeps between rounds for longer and longer.
class NodePoller final : public Poller {
 public:
  void wait(std::span<PollRequest> requests, std::optional<std::chrono::nanoseconds> timeout) override {
    std::chrono::nanoseconds left = timeout.value_or(24h);
    for (std::chrono::nanoseconds pause = requests.empty() ? left : 100us;;
         pause = std::min(2 * pause, longest_pause)) {
      for (PollRequest& request : requests) request.ready = request.file->ready(request.events);
      if (left <= 0ns || std::ranges::any_of(requests, &PollRequest::ready)) return;
      if (std::exchange(is_interrupted_, false)) return;
      std::ignore = tell("sleep", {std::min(pause, left) / 1.0ms});
      left -= pause;
    }
  }

  void interrupt() override { is_interrupted_ = true; }

 private:
  static constexpr std::chrono::nanoseconds longest_pause = 10ms;

  bool is_interrupted_ = false;
};

class NodeHost final : public Host {
 public:
  FileSystem& file_system() override { return *file_system_; }
  Network& network() override { return *network_; }
  Poller& poller() override { return poller_; }

  i64 now(Clock clock) override {
    constexpr const char* functions[] = {"realtime", "monotonic", "processorTime"};
    return i64(ask_words<1>(functions[u8(clock)]).value()[0]);
  }

  void fill_random(std::span<u8> bytes) override {
    if (!tell("fillRandom", {bytes})) std::abort();  // Guests make keys from this.
  }

  StartingState starting_state() override {
    const auto [pid, parent, user, group] = ask_words<4>("identity").value();
    const auto all = [](u64 id) { return Ids{u32(id), u32(id), u32(id), u32(id)}; };
    StartingState state;
    state.pid = state.group_id = state.session_id = i32(pid);
    state.parent_pid = i32(parent);
    state.credentials = {all(user), all(group), {}};
    return state;
  }

  SystemInfo system_info() override {
    constexpr u64 address_space = u64{1} << 32;
    return {ask_bytes("hostName").value_or(""), address_space, std::min(address_space, ask("freeMemory").value_or(0))};
  }

  Result<> act_as(const Credentials& /*credentials*/) override { return Errno::eperm; }
  Result<> send_signal(i32 /*pid*/, i32 /*signal*/) override { return Errno::esrch; }
  std::optional<OutsideSignal> take_signal() override { return std::nullopt; }
  bool stop(i32 /*signal*/) override { return false; }

 private:
  std::unique_ptr<FileSystem> file_system_ = make_file_system();
  std::unique_ptr<Network> network_ = make_local_network(*file_system_, NodeHost::starting_state().credentials);
  NodePoller poller_;
};

}  // namespace

std::unique_ptr<Host> make_native_host(Role /*role*/) { return std::make_unique<NodeHost>(); }

std::vector<std::string> environment() { return ask_strings("environment").value(); }
std::string guest_path(const std::string& path) { return path; }

void die_by_signal(i32 signal) {
  // The others would have Node write a core file, or are not on every system.
  constexpr std::pair<i32, const char*> names[] = {{1, "SIGHUP"},   {2, "SIGINT"},   {9, "SIGKILL"},  {10, "SIGUSR1"},
                                                   {12, "SIGUSR2"}, {13, "SIGPIPE"}, {14, "SIGALRM"}, {15, "SIGTERM"}};
  for (const auto& [number, name] : names) {
    if (number == signal) std::ignore = tell("dieBy", {std::string(name)});
  }
  std::_Exit(128 + signal);
}

bool detach(i32 /*status*/, i32 /*signal*/) { return false; }

}  // namespace rex64::host
