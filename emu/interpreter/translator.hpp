// Turns the bytes of a block into records.
#pragma once

#include <deque>
#include <memory>
#include <span>

#include "emu/decode/decoder.hpp"
#include "emu/interpreter/superinstructions.hpp"
#include "emu/isa/catalog.hpp"

namespace rex64::emu {

// What only the slow paths need to know of a record. It lives apart, so that records stay small.
struct Origin {
  u64 address;  // Of the instruction.
  const Form* form;
  i32 target_distance;  // From the next instruction to a direct jump's target.
  u8 length;
  u8 position;  // How many instructions of the block come before this record.
  u8 retired;   // And how many are complete after it.

  u64 next_address() const { return address + length; }
  u64 target() const { return next_address() + target_distance; }
};

enum class BlockKind : u8 {
  full,         // Runs to the next unconditional jump; conditional ones are side exits.
  one,          // A single instruction.
  one_careful,  // A single instruction that only the careful machine performs.
};

struct Translation {
  u32 record_count = 0;  // Zero if the bytes end within the first instruction.
  u32 instruction_count = 0;
  u32 byte_count = 0;  // How many of the bytes the records depend on.
};

class Translator {
 public:
  static constexpr u32 max_instructions = 64;
  // An instruction takes up to three: for its address, its load and itself. A jump may close the block.
  static constexpr u32 max_records = 3 * max_instructions + 1;

  explicit Translator(CpuModel model) : decoder_(model) {}

  // `records` and `origins` have room for max_records.
  Translation translate(std::span<const u8> bytes, u64 address, BlockKind kind, Record* records, Origin* origins);

  // Blocks get superinstructions from now on. join_records() gives them to a block that was translated before.
  void start_joining_records() { superinstructions_ = std::make_unique<Superinstructions>(); }
  bool joins_records() const { return superinstructions_ != nullptr; }
  void join_records(Record* records, const Origin* origins);

  // Plain records point to their instructions, which are kept here until this is called.
  void forget_instructions() { plain_instructions_.clear(); }
  std::size_t kept_bytes() const { return plain_instructions_.size() * sizeof(Decoded); }

 private:
  class Block;

  void add_instruction(Block& block, Decoded& instruction);
  void add_plain(Block& block, const Form& form, const Decoded& instruction);

  Decoder decoder_;
  Catalog catalog_;
  std::unique_ptr<Superinstructions> superinstructions_;
  std::deque<Decoded> plain_instructions_;
};

}  // namespace rex64::emu
