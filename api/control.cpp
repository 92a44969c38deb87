// Does for a debugger what ptrace and a shell would.
#include "api/control.hpp"

#include <fmt/core.h>

#include "host/environment.hpp"
#include "rex64/stop.hpp"
#include "syscalls/files/open.hpp"
#include "syscalls/kernel.hpp"

namespace rex64::api {
namespace {

namespace abi = sys::abi;

template <class T>
T value_of(Result<T> result, const std::string& path) {
  if (result) return result.take();
  throw Error(result.failed_with(Errno::enoent) ? Error::Kind::not_found : Error::Kind::other,
              fmt::format("{}: {}", path, describe(result.error())));
}

Result<std::shared_ptr<sys::File>> open_regular(sys::Task& task, const std::string& path) {
  const sys::Target target = REX64_TRY(sys::resolve(task, sys::working_directory, path, sys::Last::follow));
  if (REX64_TRY(target.status(task)).type() != abi::s_ifreg) return Errno::einval;
  return sys::open_target(task, target, abi::o_rdonly);
}

class KernelControl final : public Control {
 public:
  explicit KernelControl(sys::Kernel& kernel) : kernel_(kernel) {}

  void withhold_signal() override { kernel_.interception().withhold(); }

  void give_signal(int tid, int signal) override {
    if (signal < 1 || signal > abi::sigrtmax) throw Error(Error::Kind::other, fmt::format("no signal {}", signal));
    kernel_.interception().give(thread(tid), abi::Signal{signal});
  }

  void arrange_threads(int first, const std::vector<int>& held) override {
    kernel_.scheduler().arrange(first, {held.begin(), held.end()});
  }

  bool cancel_syscall(int tid) override {
    sys::Task& task = thread(tid);
    if (!task.call.is_active) return false;
    if (task.call.on_signal == sys::OnSignal::keep_waiting)
      throw Error(Error::Kind::other, "the thread is in a syscall that cannot be interrupted");
    kernel_.scheduler().wake(task);
    task.end_call(static_cast<i64>(task.cpu.gpr[emu::rax]));
    return true;
  }

  void wait_for(std::chrono::milliseconds longest) override { kernel_.wait(longest.count() * sys::millisecond); }
  void release_terminal() override { kernel_.host().settle(false); }

  void redirect(int descriptor, const std::string& path, Opening opening) override {
    constexpr u32 creates = abi::o_wronly | abi::o_creat;
    constexpr u32 flags[] = {abi::o_rdonly, creates | abi::o_trunc, creates | abi::o_append};
    sys::Task& task = any_thread();
    const sys::Target target =
        value_of(sys::resolve(task, sys::working_directory, host::guest_path(path), sys::Last::follow), path);
    const auto file = value_of(sys::open_target(task, target, flags[static_cast<int>(opening)], 0666), path);
    file->is_output = true;
    install(descriptor, file);
  }

  void duplicate(int descriptor, int original) override {
    install(descriptor, value_of(sys::any_file_of(any_thread(), {original}), std::to_string(original)));
  }

  std::string read_file(const std::string& path, u64 offset, std::size_t size) override {
    std::string bytes(size, '\0');
    sys::Buffer buffer({reinterpret_cast<u8*>(bytes.data()), size});
    value_of(value_of(open_regular(any_thread(), path), path)->read(any_thread(), buffer, offset), path);
    bytes.resize(static_cast<std::size_t>(buffer.done()));
    return bytes;
  }

  u64 file_size(const std::string& path) override {
    return value_of(value_of(open_regular(any_thread(), path), path)->status(), path).size;
  }

  std::string read_link(const std::string& path) override {
    sys::Task& task = any_thread();
    return value_of(
        sys::read_link(task, value_of(sys::resolve(task, sys::working_directory, path, sys::Last::keep), path)), path);
  }

 private:
  sys::Task& thread(int tid) {
    sys::Task* const task = kernel_.find_task(tid);
    if (!task) throw Error(Error::Kind::other, fmt::format("there is no thread {}", tid));
    return *task;
  }

  sys::Task& any_thread() {
    sys::Task* const task = kernel_.current_task();
    if (!task) throw Error(Error::Kind::other, "no program is running");
    return *task;
  }

  void install(int descriptor, std::shared_ptr<sys::File> file) {
    sys::Task& task = any_thread();
    if (static_cast<u64>(descriptor) >= sys::descriptor_limit(task))
      throw Error(Error::Kind::other, fmt::format("{}: {}", descriptor, describe(Errno::ebadf)));
    task.descriptors->exchange(descriptor, {std::move(file)});
  }

  sys::Kernel& kernel_;
};

}  // namespace

std::unique_ptr<Control> make_control(sys::Kernel& kernel) { return std::make_unique<KernelControl>(kernel); }

}  // namespace rex64::api
