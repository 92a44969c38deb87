// How structs, unions and classes are passed: the psABI's section 3.2.3, and the C++ ABI's "non-trivial for calls".
#include <array>

#include "api/debug_info/dwarf.hpp"

namespace rex64::api::dwarf {

// Walks through a type's members, and notes what each of the first two words holds.
class Info::Classifier {
 public:
  explicit Classifier(const Info& info) : info_(info) {}

  Prototype::Record classify(const Entry& type) {
    if (type.tag == tag::array) return {.vector_registers = 1};  // Only types such as __m128 are passed as arrays.
    add(type, 0, 0);
    if (is_by_reference_) return {.is_by_reference = true};
    const bool is_large = type.tag != tag::base_type && type.byte_size.number > word_size * words_.size();
    if (is_large || is_unaligned_) return {.is_in_memory = true};
    if (has_long_double_) return {.is_in_memory = true, .returns_in_x87 = words_ == decltype(words_){}};
    return {.general_registers = static_cast<u32>(std::ranges::count(words_, Word::general)),
            .vector_registers = static_cast<u32>(std::ranges::count(words_, Word::vector))};
  }

 private:
  enum class Word { padding, vector, general };  // Where two share a word, the later kind wins.
  static constexpr u64 word_size = 8;

  void add(const Entry& type, u64 offset, int depth) {
    spend();
    if (depth == longest_chain) throw Damaged{};
    switch (type.tag) {
      case tag::structure:
      case tag::class_type:
      case tag::union_type:
        add_record(type, offset, depth);
        break;
      case tag::array:
        add_array(type, offset, depth);
        break;
      default:
        add_scalar(type, offset);
    }
  }

  void add_scalar(const Entry& type, u64 offset) {
    const bool is_complex = type.encoding.number == encoded::complex;
    const bool is_floating = is_complex || type.encoding.number == encoded::floating;
    const u64 size = info_.size_of(type);
    const u64 alignment = is_complex ? size / 2 : size;
    is_unaligned_ |= (offset & (alignment - 1)) != 0;
    if (is_floating && alignment > word_size) {
      has_long_double_ = true;
    } else {
      mark(offset, size, is_floating ? Word::vector : Word::general);
    }
  }

  void add_array(const Entry& type, u64 offset, int depth) {
    const Entry element = info_.underlying_type(type.type);
    const u64 size = std::min(info_.size_of(type), word_size * words_.size());
    const u64 step = std::max<u64>(info_.size_of(element), 1);
    for (u64 at = 0; at < size; at += step) add(element, offset + at, depth + 1);
  }

  void add_record(const Entry& type, u64 offset, int depth) {
    // Clang states the convention. It leaves a class undefined only if another file has its vtable or constructors.
    constexpr u64 pass_by_reference = 4;
    is_by_reference_ |= type.is_declaration || type.calling_convention.number == pass_by_reference;
    for (const Entry& child : children_of(type)) {
      if (is_by_reference_) return;
      if (child.tag == tag::subprogram && !type.calling_convention) is_by_reference_ = makes_non_trivial(child, type);
      if ((child.tag != tag::member && child.tag != tag::inheritance) || child.is_declaration) continue;
      is_by_reference_ = name_of(child).starts_with("_vptr");
      if (child.bit_size) {
        mark(offset + child.member_offset.number + child.bit_offset.number / 8, 1, Word::general);
      } else {
        add(info_.underlying_type(child.type), offset + child.member_offset.number, depth + 1);
      }
    }
  }

  // It is a destructor, or a constructor that copies or moves, and the programmer wrote it.
  bool makes_non_trivial(const Entry& function, const Entry& owner) {
    constexpr u64 defaulted_in_class = 1;
    if (function.is_artificial || function.is_deleted || function.defaulted.number == defaulted_in_class) return false;
    const std::string_view name = name_of(function), class_name = name_of(owner);
    if (name.starts_with('~')) return true;
    if (name != class_name.substr(0, class_name.find('<'))) return false;
    const std::vector<Entry> parameters = children_of(function);
    if (parameters.size() != 2) return false;  // The first is `this`.
    const Entry source = info_.underlying_type(parameters[1].type);
    return (source.tag == tag::reference || source.tag == tag::rvalue_reference) &&
           info_.underlying_type(source.type).next == owner.next;
  }

  void mark(u64 offset, u64 size, Word kind) {
    for (u64 i = 0; i < words_.size(); ++i) {
      if (offset < (i + 1) * word_size && offset + size > i * word_size) words_[i] = std::max(words_[i], kind);
    }
  }

  std::vector<Entry> children_of(const Entry& parent) {
    std::vector<Entry> children;
    info_.for_each_descendant(parent, [&](const Entry& entry, int depth) {
      spend();
      if (depth == 1) children.push_back(entry);
    });
    return children;
  }

  void spend() {
    if (allowance_-- == 0) throw Damaged{};
  }

  std::string_view name_of(const Entry& entry) const {
    return entry.name.string(info_.sections_, entry.unit->encoding);
  }

  const Info& info_;
  u64 allowance_ = 20'000;  // Of entries to read.
  std::array<Word, 2> words_{};
  bool is_by_reference_ = false;
  bool is_unaligned_ = false;
  bool has_long_double_ = false;
};

Prototype::Value Info::passed_value_of(const Entry& entry) const {
  const Entry whole = with_origins(entry);
  Prototype::Value value = value_of(whole);
  if (value.type == Prototype::Type::record) value.record = Classifier(*this).classify(underlying_type(whole.type));
  return value;
}

}  // namespace rex64::api::dwarf
