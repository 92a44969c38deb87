#include "signatures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace rex64::trace {
namespace {

using Type = Prototype::Type;

// The result, a colon and the parameters: int, long, unsigned long, character, pointer, string, double or void.
constexpr std::pair<std::string_view, std::string_view> well_known[] = {
    {"i:ip", "main"},
    {"i:s", "printf"},
    {"i:ps", "fprintf sprintf"},
    {"i:pus", "snprintf"},
    {"i:is", "__printf_chk dprintf"},
    {"i:pis", "__fprintf_chk"},
    {"i:s", "puts atoi system unlink scanf __isoc99_scanf"},
    {"i:ss", "strcmp strcasecmp sscanf __isoc99_sscanf"},
    {"i:ssu", "strncmp"},
    {"i:sp", "fputs"},
    {"i:si", "open access"},
    {"i:c", "putchar"},
    {"i:cp", "fputc putc"},
    {"i:p", "fflush fclose fgetc getc brk pthread_mutex_lock pthread_mutex_unlock _setjmp setjmp"},
    {"i:pp", "pthread_join"},
    {"i:ppu", "memcmp"},
    {"i:pppp", "pthread_create"},
    {"i:ppiu", "setvbuf"},
    {"i:pu", "munmap"},
    {"i:pui", "mprotect"},
    {"i:i", "close raise sleep usleep"},
    {"i:ii", "kill dup2"},
    {"i:ipi", "waitpid"},
    {"i:", "getchar getpid getppid fork rand"},
    {"l:s", "atol"},
    {"l:spi", "strtol"},
    {"l:ipu", "read write"},
    {"u:s", "strlen"},
    {"u:puup", "fread fwrite"},
    {"p:u", "malloc"},
    {"p:l", "sbrk"},
    {"p:uu", "calloc"},
    {"p:pu", "realloc"},
    {"p:ppu", "memcpy memmove"},
    {"p:piu", "memset"},
    {"p:ss", "fopen"},
    {"p:ip", "signal"},
    {"p:puiiil", "mmap"},
    {"s:s", "getenv strdup"},
    {"s:ps", "strcpy strcat"},
    {"s:psu", "strncpy"},
    {"s:sc", "strchr strrchr"},
    {"s:ss", "strstr"},
    {"s:pip", "fgets"},
    {"s:p", "gets"},
    {"d:d", "sqrt sin cos tan exp log fabs floor ceil"},
    {"d:dd", "pow atan2 fmod"},
    {"v:p", "free"},
    {"v:s", "perror"},
    {"v:i", "exit _exit srand"},
    {"v:pi", "longjmp siglongjmp"},
    {"v:puup", "qsort"},
    {"v:", "abort __stack_chk_fail"},
};

Prototype::Value value_of(char letter) {
  constexpr std::string_view letters = "ilucpsdv";
  constexpr Type types[] = {Type::signed_number, Type::signed_number, Type::unsigned_number, Type::character,
                            Type::pointer,       Type::string,        Type::floating,        Type::nothing};
  return {types[letters.find(letter)], letter == 'i' || letter == 'c' ? u32{sizeof(u32)} : u32{sizeof(u64)}};
}

constexpr int most_instructions = 300;
constexpr i64 most_stack_words = 16;
constexpr u32 first_vector = 16;
constexpr u32 all_registers = ~u32{0};

class Scan {
 public:
  Scan(const Machine& machine, u64 function) : machine_(machine), paths_{{.address = function}} {
    while (!paths_.empty()) {
      Path path = paths_.back();
      paths_.pop_back();
      while (std::ssize(seen_) < most_instructions && seen_.insert(path.address).second && advance(path)) {
      }
    }
  }

  u32 registers() const { return registers_; }
  std::size_t stack_words() const { return stack_words_; }

 private:
  struct Path {
    u64 address;
    u32 written = 0;
    std::optional<i64> rsp = 0;  // These are distances from the return address, while they are known.
    std::optional<i64> rbp{};
  };

  // False at the end of the path.
  bool advance(Path& path) {
    std::array<u8, 15> bytes{};
    const std::size_t size = machine_.read_memory(path.address, std::as_writable_bytes(std::span(bytes)));
    const auto instruction = disassemble(std::span(bytes).first(size), path.address);
    if (!instruction || instruction->kind == InstructionKind::ret) return false;
    const std::string& mnemonic = instruction->mnemonic;
    if (mnemonic == "hlt" || mnemonic == "ud2" || mnemonic == "int3") return false;

    // A push may only be aligning the stack, and a conversion keeps the rest of its destination without needing it.
    const u32 idle = mnemonic == "push"            ? all_registers
                     : mnemonic.starts_with("cvt") ? instruction->registers_written
                                                   : 0;
    registers_ |= instruction->registers_read & ~path.written & ~idle;
    path.written |= instruction->registers_written;
    note_stack(path, *instruction);
    path.address += instruction->length;

    if (instruction->kind == InstructionKind::call) {
      // Arguments may pass straight through. Its stack is its own, and it leaves no register as it was.
      if (instruction->target && path.written != all_registers)
        paths_.insert(paths_.begin(), {*instruction->target, path.written, std::nullopt});
      path.written = all_registers;
    } else if (instruction->kind == InstructionKind::jump) {
      if (instruction->target) paths_.push_back({*instruction->target, path.written, path.rsp, path.rbp});
      return mnemonic != "jmp";
    }
    return true;
  }

