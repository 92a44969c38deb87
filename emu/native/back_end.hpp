// The few things that the translator asks a host to do. Sizes are in bytes.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "emu/decode/decoded.hpp"
#include "emu/interpreter/core.hpp"
#include "emu/native/frame.hpp"

namespace rex64::emu::native {

// Where a value is. Its bytes beyond the size of an operation may hold anything.
// Writing 4 bytes to a register or a slot clears the rest of it, and writing 1 or 2 keeps the rest, as on x86-64.
struct Place {
  enum class Kind : u8 { none, constant, reg, slot, memory };

  Kind kind = Kind::none;
  u8 number = 0;  // Of the host register: itself, or the one that points to memory. A slot's is the frame register.
  i64 value = 0;  // The constant, sign-extended from its size, or the displacement.

  static Place constant(i64 value) { return {Kind::constant, 0, value}; }
  static Place reg(u8 number) { return {Kind::reg, number}; }
  static Place memory(u8 pointer, i64 displacement) { return {Kind::memory, pointer, displacement}; }

  explicit operator bool() const { return kind != Kind::none; }
  bool is_constant() const { return kind == Kind::constant; }
  bool is_register() const { return kind == Kind::reg; }
  bool is_in_memory() const { return kind >= Kind::slot; }
  bool uses_register(u8 which) const { return kind >= Kind::reg && number == which; }
  bool operator==(const Place&) const = default;
};

enum class Operation : u8 {
  // These take every size. Their constants fit 32 bits.
  add,
  subtract,
  bit_and,
  bit_or,
  bit_xor,
  // The rest take 4 or 8 bytes, and no constant as their first operand.
  multiply,
  high_product,  // This and the next three take no constant at all. A division is known not to fail.
  signed_high_product,
  divide,
  signed_divide,
  shift_left,  // Counts are taken modulo the number of bits.
  shift_right,
  signed_shift_right,
  rotate_left,
  rotate_right,
  leading_zeros,  // From here on there is one operand.
  trailing_zeros,
  one_bits,
  swap_bytes,
};

// An x86 condition of the flags that an operation on `a` and `b` would set. It is never one of parity.
struct Comparison {
  enum class Of : u8 {
    difference,
    sum,          // Only for o, l, le and their opposites.
    conjunction,  // Only for z, s, l, le and their opposites.
    product,      // Signed, of 4 or 8 bytes. Only for o and no.
  };
  Of of = Of::difference;
  Condition condition = Condition::z;
  u8 size = 8;
  Place a{};
  Place b{};
};

constexpr Condition opposite(Condition condition) { return Condition(static_cast<u8>(condition) ^ 1); }

// base + (index << shift) + displacement, where either register may be absent or a slot.
struct AddressSum {
  Place base{};
  Place index{};
  u8 shift = 0;  // Up to 7.
  i64 displacement = 0;
};

// A place in the code that is being written, or finished code.
struct Label {
  u32 id = 0;
  const u8* code = nullptr;
};

// What the translator does for a vector instruction, beside giving it its operands in memory or in general registers.
struct VectorSupport {
  bool is_supported = false;
  bool needs_float_mode = false;  // It may run only while Frame::computes_floats.
  bool can_give_up = false;       // Some operands make it leave the instruction to the interpreter.
  bool sets_flags = false;
};

// Native code leaves through a site, and calls this. It gives the code to go on with, or null to return from `enter`.
#ifdef __x86_64__
#define REX64_NATIVE_ABI __attribute__((sysv_abi))
#else
#define REX64_NATIVE_ABI
#endif
using Dispatcher = const u8*(REX64_NATIVE_ABI*)(void* context, u32 site);
using Entrance = void(REX64_NATIVE_ABI*)(const u8* code);

class BackEnd {
 public:
  virtual ~BackEnd() = default;

