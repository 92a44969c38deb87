// Windows's paths and the guest's. The guest's "/" is the root of the working folder's drive, and "/d" is drive D.
#pragma once

#include <optional>
#include <string>

#include "host/windows/system.hpp"

namespace rex64::host {

// "D:\" for the name "d", if there is such a drive.
std::optional<std::wstring> drive_named(std::string_view name);

// "/d" for a path on drive D.
std::optional<std::string> drive_to_guest(std::wstring_view path);

// "C:\" or "\\server\share\", for a full path.
std::wstring root_of(std::wstring_view path);

// The guest's form of a path, which stays relative if it was. Nothing if it is on a share that no guest's path reaches.
std::optional<std::string> path_to_guest(std::wstring_view path);

// The full path that a user's path means. One that starts with a slash is taken to be in the guest's form.
Result<std::wstring> path_to_host(std::string_view path);

// The full path that an open file has now.
Result<std::wstring> path_of(HANDLE file);

// A full path as the NT calls take it.
std::wstring nt_path(std::wstring_view path);
// And back, from that or from the form that starts with "\\?\".
std::wstring plain_path(std::wstring_view path);

Result<std::wstring> temporary_folder();

}  // namespace rex64::host
