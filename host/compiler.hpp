// What the interpreter asks of the compiler beyond standard C++.
#pragma once

#define REX64_INLINE __attribute__((always_inline)) inline

#if __has_cpp_attribute(clang::musttail)
#define REX64_TAIL_CALL [[clang::musttail]]
#define REX64_TAIL_CALLS_ARE_GUARANTEED true
#else
#define REX64_TAIL_CALL
#define REX64_TAIL_CALLS_ARE_GUARANTEED false
#endif

// Handlers never return to one another, so they have no use for callee-saved registers.
// AddressSanitizer's stack frames need one of the registers that this convention passes arguments in.
#if __has_cpp_attribute(clang::preserve_none) && !defined(REX64_SANITIZED)
#define REX64_HANDLER_ABI [[clang::preserve_none]]
#elif defined(_WIN64) && defined(__x86_64__)
#define REX64_HANDLER_ABI __attribute__((sysv_abi))  // Windows's own passes only four arguments in registers.
#else
#define REX64_HANDLER_ABI
#endif

// Indirect calls are so dear in WebAssembly that the commonest handlers are the cases of one switch there.
#ifdef __wasm__
#define REX64_DISPATCHES_BY_SWITCH 1
#else
#define REX64_DISPATCHES_BY_SWITCH 0
#endif

#if __has_builtin(__builtin_unpredictable)
#define REX64_UNPREDICTABLE(condition) __builtin_unpredictable(condition)
#else
#define REX64_UNPREDICTABLE(condition) __builtin_expect_with_probability(condition, true, 0.5)
#endif

namespace rex64 {

// Hides where a value came from, so that the optimiser uses the register that holds it and does not compute it again.
template <class T>
REX64_INLINE T opaque(T value) {
  __asm__("" : "+r"(value));
  return value;
}

// The same for a vector, which the optimiser might otherwise take apart. It matters only on hosts with wide registers.
template <class V>
REX64_INLINE V opaque_vector(V value) {
#ifdef __AVX__
  __asm__("" : "+x"(value));
#endif
  return value;
}

// Gives `actual`. When the guess is right, the processor can go on with it before `actual` has arrived.
template <class T>
REX64_INLINE T guessed(T actual, T guess) {
  if (opaque(guess) == actual) [[likely]] {
    return guess;
  }
  __asm__ volatile("");  // Keeps this a branch: a conditional move would wait for both.
  return actual;
}

}  // namespace rex64
