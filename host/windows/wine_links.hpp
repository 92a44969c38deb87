// Wine follows the Unix system's symbolic links whatever it is asked, so one could lead out of --root, and removing one
// would remove its target. Only the path of the file that was opened gives such a link away.
#pragma once

#include "host/windows/nt_file.hpp"

namespace rex64::host {

bool runs_under_wine();

// If opening `name` led to `file` through a link, a target for the guest that leads from the directory to that file.
Result<std::optional<std::string>> link_followed(nt::Name name, HANDLE file);

}  // namespace rex64::host
