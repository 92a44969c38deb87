// The value of a vector operand.
#pragma once

#include <cstddef>

namespace rex64::emu {

template <class Lane, std::size_t bytes>
struct LanesOf {
  typedef Lane Type __attribute__((vector_size(bytes)));  // NOLINT(modernize-use-using): GCC needs a typedef here.
};

// `bytes` bytes of Lane, with subscripts and lane-wise operators that become the host's vector instructions.
template <class Lane, std::size_t bytes>
using Lanes = typename LanesOf<Lane, bytes>::Type;

}  // namespace rex64::emu