  void note_stack(Path& path, const Instruction& instruction) {
    if (const auto& operand = instruction.based; operand && (operand->base == gpr::rsp || operand->base == gpr::rbp)) {
      const std::optional<i64>& base = operand->base == gpr::rsp ? path.rsp : path.rbp;
      const i64 words = base && instruction.mnemonic != "lea" ? (*base + operand->displacement) / 8 : 0;
      if (words <= most_stack_words) stack_words_ = std::max(stack_words_, words);
    }
    const std::string& mnemonic = instruction.mnemonic;
    if (instruction.registers_written >> gpr::rbp & 1) {
      const bool copies_rsp = mnemonic == "mov" && !instruction.based && instruction.registers_read == 1U << gpr::rsp;
      path.rbp = copies_rsp ? path.rsp : std::nullopt;
    }
    if (!path.rsp || !(instruction.registers_written >> gpr::rsp & 1) || mnemonic == "call") return;
    if (mnemonic == "push" || mnemonic == "pop") {
      *path.rsp += mnemonic == "pop" ? 8 : -8;
    } else if ((mnemonic == "sub" || mnemonic == "add") && instruction.immediate) {
      *path.rsp += mnemonic == "add" ? *instruction.immediate : -*instruction.immediate;
    } else {
      path.rsp.reset();
    }
  }

  const Machine& machine_;
  std::vector<Path> paths_;
  std::set<u64> seen_;
  u32 registers_ = 0;
  i64 stack_words_ = 0;
};

}  // namespace

std::optional<Prototype> well_known_signature(std::string_view name) {
  const std::string word = fmt::format(" {} ", name.substr(0, name.find('@')));
  for (const auto& [types, names] : well_known) {
    if (fmt::format(" {} ", names).find(word) == std::string::npos) continue;
    Prototype signature{{}, value_of(types[0])};
    for (const char letter : types.substr(2)) signature.parameters.push_back(value_of(letter));
    return signature;
  }
  return std::nullopt;
}

std::vector<Prototype::Value> values_of_format(std::string_view format) {
  std::vector<Prototype::Value> values;
  for (std::size_t start = format.find('%'); start != std::string_view::npos;) {
    const std::size_t end = format.find_first_not_of("-+ #'0123456789.*hljzt", start + 1);
    if (end == std::string_view::npos) break;
    const std::string_view modifiers = format.substr(start, end - start);
    values.insert(values.end(), std::ranges::count(modifiers, '*'), value_of('i'));
    const u32 size = modifiers.find_first_of("ljzt") == std::string_view::npos ? sizeof(u32) : sizeof(u64);
    const auto is_one_of = [&](std::string_view letters) {
      return letters.find(format[end]) != std::string_view::npos;
    };
    if (is_one_of("diuoxX")) values.push_back({is_one_of("di") ? Type::signed_number : Type::unsigned_number, size});
    if (is_one_of("aefgAEFG")) values.push_back(value_of('d'));
    if (is_one_of("cspn")) values.push_back(value_of(is_one_of("n") ? 'p' : format[end]));
    if (is_one_of("L$")) break;
    start = format.find('%', end + 1);
  }
  return values;
}

Prototype guess_signature(const Machine& machine, u64 function) {
  const Scan scan(machine, function);
  std::size_t count = 0;
  for (std::size_t i = 0; i < argument_registers.size(); ++i) {
    if (scan.registers() >> argument_registers[i] & 1) count = i + 1;
  }
  if (count == argument_registers.size()) count += scan.stack_words();
  Prototype signature{std::vector<Prototype::Value>(count)};
  // A variadic function reads al, and saves every vector register whatever it was given.
  const bool is_variadic = scan.registers() >> gpr::rax & 1;
  const u32 vectors =
      is_variadic ? 0 : std::bit_width((scan.registers() >> first_vector) % (1U << vector_argument_registers));
  signature.parameters.insert(signature.parameters.end(), vectors, value_of('d'));
  return signature;
}

}  // namespace rex64::trace
