// Puts the parts of a deterministic host together.
#include "host/deterministic/host.hpp"

#include "host/deterministic/world.hpp"

namespace rex64::host::deterministic {
namespace {

class FixedHost final : public DeterministicHost {
 public:
  FixedHost(std::unique_ptr<Host> outside, Settings settings)
      : DeterministicHost(settings.seed), outside_(std::move(outside)), world_(*outside_, std::move(settings)) {}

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

  void fill_unique(std::span<u8> bytes) override { outside_->fill_unique(bytes); }

  std::optional<OutsideSignal> take_signal() override { return world_.waiter.take_signal(); }
  bool stop(i32 signal) override { return outside_->stop(signal); }
  void settle(bool may_wait) override { outside_->settle(may_wait); }

 private:
  std::unique_ptr<Host> outside_;
  World world_;
  std::unique_ptr<FileSystem> file_system_ = mask_file_system(world_);
  std::unique_ptr<Network> network_ = mask_network(world_);
};

}  // namespace

std::unique_ptr<DeterministicHost> wrap(std::unique_ptr<Host> outside, Settings settings) {
  return std::make_unique<FixedHost>(std::move(outside), std::move(settings));
}

}  // namespace rex64::host::deterministic
