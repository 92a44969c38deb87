#include "api/debug_info/inflate.hpp"

#include <array>

namespace rex64::api {
namespace {

constexpr u32 longest_code = 15;
constexpr u32 end_of_block = 256;

class BitReader {
 public:
  explicit BitReader(Bytes bytes) : reader_(bytes) {}

  u32 take(u32 count) {
    for (; held_ < count; held_ += 8) bits_ |= u32{reader_.read<u8>()} << held_;
    held_ -= count;
    return std::exchange(bits_, bits_ >> count) & ((1U << count) - 1);
  }

  // Drops the rest of the current byte.
  Reader& whole_bytes() {
    bits_ = held_ = 0;
    return reader_;
  }

 private:
  Reader reader_;
  u32 bits_ = 0;
  u32 held_ = 0;
};

// The codes of each length are consecutive numbers, in the order of their symbols.
class HuffmanCode {
 public:
  explicit HuffmanCode(Bytes lengths) {
    for (std::size_t symbol = 0; symbol < lengths.size(); ++symbol) by_length_[lengths[symbol]].push_back(symbol);
  }

  u32 decode(BitReader& bits) const {
    u32 rank = 0;  // Among the codes that are at least this long.
    for (u32 length = 1; length <= longest_code; ++length) {
      rank = rank << 1 | bits.take(1);
      if (rank < by_length_[length].size()) return by_length_[length][rank];
      rank -= by_length_[length].size();
    }
    throw Damaged{};
  }

 private:
  std::array<std::vector<u16>, longest_code + 1> by_length_;
};

struct Codes {
  HuffmanCode literals;
  HuffmanCode distances;
};

Codes fixed_codes() {
  std::vector<u8> lengths(288, 8);
  std::fill(&lengths[144], &lengths[256], 9);
  std::fill(&lengths[256], &lengths[280], 7);
  return {HuffmanCode(lengths), HuffmanCode(std::vector<u8>(30, 5))};
}

Codes read_codes(BitReader& bits) {
  constexpr u8 order[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
  const u32 literals = 257 + bits.take(5), distances = 1 + bits.take(5), listed = 4 + bits.take(4);
  std::array<u8, std::size(order)> inner_lengths{};
  for (u32 i = 0; i < listed; ++i) inner_lengths[order[i]] = bits.take(3);
  const HuffmanCode inner(inner_lengths);

  std::vector<u8> lengths;
  while (lengths.size() < literals + distances) {
    const u32 symbol = inner.decode(bits);
    if (symbol == 16 && lengths.empty()) throw Damaged{};
    const u8 length = symbol < 16 ? symbol : symbol == 16 ? lengths.back() : 0;
    const u32 repeats = symbol < 16 ? 1 : symbol == 18 ? 11 + bits.take(7) : 3 + bits.take(symbol == 16 ? 2 : 3);
    lengths.insert(lengths.end(), repeats, length);
  }
  return {HuffmanCode(Bytes(lengths).first(literals)), HuffmanCode(Bytes(lengths).subspan(literals, distances))};
}

// After the first two groups, each group of symbols has one more extra bit than the last.
u32 read_ranged(BitReader& bits, u32 symbol, u32 group_size) {
  if (symbol < 2 * group_size) return symbol;
  const u32 extra = symbol / group_size - 1;
  return ((group_size + symbol % group_size) << extra) + bits.take(extra);
}

void inflate_block(BitReader& bits, const Codes& codes, std::vector<u8>& output, u64 size) {
  constexpr u32 longest_match_symbol = 285, longest_match = 258;
  for (u32 symbol = 0; (symbol = codes.literals.decode(bits)) != end_of_block;) {
    if (output.size() >= size) throw Damaged{};
    if (symbol < end_of_block) {
      output.push_back(symbol);
      continue;
    }
    const u32 length =
        symbol == longest_match_symbol ? longest_match : 3 + read_ranged(bits, symbol - end_of_block - 1, 4);
    const u32 distance = 1 + read_ranged(bits, codes.distances.decode(bits), 2);
    if (distance > output.size()) throw Damaged{};
    for (u32 i = 0; i < length; ++i) output.push_back(output[output.size() - distance]);
  }
}

u32 adler32(Bytes bytes) {
  constexpr u32 modulus = 65521;
  u32 sum = 1, sum_of_sums = 0;
  for (const u8 byte : bytes) {
    sum = (sum + byte) % modulus;
    sum_of_sums = (sum_of_sums + sum) % modulus;
  }
  return sum_of_sums << 16 | sum;
}

}  // namespace

std::vector<u8> inflate(Bytes stream, u64 size) {
  enum BlockType : u32 { stored, fixed, dynamic };
  const Codes fixed_block_codes = fixed_codes();
  BitReader bits(stream);
  bits.take(16);  // The header allows nothing but this method.
  std::vector<u8> output;
  for (bool is_last = false; !is_last;) {
    is_last = bits.take(1);
    const u32 type = bits.take(2);
    if (type == stored) {
      Reader& reader = bits.whole_bytes();
      const Bytes bytes = reader.take(reader.read<u32>() & 0xffff);
      output.insert(output.end(), bytes.begin(), bytes.end());
    } else if (type == fixed) {
      inflate_block(bits, fixed_block_codes, output, size);
    } else if (type == dynamic) {
      inflate_block(bits, read_codes(bits), output, size);
    } else {
      throw Damaged{};
    }
  }
  if (output.size() != size || bits.whole_bytes().read<u32>() != __builtin_bswap32(adler32(output))) throw Damaged{};
  return output;
}

}  // namespace rex64::api
