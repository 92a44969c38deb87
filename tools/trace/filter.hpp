// Turns the places that filters name into addresses, for each program that runs.
#pragma once

#include <map>
#include <set>

#include "names.hpp"
#include "trace.hpp"

namespace rex64::trace {

// The addresses in one program with its libraries.
struct Targets {
  std::vector<u64> functions;
  std::vector<u64> from;
  std::vector<u64> to;
  std::vector<AddressRange> watched;
  std::vector<AddressRange> own_code;  // Sorted. With --no-libc.

  bool is_own(u64 address) const;
  bool is_watched(std::span<const MemoryAccess> accesses) const;
};

// Throws Error when the place names nothing.
std::vector<u64> addresses_of(const std::string& text, const Names& names);

// The number that --from or --to gives, unless it gives a place.
std::optional<u64> step_number(const std::string& text);

class Filter {
 public:
  // Throws Error for a place that is not well formed.
  explicit Filter(const Settings& settings);

  // Call this when the names have changed.
  void update(Names& names);
  const Targets& current() const { return current_; }
  const Targets& ever() const { return ever_; }  // Of all programs so far, since an Interest covers them all.

  // Says which name no program has had so far, with suggestions. Empty when all have been found.
  std::string complaint(const Names& names) const;

 private:
  std::vector<AddressRange> resolve(const std::string& text, Names& names, bool is_code);

  const Settings& settings_;
  std::set<std::string> missing_;
  Targets current_;
  Targets ever_;
  std::map<u64, Targets> recent_;  // By the version of the names, since processes take turns often.
};

}  // namespace rex64::trace
