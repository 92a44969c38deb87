// The x87's transcendental functions on finite numbers, to about 90 bits: enough to round within an ulp of any CPU.
#pragma once

#include "emu/float/wide.hpp"

namespace rex64::emu::fp {

constexpr u128 join(u64 high, u64 low) { return u128{high} << 64 | low; }

constexpr Wide one{join(integer_bit, 0), 0};
constexpr Wide pi{join(0xc90f'daa2'2168'c234, 0xc4c6'628b'80dc'1cd1), 1};
constexpr Wide ln_2{join(0xb172'17f7'd1cf'79ab, 0xc9e3'b398'03f2'f6af), -1};
constexpr Wide log2_e{join(0xb8aa'3b29'5c17'f0bb, 0xbe87'fed0'691d'3e89), 0};
constexpr Wide log2_10{join(0xd49a'784b'cd1b'8afe, 0x492b'f6ff'4daf'db4d), 1};
constexpr Wide log10_2{join(0x9a20'9a84'fbcf'f798, 0x8f89'59ac'0b7c'9178), -2};

// The full product, truncated. Either operand may be zero.
Wide operator*(Wide a, Wide b);

// No argument is zero. An irrational result has its sticky bit set, and lies on the right side of a near number.

// For |x| <= 1.
Wide exp2_minus_1(Wide x);

// For x > 0, and for x > -1.
Wide log2(Wide x);
Wide log2_of_1_plus(Wide x);

// The angle of the point (x, y), between -pi and pi.
Wide arctangent(Wide y, Wide x);

// For |x| < 2^63. Like the processor, they take pi to have only 66 bits when they reduce x.
Wide sine(Number x);
Wide cosine(Number x);
Wide tangent(Number x);

}  // namespace rex64::emu::fp
