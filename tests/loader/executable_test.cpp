// Which files are accepted, and what is said of the others.
#include "loader/executable.hpp"

#include <gmock/gmock.h>

#include "tests/support/elf_file.hpp"
#include "tests/support/memory_file.hpp"

namespace rex64::loader {
namespace {

using namespace std::string_literals;
using test::ElfFile;
using testing::HasSubstr;

class Reading : public testing::Test {
 protected:
  Result<Executable> read(const std::string& bytes) {
    return read_executable(test::memory_file(memory, bytes), "file");
  }

  std::string refusal(const std::string& bytes) {
    const auto executable = read(bytes);
    return executable ? "accepted" : executable.error().message;
  }

  std::string refusal_after(const std::function<void(ElfFile&)>& change) {
    ElfFile file;
    change(file);
    return refusal(file.bytes());
  }

  std::string script(const std::string& text) {
    const auto executable = read(text);
    if (!executable) return "refused";
    const auto& [interpreter, argument] = std::get<Script>(*executable);
    return "<" + interpreter + ">" + (argument ? "<" + *argument + ">" : "");
  }

  emu::PhysicalMemory memory;
};

TEST_F(Reading, OtherKindsOfFileAreNamed) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "empty"},
      {"MZ\x90\0"s, "Windows"},
      {"\xcf\xfa\xed\xfe\x0c\0\0\1"s, "Mach-O"},
      {"\xca\xfe\xba\xbe\0\0\0\2"s, "macOS program"},
      {"\xca\xfe\xba\xbe\0\0\0\x3d"s, "Java class"},
      {"!<arch>\n/    ", "static library"},
      {"\x1f\x8b\x08", "gzip"},
      {"\3757zXZ\0"s, "xz"},
      {std::string(257, '\0') + "ustar", "tar archive"},
      {"\xef\xbb\xbf#!/bin/sh\n", "BOM"},
      {"#include <stdio.h>\n", "compile it first"},
      {".text\n_start: nop\n", "assemble"},
      {"<!DOCTYPE html>", "web page"},
      {"echo hello\n", "needs a #! line"},
      {"\1\2\3", "neither"},
  };
  for (const auto& [bytes, words] : cases) EXPECT_THAT(refusal(bytes), HasSubstr(words));
}

TEST_F(Reading, OtherProcessorsAreNamed) {
  EXPECT_THAT(refusal_after([](ElfFile& f) { f.header.machine = 183; }), HasSubstr("AArch64"));
  EXPECT_THAT(refusal_after([](ElfFile& f) { f.header.machine = 243; }), HasSubstr("RISC-V"));
  EXPECT_THAT(refusal_after([](ElfFile& f) { f.header.machine = 3; }), HasSubstr("32-bit"));
  EXPECT_THAT(refusal_after([](ElfFile& f) { f.header.machine = 999; }), HasSubstr("999"));
  EXPECT_THAT(refusal_after([](ElfFile& f) {
                f.header.byte_order = elf::big_endian;
                f.header.machine = 22 << 8;
              }),
              HasSubstr("S/390"));
}

TEST_F(Reading, OtherTypesOfElfFileAreNamed) {
  EXPECT_THAT(refusal_after([](ElfFile& f) { f.header.type = elf::FileType::relocatable; }), HasSubstr("linking"));
  EXPECT_THAT(refusal_after([](ElfFile& f) { f.header.type = elf::FileType::core; }), HasSubstr("core dump"));
}

