// DWARF 5, sections 2 to 5 and 7.5: the tree of entries in .debug_info.
#include "api/debug_info/dwarf.hpp"

namespace rex64::api::dwarf {
namespace {

namespace attribute {
constexpr u64 location = 0x02, name = 0x03, byte_size = 0x0b, bit_size = 0x0d, stmt_list = 0x10, low_pc = 0x11,
              language = 0x13, comp_dir = 0x1b, upper_bound = 0x2f, abstract_origin = 0x31, artificial = 0x34,
              calling_convention = 0x36, count = 0x37, data_member_location = 0x38, declaration = 0x3c, encoding = 0x3e,
              frame_base = 0x40, specification = 0x47, type = 0x49, data_bit_offset = 0x6b, str_offsets_base = 0x72,
              addr_base = 0x73, deleted = 0x8a, defaulted = 0x8b;
}
namespace op {
constexpr u8 rbp = 0x56, from_frame_base = 0x91, cfa = 0x9c;
}

constexpr u64 form_implicit_const = 0x21;
constexpr std::size_t most_attributes = 64;
constexpr std::size_t most_parameters = 64;
constexpr std::size_t most_variables = 1024;

// Those whose functions follow the psABI: the versions of C and C++.
bool is_c_or_cpp(u64 language) {
  constexpr u64 languages[] = {0x01, 0x02, 0x04, 0x0c, 0x19, 0x1a, 0x1d, 0x21, 0x2a, 0x2b, 0x2c};
  return std::ranges::count(languages, language) > 0;
}

}  // namespace

Info::Info(const Sections& sections) : sections_(sections) {
  unless_damaged([this] {
    for (Reader reader(sections_.info); !reader.is_done();) read_unit(reader);
  });
}

void Info::read_unit(Reader& reader) {
  Encoding encoding = read_unit_start(reader);
  Reader header = reader;
  reader.skip(encoding.end - reader.offset());
  if (encoding.version >= 5) {
    constexpr u8 compile_unit = 1;
    if (header.read<u8>() != compile_unit) return;
    encoding.address_size = header.read<u8>();
  }
  const Abbreviations& abbreviations = abbreviations_at(header.number(encoding.offset_size));
  if (encoding.version < 5) encoding.address_size = header.read<u8>();

  Unit& unit = units_[encoding.end] = {encoding, &abbreviations, header.offset()};
  const Entry root = entry_at(unit.first_entry);
  unit.language = root.language.number;
  unit.encoding.str_offsets_base = root.str_offsets_base.number;
  unit.encoding.addr_base = root.addr_base.number;
  if (root.stmt_list) folders_[root.stmt_list.number] = root.comp_dir.string(sections_, unit.encoding);
}

const Info::Abbreviations& Info::abbreviations_at(u64 offset) {
  const auto [place, is_new] = abbreviations_.try_emplace(offset);
  if (!is_new) return place->second;
  Reader reader(sections_.abbrev, offset);
  while (const u64 code = reader.leb128()) {
    Abbreviation& abbreviation = place->second[code] = {reader.leb128(), reader.read<u8>() != 0, {}};
    while (true) {
      const u64 name = reader.leb128();
      const u64 form = reader.leb128();
      if (name == 0 && form == 0) break;
      if (abbreviation.attributes.size() == most_attributes) throw Damaged{};
      abbreviation.attributes.push_back({name, form, form == form_implicit_const ? reader.leb128(true) : 0});
    }
  }
  // Tables that overlap could take time and memory out of all proportion.
  abbreviation_bytes_ += reader.offset() - offset;
  if (abbreviation_bytes_ > sections_.abbrev.size()) throw Damaged{};
  return place->second;
}

Info::Entry Info::entry_at(u64 offset) const {
  static constexpr std::pair<u64, Value Entry::*> fields[] = {
      {attribute::name, &Entry::name},
      {attribute::type, &Entry::type},
      {attribute::abstract_origin, &Entry::origin},
      {attribute::specification, &Entry::origin},
      {attribute::low_pc, &Entry::low_pc},
      {attribute::byte_size, &Entry::byte_size},
      {attribute::encoding, &Entry::encoding},
      {attribute::location, &Entry::location},
      {attribute::frame_base, &Entry::frame_base},
      {attribute::language, &Entry::language},
      {attribute::stmt_list, &Entry::stmt_list},
      {attribute::comp_dir, &Entry::comp_dir},
      {attribute::str_offsets_base, &Entry::str_offsets_base},
      {attribute::addr_base, &Entry::addr_base},
      {attribute::data_member_location, &Entry::member_offset},
      {attribute::data_bit_offset, &Entry::bit_offset},
      {attribute::bit_size, &Entry::bit_size},
      {attribute::upper_bound, &Entry::upper_bound},
      {attribute::count, &Entry::count},
      {attribute::calling_convention, &Entry::calling_convention},
      {attribute::defaulted, &Entry::defaulted},
      {attribute::declaration, &Entry::is_declaration},
      {attribute::artificial, &Entry::is_artificial},
      {attribute::deleted, &Entry::is_deleted}};

  const auto unit = units_.upper_bound(offset);
  if (unit == units_.end()) throw Damaged{};
  Reader reader(sections_.info.first(unit->first), offset);
  Entry entry{.unit = &unit->second};
  if (const u64 code = reader.leb128()) {
    const auto abbreviation = entry.unit->abbreviations->find(code);
    if (abbreviation == entry.unit->abbreviations->end()) throw Damaged{};
    entry.tag = abbreviation->second.tag;
    entry.has_children = abbreviation->second.has_children;
    for (const auto& [name, form, constant] : abbreviation->second.attributes) {
      const Value value = form == form_implicit_const ? Value{Value::Kind::number, constant}
                                                      : read_value(reader, form, entry.unit->encoding);
      for (const auto& [wanted, field] : fields) {
        if (name == wanted) entry.*field = value;
      }
    }
  }
  entry.next = reader.offset();
  return entry;
}

void Info::for_each_descendant(Entry entry, const std::function<void(const Entry&, int depth)>& visit) const {
  for (int depth = entry.has_children; depth > 0; depth += entry.has_children - (entry.tag == 0)) {
    entry = entry_at(entry.next);
    if (entry.tag != 0) visit(entry, depth);
  }
}

// A definition leaves its name and type to its declaration.
Info::Entry Info::with_origins(Entry entry) const {
  if (entry.name) entry.name = {Value::Kind::text, 0, entry.name.string(sections_, entry.unit->encoding)};
  for (int i = 0; i < longest_chain && entry.origin; ++i) {
    const Entry origin = entry_at(entry.origin.number);
    if (!entry.name && origin.name)
      entry.name = {Value::Kind::text, 0, origin.name.string(sections_, origin.unit->encoding)};
    if (!entry.type) entry.type = origin.type;
    entry.origin = origin.origin;
  }
  return entry;
}

// Without typedefs and qualifiers. Its tag is zero for void.
Info::Entry Info::underlying_type(Value type) const {
  constexpr u64 wrappers[] = {tag::type_name, tag::constant, tag::volatile_type, tag::restricted, tag::atomic};
  for (int i = 0; i < longest_chain && type; ++i) {
    const Entry entry = entry_at(type.number);
    if (std::ranges::count(wrappers, entry.tag) == 0) return entry;
    type = entry.type;
  }
  return {};
}

// Zero for an array whose length is not a constant.
u64 Info::size_of(Entry type) const {
  u64 elements = 1;
  for (int i = 0; i < longest_chain && type.tag == tag::array; ++i, type = underlying_type(type.type)) {
    Entry range = entry_at(type.next);
    for (int k = 0; k < longest_chain && range.tag == tag::subrange; ++k, range = entry_at(range.next)) {
      const Value& bound = range.count ? range.count : range.upper_bound;
      elements *= bound.kind == Value::Kind::number ? bound.number + !range.count : 0;
    }
  }
  return elements * (type.byte_size ? type.byte_size.number : sizeof(u64));
}

Prototype::Value Info::value_of(const Entry& entry) const {
  using enum Prototype::Type;
  const Entry type = underlying_type(entry.type);
  const std::string name(entry.name.text);
  const auto size = static_cast<u32>(type.byte_size.number);
  switch (type.tag) {
    case 0:
      return {nothing, 0, name};
    case tag::base_type:
      if (type.encoding.number == encoded::complex) return {record, size, name};
      if (type.encoding.number == encoded::floating) return {floating, size, name};
      if (type.encoding.number == encoded::signed_char) return {character, size, name};
      return {type.encoding.number == encoded::signed_number ? signed_number : unsigned_number, size, name};
    case tag::enumeration:
      return {signed_number, size, name};
    case tag::pointer:
      return {underlying_type(type.type).encoding.number == encoded::signed_char ? string : pointer, sizeof(u64), name};
    case tag::reference:
    case tag::rvalue_reference:
      return {pointer, sizeof(u64), name};
    case tag::array:
      return {record, static_cast<u32>(size_of(type)), name};
    case tag::structure:
    case tag::class_type:
    case tag::union_type:
      return {record, size, name};
    default:
      return {unknown, sizeof(u64), name};
  }
}

void Info::index_functions() {
  functions_.emplace();
  for (const auto& listed : units_) {
    const Unit& unit = listed.second;
    if (!is_c_or_cpp(unit.language)) continue;
    unless_damaged([&] {
      for (u64 offset = unit.first_entry; offset < unit.encoding.end;) {
        const Entry entry = entry_at(offset);
        if (entry.tag == tag::subprogram && entry.low_pc)
          functions_->emplace(entry.low_pc.address(sections_, unit.encoding), offset);
        offset = entry.next;
      }
    });
  }
}

std::optional<Info::Entry> Info::function_at(u64 address) {
  if (!functions_) index_functions();
  const auto found = functions_->find(address);
  return found == functions_->end() ? std::nullopt : std::optional(entry_at(found->second));
}

std::optional<Prototype> Info::prototype_at(u64 function) {
  const auto found = function_at(function);
  if (!found) return std::nullopt;
  std::optional<Prototype> result;
  unless_damaged([&] {
    Prototype prototype{{}, passed_value_of(*found)};
    for_each_descendant(*found, [&](const Entry& entry, int depth) {
      if (depth == 1 && entry.tag == tag::parameter) prototype.parameters.push_back(passed_value_of(entry));
      if (prototype.parameters.size() > most_parameters) throw Damaged{};
    });
    result = std::move(prototype);
  });
  return result;
}

std::vector<StackVariable> Info::variables_at(u64 function) {
  const auto expression_of = [](const Value& value) {
    const std::size_t size = value.kind == Value::Kind::expression ? value.text.size() : 0;
    return Reader({reinterpret_cast<const u8*>(value.text.data()), size});
  };
  const auto found = function_at(function);
  if (!found) return {};
  std::vector<StackVariable> variables;
  unless_damaged([&] {
    // GCC counts from just above the return address, and Clang from the saved rbp just below it.
    const u8 base = expression_of(found->frame_base).read<u8>();
    if (base != op::cfa && base != op::rbp) return;
    const u64 base_offset = base == op::cfa ? sizeof(u64) : -u64{sizeof(u64)};
    int nested_function = 0;  // Its depth, while we are inside one.
    for_each_descendant(*found, [&](const Entry& entry, int depth) {
      if (nested_function == 0 || depth <= nested_function) nested_function = entry.tag == tag::subprogram ? depth : 0;
      if (nested_function != 0 || (entry.tag != tag::variable && entry.tag != tag::parameter)) return;
      Reader location = expression_of(entry.location);
      if (location.is_done() || location.read<u8>() != op::from_frame_base) return;
      const auto offset = static_cast<i64>(base_offset + location.leb128(true));
      if (location.is_done() && variables.size() < most_variables)
        variables.push_back({value_of(with_origins(entry)), offset});
    });
  });
  return variables;
}

std::string_view Info::compilation_folder(u64 line_table) const {
  const auto found = folders_.find(line_table);
  return found == folders_.end() ? "" : found->second;
}

}  // namespace rex64::api::dwarf
