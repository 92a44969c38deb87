// Reads the entries of the call frame tables, and runs their programs as far as one address.
#include "api/debug_info/call_frames.hpp"

namespace rex64::api::dwarf {
namespace {

// The DW_EH_PE constants. The low half of an encoding is the number's format, and the high half its base.
constexpr u8 is_signed = 0x08, size_bits = 0x07, base_bits = 0x70, from_here = 0x10;

u64 read_encoded(Reader& reader, u8 encoding) {
  const u32 size_code = encoding & size_bits;
  if (size_code == 0) return reader.read<u64>();
  if (size_code == 1) return reader.leb128(encoding & is_signed);
  return reader.number(u64{1} << (size_code - 1), encoding & is_signed);
}

// DW_CFA_. The last three hold an operand in their low six bits.
enum class Op : u8 {
  nop,
  advance_loc1 = 2,
  advance_loc2,
  advance_loc4,
  offset_extended,
  restore_extended,
  undefined,
  same_value,
  in_register,
  remember_state,
  restore_state,
  def_cfa,
  def_cfa_register,
  def_cfa_offset,
  def_cfa_expression,
  expression,
  offset_extended_sf,
  def_cfa_sf,
  def_cfa_offset_sf,
  val_offset,
  val_offset_sf,
  val_expression,
  gnu_args_size = 0x2e,
  advance_loc = 0x40,
  offset = 0x80,
  restore = 0xc0,
};

}  // namespace

struct CallFrames::Table {
  Bytes bytes;
  std::optional<u64> address{};  // .eh_frame is loaded, and .debug_frame is not.
};

class CallFrames::RowFinder {
 public:
  RowFinder(const Function& function, u64 address, Fuel& fuel)
      : common_(function.common), location_(function.range.start) {
    rules_.is_signal_frame = common_.is_signal_frame;
    run(common_.program, address, fuel);
    initial_ = rules_;
    run(function.program, address, fuel);
  }

  const FrameRules& rules() const { return rules_; }

 private:
  using Rule = FrameRules::Rule;
  static constexpr std::size_t most_remembered = 64;

  void run(Bytes program, u64 address, Fuel& fuel) {
    for (Reader reader(program); !reader.is_done() && location_ <= address; fuel.burn()) step(reader);
  }

  // No frame is found through a vector register, so their rules are dropped.
  void set(u64 number, const Rule& rule) {
    if (number < rules_.registers.size()) rules_.registers[number] = rule;
  }
  void restore(u64 number) {
    if (number < rules_.registers.size()) rules_.registers[number] = initial_.registers[number];
  }

  Rule read_rule(Op op, Reader& reader) const {
    using enum Rule::Kind;
    switch (op) {
      case Op::offset_extended:
      case Op::offset_extended_sf:
        return {saved_at_offset, reader.leb128(op == Op::offset_extended_sf) * common_.data_factor};
      case Op::val_offset:
      case Op::val_offset_sf:
        return {is_offset, reader.leb128(op == Op::val_offset_sf) * common_.data_factor};
      case Op::expression:
      case Op::val_expression:
        return {op == Op::expression ? saved_at_expression : is_expression, 0, reader.take(reader.leb128())};
      case Op::in_register:
        return {in_register, reader.leb128()};
      case Op::undefined:
        return {undefined};
      case Op::same_value:
        return {same};
      default:
        throw Damaged{};
    }
  }

