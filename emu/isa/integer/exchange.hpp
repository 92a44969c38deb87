// Exchanges. One thread runs at a time, so every instruction is atomic and LOCK changes nothing.
#pragma once

#include "emu/isa/integer/arithmetic.hpp"

namespace rex64::emu {

struct Exchange {
  static constexpr FlagUse flag_use = FlagUse::passes;
  static void run(Machine auto& m, auto a, auto b) {
    const auto first = m.read(a);
    m.write(a, m.read(b));
    m.write(b, first);
  }
};

struct ExchangeAndAdd {
  static constexpr FlagUse flag_use = FlagUse::replaces;
  static void run(Machine auto& m, auto to, auto from) {
    const auto before = m.read(to);
    const auto sum = Sum::of(m.flags, before, m.read(from));
    m.write(from, before);
    m.write(to, sum);
  }
};

struct CompareAndExchange {
  static constexpr FlagUse flag_use = FlagUse::replaces;
  static void run(Machine auto& m, auto to, auto from, auto expected) {
    const auto found = m.read(to);
    const auto wanted = m.read(expected);
    m.flags.set_subtraction(wanted, found);
    m.write_if(wanted == found, to, m.read(from));
    m.write_if(wanted != found, expected, found);
  }
};

}  // namespace rex64::emu