  // Registers.
  virtual u8 frame_register() const = 0;
  virtual std::span<const u8> temporaries() const = 0;  // At least three.
  virtual Place home(Gpr guest) const = 0;              // A register, or one of Frame::registers.

  // A piece of code, which will lie at `address`. The bytes hold until the next start().
  virtual void start(const u8* address) = 0;
  virtual const u8* here() const = 0;
  virtual u32 instruction_count() const = 0;  // Since start().
  virtual std::span<const u8> finish() = 0;
  virtual Label new_label() = 0;
  virtual void bind(Label label) = 0;

  // The way in, which loads the guest's registers, MXCSR and the budget from the Core, and the way out, which stores
  // them. Nothing else survives a visit to the dispatcher. Gives the address of the way out.
  virtual const u8* write_doors(Dispatcher dispatcher, void* context) = 0;
  // Goes to the way out, or to wherever the site's cell leads.
  virtual void leave(u32 site, bool through_cell) = 0;

  // Values. A destination may be one of the sources.
  virtual void move(u8 size, Place to, Place from) = 0;
  virtual void extend(u8 size, Place to, u8 from_size, Place from, bool is_signed) = 0;  // To 4 or 8 bytes.
  virtual void compute(Operation operation, u8 size, Place to, Place a, Place b) = 0;
  virtual void add_up(u8 size, Place to, const AddressSum& sum) = 0;  // 4 or 8 bytes.
  // 4 or 8 bytes. `carry` is a temporary of 0 or 1, which gets the carry out.
  virtual void add_with_carry(u8 size, Place to, Place a, Place b, Place carry) = 0;
  virtual void set_if(u8 size, Place to, const Comparison& comparison) = 0;
  virtual void select(u8 size, Place to, const Comparison& comparison, Place yes, Place no) = 0;  // No constants.

  // Puts the host's pointer in a temporary, if the TLB has all `size` bytes at the guest's address.
  virtual void translate(u8 pointer, const AddressSum& address, u32 size, Access access, Label miss) = 0;
  virtual void translate_page(u8 pointer, u64 page, Access access, Label miss) = 0;
  // Of whatever page has the address's slot in the TLB: a host prefetch never faults.
  virtual void prefetch(u8 temporary, const AddressSum& address) = 0;

  // A jump or a call to a label of this piece ends in the 4 bytes that redirect() replaces.
  virtual void jump(Label target) = 0;
  virtual void jump_if(const Comparison& comparison, Label target) = 0;
  virtual void call(Label target) = 0;  // So that the host predicts the return. It leaves nothing on any stack.
  // New bytes for those before `end`, if the target is within reach.
  virtual std::optional<u32> redirect(const u8* end, const u8* target) const = 0;

  enum class Transfer : u8 { jump, call, return_to };
  virtual void look_up(u8 code, u8 address, Label miss) = 0;  // Between registers, which may be the same.
  virtual void transfer(Transfer kind, u8 code) = 0;

  // Takes from the budget, and perhaps leaves if that makes it negative.
  virtual void charge(u32 instructions, std::optional<Label> spent) = 0;

  // Vector and floating-point instructions, each of which a back end may leave to the interpreter.
  virtual bool can_compute_floats(u32 mxcsr) const = 0;
  virtual VectorSupport vector_support(const Decoded& instruction) = 0;
  struct VectorOperands {
    Place memory{};   // Translated, and aligned if it must be.
    Place general{};  // The home of the operand that is a general register.
    Place status{};   // A temporary for the status flags, in their places in RFLAGS.
  };
  // From `give_up` the interpreter performs the instruction, so nothing may have changed by then.
  virtual void vector(const Decoded& instruction, const VectorOperands& operands, Label give_up) = 0;
};

// The code refers to these two objects, which lie within a gigabyte of each other.
std::unique_ptr<BackEnd> make_x86_64_back_end(Frame& frame, Core& core);
std::unique_ptr<BackEnd> make_aarch64_back_end(Frame& frame, Core& core);

}  // namespace rex64::emu::native
