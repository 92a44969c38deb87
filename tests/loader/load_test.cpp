// The process image. The addresses are those that Linux gives under `setarch -R`.
#include "loader/load.hpp"

#include <gtest/gtest.h>

#include "tests/support/elf_file.hpp"
#include "tests/support/memory_file.hpp"

namespace rex64::loader {
namespace {

using test::ElfFile;
constexpr u32 read_write = elf::readable | elf::writable;

class Loading : public testing::Test {
 protected:
  Elf parse(const ElfFile& file) {
    return std::get<Elf>(read_executable(test::memory_file(memory, file.bytes()), "file").value());
  }
  Result<Image> load_file(const ElfFile& file) { return load(space, parse(file), nullptr, launch); }

  u64 word_at(u64 address) { return space.load<u64>(address).value(); }
  u8 byte_at(u64 address) { return space.load<u8>(address).value(); }
  std::string string_at(u64 address) {
    std::string text;
    while (byte_at(address) != 0) text += static_cast<char>(byte_at(address++));
    return text;
  }
  emu::Protection protection_at(u64 address) { return space.regions().find(address)->protection; }

  static u64 auxiliary(const Image& image, elf::Aux type) {
    for (std::size_t i = 0; i < image.auxiliary_vector.size(); i += 2) {
      if (image.auxiliary_vector[i] == static_cast<u64>(type)) return image.auxiliary_vector[i + 1];
    }
    return -1;
  }

