// DWARF 5, sections 7.4 and 7.5.6: how units start, and how values are encoded.
#include "api/debug_info/dwarf.hpp"

namespace rex64::api::dwarf {
namespace {

enum Form : u64 {
  addr = 0x01,
  block2 = 0x03,
  block4,
  data2,
  data4,
  data8,
  string,
  block,
  block1,
  data1,
  flag,
  sdata,
  strp,
  udata,
  ref_addr,
  ref1,
  ref2,
  ref4,
  ref8,
  ref_udata,
  indirect,
  sec_offset,
  exprloc,
  flag_present,
  strx,
  addrx,
  ref_sup4,
  strp_sup,
  data16,
  line_strp,
  ref_sig8,
  implicit_const,
  loclistx,
  rnglistx,
  ref_sup8,
  strx1,
  strx2,
  strx3,
  strx4,
  addrx1,
  addrx2,
  addrx3,
  addrx4,
  gnu_addr_index = 0x1f01,
  gnu_str_index,
  gnu_ref_alt = 0x1f20,
  gnu_strp_alt,
};

// The size of an expression, or of a value that means nothing to us.
u64 size_of_bytes(Reader& reader, u64 form, const Encoding& encoding) {
  switch (form) {
    case block1:
      return reader.number(1);
    case block2:
      return reader.number(2);
    case block4:
      return reader.number(4);
    case block:
    case exprloc:
      return reader.leb128();
    case implicit_const:
      return 0;
    case ref_sup4:
      return 4;
    case ref_sig8:
    case ref_sup8:
      return 8;
    case data16:
      return 16;
    case strp_sup:
    case gnu_ref_alt:
    case gnu_strp_alt:
      return encoding.offset_size;
    default:
      throw Damaged{};
  }
}

}  // namespace

Encoding read_unit_start(Reader& reader) {
  Encoding encoding{.start = reader.offset()};
  u64 length = reader.read<u32>();
  if (length == 0xffff'ffff) {
    encoding.offset_size = sizeof(u64);
    length = reader.read<u64>();
  }
  Reader(reader).skip(length);
  encoding.end = reader.offset() + length;
  encoding.version = reader.read<u16>();
  if (encoding.version < 2 || encoding.version > 5 || reader.offset() > encoding.end) throw Damaged{};
  return encoding;
}

Value read_value(Reader& reader, u64 form, const Encoding& encoding) {
  using enum Value::Kind;
  if (form == indirect) form = reader.leb128();
  switch (form) {
    case addr:
      return {number, reader.number(encoding.address_size)};
    case data1:
    case flag:
      return {number, reader.number(1)};
    case flag_present:
      return {number, 1};
    case data2:
    case data4:
    case data8:
      return {number, reader.number(2 << (form - data2))};
    case sdata:
    case udata:
    case loclistx:
    case rnglistx:
      return {number, reader.leb128(form == sdata)};
    case sec_offset:
      return {number, reader.number(encoding.offset_size)};
    case ref1:
    case ref2:
    case ref4:
    case ref8:
      return {reference, encoding.start + reader.number(1 << (form - ref1))};
    case ref_udata:
      return {reference, encoding.start + reader.leb128()};
    case ref_addr:
      return {reference, reader.number(encoding.version == 2 ? encoding.address_size : encoding.offset_size)};
    case string:
      return {text, 0, reader.string()};
    case strp:
    case line_strp:
      return {form == strp ? in_str : in_line_str, reader.number(encoding.offset_size)};
    case strx:
    case gnu_str_index:
      return {string_index, reader.leb128()};
    case strx1:
    case strx2:
    case strx3:
    case strx4:
      return {string_index, reader.number(form - strx1 + 1)};
    case addrx:
    case gnu_addr_index:
      return {address_index, reader.leb128()};
    case addrx1:
    case addrx2:
    case addrx3:
    case addrx4:
      return {address_index, reader.number(form - addrx1 + 1)};
    default:
      const Bytes bytes = reader.take(size_of_bytes(reader, form, encoding));
      if (form != exprloc && form != block1) return {};
      return {expression, 0, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}};
  }
}

std::string_view Value::string(const Sections& sections, const Encoding& encoding) const {
  if (kind == Kind::in_str || kind == Kind::in_line_str)
    return Reader(kind == Kind::in_str ? sections.str : sections.line_str, number).string();
  if (kind != Kind::string_index) return text;
  Reader offsets(sections.str_offsets, encoding.str_offsets_base + number * encoding.offset_size);
  return Reader(sections.str, offsets.number(encoding.offset_size)).string();
}

u64 Value::address(const Sections& sections, const Encoding& encoding) const {
  if (kind != Kind::address_index) return number;
  return Reader(sections.addr, encoding.addr_base + number * encoding.address_size).number(encoding.address_size);
}

}  // namespace rex64::api::dwarf
