// The fixed computer that a deterministic guest runs on: its identity, memory and randomness.
#include "host/deterministic/host.hpp"

#include <random>

#include "host/deterministic/world.hpp"

namespace rex64::host::deterministic {
namespace {

constexpr i32 first_pid = 1000;
constexpr u64 memory_size = u64{16} << 30;

class FixedHost final : public DeterministicHost {
 public:
  FixedHost(std::unique_ptr<Host> outside, Settings settings)
      : outside_(std::move(outside)), world_(*outside_, std::move(settings)), random_(world_.settings.seed) {}

  std::string introduce(const std::string& path, const std::vector<std::string>& command) override {
    world_.command = command;
    const Settings& settings = world_.settings;
    const bool is_in_sysroot = !settings.sysroot.empty() && path.starts_with('/') &&
                               outside_->file_system().real_path(settings.sysroot + path);
    return settings.is_confined || is_in_sysroot ? path : world_.aliases.add_program(path);
  }

  FileSystem& file_system() override { return *file_system_; }
  Network& network() override { return *network_; }
  Poller& poller() override { return world_.waiter; }

  i64 now(Clock clock) override { return world_.clock.now(clock); }
  bool is_out_of_time() override { return world_.waiter.is_out_of_time(); }

  void fill_random(std::span<u8> bytes) override {
    u64 word = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i, word >>= 8) {
      if (i % sizeof word == 0) word = random_();
      bytes[i] = u8(word);
    }
  }
  void fill_unique(std::span<u8> bytes) override { outside_->fill_unique(bytes); }

  StartingState starting_state() override {
    constexpr Ids ids{guest_user, guest_user, guest_user, guest_user};
    StartingState state;
    state.pid = state.group_id = first_pid;
    state.parent_pid = state.session_id = first_pid - 1;
    state.credentials = {ids, ids, {guest_user}};
    return state;
  }

  SystemInfo system_info() override { return {"localhost", memory_size, memory_size}; }

  Result<> act_as(const Credentials& /*credentials*/) override { return Errno::eperm; }
  // The ids that a guest knows mean nothing on the host.
  Result<> send_signal(i32 /*pid*/, i32 /*signal*/) override { return Errno::esrch; }
  std::optional<OutsideSignal> take_signal() override { return world_.waiter.take_signal(); }
  bool stop(i32 signal) override { return outside_->stop(signal); }
  void settle(bool may_wait) override { outside_->settle(may_wait); }

 private:
  std::unique_ptr<Host> outside_;
  World world_;
  std::unique_ptr<FileSystem> file_system_ = mask_file_system(world_);
  std::unique_ptr<Network> network_ = mask_network(world_);
  std::mt19937_64 random_;  // The standard fixes its every output.
};

}  // namespace

std::unique_ptr<DeterministicHost> wrap(std::unique_ptr<Host> outside, Settings settings) {
  return std::make_unique<FixedHost>(std::move(outside), std::move(settings));
}

}  // namespace rex64::host::deterministic
