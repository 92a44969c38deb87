// The NT calls for files. Unlike Win32's, they take a name within an open directory, and leave that name as it is.
#pragma once

#include <string_view>

#include "host/file.hpp"
#include "host/windows/system.hpp"

namespace rex64::host::nt {

// With no name it means `directory` itself, which can then be any file. With no directory it is a full NT path.
struct Name {
  HANDLE directory;
  std::wstring_view name;
};

struct Opening {
  ACCESS_MASK access = 0;  // Beside the right to read attributes.
  ULONG disposition = FILE_OPEN;
  ULONG options = 0;
  ULONG attributes = FILE_ATTRIBUTE_NORMAL;
  bool refuses_links = false;  // Fails if a reparse point lies on the way.
};

struct Opened {
  Handle handle;
  bool is_new = false;
};

// Others may read, write, rename and remove the file meanwhile.
Result<Opened> open(Name name, const Opening& opening);

template <class Information>
Result<Information> query(HANDLE file, FILE_INFORMATION_CLASS kind) {
  IO_STATUS_BLOCK io{};
  Information information{};
  REX64_TRY(checked_status(NtQueryInformationFile(file, &io, &information, sizeof information, kind)));
  return information;
}

Result<> set(HANDLE file, FILE_INFORMATION_CLASS kind, auto information) {
  IO_STATUS_BLOCK io{};
  return checked_status(NtSetInformationFile(file, &io, &information, sizeof information, kind));
}

// Without an offset these use the handle's own. With one, they move it.
constexpr u64 end_of_file = ~u64{0};
Result<u64> read(HANDLE file, std::span<char> bytes, std::optional<u64> offset);
Result<u64> write(HANDLE file, std::string_view bytes, std::optional<u64> offset);

Result<u64> size_of(HANDLE file);
Result<u64> index_of(HANDLE file);
Result<u64> volume_of(HANDLE file);
Result<VolumeStatus> volume_status(HANDLE file);
Result<std::vector<DirectoryEntry>> list(HANDLE directory);
Result<> set_read_only(HANDLE file, bool is_read_only);

enum class Replacing : u8 { nothing, unused_file, any_file };  // Only NTFS, since Windows 10, replaces an open file.
Result<> rename(HANDLE file, Name to, Replacing replacing);
Result<> link(HANDLE file, Name to);
// The name goes at once, even if the file is open. Only NTFS, since Windows 10, does this.
Result<> unlink(HANDLE file);

struct ReparsePoint {
  ULONG tag = 0;
  std::string data;
};
Result<ReparsePoint> reparse_point(HANDLE file);

FileTime to_file_time(LARGE_INTEGER ticks);
LARGE_INTEGER to_ticks(FileTime time);

}  // namespace rex64::host::nt
