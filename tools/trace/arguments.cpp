#include "arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "signatures.hpp"

namespace rex64::trace {
namespace {

using Type = Prototype::Type;

constexpr std::size_t most_signatures = 1 << 16;
constexpr std::size_t longest_shown_string = 40;
constexpr std::size_t longest_format = 1024;

// Hands out registers and stack slots as the psABI does.
class Passing {
 public:
  struct Place {
    enum class Kind { general, vector, stack } kind;
    std::size_t index;
  };

  explicit Passing(const Prototype::Value& result)
      : general_(result.record.is_by_reference || (result.record.is_in_memory && !result.record.returns_in_x87)) {}

  static std::size_t words_of(const Prototype::Value& value) {
    return value.record.is_by_reference ? 1 : (u64{value.size} + 7) / 8;
  }

  Place next(const Prototype::Value& value) {
    const std::size_t words = words_of(value);
    const bool is_floating = value.type == Type::floating;
    const bool is_split = value.type == Type::record && !value.record.is_by_reference;
    const std::size_t generals = is_split ? value.record.general_registers : is_floating ? 0 : words;
    const std::size_t vectors = is_split ? value.record.vector_registers : is_floating;
    if (value.record.is_in_memory || (is_floating && words > 1) || general_ + generals > argument_registers.size() ||
        vector_ + vectors > vector_argument_registers) {
      return {Place::Kind::stack, std::exchange(stack_, stack_ + words)};
    }
    const Place place = is_floating ? Place{Place::Kind::vector, vector_} : Place{Place::Kind::general, general_};
    general_ += generals;
    vector_ += vectors;
    return place;
  }

 private:
  std::size_t general_;
  std::size_t vector_ = 0;
  std::size_t stack_ = 0;
};

// Its last parameter tells the types of the arguments that follow.
bool takes_format(std::string_view function) { return function.find("printf") != std::string_view::npos; }

std::string guess_number(u64 word) {
  constexpr i64 small = 1 << 24;
  // Code that means an int leaves the upper half zero.
  const i64 number = word >> 32 == 0 ? static_cast<std::int32_t>(word) : static_cast<i64>(word);
  return number > -small && number < small ? std::to_string(number) : hex(word);
}

}  // namespace

bool reads_as_text(std::string_view text) {
  return text.size() >= 3 &&
         std::ranges::all_of(text, [](char c) { return (c >= ' ' && c <= '~') || c == '\n' || c == '\t'; });
}

const Prototype& Arguments::signature_of(u64 function) {
  if (std::exchange(names_version_, names_.version()) != names_.version() || signatures_.size() > most_signatures) {
    signatures_.clear();
  }
  if (const auto known = signatures_.find(function); known != signatures_.end()) return known->second;
  const std::string name = names_.of_code(function);
  // A stub tells nothing, but the function that it leads to may.
  const auto targets =
      name.ends_with("@plt") ? names_.find(name.substr(0, name.rfind('@'))) : std::vector<AddressRange>{};
  const u64 body = targets.empty() ? function : targets.front().start;
  auto signature = names_.prototype_at(body);
  if (!signature) signature = well_known_signature(name);
  return signatures_[function] = signature ? *std::move(signature) : guess_signature(machine_, body);
}

std::vector<std::string> Arguments::describe(u64 function, const Step::State& state) {
  const Prototype& signature = signature_of(function);
  const u64 rsp = state.gpr[gpr::rsp];
  std::vector<Prototype::Value> values = signature.parameters;
  std::vector<std::string> texts;
  Passing passing(signature.result);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Prototype::Value value = values[i];
    using enum Passing::Place::Kind;
    const auto [kind, index] = passing.next(value);
    const u64 word = value.type == Type::record || value.size == 0 ? 0
                     : kind == general                             ? state.gpr[argument_registers[index]]
                     : kind == vector                              ? word_in(machine_.registers().ymm[index])
                                                                   : read_word(machine_, rsp + 8 + 8 * index);
    texts.push_back((value.name.empty() ? "" : printable(value.name) + "=") + describe(value, word, rsp));
    if (i + 1 != signature.parameters.size() || value.type != Type::string || !takes_format(names_.of_code(function)))
      continue;
    const auto more = values_of_format(read_string(machine_, word, longest_format).value_or(""));
    values.insert(values.end(), more.begin(), more.end());
  }
  return texts;
}

std::string Arguments::describe_result(u64 function, const Step::State& state) {
  const Prototype::Value& result = signature_of(function).result;
  if (result.type == Type::nothing) return "";
  const u64 word = result.type == Type::floating ? word_in(machine_.registers().ymm[0]) : state.gpr[gpr::rax];
  return describe(result, word, state.gpr[gpr::rsp]);
}

std::vector<std::size_t> Arguments::stack_words(u64 function) {
  constexpr std::size_t most_words = 64;
  const Prototype& signature = signature_of(function);
  Passing passing(signature.result);
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    const Prototype::Value& value = signature.parameters[i];
    if (passing.next(value).kind != Passing::Place::Kind::stack) continue;
    owners.resize(std::min(owners.size() + Passing::words_of(value), most_words), i + 1);
  }
  return owners;
}

std::string Arguments::describe(const Prototype::Value& value, u64 word, u64 rsp) {
  if (value.type == Type::record || value.size == 0 || value.size > sizeof word) return "{...}";
  const u32 unused_bits = 64 - 8 * value.size;
  switch (value.type) {
    case Type::signed_number:
      return std::to_string(static_cast<i64>(word << unused_bits) >> unused_bits);
    case Type::unsigned_number:
      return std::to_string(word << unused_bits >> unused_bits);
    case Type::character:
      return quote(std::string(1, static_cast<char>(word)), 1, '\'');
    case Type::floating:
      if (value.size == sizeof(float)) return fmt::format("{}", std::bit_cast<float>(static_cast<u32>(word)));
      return fmt::format("{}", std::bit_cast<double>(word));
    default:
      break;
  }
  const bool is_guessed = value.type == Type::unknown;
  const auto text = read_string(machine_, word, longest_shown_string + 1);
  if (!text) return is_guessed ? guess_number(word) : word == 0 ? "NULL" : hex(word);
  const Names::Data& place = names_.of_data(word, rsp);
  const bool is_string = value.type == Type::string;
  if (is_string || (is_guessed && !place.is_exact && reads_as_text(*text))) return quote(*text, longest_shown_string);
  return place.is_exact ? "&" + place.name : hex(word);
}

}  // namespace rex64::trace
