// GDB knows these features and registers by name, and LLDB reads the same description.
#include "registers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <span>

namespace rex64::debug {
namespace {

struct Register {
  std::string name;
  std::size_t size;
  std::string_view type;
  std::function<void(const Registers&, char*)> read;   // Into `size` bytes of zero.
  std::function<void(Registers&, const char*)> write;  // Writes to a constant register are ignored.
  std::string_view group{};                            // If it is not the feature's.
};

struct Feature {
  std::string_view name;
  std::string_view group;
  std::string types;
  std::vector<Register> registers{};
};

// `place` finds the bytes in a Registers, of which there may be fewer or more than the debugger sees.
Register stored(std::string name, std::size_t size, std::string_view type, auto place) {
  const auto read = [=](const Registers& registers, char* value) {
    const auto bytes = std::as_bytes(place(registers));
    std::memcpy(value, bytes.data(), std::min(size, bytes.size()));
  };
  const auto write = [=](Registers& registers, const char* value) {
    const auto bytes = std::as_writable_bytes(place(registers));
    std::memcpy(bytes.data(), value, std::min(size, bytes.size()));
  };
  return {std::move(name), size, type, read, write};
}

template <class T>
Register member(std::string name, std::size_t size, std::string_view type, T Registers::* field) {
  return stored(std::move(name), size, type, [field](auto& registers) { return std::span(&(registers.*field), 1); });
}

Register constant(std::string name, std::size_t size, std::int64_t number) {
  return {std::move(name), size, size == 8 ? "int64" : "int32",
          [=](const Registers&, char* value) { std::memcpy(value, &number, size); }, [](Registers&, const char*) {}};
}

enum Tag : unsigned { valid, zero, special, empty };

Tag tag_of(const std::array<u8, 10>& number) {
  u64 significand = 0;
  std::memcpy(&significand, number.data(), sizeof significand);
  const unsigned exponent = (number[9] & 0x7f) << 8 | number[8];
  if (exponent == 0) return significand == 0 ? zero : special;
  return exponent != 0x7fff && significand >> 63 ? valid : special;
}

// The debugger's tag word is FSAVE's, with two bits for each physical register.
Register tag_word() {
  const auto read = [](const Registers& registers, char* value) {
    const unsigned top = registers.x87_status >> 11 & 7;
    u32 word = 0;
    for (unsigned i = 0; i < 8; ++i) {
      word |= (registers.x87_tags >> i & 1 ? tag_of(registers.st[(i - top) % 8]) : empty) << 2 * i;
    }
    std::memcpy(value, &word, sizeof word);
  };
  const auto write = [](Registers& registers, const char* value) {
    u32 word = 0;
    std::memcpy(&word, value, sizeof word);
    registers.x87_tags = 0;
    for (unsigned i = 0; i < 8; ++i) registers.x87_tags |= ((word >> 2 * i & 3) != empty) << i;
  };
  return {"ftag", 4, "int32", read, write};
}

// The names are those of the bits from 0 up. A dash is a bit without one.
std::string flags_type(std::string_view id, std::string_view names) {
  std::string text = fmt::format(R"(<flags id="{}" size="4">)", id);
  Fields fields(names);
  for (int bit = 0; !fields.is_done(); ++bit) {
    const std::string_view name = fields.until(' ');
    if (name != "-") text += fmt::format(R"(<field name="{0}" start="{1}" end="{1}" type="bool"/>)", name, bit);
  }
  return text + "</flags>\n";
}

std::string vector_type() {
  struct Lanes {
    int count;
    std::string_view name, type;
  };
  constexpr Lanes views[] = {{4, "float", "ieee_single"}, {2, "double", "ieee_double"}, {16, "int8", "int8"},
                             {8, "int16", "int16"},       {4, "int32", "int32"},        {2, "int64", "int64"}};
  std::string vectors, fields;
  for (const auto& [count, name, type] : views) {
    vectors += fmt::format(R"(<vector id="v{0}_{1}" type="{2}" count="{0}"/>)", count, name, type);
    fields += fmt::format(R"(<field name="v{0}_{1}" type="v{0}_{1}"/>)", count, name);
  }
  return vectors + R"(<union id="vec128">)" + fields + R"(<field name="uint128" type="uint128"/></union>)" + '\n';
}

Feature core() {
  using R = Registers;
  constexpr std::pair<const char*, u64 R::*> general[] = {
      {"rax", &R::rax}, {"rbx", &R::rbx}, {"rcx", &R::rcx}, {"rdx", &R::rdx}, {"rsi", &R::rsi}, {"rdi", &R::rdi},
      {"rbp", &R::rbp}, {"rsp", &R::rsp}, {"r8", &R::r8},   {"r9", &R::r9},   {"r10", &R::r10}, {"r11", &R::r11},
      {"r12", &R::r12}, {"r13", &R::r13}, {"r14", &R::r14}, {"r15", &R::r15}};
  constexpr std::pair<const char*, int> selectors[] = {{"cs", 0x33}, {"ss", 0x2b}, {"ds", 0},
                                                       {"es", 0},    {"fs", 0},    {"gs", 0}};
  Feature feature{"core", "general",
                  flags_type("eflags", "CF - PF - AF - ZF SF TF IF DF OF - - NT - RF VM AC VIF VIP ID")};
  auto& all = feature.registers;
  for (const auto& [name, field] : general) {
    all.push_back(member(name, 8, field == &R::rbp || field == &R::rsp ? "data_ptr" : "int64", field));
  }
  all.push_back(member("rip", 8, "code_ptr", &R::rip));
  all.push_back(member("eflags", 4, "eflags", &R::rflags));
  for (const auto& [name, selector] : selectors) all.push_back(constant(name, 4, selector));
  const std::size_t first_of_x87 = all.size();
  for (std::size_t i = 0; i < 8; ++i) {
    all.push_back(stored(fmt::format("st{}", i), 10, "i387_ext", [i](auto& r) { return std::span(r.st[i]); }));
  }
  all.push_back(member("fctrl", 4, "int32", &R::x87_control));
  all.push_back(member("fstat", 4, "int32", &R::x87_status));
  all.push_back(tag_word());
  for (const char* const name : {"fiseg", "fioff", "foseg", "fooff", "fop"}) all.push_back(constant(name, 4, 0));
  for (Register& entry : std::span(all).subspan(first_of_x87)) entry.group = "float";
  return feature;
}

std::vector<Register> halves_of_ymm(std::size_t offset) {
  std::vector<Register> all;
  for (std::size_t i = 0; i < 16; ++i) {
    const auto place = [=](auto& registers) { return std::span(registers.ymm[i]).subspan(offset, 16); };
    all.push_back(offset == 0 ? stored(fmt::format("xmm{}", i), 16, "vec128", place)
                              : stored(fmt::format("ymm{}h", i), 16, "uint128", place));
  }
  return all;
}

std::vector<Feature> make_features() {
  Feature sse{"sse", "vector", vector_type() + flags_type("mxcsr", "IE DE ZE OE UE PE DAZ IM DM ZM OM UM PM - - FZ"),
              halves_of_ymm(0)};
  sse.registers.push_back(member("mxcsr", 4, "mxcsr", &Registers::mxcsr));
  return {core(),
          sse,
          {"linux", "system", "", {constant("orig_rax", 8, -1)}},
          {"segments",
           "general",
           "",
           {member("fs_base", 8, "int64", &Registers::fs_base), member("gs_base", 8, "int64", &Registers::gs_base)}},
          {"avx", "vector", "", halves_of_ymm(16)}};
}

const std::vector<Register>& all_registers() {
  static const auto all = [] {
    std::vector<Register> registers;
    for (const Feature& feature : make_features()) {
      registers.insert(registers.end(), feature.registers.begin(), feature.registers.end());
    }
    return registers;
  }();
  return all;
}

const Register& numbered(u64 number) {
  if (number >= register_count()) throw Refusal{Refusal::malformed};
  return all_registers()[static_cast<std::size_t>(number)];
}

}  // namespace

std::size_t register_count() { return all_registers().size(); }
std::size_t register_size(u64 number) { return numbered(number).size; }

std::optional<u64> register_named(std::string_view name) {
  const auto found = std::ranges::find(all_registers(), name, &Register::name);
  return found == all_registers().end() ? std::nullopt : std::optional<u64>(found - all_registers().begin());
}

std::string read_register(const Registers& registers, u64 number) {
  std::string value(register_size(number), '\0');
  numbered(number).read(registers, value.data());
  return value;
}

u64 register_as_number(const Registers& registers, u64 number) {
  u64 value = 0;
  if (register_size(number) > sizeof value) throw Refusal{Refusal::malformed};
  numbered(number).read(registers, reinterpret_cast<char*>(&value));
  return value;
}

void write_register(Registers& registers, u64 number, std::string_view value) {
  if (value.size() != register_size(number)) throw Refusal{Refusal::malformed};
  numbered(number).write(registers, value.data());
}

std::string target_description() {
  std::string text = R"(<?xml version="1.0"?>
<target version="1.0"><architecture>i386:x86-64</architecture><osabi>GNU/Linux</osabi>
)";
  for (const Feature& feature : make_features()) {
    text += fmt::format("<feature name=\"org.gnu.gdb.i386.{}\">\n{}", feature.name, feature.types);
    for (const Register& entry : feature.registers) {
      text += fmt::format("<reg name=\"{}\" bitsize=\"{}\" type=\"{}\" group=\"{}\"/>\n", entry.name, 8 * entry.size,
                          entry.type, entry.group.empty() ? feature.group : entry.group);
    }
    text += "</feature>\n";
  }
  return text + "</target>\n";
}

}  // namespace rex64::debug