  void step(Reader& reader) {
    const u8 byte = reader.read<u8>();
    const u8 operand = byte & 0x3f;
    const auto op = static_cast<Op>(byte == operand ? byte : byte - operand);
    switch (op) {
      case Op::nop:
        break;
      case Op::gnu_args_size:
        reader.leb128();
        break;
      case Op::advance_loc:
        location_ += operand * common_.code_factor;
        break;
      case Op::advance_loc1:
      case Op::advance_loc2:
      case Op::advance_loc4:
        location_ += reader.number(u64{1} << (byte - static_cast<u8>(Op::advance_loc1))) * common_.code_factor;
        break;
      case Op::offset:
        set(operand, read_rule(Op::offset_extended, reader));
        break;
      case Op::restore:
      case Op::restore_extended:
        restore(op == Op::restore ? operand : reader.leb128());
        break;
      case Op::remember_state:
        if (remembered_.size() == most_remembered) throw Damaged{};
        remembered_.push_back(rules_);
        break;
      case Op::restore_state:
        if (remembered_.empty()) throw Damaged{};
        rules_ = remembered_.back();
        remembered_.pop_back();
        break;
      case Op::def_cfa:
      case Op::def_cfa_sf:
      case Op::def_cfa_register:
        rules_.cfa_register = reader.leb128();
        rules_.cfa_expression = {};
        if (op == Op::def_cfa_register) break;
        [[fallthrough]];
      case Op::def_cfa_offset:
      case Op::def_cfa_offset_sf:
        rules_.cfa_offset =
            op == Op::def_cfa || op == Op::def_cfa_offset ? reader.leb128() : reader.leb128(true) * common_.data_factor;
        break;
      case Op::def_cfa_expression:
        rules_.cfa_expression = reader.take(reader.leb128());
        break;
      default: {
        const u64 number = reader.leb128();
        set(number, read_rule(op, reader));
      }
    }
  }

  const Common& common_;
  u64 location_;
  FrameRules rules_;
  FrameRules initial_;
  std::vector<FrameRules> remembered_;
};

CallFrames::CallFrames(const SymbolFile& file) {
  const auto loaded = std::ranges::find(file.sections(), ".eh_frame", &Section::name);
  if (loaded != file.sections().end()) {
    unless_damaged([&] { read_table({file.contents_of(loaded->name), loaded->range.start}); });
  }
  unless_damaged([&] { read_table({file.contents_of(".debug_frame")}); });
}

CallFrames::Common CallFrames::read_common(Reader entry, u64 end) {
  Common common;
  const u8 version = entry.read<u8>();
  const std::string_view augmentation = entry.string();
  if (version >= 4) entry.skip(2);  // The sizes of addresses and of segment selectors.
  common.code_factor = entry.leb128();
  common.data_factor = entry.leb128(true);
  if (entry.leb128() != program_counter) throw Damaged{};
  common.has_augmentation_data = augmentation.starts_with('z');
  Reader data(entry.take(common.has_augmentation_data ? entry.leb128() : 0));
  for (const char letter : augmentation) {
    if (letter == 'R') common.pointer_encoding = data.read<u8>();
    if (letter == 'P') read_encoded(data, data.read<u8>());  // This and the next serve only exceptions.
    if (letter == 'L') data.skip(1);
    if (letter == 'S') common.is_signal_frame = true;
  }
  common.program = entry.take(end - entry.offset());
  return common;
}

void CallFrames::read_table(const Table& table) {
  std::map<u64, Common> commons;
  for (Reader reader(table.bytes); !reader.is_done();) {
    const u64 start = reader.offset();
    u64 length = reader.read<u32>();
    const bool is_long = length == ~u32{0};
    if (is_long) length = reader.read<u64>();
    const u64 body = reader.offset();
    Reader entry(reader.take(length));
    unless_damaged([&] {
      const u64 id = entry.number(is_long && !table.address ? 8 : 4, true);
      if (id == (table.address ? 0 : ~u64{0})) {
        commons[start] = read_common(entry, length);
        return;
      }
      const auto found = commons.find(table.address ? body - id : id);
      if (found == commons.end()) return;
      const Common& common = found->second;
      const bool is_relative = (common.pointer_encoding & base_bits) == from_here;
      const u64 base = is_relative ? table.address.value_or(0) + body + entry.offset() : 0;
      const u64 first = base + read_encoded(entry, common.pointer_encoding);
      const u64 end = first + read_encoded(entry, common.pointer_encoding);
      if (common.has_augmentation_data) entry.skip(entry.leb128());
      if (end > first) functions_.emplace(end, Function{{first, end}, common, entry.take(length - entry.offset())});
    });
  }
}

std::optional<FrameRules> CallFrames::rules_at(u64 address, Fuel& fuel) const {
  const auto found = functions_.upper_bound(address);
  if (found == functions_.end() || !found->second.range.contains(address)) return std::nullopt;
  std::optional<FrameRules> rules;
  unless_damaged([&] { rules = RowFinder(found->second, address, fuel).rules(); });
  return rules;
}

}  // namespace rex64::api::dwarf
