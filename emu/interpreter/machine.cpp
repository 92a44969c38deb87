#include "emu/interpreter/machine.hpp"

#include "emu/interpreter/access_log.hpp"
#include "emu/interpreter/interpreter.hpp"

namespace rex64::emu {
namespace {

// What the alignment-check flag demands. Vector operands have their own rules, and an 80-bit float counts as 8 bytes.
u32 checked_bits(u32 size) { return size < 16 ? std::bit_floor(size) - 1 : 0; }

std::span<u8> first_piece(Core& core, const MemoryAccess& request) {
  const auto size = static_cast<u32>(std::min<u64>(request.size, page_size - page_offset(request.address)));
  u8* const place = core.tlb.find(request.address, size, request.access);
  if (place) return {place, size};
  return {core.interpreter->translate({request.address, size, request.access, 0, request.is_on_stack}), size};
}

AccessLog::Pieces logged(const Core& core, u64 address, const AccessLog::Pieces& pieces, Access access) {
  if (AccessLog* const log = core.interpreter->access_log()) log->add(address, pieces, access);
  return pieces;
}

}  // namespace

void CarefulMachine::raise(Trap trap, Cause cause, u32 error_code) {
  throw Fault{.trap = trap, .cause = cause, .error_code = error_code};
}

CpuModel CarefulMachine::model() const { return core_.interpreter->model(); }

Surroundings& CarefulMachine::surroundings() const { return core_.interpreter->surroundings(); }

void CarefulMachine::set_rflags(u32 bits) {
  cpu().rflags = (cpu().rflags & ~flag::user_writable) | (bits & flag::user_writable);
  flags.set_status(bits);
}

void CarefulMachine::branch(bool is_taken) {
  if (is_taken) jump(target_);
}

bool CarefulMachine::jump(u64 address) {
  if (!is_canonical(address)) throw Fault{Trap::general_protection, Cause::non_canonical, Access::execute, address};
  flow_ = Flow::jump;
  target_ = address;
  return true;
}

std::span<u8> CarefulMachine::view(const MemoryAccess& request) {
  return logged(core_, request.address, {first_piece(core_, request)}, request.access)[0];
}

CarefulMachine::Pieces CarefulMachine::translate(const MemoryAccess& request) {
  const auto refuse = [&request](Trap trap, Cause cause) { throw Fault{trap, cause, request.access, request.address}; };
  if (request.address & request.misaligned_bits) refuse(Trap::general_protection, Cause::misaligned);
  if (!is_canonical(request.address) || !is_canonical(request.address + request.size - 1)) {
    refuse(request.is_on_stack ? Trap::stack_segment : Trap::general_protection, Cause::non_canonical);
  }
  if ((cpu().rflags & flag::alignment_check) && (request.address & checked_bits(request.size))) {
    refuse(Trap::alignment_check, Cause::misaligned);
  }
  const std::span<u8> first = first_piece(core_, request);
  const auto done = static_cast<u32>(first.size());
  if (done == request.size) return {first};
  return {first, first_piece(core_, {request.address + done, request.size - done, request.access})};
}

u8* CarefulMachine::locate(const MemoryAccess& request) {
  const bool is_plain = (request.address & request.misaligned_bits) == 0 && !(cpu().rflags & flag::alignment_check);
  u8* const place = is_plain ? core_.tlb.find(request.address, request.size, request.access) : nullptr;
  const Pieces pieces = place ? Pieces{std::span(place, request.size)} : translate(request);
  if (AccessLog* const log = core_.interpreter->access_log()) log->add_operand(request.address, pieces, request.access);
  if (pieces[1].empty()) return pieces[0].data();
  if (request.access == Access::write) pending_store_ = pieces;
  u8* const buffer = buffers_[request.access == Access::write].data();
  gather(pieces, buffer);
  return buffer;
}

void CarefulMachine::gather(const Pieces& pieces, u8* bytes) {
  for (const std::span<u8> piece : pieces) bytes = std::ranges::copy(piece, bytes).out;
}

void CarefulMachine::scatter(const u8* bytes, const Pieces& pieces) {
  for (const std::span<u8> piece : pieces) {
    std::copy_n(bytes, piece.size(), piece.begin());
    bytes += piece.size();
  }
}

void CarefulMachine::check(const MemoryAccess& request) { translate(request); }

void CarefulMachine::load(const MemoryAccess& request, u8* bytes) {
  gather(logged(core_, request.address, translate(request), Access::read), bytes);
}

void CarefulMachine::store(const MemoryAccess& request, const u8* bytes) {
  scatter(bytes, logged(core_, request.address, translate(request), Access::write));
}

u64 CarefulMachine::segment_base(Segment segment) const {
  return segment == Segment::fs ? cpu().fs_base : segment == Segment::gs ? cpu().gs_base : 0;
}

u64 CarefulMachine::address_of(const Decoded& instruction, u64 extra) const {
  const MemoryAddress& memory = instruction.memory;
  u64 offset = memory.displacement + extra;
  if (memory.base != MemoryAddress::no_register) offset += cpu().gpr[memory.base];
  if (memory.index != MemoryAddress::no_register && !memory.is_gathered)
    offset += cpu().gpr[memory.index] << memory.shift;
  return segment_base(memory.segment) + (instruction.address_size == 4 ? static_cast<u32>(offset) : offset);
}

MemoryAccess CarefulMachine::operand_access(const Decoded& instruction, u32 size, Access access) const {
  return {address_of(instruction), size, access, instruction.memory.alignment - 1U,
          instruction.memory.segment == Segment::ss};
}

u64 CarefulMachine::read(const Decoded& instruction, int position) {
  const Operand& operand = instruction.operands[position];
  u64 value = 0;
  if (operand.kind == OperandKind::memory) {
    // An operand that is also written faults as a write.
    load(operand_access(instruction, operand.size, operand.is_written ? Access::write : Access::read),
         reinterpret_cast<u8*>(&value));
    return value;
  }
  value = operand.kind == OperandKind::gpr ? cpu().gpr[operand.number] >> (operand.is_high_byte ? 8 : 0)
                                           : instruction.immediate;
  return with_width(operand.size, [value]<class T>(T) -> u64 { return static_cast<T>(value); });
}

void CarefulMachine::write(const Decoded& instruction, int position, u64 value) {
  const Operand& operand = instruction.operands[position];
  if (operand.kind == OperandKind::memory) {
    store(operand_access(instruction, operand.size, Access::write), reinterpret_cast<const u8*>(&value));
  } else if (operand.is_high_byte) {
    core_.general_register(slot::gpr(operand.number))[1] = static_cast<u8>(value);
  } else {
    set_gpr(operand.number, operand.size, value);
  }
}

void CarefulMachine::set_gpr(u8 number, u32 size, u64 value) const {
  with_width(size, [&]<class T>(T) {
    write_general_register(core_.general_register(slot::gpr(number)), static_cast<T>(value));
  });
}

}  // namespace rex64::emu
