// The part of a back end that is the same for every host: pieces of code and their labels, on asmjit.
#pragma once

#include <asmjit/core.h>

#include <stdexcept>

#include "emu/native/back_end.hpp"

namespace rex64::emu::native {

template <class Assembler, asmjit::Arch architecture>
class Assembling : public BackEnd, private asmjit::ErrorHandler {
 public:
  void start(const u8* address) override {
    start_ = address;
    as_.count = 0;
    holder_.reset();
    holder_.init(asmjit::Environment(architecture), reinterpret_cast<std::uintptr_t>(address));
    holder_.setErrorHandler(this);
    holder_.attach(&as_);
  }
  const u8* here() const override { return start_ + as_.offset(); }
  u32 instruction_count() const override { return as_.count; }
  std::span<const u8> finish() override { return {as_.bufferData(), as_.offset()}; }
  Label new_label() override { return {as_.newLabel().id()}; }
  void bind(Label label) override { as_.bind(asmjit::Label(label.id)); }

 protected:
  Assembling(Frame& frame, Core& core) : frame_(frame), core_(core) {}

  // From the frame to a member of it or of the Core.
  i32 offset_of(const auto* member) const {
    return static_cast<i32>(reinterpret_cast<std::intptr_t>(member) - reinterpret_cast<std::intptr_t>(&frame_));
  }
  static asmjit::Operand operand_for(Label label) {
    if (label.code) return asmjit::Imm(label.code);
    return asmjit::Label(label.id);
  }

  struct Counting : Assembler {
    u32 count = 0;
    asmjit::Error _emit(asmjit::InstId id, const asmjit::Operand_& first, const asmjit::Operand_& second,
                        const asmjit::Operand_& third, const asmjit::Operand_* rest) override {
      ++count;
      return Assembler::_emit(id, first, second, third, rest);
    }
  };

  Frame& frame_;
  Core& core_;
  asmjit::CodeHolder holder_;
  Counting as_;
  const u8* way_out_ = nullptr;

 private:
  void handleError(asmjit::Error /*error*/, const char* message, asmjit::BaseEmitter* /*origin*/) override {
    throw std::logic_error(message);
  }

  const u8* start_ = nullptr;
};

}  // namespace rex64::emu::native
