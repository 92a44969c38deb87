// Searches the record, from a moment backwards, for whatever wrote some bytes.
#pragma once

#include "api/history/replica.hpp"

namespace rex64::history {

// The bytes are those of thread `tid` in the snapshot. It leaves the replica anywhere.
std::optional<Writer> find_last_writer(Archive& archive, Replica& replica, const Snapshot& from, i32 tid,
                                       AddressRange bytes);

}  // namespace rex64::history
