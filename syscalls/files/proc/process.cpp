// The directory /proc/PID.
#include <fmt/core.h>

#include "syscalls/files/layer.hpp"
#include "syscalls/files/proc/nodes.hpp"
#include "syscalls/files/proc/process_text.hpp"

namespace rex64::sys {
namespace {

using Names = std::span<const std::string_view>;

// The guest's memory, as a debugger sees it. It ends with the address space that it was opened on.
class MemoryFile final : public File {
 public:
  MemoryFile(Kernel& kernel, const NodeOpening& opening, std::weak_ptr<Memory> memory)
      : File(kernel, opening.flags, opening.status, opening.path), memory_(std::move(memory)) {}

  Result<> read(Task&, Buffer& buffer, Offset offset) override { return transfer(buffer, offset, emu::Access::read); }
  Result<> write(Task&, Buffer& buffer, Offset offset) override { return transfer(buffer, offset, emu::Access::write); }

  bool is_seekable() const override { return true; }
  Result<u64> seek(i64 offset, u32 whence) override {
    if (whence > abi::seek_cur) return Errno::einval;
    return position_ = u64(offset) + (whence == abi::seek_cur ? position_ : 0);
  }

 private:
  // Bytes pass through a page of ours, since either side's access may change the other's pages.
  Result<> transfer(Buffer& buffer, Offset offset, emu::Access access) {
    u64& address = offset ? *offset : position_;
    const auto memory = memory_.lock();
    std::array<u8, emu::page_size> page;
    while (memory && buffer.remaining() > 0) {
      const auto bytes =
          std::span(page).first(std::min(buffer.remaining(), emu::page_size - emu::page_offset(address)));
      if (!memory->space->translate(address, access, emu::Rights::debugger)) return Errno::eio;
      if (access == emu::Access::write) {
        REX64_TRY(buffer.take(bytes));
        address += memory->space->write(address, bytes, emu::Rights::debugger);
      } else {
        address += memory->space->read(address, bytes, emu::Rights::debugger);
        REX64_TRY(buffer.put(bytes));
      }
    }
    return {};
  }

