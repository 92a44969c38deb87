#include "filter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "own_code.hpp"
#include "rex64/elf.hpp"

namespace rex64::trace {
namespace {

std::optional<u64> parse_number(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  text.remove_prefix(is_hex ? 2 : 0);
  u64 number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, is_hex ? 16 : 10);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// SYMBOL[+OFFSET][:SIZE], or ADDRESS[:SIZE].
struct Place {
  std::string symbol;
  std::optional<u64> offset;
  std::optional<u64> size;

  explicit Place(std::string_view text) {
    // C++ names have these signs too, but no number after them.
    const auto take_suffix = [&text](char sign) {
      const std::size_t at = text.rfind(sign);
      const auto number = at == std::string_view::npos ? std::nullopt : parse_number(text.substr(at + 1));
      if (number) text = text.substr(0, at);
      return number;
    };
    const std::string whole = printable(text);
    size = take_suffix(':');
    const bool is_number = !text.empty() && text[0] >= '0' && text[0] <= '9';
    offset = is_number ? parse_number(text) : take_suffix('+');
    symbol = is_number ? "" : text;
    const bool is_address = is_number && offset && text.find_first_of("xX") == 1;
    if ((symbol.empty() && !is_address) || size == u64{0}) {
      throw Error(Error::Kind::other, "'" + whole + "' is neither a symbol nor an address, such as main or 0x401000");
    }
  }
};

template <class T>
void add_new(std::vector<T>& all, const std::vector<T>& more) {
  for (const T& item : more) {
    if (std::ranges::find(all, item) == all.end()) all.push_back(item);
  }
}

std::vector<u64> starts_of(const std::vector<AddressRange>& ranges) {
  std::vector<u64> starts(ranges.size());
  std::ranges::transform(ranges, starts.begin(), &AddressRange::start);
  return starts;
}

bool is_thread_local(const std::string& name, const Names& names) {
  return std::ranges::any_of(names.modules(), [&](const Module& module) {
    return std::ranges::any_of(list_elf(module.file->contents()).symbols,
                               [&](const auto& symbol) { return symbol.type == "TLS" && symbol.name == name; });
  });
}

std::string complaint_about(const std::string& name, const Names& names) {
  if (is_thread_local(name, names))
    return fmt::format("'{}' is thread-local, so it has no one address; GDB can watch it", printable(name));
  const std::string start = fmt::format("{} has no symbol '{}'", file_name(names.program()), printable(name));
  const std::vector<std::string> near = names.suggest(name);
  if (!near.empty()) return fmt::format("{}; did you mean {}?", start, fmt::join(near, " or "));
  return names.is_stripped() ? start + "; it is stripped, so give an address such as 0x401000" : start;
}

}  // namespace

std::vector<u64> addresses_of(const std::string& text, const Names& names) {
  const Place place(text);
  std::vector<u64> addresses = place.symbol.empty() ? std::vector<u64>{0} : starts_of(names.find(place.symbol));
  if (addresses.empty()) throw Error(Error::Kind::other, complaint_about(place.symbol, names));
  for (u64& address : addresses) address += place.offset.value_or(0);
  return addresses;
}

bool Targets::is_own(u64 address) const {
  const auto range = std::ranges::upper_bound(own_code, address, {}, &AddressRange::end);
  return range != own_code.end() && range->contains(address);
}

bool Targets::is_watched(std::span<const MemoryAccess> accesses) const {
  return std::ranges::any_of(accesses, [this](const MemoryAccess& access) {
    return std::ranges::any_of(
        watched, [&](AddressRange range) { return range.overlaps({access.address, access.address + access.size}); });
  });
}

std::optional<u64> step_number(const std::string& text) {
  return text.find_first_not_of("0123456789") == std::string::npos ? parse_number(text) : std::nullopt;
}

Filter::Filter(const Settings& settings) : settings_(settings) {
  std::vector<std::string> places = settings.functions;
  places.insert(places.end(), settings.watches.begin(), settings.watches.end());
  for (const std::string& bound : {settings.from, settings.to}) {
    if (!bound.empty() && !step_number(bound)) places.push_back(bound);
  }
  for (const std::string& text : places) missing_.insert(Place(text).symbol);
  missing_.erase("");
}

std::vector<AddressRange> Filter::resolve(const std::string& text, Names& names, bool is_code) {
  if (text.empty() || step_number(text)) return {};
  const Place place(text);
  std::vector<AddressRange> ranges = place.symbol.empty() ? std::vector{AddressRange{}} : names.find(place.symbol);
  // Calls reach some functions only through their stubs, since the symbol itself is of the code that chooses one.
  if (is_code && !place.symbol.empty() && !place.offset) add_new(ranges, names.find(place.symbol + "@plt"));
  if (!ranges.empty()) missing_.erase(place.symbol);
  for (AddressRange& range : ranges) {
    const u64 size = place.size.value_or(place.offset ? 1 : std::max<u64>(range.end - range.start, 1));
    range.start += place.offset.value_or(0);
    range.end = range.start + std::min(size, ~range.start);
  }
  return ranges;
}

void Filter::update(Names& names) {
  constexpr std::size_t most_recent = 256;
  if (const auto known = recent_.find(names.version()); known != recent_.end()) {
    current_ = known->second;
    return;
  }
  current_ = {};
  for (const std::string& text : settings_.functions)
    add_new(current_.functions, starts_of(resolve(text, names, true)));
  for (const std::string& text : settings_.watches) add_new(current_.watched, resolve(text, names, false));
  current_.from = starts_of(resolve(settings_.from, names, true));
  current_.to = starts_of(resolve(settings_.to, names, true));
  if (settings_.hides_libc) current_.own_code = own_code(names);

  add_new(ever_.functions, current_.functions);
  add_new(ever_.watched, current_.watched);
  add_new(ever_.from, current_.from);
  add_new(ever_.to, current_.to);
  add_new(ever_.own_code, current_.own_code);
  if (recent_.size() == most_recent) recent_.clear();
  recent_[names.version()] = current_;
}

std::string Filter::complaint(const Names& names) const {
  return missing_.empty() ? "" : complaint_about(*missing_.begin(), names);
}

}  // namespace rex64::trace
