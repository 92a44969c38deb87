// Regions, demand paging, copy on write and the memory limit.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "emu/memory/address_space.hpp"

namespace rex64::emu {
namespace {

constexpr Protection read_only{.read = true};
constexpr Protection read_write{.read = true, .write = true};
constexpr u64 base = 0x1000'0000;

Range pages(u64 first, u64 count) { return {base + first * page_size, base + (first + count) * page_size}; }

class Memory : public testing::Test {
 protected:
  PhysicalMemory memory;
  AddressSpace space{memory};
};

TEST_F(Memory, ATerabyteCostsNothingUntilItIsWritten) {
  constexpr u64 terabyte = u64{1} << 40;
  space.map({.range = {terabyte, 2 * terabyte}, .protection = read_write});
  EXPECT_EQ(memory.in_use(), 0U);
  EXPECT_TRUE(space.store<u64>(terabyte + terabyte / 2, 7));
  EXPECT_LT(memory.in_use(), 6 * page_size);
  space.protect({terabyte, 2 * terabyte}, read_only);
  space.unmap({terabyte, 2 * terabyte});
  EXPECT_EQ(memory.in_use(), 0U);
}

TEST_F(Memory, PagesThatAreOnlyReadShareOneFrame) {
  space.map({.range = pages(0, 256), .protection = read_write});
  for (u64 address = base; address < pages(0, 256).end; address += page_size) EXPECT_EQ(space.load<u64>(address), 0U);
  EXPECT_LT(memory.in_use(), 6 * page_size);
  EXPECT_TRUE(space.store<u8>(base, 1));
  EXPECT_EQ(space.load<u8>(base + page_size), 0);
}

TEST_F(Memory, FailuresHaveCauses) {
  space.map({.range = pages(0, 1), .protection = read_only});
  space.map({.range = pages(2, 2), .protection = read_only, .object = std::make_shared<MemoryObject>(memory, 100)});
  EXPECT_EQ(space.translate(base, Access::write).failure, Cause::forbidden);
  EXPECT_EQ(space.translate(base, Access::execute).failure, Cause::forbidden);
  EXPECT_EQ(space.translate(pages(1, 1).start, Access::read).failure, Cause::unmapped);
  EXPECT_EQ(space.translate(pages(2, 1).end - 1, Access::read).failure, Cause::none);
  EXPECT_EQ(space.translate(pages(3, 1).start, Access::read).failure, Cause::past_end_of_file);
  EXPECT_EQ(space.translate(base + address_space_end, Access::read).failure, Cause::non_canonical);
  EXPECT_EQ(space.translate(base - address_space_end, Access::read).failure, Cause::unmapped);
}

TEST_F(Memory, ForkCopiesPrivatePagesOnWriteAndSharesSharedOnes) {
  space.map({.range = pages(0, 1), .protection = read_write});
  const auto object = std::make_shared<MemoryObject>(memory, page_size);
  space.map({.range = pages(1, 1), .protection = read_write, .object = object, .is_shared = true});
  ASSERT_TRUE(space.store<u8>(base, 1));

  const auto child = space.fork();
  EXPECT_EQ(child->pages().find(base).frame(), space.pages().find(base).frame());
  ASSERT_TRUE(child->store<u8>(base, 2));
  ASSERT_TRUE(child->store<u8>(base + page_size, 3));
  EXPECT_EQ(space.load<u8>(base), 1);
  EXPECT_EQ(child->load<u8>(base), 2);
  EXPECT_EQ(space.load<u8>(base + page_size), 3);
}

TEST_F(Memory, APrivateMappingNeverWritesToItsObject) {
  const auto object = std::make_shared<MemoryObject>(memory, page_size);
  object->write(0, std::array<u8, 1>{5});
  space.map({.range = pages(0, 1), .protection = read_only, .object = object});
  EXPECT_EQ(space.write(base, std::array<u8, 1>{6}, Rights::debugger), 1U);
  EXPECT_EQ(space.load<u8>(base), 6);
  EXPECT_FALSE(space.store<u8>(base, 7));
  space.discard(pages(0, 1));
  EXPECT_EQ(space.load<u8>(base), 5);
}

TEST_F(Memory, AStackGrowsToItsLimitAndKeepsItsGuardGap) {
  space.map({.range = pages(1000, 1), .protection = read_write, .grows_down = true});
  space.set_stack_limit(100 * page_size);
  EXPECT_TRUE(space.store<u8>(pages(901, 1).start, 1));
  EXPECT_FALSE(space.store<u8>(pages(900, 1).start, 1));
  EXPECT_EQ(space.regions().all().size(), 1U);

  space.set_stack_limit(~u64{0});
  space.map({.range = pages(0, 1), .protection = read_write});
  EXPECT_FALSE(space.store<u8>(pages(256, 1).start, 1));
  EXPECT_TRUE(space.store<u8>(pages(257, 1).start, 1));
}

TEST_F(Memory, MovedPagesKeepTheirFrames) {
  space.map({.range = pages(0, 4), .protection = read_write});
  ASSERT_TRUE(space.store<u8>(pages(2, 1).start, 9));
  const Frame* const frame = space.pages().find(pages(2, 1).start).frame();
  space.move(pages(1, 2), pages(600, 2).start);
  EXPECT_EQ(space.pages().find(pages(601, 1).start).frame(), frame);
  EXPECT_TRUE(space.regions().is_free(pages(1, 2)));
  EXPECT_TRUE(space.regions().is_covered(pages(600, 2)));
}

TEST(MemoryLimit, RefusesAndThenRecovers) {
  PhysicalMemory memory(32 * page_size);
  AddressSpace space(memory);
  space.map({.range = pages(0, 64), .protection = read_write});
  const std::vector<u8> bytes(64 * page_size, 1);
  EXPECT_THROW(static_cast<void>(space.write(base, bytes)), MemoryLimitReached);
  space.discard(pages(0, 64));
  EXPECT_EQ(memory.in_use(), 0U);
  EXPECT_TRUE(space.store<u8>(base, 1));
}

TEST_F(Memory, RandomChangesAgreeWithAnArrayOfPages) {
  struct Page {
    bool is_mapped = false;
    bool is_writable = false;
    u8 first_byte = 0;
  };
  std::array<Page, 48> model{};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 3000; ++round) {
    const u64 first = random() % model.size();
    const u64 count = 1 + random() % std::min<u64>(8, model.size() - first);
    const bool is_writable = random() % 2;
    const auto changed = std::span(model).subspan(first, count);
    switch (random() % 4) {
      case 0:
        space.map({.range = pages(first, count), .protection = is_writable ? read_write : read_only});
        std::ranges::fill(changed, Page{true, is_writable});
        break;
      case 1:
        space.unmap(pages(first, count));
        std::ranges::fill(changed, Page{});
        break;
      case 2:
        space.protect(pages(first, count), is_writable ? read_write : read_only);
        for (Page& page : changed) page.is_writable = page.is_mapped && is_writable;
        break;
      default:
        ASSERT_EQ(space.store<u8>(pages(first, 1).start, round), model[first].is_writable);
        if (model[first].is_writable) model[first].first_byte = round;
    }

    std::size_t regions = 0;
    std::vector<u64> gaps;
    for (u64 i = 0; i < model.size(); ++i) {
      const Page& page = model[i];
      ASSERT_EQ(space.load<u8>(pages(i, 1).start), page.is_mapped ? std::optional(page.first_byte) : std::nullopt);
      regions += page.is_mapped && (i == 0 || !model[i - 1].is_mapped || model[i - 1].is_writable != page.is_writable);
      if (i + count <= model.size() && std::ranges::none_of(std::span(model).subspan(i, count), &Page::is_mapped)) {
        gaps.push_back(pages(i, 1).start);
      }
    }
    ASSERT_EQ(space.regions().all().size(), regions);
    ASSERT_EQ(space.regions().is_covered(pages(first, count)), std::ranges::all_of(changed, &Page::is_mapped));
    const Range bounds = pages(0, model.size());
    ASSERT_EQ(space.regions().lowest_gap(count * page_size, bounds).value_or(0), gaps.empty() ? 0 : gaps.front());
    ASSERT_EQ(space.regions().highest_gap(count * page_size, bounds).value_or(0), gaps.empty() ? 0 : gaps.back());
  }
}

}  // namespace
}  // namespace rex64::emu
