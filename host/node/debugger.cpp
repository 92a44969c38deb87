// Calls debugger.js, which keeps one link and one debugger.
#include "host/debugger.hpp"

#include "host/node/bridge.hpp"

namespace rex64::host {
namespace {

using namespace node;

class NodeLink final : public Link {
 public:
  explicit NodeLink(u64 port) : port_(u16(port)) {}

  u16 port() override { return port_; }
  bool accept(std::chrono::milliseconds patience) override {
    hang_up();
    return ask("acceptDebugger", {patience.count()}).value_or(0) != 0;
  }
  void stop_listening() override { std::ignore = tell("stopListening"); }
  std::optional<std::string> receive(std::chrono::milliseconds patience) override {
    auto bytes = ask_bytes("receiveFromDebugger", {patience.count()});
    return bytes ? std::optional(bytes.take()) : std::nullopt;
  }
  void send(const std::string& bytes) override { std::ignore = tell("sendToDebugger", {bytes}); }
  void hang_up() override { std::ignore = tell("hangUpOnDebugger"); }

 private:
  u16 port_;
};

class NodeDebugger final : public DebuggerProcess {
 public:
  ~NodeDebugger() override { std::ignore = tell("forgetDebugger"); }

  std::optional<int> status() override { return await(0); }
  int wait() override {
    constexpr int minute = 60'000;
    while (true) {
      if (const auto status = await(minute)) return *status;
    }
  }

 private:
  static std::optional<int> await(int milliseconds) {
    const Result<u64> status = ask("debuggerStatus", {milliseconds});
    return status ? std::optional(int(*status)) : std::nullopt;
  }
};

}  // namespace

Result<std::unique_ptr<Link>> listen_on_loopback(u16 port) {
  return std::make_unique<NodeLink>(REX64_TRY(ask("listenOnLoopback", {port})));
}

Result<std::unique_ptr<Link>> listen_at_path(const std::string& path) {
  return std::make_unique<NodeLink>(REX64_TRY(ask("listenAtPath", {path})));
}

Result<std::unique_ptr<DebuggerProcess>> start_debugger(const std::vector<std::string>& command) {
  REX64_TRY(tell("startDebugger", Arguments(command.begin(), command.end())));
  return std::make_unique<NodeDebugger>();
}

Result<int> run_quietly(const std::vector<std::string>& command) {
  return int(REX64_TRY(ask("runQuietly", Arguments(command.begin(), command.end()))));
}

std::string host_path(const std::string& path) { return path; }

}  // namespace rex64::host
