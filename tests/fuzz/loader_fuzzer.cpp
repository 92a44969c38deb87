// Any bytes, as a program and as its own interpreter, either load or are refused with a reason.
#include <cstdlib>

#include "loader/load.hpp"
#include "tests/support/memory_file.hpp"

using namespace rex64;

namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

void load_and_touch(emu::PhysicalMemory& memory, const loader::Elf& program) {
  emu::AddressSpace space(memory);
  const loader::Launch launch{.arguments = {"name"}, .environment = {"A=1"}, .file_name = "file"};
  const auto image = loader::load(space, program, program.interpreter ? &program : nullptr, launch);
  if (!image) return require(!image.error().message.empty());

  require(space.load<u64>(image->cpu.gpr[emu::rsp]) == 1);
  for (const auto& [end, region] : space.regions().all()) {
    require(region.range.start < end && end <= loader::user_space_end &&
            emu::page_offset(region.range.start | end) == 0);
    space.view(region.range.start, 1, emu::Access::read);
    space.view(end - 1, 1, emu::Access::write);
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const u8* data, std::size_t size) {
  emu::PhysicalMemory memory;
  const auto file = test::memory_file(memory, {reinterpret_cast<const char*>(data), size});
  const auto executable = loader::read_executable(file, "file");
  require(!(executable ? loader::explain_missing_interpreter(*executable) : executable.error().message).empty());
  if (const auto* const program = executable ? std::get_if<loader::Elf>(&*executable) : nullptr) {
    load_and_touch(memory, *program);
  }
  return 0;
}
