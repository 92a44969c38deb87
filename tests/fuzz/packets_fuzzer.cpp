// Sends a debugging session any packets at all, one for each line of the input. The guest has a root of its own.
#include <cstdlib>
#include <filesystem>

#include "launch.hpp"
#include "session.hpp"

namespace {

using namespace rex64;

struct Impatient final : debug::Surroundings {
  void before_running(bool /*is_lldb*/) override {}
  bool is_interrupted() override { return true; }
  void complain(const std::string& /*message*/) override {}
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const debug::PrivateFolder root;
  std::filesystem::remove(root.path() + "/guest");
  std::filesystem::copy_file(REX64_GUEST, root.path() + "/guest");
  const Options options{
      .root = root.path(), .network = false, .max_instructions = 20'000, .max_memory = 64 << 20, .max_output = 0};
  Impatient surroundings;
  debug::Session session(options, {{"/guest"}, {}, {{0, Control::Opening::read, "/dev/null"}}}, false, surroundings);

  const std::string_view input(reinterpret_cast<const char*>(data), size);
  debug::Unframer unframer;
  for (const char byte : input) unframer.take(byte);
  for (debug::Fields lines(input); !lines.is_done();) {
    const std::string_view line = lines.until('\n');
    std::optional<debug::Arrival> arrival;
    for (const char byte : debug::frame(line)) arrival = unframer.take(byte);
    if (!arrival || arrival->text != line) std::abort();
    session.answer(arrival->text);
  }
  return 0;
}
