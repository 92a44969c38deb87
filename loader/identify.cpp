// Recognises the files that people mistake for x86-64 Linux programs.
#include "loader/identify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "loader/elf.hpp"

namespace rex64::loader {
namespace {

using namespace std::string_view_literals;

struct Machine {
  u16 number;
  std::string_view name;
};

constexpr Machine machines[] = {
    {2, "SPARC"},     {4, "Motorola 68000"}, {8, "MIPS"},        {15, "PA-RISC"},    {18, "SPARC"},
    {20, "PowerPC"},  {21, "PowerPC64"},     {22, "IBM S/390"},  {40, "32-bit ARM"}, {42, "SuperH"},
    {43, "SPARC V9"}, {50, "Itanium"},       {83, "AVR"},        {94, "Xtensa"},     {183, "AArch64"},
    {243, "RISC-V"},  {247, "BPF"},          {258, "LoongArch"}, {0x9026, "Alpha"},
};

struct Signature {
  std::string_view bytes;
  std::string_view meaning;
  std::size_t offset = 0;
};

constexpr std::string_view mach_o = "a macOS program (Mach-O), not a Linux one";

constexpr Signature signatures[] = {
    {"\xcf\xfa\xed\xfe", mach_o},
    {"\xce\xfa\xed\xfe", mach_o},
    {"\xfe\xed\xfa\xcf", mach_o},
    {"\xfe\xed\xfa\xce", mach_o},
    // A universal binary counts its few architectures where a Java class has its version, which is 45 or more.
    {"\xca\xfe\xba\xbe\0\0\0\1"sv, mach_o},
    {"\xca\xfe\xba\xbe\0\0\0\2"sv, mach_o},
    {"\xca\xfe\xba\xbe\0\0\0\3"sv, mach_o},
    {"\xca\xfe\xba\xbf", mach_o},
    {"\xca\xfe\xba\xbe", "a Java class or a macOS universal program (Mach-O), not a Linux program"},
    {"MZqFpD", "an Actually Portable Executable; start it through a shell"},
    {"MZ", "a Windows program (PE), not a Linux one"},
    {"\0asm"sv, "a WebAssembly module, not an x86-64 program"},
    {"BC\xc0\xde", "LLVM bitcode; compile and link it first"},
    {"!<arch>\ndebian", "a Debian package; unpack it first (dpkg-deb -x)"},
    {"!<arch>\n", "an archive of object files (a static library); link it into a program first"},
    {"\xed\xab\xee\xdb", "an RPM package; unpack it first"},
    {"\x1f\x8b", "compressed with gzip; unpack it first"},
    {"BZh", "compressed with bzip2; unpack it first"},
    {"\3757zXZ", "compressed with xz; unpack it first"},
    {"\x28\xb5\x2f\xfd", "compressed with Zstandard; unpack it first"},
    {"PK\3\4", "a ZIP archive; unpack it first"},
    {"ustar", "a tar archive; unpack it first", 257},
    {"\xef\xbb\xbf#!", "a script with a byte-order mark (BOM) before its #! line; save it without one"},
    {"\xff\xfe#\0!\0"sv, "a script in UTF-16; save it as UTF-8"},
    {"version https://git-lfs", "a Git LFS pointer, not the program itself; run git lfs pull"},
};

// These may be anywhere in a text. The first that is found decides.
constexpr Signature phrases[] = {
    {"<html", "a web page, not a program; did a download fail?"},
    {"<!DOCTYPE", "a web page, not a program; did a download fail?"},
    {"_start:", "assembly source, not a program; assemble and link it first"},
    {".globl", "assembly source, not a program; assemble and link it first"},
    {"#include", "C or C++ source, not a program; compile it first"},
    {"int main", "C or C++ source, not a program; compile it first"},
};

bool is_text(std::string_view start) {
  return std::ranges::all_of(start,
                             [](u8 byte) { return byte >= ' ' || (byte >= '\a' && byte <= '\r') || byte == 27; });
}

std::string identify_text(std::string_view start) {
  for (const Signature& phrase : phrases) {
    if (start.find(phrase.bytes) != std::string_view::npos) return fmt::format("it is {}", phrase.meaning);
  }
  return "it is text, not an ELF program; a script needs a #! line";
}

std::string identify_elf(std::string_view start) {
  constexpr u16 machine_i386 = 3;
  constexpr std::string_view cut_short = "the file is cut short (truncated) within its ELF header";
  if (start.size() < offsetof(elf::Header, version)) return std::string(cut_short);

  elf::Header header{};
  std::memcpy(&header, start.data(), std::min(start.size(), sizeof header));
  const bool is_swapped = header.byte_order == elf::big_endian && header.machine != elf::machine_x86_64;
  const u16 machine = is_swapped ? __builtin_bswap16(header.machine) : header.machine;

  if (machine == machine_i386) return "it is a 32-bit x86 (i386) file; only 64-bit x86-64 programs run";
  if (machine != elf::machine_x86_64) {
    const auto* const known = std::ranges::find(machines, machine, &Machine::number);
    return known != std::end(machines)
               ? fmt::format("it is built for {}, not for x86-64", known->name)
               : fmt::format("it is built for another processor (ELF machine {}), not for x86-64", machine);
  }
  if (header.file_class == elf::class_32) return "it is a 32-bit (x32) file; only 64-bit x86-64 programs run";
  if (start.size() < sizeof header) return std::string(cut_short);
  switch (header.type) {
    case elf::FileType::relocatable:
      return "it is an object file, which needs linking (with ld or gcc) before it can run";
    case elf::FileType::core:
      return "it is a core dump, not a program; open it in a debugger";
    case elf::FileType::executable:
    case elf::FileType::shared:
      return fmt::format("its ELF header is damaged: it lists {} program headers of {} bytes each", header.phnum,
                         header.phentsize);
    default:
      return fmt::format("it is an ELF file of type {}, not a program", static_cast<u16>(header.type));
  }
}

}  // namespace

std::string identify(std::string_view start) {
  if (start.empty()) return "the file is empty";
  if (start.starts_with(elf::magic) || elf::magic.starts_with(start)) return identify_elf(start);
  for (const Signature& signature : signatures) {
    if (start.size() > signature.offset && start.substr(signature.offset).starts_with(signature.bytes)) {
      return fmt::format("it is {}", signature.meaning);
    }
  }
  return is_text(start) ? identify_text(start) : "it is neither an ELF program nor a script";
}

}  // namespace rex64::loader
