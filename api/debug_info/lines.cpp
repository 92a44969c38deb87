// DWARF 5, section 6.2: the programs that say which source line each address belongs to.
#include "api/debug_info/dwarf.hpp"

namespace rex64::api::dwarf {
namespace {

enum Opcode : u8 { extended, copy, advance_pc, advance_line, set_file, const_add_pc = 8, fixed_advance_pc };
enum ExtendedOpcode : u8 { end_sequence = 1, set_address };

struct PathEntry {
  std::string_view name;
  u64 folder = 0;
};

std::vector<PathEntry> read_described_paths(Reader& reader, const Encoding& encoding, const Sections& sections) {
  constexpr u64 path = 1;
  constexpr u64 folder_index = 2;
  std::vector<std::pair<u64, u64>> formats(reader.read<u8>());
  for (auto& [content, form] : formats) {
    content = reader.leb128();
    form = reader.leb128();
  }
  std::vector<PathEntry> entries;
  for (u64 count = reader.leb128(); count > 0; --count) {
    PathEntry& entry = entries.emplace_back();
    const u64 start = reader.offset();
    for (const auto& [content, form] : formats) {
      const Value value = read_value(reader, form, encoding);
      if (content == path) entry.name = value.string(sections, encoding);
      if (content == folder_index) entry.folder = value.number;
    }
    if (reader.offset() == start) throw Damaged{};
  }
  return entries;
}

// Before DWARF 5, these lists count from 1.
std::vector<PathEntry> read_listed_paths(Reader& reader, bool are_files) {
  std::vector<PathEntry> entries(1);
  for (std::string_view name; !(name = reader.string()).empty();) {
    entries.push_back({name, are_files ? reader.leb128() : 0});
    for (int i = 0; are_files && i < 2; ++i) reader.leb128();  // Its time and size.
  }
  return entries;
}

}  // namespace

struct Lines::Header {
  u8 instruction_length = 1;
  i8 line_base = 0;
  u8 line_range = 1;
  Bytes operand_counts{};  // Of the standard opcodes, from 1.
  u64 first_file = 0;
  u64 file_count = 0;
};

Lines::Lines(const Sections& sections, const Info& info) {
  unless_damaged([&] {
    for (Reader reader(sections.line); !reader.is_done();) {
      const Encoding encoding = read_unit_start(reader);
      Reader unit(sections.line.first(encoding.end), reader.offset());
      reader.skip(encoding.end - reader.offset());
      unless_damaged([&] { run_program(unit, read_header(unit, encoding, sections, info)); });
    }
  });
  // Where one sequence ends and another starts, the start comes last.
  std::ranges::sort(rows_, {}, [](const Row& row) { return std::pair(row.address, row.line != 0); });
}

Lines::Header Lines::read_header(Reader& program, const Encoding& encoding, const Sections& sections,
                                 const Info& info) {
  if (encoding.version >= 5) program.skip(2);  // The sizes of addresses and segment selectors.
  Reader reader(program.take(program.number(encoding.offset_size)));
  Header header{.instruction_length = reader.read<u8>(), .first_file = files_.size()};
  reader.skip(encoding.version >= 4 ? 2 : 1);
  header.line_base = reader.read<i8>();
  header.line_range = reader.read<u8>();
  if (header.line_range == 0) throw Damaged{};
  header.operand_counts = reader.take(reader.read<u8>() - u64{1});

  const bool is_described = encoding.version >= 5;
  const auto folders =
      is_described ? read_described_paths(reader, encoding, sections) : read_listed_paths(reader, false);
  const auto files = is_described ? read_described_paths(reader, encoding, sections) : read_listed_paths(reader, true);
  const std::string_view start = info.compilation_folder(encoding.start);
  for (const auto& [name, folder] : files) {
    const std::string_view within = folder < folders.size() ? folders[folder].name : "";
    files_.push_back({start, within == start ? "" : within, name});
  }
  header.file_count = files.size();
  return header;
}

void Lines::run_program(Reader& reader, const Header& header) {
  u64 address = 0;
  u64 file = 1;
  u32 line = 1;
  std::vector<Row> sequence;
  const auto add_row = [&] {
    if (!sequence.empty() && sequence.back().address == address) sequence.pop_back();
    sequence.push_back({address, static_cast<u32>(header.first_file + file), file < header.file_count ? line : 0});
  };
  const u64 first_special = header.operand_counts.size() + 1;
  while (!reader.is_done()) {
    const u8 opcode = reader.read<u8>();
    if (opcode >= first_special) {
      address += (opcode - first_special) / header.line_range * header.instruction_length;
      line += header.line_base + (opcode - first_special) % header.line_range;
      add_row();
      continue;
    }
    switch (opcode) {
      case extended: {
        Reader operands(reader.take(reader.leb128()));
        const u8 which = operands.read<u8>();
        if (which == set_address) address = operands.read<u64>();
        if (which != end_sequence) break;
        line = 0;
        add_row();
        // The linker moves the lines of code that it has dropped to address zero.
        if (sequence.front().address != 0) rows_.insert(rows_.end(), sequence.begin(), sequence.end());
        sequence.clear();
        address = 0;
        file = line = 1;
        break;
      }
      case copy:
        add_row();
        break;
      case advance_pc:
        address += reader.leb128() * header.instruction_length;
        break;
      case advance_line:
        line += reader.leb128(true);
        break;
      case set_file:
        file = reader.leb128();
        break;
      case const_add_pc:
        address += (255 - first_special) / header.line_range * header.instruction_length;
        break;
      case fixed_advance_pc:
        address += reader.read<u16>();
        break;
      default:
        for (u8 i = 0; i < header.operand_counts[opcode - 1]; ++i) reader.leb128();
    }
  }
}

std::optional<SourceLine> Lines::at(u64 address) const {
  const auto after = std::ranges::upper_bound(rows_, address, {}, &Row::address);
  if (after == rows_.begin() || std::prev(after)->line == 0) return std::nullopt;
  const Row& row = *std::prev(after);
  return SourceLine{files_[row.file].path(), row.line};
}

std::vector<LineStart> Lines::of(std::string_view path) const {
  std::vector<bool> is_wanted;
  is_wanted.reserve(files_.size());
  for (const File& file : files_) is_wanted.push_back(path.ends_with(file.name) && file.path() == path);
  std::vector<LineStart> starts;
  for (const Row& row : rows_) {
    if (row.line != 0 && is_wanted[row.file]) starts.push_back({row.address, row.line});
  }
  return starts;
}

std::string Lines::File::path() const {
  std::string whole;
  for (const std::string_view part : {compilation_folder, folder, name}) {
    if (part.starts_with('/')) whole.clear();
    whole.append(whole.empty() || part.empty() ? "" : "/").append(part);
  }
  return whole;
}

}  // namespace rex64::api::dwarf
