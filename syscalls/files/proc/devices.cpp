// /dev.
#include "syscalls/files/proc/nodes.hpp"
#include "syscalls/files/terminal/terminal.hpp"
#include "syscalls/kernel.hpp"

namespace rex64::sys {
namespace {

// The values are the minor numbers.
enum class Source : u8 { null = 3, zero = 5, full = 7, random = 8, urandom = 9 };

class MemoryDevice final : public File {
 public:
  MemoryDevice(Kernel& kernel, const NodeOpening& opening, Source source)
      : File(kernel, opening.flags, opening.status, opening.path), source_(source) {}

  Result<> read(Task&, Buffer& buffer, Offset) override {
    static constexpr std::array<u8, emu::page_size> zeroes{};
    while (source_ != Source::null && buffer.remaining() > 0) {
      REX64_TRY(source_ == Source::zero || source_ == Source::full ? buffer.put(zeroes) : put_random(buffer));
    }
    return {};
  }

  Result<> write(Task&, Buffer& buffer, Offset) override {
    if (source_ == Source::full) return Errno::enospc;
    buffer.advance(buffer.remaining());
    return {};
  }

  bool supports_epoll() const override { return source_ == Source::random; }
  bool is_seekable() const override { return true; }
  Result<u64> seek(i64, u32) override { return 0; }

  Result<MappedFile> map(bool, emu::Protection) override {
    if (source_ != Source::zero) return Errno::enodev;
    return MappedFile{nullptr, name(), is_writable()};
  }

  Result<std::shared_ptr<File>> reopen(Task&, u32 flags) override {
    return std::make_shared<MemoryDevice>(kernel_, NodeOpening{flags, own_status(), name()}, source_);
  }

 private:
  Result<> put_random(Buffer& buffer) const {
    std::array<u8, emu::page_size> page;
    const auto bytes = std::span(page).first(std::min(buffer.remaining(), emu::page_size));
    kernel_.host().fill_random(bytes);
    return buffer.put(bytes);
  }

  Source source_;
};

Node character_device(u32 major, u32 minor, decltype(Node::open) open) {
  return {.status = {.mode = abi::s_ifchr | 0666, .special_device = abi::device_number(major, minor)},
          .open = std::move(open)};
}

template <Source source>
Node memory_device(Task& /*task*/) {
  return character_device(1, u32(source), [](Task& task, const NodeOpening& opening) -> Result<std::shared_ptr<File>> {
    return std::make_shared<MemoryDevice>(task.kernel, opening, source);
  });
}

Node pty_multiplexer(Task& /*task*/) { return character_device(5, 2, open_pty_master); }

constexpr NodeRow device_nodes[] = {
    {"/dev/fd", [](Task&) { return link_node("/proc/self/fd"); }},
    {"/dev/full", memory_device<Source::full>},
    {"/dev/null", memory_device<Source::null>},
    {"/dev/ptmx", pty_multiplexer},
    {"/dev/pts/ptmx", pty_multiplexer},
    {"/dev/random", memory_device<Source::random>},
    {"/dev/stderr", [](Task&) { return link_node("/proc/self/fd/2"); }},
    {"/dev/stdin", [](Task&) { return link_node("/proc/self/fd/0"); }},
    {"/dev/stdout", [](Task&) { return link_node("/proc/self/fd/1"); }},
    {"/dev/tty", [](Task&) { return character_device(5, 0, open_controlling_terminal); }},
    {"/dev/urandom", memory_device<Source::urandom>},
    {"/dev/zero", memory_device<Source::zero>},
};

}  // namespace

std::span<const NodeRow> device_rows() { return device_nodes; }

}  // namespace rex64::sys