  std::weak_ptr<Memory> memory_;
  u64 position_ = 0;
};

std::optional<Subject> find_subject(Kernel& kernel, Pid id, bool is_thread) {
  if (Task* const thread = kernel.find_task(id); thread && thread->process.threads.contains(id)) {
    return Subject{thread->process, thread, is_thread || id != thread->process.pid};
  }
  Process* const process = kernel.find_process(id);
  if (!process) return std::nullopt;
  return Subject{*process, process->is_zombie() ? nullptr : kernel.find_task(*process->threads.begin()), false};
}

// Takes "PID" or "PID/task/TID" off the front.
std::optional<Subject> take_subject(Kernel& kernel, Names& names) {
  const auto process = find_subject(kernel, *parse_number(names[0]), false);
  const bool names_thread = process && names.size() >= 3 && names[1] == "task";
  if (!names_thread) {
    names = names.subspan(1);
    return process;
  }
  const auto thread = find_subject(kernel, parse_number(names[2]).value_or(0), true);
  names = names.subspan(3);
  return thread && &thread->process == &process->process ? thread : std::nullopt;
}

Result<> set_name(Task& writer, Pid id, std::string_view text) {
  constexpr std::size_t longest_name = 15;
  Task* const thread = writer.kernel.find_task(id);
  if (!thread || &thread->process != &writer.process) return Errno::einval;
  thread->name = text.substr(0, std::min(text.find('\0'), longest_name));
  if (id == thread->process.pid) thread->process.name = thread->name;
  return {};
}

Node process_text_node(const ProcessText& text, const Subject& subject) {
  const Pid id = subject.id();
  const auto source = [&text, id, is_thread = subject.is_thread](Task& reader) -> Result<std::string> {
    const auto current = find_subject(reader.kernel, id, is_thread);
    if (!current) return Errno::esrch;
    return text.make(reader, *current);
  };
  const TextSink rename = [id](Task& writer, std::string_view name) { return set_name(writer, id, name); };
  return text_node(source, text.permissions, text.name == "comm" ? rename : nullptr);
}

Node link_to(Task& task, const std::shared_ptr<File>& file) {
  if (file->directory() && !file->is_foreign) {
    return link_node(current_path(task, *file->directory()).value_or(file->name() + " (deleted)"), file);
  }
  const bool is_deleted = file->host_file() && file->name().starts_with('/') && !file->name().ends_with(" (deleted)") &&
                          file->status().value_or(host::FileStatus{}).links == 0;
  return link_node(is_deleted ? file->name() + " (deleted)" : file->name(), file);
}

std::optional<Node> descriptor_node(Task& task, Task& thread, std::string_view directory, std::string_view name) {
  const auto* const slot = thread.descriptors->find(parse_number(name).value_or(-1));
  if (!slot) return std::nullopt;
  if (directory == "fd") return link_to(task, slot->file);
  if (directory != "fdinfo") return std::nullopt;
  const std::string text =
      fmt::format("pos:\t{}\nflags:\t0{:o}\nmnt_id:\t1\nino:\t{}\n", slot->file->seek(0, abi::seek_cur).value_or(0),
                  slot->file->flags() | (slot->closes_on_exec ? abi::o_cloexec : 0), slot->file->id().inode);
  return text_node([text](Task&) { return Result<std::string>(text); });
}

// What only a living process has, and only its own user may see.
std::optional<Node> private_node(Task& task, Task& thread, Names names) {
  const bool is_same_user = task.credentials->user.effective == thread.credentials->user.effective;
  if (!is_same_user && !task.credentials->is_privileged()) return std::nullopt;
  if (names.size() == 2) return descriptor_node(task, thread, names[0], names[1]);
  if (names.size() != 1) return std::nullopt;
  if (names[0] == "exe" && thread.memory->executable) return link_to(task, thread.memory->executable->file());
  if (names[0] == "root") return link_node("/");
  if (names[0] == "cwd") {
    return link_node(current_path(task, thread.fs->working).value_or(thread.fs->working.path + " (deleted)"));
  }
  if (names[0] != "mem") return std::nullopt;
  return Node{
      .status = {.mode = abi::s_ifreg | 0600},
      .open = [memory = thread.memory](Task& opener, const NodeOpening& opening) -> Result<std::shared_ptr<File>> {
        return std::make_shared<MemoryFile>(opener.kernel, opening, memory);
      }};
}

std::optional<Node> node_of(Task& task, const Subject& subject, Names names) {
  if (names.empty()) return directory_node();
  if (names.size() == 1) {
    if (names[0] == "fd" || names[0] == "fdinfo" || names[0] == "net") return directory_node();
    if (names[0] == "task" && !subject.is_thread) {
      Node threads = directory_node();
      threads.status.links = u32(subject.process.threads.size()) + 2;  // Programs count their threads by this.
      return threads;
    }
    for (const ProcessText& text : process_texts()) {
      if (text.name == names[0]) return process_text_node(text, subject);
    }
  }
  return subject.thread ? private_node(task, *subject.thread, names) : std::nullopt;
}

}  // namespace

std::optional<Node> find_process_node(Task& task, Names names) {
  const auto subject = take_subject(task.kernel, names);
  auto node = subject ? node_of(task, *subject, names) : std::nullopt;
  if (node) {
    node->status.user = subject->process.credentials->user.effective;
    node->status.group = subject->process.credentials->group.effective;
  }
  return node;
}

std::vector<std::string> list_process_nodes(Task& task, Names names) {
  std::vector<std::string> found;
  const auto subject = take_subject(task.kernel, names);
  if (!subject) return found;
  if (names.empty()) {
    found = {"cwd", "exe", "fd", "fdinfo", "mem", "net", "root", "task"};
    for (const ProcessText& text : process_texts()) found.emplace_back(text.name);
  } else if (names[0] == "task") {
    for (const Pid thread : subject->process.threads) found.push_back(std::to_string(thread));
  } else if (names[0] != "net" && subject->thread) {
    DescriptorTable& descriptors = *subject->thread->descriptors;
    for (i32 number = 0; number < descriptors.end(); ++number) {
      if (descriptors.find(number)) found.push_back(std::to_string(number));
    }
  }
  return found;
}

}  // namespace rex64::sys
