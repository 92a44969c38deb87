// The decoder's memory of shapes never changes what it decodes.
#include "emu/decode/decoder.hpp"

#include <gtest/gtest.h>

#include <random>

namespace rex64::emu {
namespace {

TEST(Decoder, AKnownShapeDecodesAsANewOneDoes) {
  constexpr u8 prefixes[] = {0x0f, 0x0f, 0x48, 0x41, 0x66, 0x67, 0x64, 0xf2, 0xf3, 0xc5};
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  Decoder decoder(CpuModel::x86_64_v3);
  std::array<u8, 32> bytes{};
  for (int round = 0; round < 300'000; ++round) {
    // Mostly keep the start, so that the shape is known and only its numbers differ.
    const std::size_t kept = round % 4 == 0 ? 0 : 1 + random() % 4;
    for (std::size_t i = kept; i < 15; ++i) bytes[i] = i < 2 && random() % 2 ? prefixes[random() % 10] : random();
    const u64 address = random() >> 17;

    Decoded expected;
    Decoded actual;
    // With no bytes to spare, the decoder does not look its shapes up.
    const DecodeStatus status = decoder.decode(std::span(bytes).first(15), address, expected);
    ASSERT_EQ(decoder.decode(bytes, address, actual), status) << testing::PrintToString(bytes);
    ASSERT_EQ(actual, expected) << testing::PrintToString(bytes);
  }
}

}  // namespace
}  // namespace rex64::emu
