// Packs and unpacks the records that the NT calls take.
#include "host/windows/nt_file.hpp"

#include <winioctl.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "host/windows/paths.hpp"
#include "host/windows/text.hpp"

// MinGW's headers for programs lack these two.
using NtTransfer = NTSTATUS NTAPI(HANDLE file, HANDLE event, void* routine, void* context, IO_STATUS_BLOCK* io,
                                  void* bytes, ULONG size, LARGE_INTEGER* offset, ULONG* key);
extern "C" NtTransfer NtReadFile, NtWriteFile;  // NOLINT(readability-identifier-naming)

namespace rex64::host::nt {
namespace {

// Newer than MinGW's headers.
constexpr int disposition_information_ex = 64, rename_information_ex = 65;
constexpr DWORD rename_ignoring_read_only = 0x40, do_not_reparse = 0x1000;

constexpr u64 ntfs_magic = 0x5346544e;

// Given an offset, ReadFile and WriteFile ask for a notice of completion, which under Wine costs far more than the
// rest.
Result<u64> transfer_at(NtTransfer& call, HANDLE file, std::string_view bytes, u64 offset) {
  constexpr auto at_end_of_file = NTSTATUS(0xc000'0011);
  LARGE_INTEGER place{.QuadPart = i64(offset)};
  IO_STATUS_BLOCK io{};
  NTSTATUS status =
      call(file, nullptr, nullptr, nullptr, &io, const_cast<char*>(bytes.data()), ULONG(bytes.size()), &place, nullptr);
  if (status == NTSTATUS(STATUS_PENDING)) {  // An inherited handle may be asynchronous.
    WaitForSingleObject(file, INFINITE);
    status = io.Status;
  }
  if (status == at_end_of_file) return 0;
  REX64_TRY(checked_status(status));
  return io.Information;
}

Result<> give_name(HANDLE file, Name to, int kind, DWORD flags) {
  const std::size_t name_size = to.name.size() * sizeof(wchar_t);
  std::vector<u8> record(sizeof(FILE_RENAME_INFO) + name_size);
  auto* const header = reinterpret_cast<FILE_RENAME_INFO*>(record.data());
  header->Flags = flags;
  header->RootDirectory = to.directory;
  header->FileNameLength = DWORD(name_size);
  std::memcpy(&record[offsetof(FILE_RENAME_INFO, FileName)], to.name.data(), name_size);
  IO_STATUS_BLOCK io{};
  return checked_status(NtSetInformationFile(file, &io, header, ULONG(record.size()), FILE_INFORMATION_CLASS(kind)));
}

// The answer's fixed part. A name that follows it is cut off.
template <class Information>
Result<Information> query_volume(HANDLE file, FS_INFORMATION_CLASS kind) {
  IO_STATUS_BLOCK io{};
  Information information{};
  const NTSTATUS status = NtQueryVolumeInformationFile(file, &io, &information, sizeof information, kind);
  if (RtlNtStatusToDosError(status) != ERROR_MORE_DATA) REX64_TRY(checked_status(status));
  return information;
}

// Links, FIFOs and sockets cannot be told from other files without opening them.
u32 type_in_listing(DWORD attributes) {
  if (attributes & (FILE_ATTRIBUTE_REPARSE_POINT | FILE_ATTRIBUTE_SYSTEM)) return 0;
  return attributes & FILE_ATTRIBUTE_DIRECTORY ? s_ifdir : s_ifreg;
}

}  // namespace

Result<Opened> open(Name name, const Opening& opening) {
  if (name.name.size() > UNICODE_STRING_MAX_CHARS) return Errno::enametoolong;
  const auto size = USHORT(name.name.size() * sizeof(wchar_t));
  UNICODE_STRING text{size, size, const_cast<wchar_t*>(name.name.data())};
  OBJECT_ATTRIBUTES object{};
  InitializeObjectAttributes(&object, &text, OBJ_CASE_INSENSITIVE | (opening.refuses_links ? do_not_reparse : 0),
                             name.directory, nullptr);
  IO_STATUS_BLOCK io{};
  HANDLE handle = nullptr;
  REX64_TRY(
      checked_status(NtCreateFile(&handle, opening.access | FILE_READ_ATTRIBUTES | SYNCHRONIZE, &object, &io, nullptr,
                                  opening.attributes, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                  opening.disposition, opening.options | FILE_SYNCHRONOUS_IO_NONALERT, nullptr, 0)));
  return Opened{Handle(handle), io.Information == FILE_CREATED};
}

Result<u64> read(HANDLE file, std::span<char> bytes, std::optional<u64> offset) {
  if (offset) return transfer_at(NtReadFile, file, {bytes.data(), bytes.size()}, *offset);
  DWORD size = 0;
  if (ReadFile(file, bytes.data(), DWORD(bytes.size()), &size, nullptr)) return size;
  const DWORD error = GetLastError();
  if (error == ERROR_HANDLE_EOF || error == ERROR_BROKEN_PIPE || error == ERROR_MORE_DATA) return size;
  return from_windows_error(error);
}

Result<u64> write(HANDLE file, std::string_view bytes, std::optional<u64> offset) {
  if (offset) return transfer_at(NtWriteFile, file, bytes, *offset);
  DWORD size = 0;
  REX64_TRY(checked(WriteFile(file, bytes.data(), DWORD(bytes.size()), &size, nullptr)));
  return size;
}

Result<u64> size_of(HANDLE file) {
  return REX64_TRY(query<FILE_STANDARD_INFORMATION>(file, FileStandardInformation)).EndOfFile.QuadPart;
}

// Some network and cloud drives do not number their files.
Result<u64> index_of(HANDLE file) {
  const i64 index = query<i64>(file, FileInternalInformation).value_or(0);
  return index != 0 && index != -1 ? u64(index) : std::hash<std::wstring>{}(REX64_TRY(path_of(file)));
}

Result<u64> volume_of(HANDLE file) {
  return REX64_TRY(query_volume<FILE_FS_VOLUME_INFORMATION>(file, FileFsVolumeInformation)).VolumeSerialNumber;
}

Result<VolumeStatus> volume_status(HANDLE file) {
  const auto space = REX64_TRY(query_volume<FILE_FS_FULL_SIZE_INFORMATION>(file, FileFsFullSizeInformation));
  return VolumeStatus{.type = ntfs_magic,
                      .block_size = u64{space.SectorsPerAllocationUnit} * space.BytesPerSector,
                      .blocks = u64(space.TotalAllocationUnits.QuadPart),
                      .free_blocks = u64(space.ActualAvailableAllocationUnits.QuadPart),
                      .available_blocks = u64(space.CallerAvailableAllocationUnits.QuadPart),
                      .id = volume_of(file).value_or(0)};
}

Result<std::vector<DirectoryEntry>> list(HANDLE directory) {
  std::vector<DirectoryEntry> entries;
  std::vector<u8> records(64 << 10);
  for (auto kind = FileIdBothDirectoryRestartInfo;
       GetFileInformationByHandleEx(directory, kind, records.data(), DWORD(records.size()));
       kind = FileIdBothDirectoryInfo) {
    for (std::size_t next = 0, step = 1; step != 0; next += step) {
      const auto& record = *reinterpret_cast<const FILE_ID_BOTH_DIR_INFO*>(&records[next]);
      entries.push_back({name_to_guest({record.FileName, record.FileNameLength / sizeof(wchar_t)}),
                         u64(record.FileId.QuadPart), type_in_listing(record.FileAttributes)});
      step = record.NextEntryOffset;
    }
  }
  if (GetLastError() != ERROR_NO_MORE_FILES && GetLastError() != ERROR_FILE_NOT_FOUND) return last_error();
  return entries;
}

Result<> set_read_only(HANDLE file, bool is_read_only) {
  const ULONG attributes = REX64_TRY(query<FILE_BASIC_INFORMATION>(file, FileBasicInformation)).FileAttributes;
  if (bool(attributes & FILE_ATTRIBUTE_READONLY) == is_read_only) return {};
  FILE_BASIC_INFORMATION change{};  // A field of zero stays as it is.
  change.FileAttributes = (attributes ^ FILE_ATTRIBUTE_READONLY) | FILE_ATTRIBUTE_NORMAL;
  return set(file, FileBasicInformation, change);
}

Result<> rename(HANDLE file, Name to, Replacing replacing) {
  if (replacing != Replacing::any_file)
    return give_name(file, to, FileRenameInformation, replacing != Replacing::nothing);
  return give_name(file, to, rename_information_ex,
                   FILE_RENAME_FLAG_REPLACE_IF_EXISTS | FILE_RENAME_FLAG_POSIX_SEMANTICS | rename_ignoring_read_only);
}

Result<> link(HANDLE file, Name to) { return give_name(file, to, FileLinkInformation, 0); }

Result<> unlink(HANDLE file) {
  int kind = disposition_information_ex;
  return set(file, FILE_INFORMATION_CLASS(kind),
             DWORD{FILE_DISPOSITION_FLAG_DELETE | FILE_DISPOSITION_FLAG_POSIX_SEMANTICS |
                   FILE_DISPOSITION_FLAG_IGNORE_READONLY_ATTRIBUTE});
}

Result<ReparsePoint> reparse_point(HANDLE file) {
  struct {
    ULONG tag;
    USHORT size;
    USHORT reserved;
    char data[MAXIMUM_REPARSE_DATA_BUFFER_SIZE];
  } record;
  DWORD size = 0;
  REX64_TRY(
      checked(DeviceIoControl(file, FSCTL_GET_REPARSE_POINT, nullptr, 0, &record, sizeof record, &size, nullptr)));
  return ReparsePoint{record.tag, {record.data, std::min<std::size_t>(record.size, sizeof record.data)}};
}

FileTime to_file_time(LARGE_INTEGER ticks) {
  return {ticks.QuadPart / ticks_per_second - seconds_before_1970,
          ticks.QuadPart % ticks_per_second * nanoseconds_per_tick};
}

LARGE_INTEGER to_ticks(FileTime time) {
  const i128 exact =
      (i128{time.seconds} + seconds_before_1970) * ticks_per_second + time.nanoseconds / nanoseconds_per_tick;
  LARGE_INTEGER ticks{};
  ticks.QuadPart = i64(std::clamp<i128>(exact, 1, std::numeric_limits<i64>::max()));  // Below 1 are not times.
  return ticks;
}

}  // namespace rex64::host::nt
