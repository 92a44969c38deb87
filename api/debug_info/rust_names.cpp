// Reads rustc's two manglings: "legacy", which looks like C++'s, and "v0".
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <vector>

#include "api/debug_info/demangle.hpp"
#include "api/debug_info/reader.hpp"

namespace rex64::api {
namespace {

// Removes it from the text.
u64 take_number(std::string_view& text, int base) {
  u64 number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc{}) throw Damaged{};
  text.remove_prefix(end - text.data());
  return number;
}

std::string_view take(std::string_view& text, u64 size) {
  if (size > text.size()) throw Damaged{};
  return std::exchange(text, text.substr(size)).substr(0, size);
}

// What stands between two dollar signs: "LT" is <, and "u7b" is {.
char escaped_sign(std::string_view code) {
  constexpr std::array<std::string_view, 8> codes{"SP", "BP", "RF", "LT", "GT", "LP", "RP", "C"};
  constexpr std::string_view signs = "@*&<>(),";
  if (const auto known = std::ranges::find(codes, code); known != codes.end()) return signs[known - codes.begin()];
  const u64 letter = take(code, 1) == "u" ? take_number(code, 16) : 0;
  if (letter < ' ' || letter > '~') throw Damaged{};
  return static_cast<char>(letter);
}

// A legacy name ends with "17h", 16 digits and "E", and then perhaps a suffix of the compiler's, such as ".llvm.123".
std::size_t find_hash(std::string_view mangled) {
  constexpr std::size_t digits = 16;
  const std::size_t start = mangled.rfind("17h");
  if (start == std::string_view::npos) return start;
  const std::string_view hash = mangled.substr(start + 3, mangled.find('.', start) - start - 3);
  const bool is_hash = hash.find_first_not_of("0123456789abcdef") == digits && hash.substr(digits) == "E";
  return is_hash ? start : std::string_view::npos;
}

// Words, each after its length.
std::string legacy_name(std::string_view words) {
  std::string name;
  while (!words.empty()) {
    const u64 size = take_number(words, 10);
    std::string_view word = take(words, size);
    if (!name.empty()) name += "::";
    if (word.starts_with("_$")) word.remove_prefix(1);
    while (!word.empty()) {
      if (word.starts_with("..")) {
        word.remove_prefix(2);
        name += "::";
      } else if (const char letter = take(word, 1)[0]; letter != '$') {
        name += letter;
      } else {
        name += escaped_sign(take(word, word.find('$')));
        word.remove_prefix(1);
      }
    }
  }
  return name;
}

// Each function reads the production of that name in the rustc book's "v0 Symbol Format". Lifetimes are left out.
class Version0 {
 public:
  explicit Version0(std::string_view text) : whole_(text), rest_(text), allowance_(16 * u64{text.size()}) {}

  std::string symbol() {
    std::string name = path(true);
    if (!rest_.empty() && rest_[0] != '.') path(false);  // The crate that instantiated it.
    return name;
  }

 private:
  // References can loop, and a few of them can stand for a very long name.
  template <class Production>
  std::string nested(Production production) {
    constexpr int deepest = 100;
    if (++depth_ > deepest) throw Damaged{};
    std::string text = production(next());
    --depth_;
    return text;
  }

  std::string_view next(u64 size) {
    if (size > allowance_) throw Damaged{};
    allowance_ -= size;
    return take(rest_, size);
  }
  char next() { return next(1)[0]; }
  bool skip(char letter) { return rest_.starts_with(letter) && next(); }
  std::string_view next_number(char end) {
    const std::string_view digits = next(rest_.find(end));
    next();
    return digits;
  }

  u64 base_62() {
    constexpr std::string_view alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const std::string_view digits = next_number('_');
    u64 number = 0;
    for (const char digit : digits) number = number * alphabet.size() + alphabet.find(digit);
    return digits.empty() ? 0 : number + 1;
  }
  u64 optional_number(char tag) { return skip(tag) ? base_62() + 1 : 0; }

  std::string identifier() {
    const u64 size = skip('0') ? 0 : take_number(rest_, 10);
    skip('_');
    return std::string(next(size));
  }

  template <class Production>
  std::string back_reference(Production production) {
    std::string_view earlier = whole_;
    take(earlier, base_62());
    const std::string_view after = std::exchange(rest_, earlier);
    std::string text = production();
    rest_ = after;
    return text;
  }

  std::string list(std::string (Version0::*production)(), std::string_view separator = ", ") {
    std::vector<std::string> items;
    while (!skip('E')) items.push_back((this->*production)());
    return fmt::to_string(fmt::join(items, separator));
  }

