// What each back end writes. Nothing is run, so one host can test them all.
#include <gtest/gtest.h>

#include <cstring>
#include <fstream>

#include "emu/native/trace_writer.hpp"

namespace rex64::emu::native {
namespace {

constexpr u64 text = 0x40'0000;

std::vector<u8> piece(const std::string& name) {
  std::ifstream file(REX64_GUESTS "/pieces", std::ios::binary);
  const std::string all(std::istreambuf_iterator<char>(file), {});
  const std::string rest = all.substr(all.find('<' + name + '>')).substr(name.size() + 2);
  const std::string code = rest.substr(0, rest.find("\x0f\x0b"));
  return {code.begin(), code.end()};
}

struct Workbench {
  explicit Workbench(decltype(make_aarch64_back_end) make) : out(make(frame, core)) {}

  host::Pages pages{sizeof(Frame) + sizeof(Core)};
  Frame& frame = *reinterpret_cast<Frame*>(pages.data());
  Core& core = *reinterpret_cast<Core*>(pages.data() + sizeof(Frame));
  std::unique_ptr<BackEnd> out;
};

// As --stats counts them.
u32 host_instructions(decltype(make_aarch64_back_end) make, const std::string& name) {
  const Workbench bench(make);
  ProcessorStatistics statistics;
  const CodeCache cache(bench.core, CpuModel::x86_64_v3, statistics, false);
  const std::vector<u8> code = piece(name);
  CompiledPage page;
  TraceReader reader(CpuModel::x86_64_v3, cache, *bench.out);
  const Trace& trace = reader.read(code, text, page, false, false);
  // What is left to the interpreter would make the code look shorter.
  EXPECT_EQ(trace.end, text + code.size());
  EXPECT_EQ(std::ranges::count(trace.plans, Plan::Means::interpreter, &Plan::means), 0);

  bench.out->start(bench.pages.data());
  bench.out->write_doors(nullptr, nullptr);
  bench.out->start(bench.pages.data());
  RuleBook rules;
  std::vector<Site> sites;
  const Workshop shop{*bench.out, rules, bench.frame, bench.core};
  TraceWriter writer(shop, trace, page, sites, nullptr);
  writer.write();
  return writer.usual_instruction_count();
}

// The limits leave about 5% of room. Lower them when the code gets shorter.
TEST(CodeSize, DoesNotGrowOnAArch64) {
  EXPECT_LE(host_instructions(make_aarch64_back_end, "integers"), 138);
  EXPECT_LE(host_instructions(make_aarch64_back_end, "vectors"), 54);
  EXPECT_LE(host_instructions(make_aarch64_back_end, "floats"), 102);
}

TEST(CodeSize, DoesNotGrowOnX86_64) {
  EXPECT_LE(host_instructions(make_x86_64_back_end, "integers"), 122);
  EXPECT_LE(host_instructions(make_x86_64_back_end, "vectors"), 34);
  EXPECT_LE(host_instructions(make_x86_64_back_end, "floats"), 42);
}

class AArch64Jumps : public testing::Test {
 protected:
  static constexpr std::ptrdiff_t reach = 1 << 20;
  static constexpr u32 cbz_x0 = 0xb400'0000, cbnz_x0 = 0xb500'0000, b = 0x1400'0000;

  // The instructions of a jump from `start` if X0 is zero, which are put there.
  std::vector<u32> jump_if_zero(const u8* target) {
    bench.out->start(start);
    bench.out->jump_if({.a = Place::reg(0), .b = Place::constant(0)}, {.code = target});
    std::vector<u32> words(bench.out->instruction_count());
    std::memcpy(words.data(), bench.out->finish().data(), words.size() * sizeof(u32));
    std::memcpy(start, words.data(), words.size() * sizeof(u32));
    return words;
  }

  Workbench bench{make_aarch64_back_end};
  host::Pages memory{4 * reach};
  u8* start = memory.data() + 2 * reach;
};

TEST_F(AArch64Jumps, AFarConditionalJumpSkipsAPlainOne) {
  EXPECT_EQ(jump_if_zero(start - 4), std::vector<u32>{cbz_x0 | 0x7'ffff << 5});
  EXPECT_EQ(jump_if_zero(start - reach - 4), (std::vector<u32>{cbnz_x0 | 2 << 5, b | 0x3fb'fffe}));
  EXPECT_EQ(bench.out->redirect(start + 8, start + 4 + reach), b | 0x4'0000);
}

TEST_F(AArch64Jumps, AConditionalJumpIsRedirectedOnlyWithinItsReach) {
  jump_if_zero(start - 4);
  EXPECT_EQ(bench.out->redirect(start + 4, start + reach - 4), cbz_x0 | 0x3'ffff << 5);
  EXPECT_EQ(bench.out->redirect(start + 4, start - reach), cbz_x0 | 0x4'0000 << 5);
  EXPECT_EQ(bench.out->redirect(start + 4, start + reach), std::nullopt);
  EXPECT_EQ(bench.out->redirect(start + 4, start - reach - 4), std::nullopt);
}

}  // namespace
}  // namespace rex64::emu::native
