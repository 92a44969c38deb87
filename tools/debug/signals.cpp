// The numbers are the order in which GDB's `info signals` lists them.
#include "signals.hpp"

namespace rex64::debug {

int to_gdb_signal(int signal) {
  constexpr int unknown = 143, gdb_sig33 = 45, gdb_sig64 = 78;
  constexpr int by_linux_number[] = {0,  1,  2,  3,  4,  5,  6,  10, 8,  9,  30, 11, 31, 13, 14, 15, unknown,
                                     20, 19, 17, 18, 21, 22, 16, 24, 25, 26, 27, 28, 23, 32, 12, 77};
  if (signal < std::ssize(by_linux_number)) return by_linux_number[signal];
  return signal == last_signal ? gdb_sig64 : signal - 33 + gdb_sig33;
}

int from_gdb_signal(u64 number) {
  for (int signal = 1; signal <= last_signal; ++signal) {
    if (static_cast<u64>(to_gdb_signal(signal)) == number) return signal;
  }
  return 0;
}

}  // namespace rex64::debug
