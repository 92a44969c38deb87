#include "api/history/log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "host/file_system.hpp"
#include "host/host.hpp"
#include "rex64/stop.hpp"

namespace rex64::history {
namespace {

constexpr u64 block_size = 64 << 10;

struct Header {
  u32 kind : 4;  // The index of the event's type.
  u32 payload_size : 28;
};
static_assert(std::variant_size_v<Event> <= 16);

template <std::size_t index = 0>
Event empty_event(std::size_t kind) {
  if constexpr (index + 1 < std::variant_size_v<Event>) {
    if (kind != index) return empty_event<index + 1>(kind);
  }
  return Event(std::in_place_index<index>);
}

template <class T>
std::span<u8> storage_of(T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<u8*>(&value), sizeof value};
}

}  // namespace

// A file without a name in the folder for temporary files. It has a Host of its own, so that no guest can sense it.
class ScratchFile {
 public:
  Result<> write(u64 offset, std::span<u8> bytes) {
    if (!file_) file_ = REX64_TRY(create());
    return transfer(&host::File::write, offset, bytes);
  }
  Result<> read(u64 offset, std::span<u8> bytes) { return transfer(&host::File::read, offset, bytes); }

 private:
  Result<std::unique_ptr<host::File>> create() {
    std::error_code error;
    const std::u8string path = std::filesystem::temp_directory_path(error).u8string();
    if (error) return Errno::enoent;
    host::FileSystem& files = host_->file_system();
    const auto folder = REX64_TRY(files.open_path({path.begin(), path.end()}, host::o_directory));
    u64 random = 0;
    host_->fill_random(storage_of(random));
    const std::string name = fmt::format("rex64-history-{:016x}", random);
    auto file = REX64_TRY(files.open({*folder, name}, host::o_rdwr | host::o_creat | host::o_excl, 0600));
    REX64_TRY(files.remove({*folder, name}, false));
    return file;
  }

  Result<> transfer(decltype(&host::File::read) call, u64 offset, std::span<u8> bytes) {
    while (!bytes.empty()) {
      const u64 size = REX64_TRY(((*file_).*call)({&bytes, 1}, offset));
      if (size == 0) return Errno::eio;
      bytes = bytes.subspan(size);
      offset += size;
    }
    return {};
  }

  std::unique_ptr<host::Host> host_ = host::make_native_host(host::Role::embedded);
  std::unique_ptr<host::File> file_;
};

Log::Log(u64 memory_limit, u64 disk_limit) : memory_limit_(memory_limit), disk_limit_(disk_limit) {
  tail_.reserve(memory_limit_);
}

Log::~Log() = default;

void Log::append(const Event& event, std::span<const u8> payload) {
  const auto fields = std::visit([](const auto& value) { return bytes_of(std::span(&value, 1)); }, event);
  Header header{static_cast<u32>(event.index()), static_cast<u32>(payload.size())};
  if (tail_.size() + sizeof header + fields.size() + payload.size() > memory_limit_) {
    spill(tail_.size() - std::min(tail_.size(), memory_limit_ / 4));
  }
  for (const std::span<const u8> part : {std::span<const u8>(storage_of(header)), fields, payload}) {
    tail_.insert(tail_.end(), part.begin(), part.end());
  }
}

void Log::spill(std::size_t size) {
  const u64 end = tail_start_ + size;
  start_ = std::max(start_, end - std::min(end, disk_limit_));
  for (u64 at = std::max(start_, tail_start_); at < end;) {
    const u64 piece = std::min(end - at, disk_limit_ - at % disk_limit_);
    if (!file_) file_ = std::make_unique<ScratchFile>();
    if (!file_->write(at % disk_limit_, std::span(tail_).subspan(at - tail_start_, piece))) start_ = at + piece;
    at += piece;
  }
  tail_.erase(tail_.begin(), tail_.begin() + static_cast<std::ptrdiff_t>(size));
  tail_start_ = end;
}

Log::Entry Log::entry_at(u64 position) {
  Header header{};
  read(position, storage_of(header));
  Event event = empty_event(header.kind);
  const std::span<u8> fields = std::visit([](auto& value) { return storage_of(value); }, event);
  read(position + sizeof header, fields);
  return {event, position, position + sizeof header + fields.size() + header.payload_size, header.payload_size};
}

void Log::read_payload(const Entry& entry, std::vector<u8>& payload) {
  payload.resize(entry.payload_size);
  read(entry.next - entry.payload_size, payload);
}

void Log::read(u64 position, std::span<u8> bytes) {
  while (!bytes.empty()) {
    const std::span<const u8> ready = bytes_from(position);
    const std::size_t size = std::min(ready.size(), bytes.size());
    std::copy_n(ready.data(), size, bytes.data());
    bytes = bytes.subspan(size);
    position += size;
  }
}

// At least one.
std::span<const u8> Log::bytes_from(u64 position) {
  if (position >= tail_start_) return std::span(tail_).subspan(position - tail_start_);
  if (position - block_start_ >= block_.size()) {
    block_start_ = position;
    block_.resize(std::min({block_size, tail_start_ - position, disk_limit_ - position % disk_limit_}));
    if (const Result<> result = file_->read(position % disk_limit_, block_); !result) {
      block_.clear();
      throw Error(Error::Kind::other, fmt::format("cannot read the history's file: {}", describe(result.error())));
    }
  }
  return std::span(block_).subspan(position - block_start_);
}

}  // namespace rex64::history
