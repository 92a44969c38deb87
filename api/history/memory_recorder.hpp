// Logs what anything but the processor does to the guest's memory.
#pragma once

#include <set>

#include "api/history/archive.hpp"
#include "api/history/file_shadows.hpp"

namespace rex64::history {

class MemoryRecorder final : emu::MemoryJournal {
 public:
  // Who is writing now: the thread, and its instruction.
  using Culprit = std::function<Moment()>;

  struct Space {
    SpaceId id = 0;
    std::shared_ptr<const Image> image{};
  };
  struct Write {
    const emu::AddressSpace* space;
    SystemWrite write;
  };

  MemoryRecorder(emu::PhysicalMemory& memory, Archive& archive, Culprit culprit);
  MemoryRecorder(const MemoryRecorder&) = delete;
  MemoryRecorder& operator=(const MemoryRecorder&) = delete;
  ~MemoryRecorder() override;

  Space& find(const emu::AddressSpace& space);
  // For a space that is older than the record. Only a snapshot will hold its contents.
  void adopt(const emu::AddressSpace& space);

  // A replay's processor touches pages for itself.
  void set_processor_running(bool is_running) { is_processor_running_ = is_running; }
  // Logs the changes whose outcome had to be waited for, and brings shared files up to date.
  void flush();
  // Lets in what other processes have written to shared files.
  void look_at_files(std::size_t most_pages);
  // Those that have been logged since the last call.
  std::vector<Write> take_writes() { return std::exchange(logged_writes_, {}); }

  void add_to(Snapshot& snapshot);

 private:
  struct Object {
    ObjectId id;
    std::set<u64> pages;  // Those that are in the record.
  };

  void on_change(const emu::AddressSpace& space, const emu::SpaceChange& change) override;
  void on_unwritten(u64 size) override;
  void on_object_page(const emu::Region& region, u64 offset, emu::Frame& frame) override;
  void on_object_change(const emu::MemoryObject& object, emu::Range offsets) override;
  void on_object_resized(const emu::MemoryObject& object) override;
  void on_object_end(const emu::MemoryObject& object) override;
  void on_guarded_write(emu::Frame& frame) override;

  void note_touch(const event::SpaceChanged& touch);
  void note_write(const emu::AddressSpace& space, emu::Range range);
  ObjectId name_object(const emu::Region& region);
  void log_region(SpaceId space, const emu::Region& region, emu::Range range, bool keeps_pages);
  // Returns false if the page is in the record already.
  bool take_in(const emu::MemoryObject& object, u64 offset, emu::Frame& frame);
  void log_write(const Write& write);
  void let_go(const emu::MemoryObject& object, u64 offset);
  void flush_tlb();

  emu::PhysicalMemory& memory_;
  Archive& archive_;
  Culprit culprit_;
  std::unordered_map<const emu::AddressSpace*, Space> spaces_;
  std::unordered_map<const emu::MemoryObject*, Object> objects_;
  SpaceId spaces_seen_ = 0;
  u32 objects_seen_ = 0;
  FileShadows shadows_;
  bool is_processor_running_ = false;

  // What flush() will log. A touch follows the pages that it brings in, and a write or change follows its bytes.
  std::vector<event::SpaceChanged> touches_;
  std::vector<Write> writes_;
  std::vector<FileShadows::Owner> changing_pages_;

  std::vector<Write> logged_writes_;
  std::vector<u8> bytes_;
};

}  // namespace rex64::history