  emu::PhysicalMemory memory;
  emu::AddressSpace space{memory};
  Launch launch{.arguments = {"name", "first"}, .environment = {"A=1"}, .file_name = "./file"};
};

TEST_F(Loading, OnlyTheStackPointerAndRipAreSet) {
  const Image image = load_file(ElfFile()).value();
  emu::CpuState expected;
  expected.rip = ElfFile::base + ElfFile::code_offset;
  expected.gpr[emu::rsp] = image.cpu.gpr[emu::rsp];
  EXPECT_EQ(image.cpu, expected);
  EXPECT_EQ(image.cpu.gpr[emu::rsp] % 16, 0U);
  EXPECT_EQ(image.program_break, 0x401000U);
  EXPECT_EQ(image.mmap_base, 0x7fff'f7ff'f000U);
  EXPECT_EQ(space.regions().find(image.cpu.gpr[emu::rsp])->range, (emu::Range{0x7fff'fffd'e000, 0x7fff'ffff'f000}));
}

TEST_F(Loading, TheStackHoldsArgumentsEnvironmentAndAuxiliaryVector) {
  launch.random.fill(0x5a);
  const Image image = load_file(ElfFile()).value();
  const u64 top = image.cpu.gpr[emu::rsp];
  EXPECT_EQ(word_at(top), 2U);
  EXPECT_EQ(string_at(word_at(top + 8)), "name");
  EXPECT_EQ(string_at(word_at(top + 16)), "first");
  EXPECT_EQ(word_at(top + 24), 0U);
  EXPECT_EQ(string_at(word_at(top + 32)), "A=1");
  EXPECT_EQ(word_at(top + 40), 0U);
  for (std::size_t i = 0; i < image.auxiliary_vector.size(); ++i) {
    EXPECT_EQ(word_at(top + 48 + 8 * i), image.auxiliary_vector[i]);
  }
  EXPECT_EQ(string_at(auxiliary(image, elf::Aux::execfn)), "./file");
  EXPECT_EQ(string_at(auxiliary(image, elf::Aux::platform)), "x86_64");
  EXPECT_EQ(word_at(auxiliary(image, elf::Aux::random) + 8), 0x5a5a'5a5a'5a5a'5a5aU);
  EXPECT_EQ(auxiliary(image, elf::Aux::phdr), ElfFile::base + 64);
  EXPECT_EQ(string_at(auxiliary(image, elf::Aux::sysinfo_ehdr)).substr(0, 4), elf::magic);
}

TEST_F(Loading, NoArgumentsBecomeOneEmptyArgument) {
  launch.arguments.clear();
  const u64 top = load_file(ElfFile())->cpu.gpr[emu::rsp];
  EXPECT_EQ(word_at(top), 1U);
  EXPECT_EQ(string_at(word_at(top + 8)), "");
}

TEST_F(Loading, ManyArgumentsGrowTheStack) {
  launch.arguments.assign(100'000, "x");
  EXPECT_EQ(word_at(load_file(ElfFile()).value().cpu.gpr[emu::rsp]), 100'000U);
}

TEST_F(Loading, TooMuchInTheArgumentsIsRefused) {
  launch.arguments.assign(1, std::string(128 << 10, 'x'));
  EXPECT_EQ(load_file(ElfFile()).error().failure, Failure::arguments_too_long);
  launch.arguments.assign(21, std::string(100'000, 'x'));
  EXPECT_EQ(load_file(ElfFile()).error().failure, Failure::arguments_too_long);
}

TEST_F(Loading, TheStackIsExecutableOnlyOnRequest) {
  ElfFile file;
  emu::AddressSpace other(memory);
  EXPECT_FALSE(other.regions().find(load(other, parse(file), nullptr, launch)->cpu.gpr[emu::rsp])->protection.execute);
  file.add(elf::SegmentType::gnu_stack, read_write | elf::executable, 0, 0, 0, 0);
  EXPECT_TRUE(protection_at(load_file(file)->cpu.gpr[emu::rsp]).execute);
}

TEST_F(Loading, BssIsZeroAlthoughTheFileGoesOn) {
  ElfFile file(std::string(64, '\xee'));
  file.add(elf::SegmentType::load, read_write, 0x208, 0x600208, 8, 0x2000);
  EXPECT_EQ(load_file(file)->program_break, 0x603000U);
  EXPECT_EQ(byte_at(0x600207), 0xee);  // The page holds the bytes before the segment too.
  EXPECT_EQ(byte_at(0x60020f), 0xee);
  EXPECT_EQ(byte_at(0x600210), 0);
  EXPECT_EQ(byte_at(0x602fff), 0);
  EXPECT_EQ(byte_at(0x400210), 0xee);  // The same bytes of the file, through the first segment.
}

TEST_F(Loading, ALaterSegmentTakesASharedPage) {
  ElfFile file(std::string(0x1000, '\x90'));
  file.add(elf::SegmentType::load, read_write, 0x1100, 0x401100, 8, 8);
  ASSERT_TRUE(load_file(file));
  EXPECT_EQ(protection_at(0x400fff), (emu::Protection{.read = true, .execute = true}));
  EXPECT_EQ(protection_at(0x401000), (emu::Protection{.read = true, .write = true}));
}

TEST_F(Loading, AHugeBssCostsNothing) {
  ElfFile file;
  file.add(elf::SegmentType::load, read_write, 0, 0x600000, 0, u64{1} << 40);
  ASSERT_TRUE(load_file(file));
  EXPECT_LT(memory.peak(), 1U << 20);
}

TEST_F(Loading, ASegmentOverTheStackIsRefused) {
  ElfFile file;
  file.add(elf::SegmentType::load, read_write, 0, user_space_end - 0x1000, 0, 0x1000);
  EXPECT_EQ(load_file(file).error().failure, Failure::no_memory);
}

TEST_F(Loading, AStaticPieLiesAtTheTopOfTheMappings) {
  ElfFile file;
  file.make_position_independent();
  const Image image = load_file(file).value();
  EXPECT_EQ(image.cpu.rip, 0x7fff'f7ff'e200U);
  EXPECT_EQ(image.program_break, 0x5555'5555'5000U);
}

TEST_F(Loading, APieStartsInItsInterpreter) {
  ElfFile file;
  file.make_position_independent();
  const Elf interpreter = parse(file);
  file.set_interpreter("/ld.so");
  const Image image = load(space, parse(file), &interpreter, launch).value();
  EXPECT_EQ(auxiliary(image, elf::Aux::entry), 0x5555'5555'4200U);
  EXPECT_EQ(auxiliary(image, elf::Aux::base), 0x7fff'f7ff'e000U);
  EXPECT_EQ(image.cpu.rip, 0x7fff'f7ff'e200U);
}

TEST_F(Loading, APieKeepsItsAlignment) {
  ElfFile file;
  file.make_position_independent();
  file.segments[0].align = 2 << 20;
  EXPECT_EQ(load_file(file)->cpu.rip, 0x7fff'f7e0'0200U);
}

}  // namespace
}  // namespace rex64::loader