  std::string path(bool is_value) {
    return nested([&](char tag) { return path_after(tag, is_value); });
  }

  std::string path_after(char tag, bool is_value) {
    switch (tag) {
      case 'C':
        optional_number('s');
        return identifier();
      case 'M':
      case 'X':
        optional_number('s');
        path(false);  // Where the impl stands.
        [[fallthrough]];
      case 'Y': {
        const std::string self = type();
        return tag == 'M' ? "<" + self + ">" : "<" + self + " as " + path(false) + ">";
      }
      case 'N': {
        const char space = next();
        const std::string parent = path(is_value);
        const u64 number = optional_number('s');
        const std::string name = identifier();
        if (space >= 'a') return name.empty() ? parent : parent + "::" + name;
        const std::string kind = space == 'C' ? "closure" : space == 'S' ? "shim" : std::string(1, space);
        return fmt::format("{}::{{{}{}#{}}}", parent, kind, name.empty() ? "" : ":" + name, number);
      }
      case 'I': {
        const std::string generic = path(is_value);
        return generic + (is_value ? "::<" : "<") + list(&Version0::generic_argument) + ">";
      }
      case 'B':
        return back_reference([&] { return path(is_value); });
      default:
        throw Damaged{};
    }
  }

  std::string generic_argument() {
    if (optional_number('L') != 0) return "'_";
    return skip('K') ? constant() : type();
  }

  std::string constant() {
    return nested([&](char tag) -> std::string {
      if (tag == 'B') return back_reference([&] { return constant(); });
      if (tag == 'p') return "_";
      const char* const sign = skip('n') ? "-" : "";
      std::string_view digits = next_number('_');
      const u64 value = take_number(digits, 16);
      return tag == 'b' ? fmt::to_string(value != 0) : fmt::format("{}{}", sign, value);
    });
  }

  std::string type() {
    return nested([&](char tag) { return type_after(tag); });
  }

  std::string type_after(char tag) {
    constexpr std::string_view basic_tags = "abcdefhijlmnopstuvxyz";
    constexpr std::array basic_types{"i8",   "bool", "char", "f64", "str", "f32", "u8",  "isize", "usize", "i32", "u32",
                                     "i128", "u128", "_",    "i16", "u16", "()",  "...", "i64",   "u64",   "!"};
    if (const std::size_t basic = basic_tags.find(tag); basic != std::string_view::npos) return basic_types[basic];
    switch (tag) {
      case 'A':
      case 'S': {
        const std::string element = type();
        return "[" + element + (tag == 'A' ? "; " + constant() : "") + "]";
      }
      case 'T':
        return "(" + list(&Version0::type) + ")";
      case 'R':
      case 'Q':
        optional_number('L');
        return (tag == 'R' ? "&" : "&mut ") + type();
      case 'P':
      case 'O':
        return (tag == 'P' ? "*const " : "*mut ") + type();
      case 'F':
        return function_signature();
      case 'D': {
        optional_number('G');
        const std::string traits = list(&Version0::dyn_trait, " + ");
        optional_number('L');
        return "dyn " + traits;
      }
      case 'B':
        return back_reference([&] { return type(); });
      default:
        return path_after(tag, false);
    }
  }

  std::string function_signature() {
    optional_number('G');
    std::string text = skip('U') ? "unsafe " : "";
    if (skip('K')) text += fmt::format("extern \"{}\" ", skip('C') ? "C" : identifier());
    text += "fn(" + list(&Version0::type) + ")";
    return skip('u') ? text : text + " -> " + type();
  }

  // Its associated types join its arguments, as in "Fn<(u8), Output = u8>".
  std::string dyn_trait() {
    std::string text = path(false);
    while (skip('p')) {
      const bool has_arguments = text.ends_with('>');
      if (has_arguments) text.pop_back();
      text += has_arguments ? ", " : "<";
      text += identifier() + " = ";
      text += type() + ">";
    }
    return text;
  }

  std::string_view whole_;
  std::string_view rest_;
  u64 allowance_;  // Of bytes to read.
  int depth_ = 0;
};

}  // namespace

std::optional<std::string> rust_name(std::string_view mangled) try {
  constexpr std::size_t longest = 4096;
  if (mangled.size() > longest) return std::nullopt;
  if (mangled.starts_with("_RN") || mangled.starts_with("_RI")) return Version0(mangled.substr(2)).symbol();
  const std::size_t hash = mangled.starts_with("_ZN") ? find_hash(mangled) : std::string_view::npos;
  return hash == std::string_view::npos ? std::nullopt : std::optional(legacy_name(mangled.substr(3, hash - 3)));
} catch (const Damaged&) {
  return std::nullopt;
}

}  // namespace rex64::api
