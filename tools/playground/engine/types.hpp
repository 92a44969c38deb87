// The names that the playground takes from the tracer.
#pragma once

#include "event.hpp"
#include "names.hpp"

namespace rex64::playground {

using trace::hex;
using trace::i64;
using trace::Names;
using trace::red_zone;
using trace::u32;
using trace::u64;
using trace::u8;
using trace::word_size;

constexpr u64 page_size = 4096;

}  // namespace rex64::playground
