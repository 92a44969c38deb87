#include "api/debug_info/elf_tables.hpp"

#include <tuple>

#include "api/debug_info/demangle.hpp"
#include "api/debug_info/inflate.hpp"

namespace rex64::api {
namespace {

namespace elf = loader::elf;

constexpr u8 no_type = 0, function = 2, indirect_function = 10;
constexpr u32 global_data = 6, jump_slot = 7, indirect_relative = 37;

Symbol make_symbol(std::string_view versioned_name, std::string_view suffix, AddressRange range, bool is_function) {
  const std::string raw(versioned_name.substr(0, versioned_name.find('@')));
  const std::string name = demangled(raw);
  return {name + std::string(suffix), name == raw ? "" : raw + std::string(suffix), range, is_function};
}

// Of two names for one thing, people know "puts" and not "_IO_puts".
auto obscurity(std::string_view name) { return std::pair(name.find_first_not_of('_'), name.size()); }

}  // namespace

const Section* section_at(std::span<const Section> by_address, u64 address) {
  const auto after =
      std::ranges::upper_bound(by_address, address, {}, [](const Section& section) { return section.range.start; });
  return after != by_address.begin() && std::prev(after)->range.contains(address) ? &*std::prev(after) : nullptr;
}

Segment segment_of(const elf::ProgramHeader& entry) {
  return {{entry.vaddr, entry.vaddr + entry.memsz},
          entry.offset,
          entry.filesz,
          (entry.flags & elf::readable) != 0,
          (entry.flags & elf::writable) != 0,
          (entry.flags & elf::executable) != 0};
}

struct ElfTables::Candidate {
  Symbol symbol;
  u64 limit = 0;  // For a label without a size: the end of its section.
};

ElfTables::ElfTables(Bytes file) : file_(file), allowance_(8 * u64{file.size()}) {
  unless_damaged([this] { read_headers(); });
  std::ranges::sort(sections, {}, [](const Section& section) { return section.range.start; });
  std::vector<Candidate> all;
  for (const u32 type : {symbol_table, dynamic_symbols, relocations}) {
    for (const SectionHeader& header : headers_) {
      if (header.type != type || contents_of(header).size() > allowance_) continue;
      allowance_ -= contents_of(header).size();
      unless_damaged([&] { type == relocations ? read_slots(header, all) : read_symbols(header, all); });
    }
  }
  for (const std::string_view name : {".plt", ".plt.sec", ".plt.got"}) {
    const auto found = std::ranges::find(section_names_, name);
    if (found != section_names_.end()) find_stubs(headers_[found - section_names_.begin()], all);
  }
  arrange(std::move(all));
}

void ElfTables::read_headers() {
  const auto header = Reader(file_).read<elf::Header>();
  if (std::string_view(header.magic.data(), header.magic.size()) != elf::magic || header.file_class != elf::class_64)
    return;
  Reader program_headers(file_, header.phoff);
  for (u32 i = 0; i < header.phnum; ++i) {
    const auto entry = program_headers.read<elf::ProgramHeader>();
    is_dynamic |= entry.type == elf::SegmentType::interpreter;
    if (entry.type == elf::SegmentType::load) segments.push_back(segment_of(entry));
  }
  Reader section_headers(file_, header.shoff);
  for (u32 i = 0; i < header.shnum; ++i) headers_.push_back(section_headers.read<SectionHeader>());
  for (const SectionHeader& section : headers_) {
    const std::string_view name = section_names_.emplace_back(name_in(header.shstrndx, section.name));
    const bool takes_no_room = section.size == 0 || (section.type == no_bits && (section.flags & is_thread_local));
    if (!(section.flags & is_loaded) || takes_no_room) continue;
    sections.push_back(
        {std::string(name), {section.address, section.address + section.size}, (section.flags & is_code) != 0});
  }
}

const ElfTables::SectionHeader& ElfTables::header_at(u64 index) const {
  if (index >= headers_.size()) throw Damaged{};
  return headers_[index];
}

Bytes ElfTables::stored_bytes_of(const SectionHeader& header) const {
  const bool is_there =
      header.type != no_bits && header.offset <= file_.size() && header.size <= file_.size() - header.offset;
  return is_there ? file_.subspan(header.offset, header.size) : Bytes{};
}

Bytes ElfTables::contents_of(const SectionHeader& header) const {
  return header.flags & is_compressed ? Bytes{} : stored_bytes_of(header);
}

Bytes ElfTables::contents_of(std::string_view section) const {
  const auto found = std::ranges::find(section_names_, section);
  if (found == section_names_.end()) return {};
  const SectionHeader& header = headers_[found - section_names_.begin()];
  if (!(header.flags & is_compressed)) return contents_of(header);
  const auto [unpacked, is_new] = unpacked_.try_emplace(*found);
  if (is_new) {
    unless_damaged([&, &bytes = unpacked->second] {
      constexpr u32 zlib = 1;
      Reader reader(stored_bytes_of(header));
      const auto [method, size, alignment] = reader.read<std::array<u64, 3>>();
      const u64 largest = std::min<u64>(16 * u64{file_.size()}, 1 << 30);
      if (u32(method) == zlib && size <= largest) bytes = inflate(reader.take(header.size - reader.offset()), size);
    });
  }
  return unpacked->second;
}

std::string_view ElfTables::name_in(u64 string_table, u32 offset) {
  const std::string_view name = Reader(contents_of(header_at(string_table)), offset).string();
  if (name.size() > allowance_) throw Damaged{};
  allowance_ -= name.size();
  return name;
}

std::string_view ElfTables::symbol_name(u64 table, u32 index) {
  const SectionHeader& header = header_at(table);
  return name_in(header.link, Reader(contents_of(header), index * sizeof(elf::Symbol)).read<elf::Symbol>().name);
}

void ElfTables::read_symbols(const SectionHeader& table, std::vector<Candidate>& all) {
  for (Reader reader(contents_of(table)); !reader.is_done();) {
    const auto entry = reader.read<elf::Symbol>();
    const u8 type = entry.info & 0xf;
    const bool has_address =
        (type <= function || type == indirect_function) && entry.shndx != 0 && entry.shndx < headers_.size();
    if (!has_address || entry.name == 0 || !(headers_[entry.shndx].flags & is_loaded)) continue;
    const SectionHeader& section = headers_[entry.shndx];
    const std::string_view name = name_in(table.link, entry.name);
    // Assembly often gives its functions no type, but makes them global.
    const bool is_function = type == function || type == indirect_function ||
                             (type == no_type && entry.info >> 4 != 0 && (section.flags & is_code));
    all.push_back({make_symbol(name, "", {entry.value, entry.value + entry.size}, is_function),
                   entry.size == 0 ? section.address + section.size : 0});
    is_stripped &= table.type != symbol_table;
    if (type != indirect_function) continue;
    std::string_view& best = choosers_.try_emplace(entry.value, name).first->second;
    if (obscurity(name) < obscurity(best)) best = name;
  }
}

void ElfTables::read_slots(const SectionHeader& table, std::vector<Candidate>& all) {
  for (Reader reader(contents_of(table)); !reader.is_done();) {
    const auto [address, type, symbol, addend] = reader.read<Relocation>();
    std::string_view name;
    if (type == jump_slot || type == global_data) {
      name = symbol_name(table.link, symbol);
    } else if (type == indirect_relative && choosers_.contains(addend)) {
      name = choosers_[addend].substr(0, 256);
    }
    if (name.empty()) continue;
    const AddressRange slot{address, address + sizeof(u64)};
    slot_names_[address] = name;
    all.push_back({make_symbol(name, "@got", slot, false)});
    if (type == jump_slot) jump_slots.push_back(make_symbol(name, "", slot, false));
  }
}

// A stub starts with a jump through its slot, perhaps after ENDBR64 and a BND prefix.
void ElfTables::find_stubs(const SectionHeader& plt, std::vector<Candidate>& all) const {
  constexpr u64 jump_length = 6;
  constexpr u64 longest_stub = 16;
  const Bytes bytes = contents_of(plt);
  const std::string_view code(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  for (u64 start = 0; start < code.size(); start += longest_stub / 2) {
    u64 at = start + (code.substr(start).starts_with("\xf3\x0f\x1e\xfa") ? 4 : 0);
    at += code.substr(at).starts_with('\xf2');
    if (at + jump_length > code.size() || !code.substr(at).starts_with("\xff\x25")) continue;
    const auto name = slot_names_.find(plt.address + at + jump_length + Reader(bytes, at + 2).read<i32>());
    if (name == slot_names_.end()) continue;
    const u64 address = plt.address + start;
    all.push_back({make_symbol(name->second.substr(0, 1024), "@plt", {address, address}, true),
                   std::min(address + longest_stub, plt.address + plt.size)});
  }
}

void ElfTables::arrange(std::vector<Candidate> all) {
  const auto rank = [](const Candidate& candidate) {
    const Symbol& symbol = candidate.symbol;
    return std::tuple(symbol.range.start, candidate.limit != 0, obscurity(symbol.name), std::string_view(symbol.name));
  };
  std::ranges::sort(all, {}, rank);
  all.erase(std::ranges::unique(all, {}, rank).begin(), all.end());
  u64 next = ~u64{0};
  for (std::size_t i = all.size(); i-- > 0;) {
    AddressRange& range = all[i].symbol.range;
    if (i + 1 < all.size() && all[i + 1].symbol.range.start > range.start) next = all[i + 1].symbol.range.start;
    if (all[i].limit != 0) range.end = std::max(range.start, std::min(all[i].limit, next));
  }
  for (Candidate& candidate : all) symbols.push_back(std::move(candidate.symbol));
}

}  // namespace rex64::api