TEST_F(Reading, DamagedHeadersAreRefused) {
  EXPECT_THAT(refusal_after([](ElfFile& f) { f.header.phnum = 0; }), HasSubstr("damaged"));
  EXPECT_THAT(refusal_after([](ElfFile& f) { f.header.phnum = 0xffff; }), HasSubstr("damaged"));
  EXPECT_THAT(refusal_after([](ElfFile& f) { f.header.phoff = -8; }), HasSubstr("cut short"));
  EXPECT_THAT(refusal_after([](ElfFile& f) { f.segments[0].memsz = 1; }), HasSubstr("larger in the file"));
  EXPECT_THAT(refusal_after([](ElfFile& f) { f.segments[0].memsz = -1; }), HasSubstr("does not fit"));
  EXPECT_THAT(refusal_after([](ElfFile& f) { f.segments[0].vaddr += 1; }), HasSubstr("not aligned"));
  EXPECT_THAT(refusal_after([](ElfFile& f) { f.segments[0].offset = -0x1000; }), HasSubstr("outside the file"));
  EXPECT_THAT(refusal_after([](ElfFile& f) { f.segments[0].type = elf::SegmentType::dynamic; }),
              HasSubstr("no segments"));
}

TEST_F(Reading, AFileThatIsCutAnywhereSaysSo) {
  ElfFile file(std::string(100, '\x90'));
  file.header.shoff = file.bytes().size();
  file.header.shnum = 1;
  file.header.shentsize = elf::section_header_size;
  const std::string whole = file.bytes();
  EXPECT_EQ(refusal(whole), "accepted");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    EXPECT_THAT(refusal(whole.substr(0, size)), HasSubstr("cut short")) << size;
  }
}

TEST_F(Reading, TheTricksOfTinyFilesAreAccepted) {
  EXPECT_EQ(refusal_after([](ElfFile& f) { f.header.file_class = f.header.byte_order = 0xb0; }), "accepted");
  EXPECT_EQ(refusal_after([](ElfFile& f) { f.segments[0].filesz = f.segments[0].memsz = 1 << 30; }), "accepted");
  EXPECT_EQ(refusal_after([](ElfFile& f) { f.segments[0].align = 0x1234'5678'9abc; }), "accepted");
}

TEST_F(Reading, ScriptsAreSplitAsLinuxSplitsThem) {
  EXPECT_EQ(script("#!/bin/sh\nrest"), "</bin/sh>");
  EXPECT_EQ(script("#!/bin/sh"), "</bin/sh>");
  EXPECT_EQ(script("#! \t/bin/sh \t\n"), "</bin/sh>");
  EXPECT_EQ(script("#!/usr/bin/env  -S a  b \n"), "</usr/bin/env><-S a  b>");
  EXPECT_EQ(script("#!/bin/sh\r\n"), "</bin/sh\r>");
  EXPECT_EQ(script("#!  \n/bin/sh"), "refused");
  EXPECT_EQ(script("#!/" + std::string(300, 'x')), "refused");
  EXPECT_EQ(script("#!/a " + std::string(300, 'x')), "</a><" + std::string(250, 'x') + ">");
}

TEST_F(Reading, MissingInterpretersAreExplained) {
  ElfFile file;
  file.set_interpreter("/lib/ld.so");
  EXPECT_THAT(explain_missing_interpreter(*read(file.bytes())), AllOf(HasSubstr("/lib/ld.so"), HasSubstr("--sysroot")));
  EXPECT_THAT(explain_missing_interpreter(*read("#!/bin/sh\r\n")), HasSubstr("CRLF"));
}

TEST_F(Reading, ABadInterpreterHasItsOwnErrno) {
  const auto interpreter = read_interpreter(test::memory_file(memory, std::string(100, 'x')), "/lib/ld.so");
  ASSERT_FALSE(interpreter);
  EXPECT_EQ(interpreter.error().failure, Failure::bad_interpreter);
}

TEST_F(Reading, ASharedLibraryHasNoEntry) {
  ElfFile file;
  file.make_position_independent();
  EXPECT_FALSE(explain_missing_entry(std::get<Elf>(*read(file.bytes()))));
  file.header.entry = 0;
  EXPECT_TRUE(explain_missing_entry(std::get<Elf>(*read(file.bytes()))));
}

}  // namespace
}  // namespace rex64::loader
