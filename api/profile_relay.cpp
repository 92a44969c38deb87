#include "api/profile_relay.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "rex64/stop.hpp"

namespace rex64::api {
namespace {

void require(bool holds, const std::string& rule) {
  if (!holds) throw Error(Error::Kind::other, rule);
}

void check(std::string_view name, CacheShape cache, u32 line_size) {
  require(cache.ways >= 1 && cache.ways <= 1024, fmt::format("the {} cache must have from 1 to 1024 ways", name));
  require(cache.size <= 1 << 28, fmt::format("the {} cache must not be larger than 256M", name));
  const u32 set_size = cache.ways * line_size;
  require(cache.size % set_size == 0 && std::has_single_bit(cache.size / set_size),
          fmt::format("the {} cache's size, {}, must be a power of two times {} ways of {} bytes", name, cache.size,
                      cache.ways, line_size));
}

emu::ModelShape checked(const ModelShape& model) {
  require(std::has_single_bit(model.line_size) && model.line_size >= 16 && model.line_size <= 4096,
          "the size of a cache line must be a power of two from 16 to 4096");
  check("l1i", model.l1i, model.line_size);
  check("l1d", model.l1d, model.line_size);
  check("ll", model.ll, model.line_size);
  require(std::has_single_bit(model.predictor_size) && model.predictor_size <= 1 << 24,
          "the branch predictor's size must be a power of two, up to 16M");
  require(std::cmp_less_equal(model.history_length, std::countr_zero(model.predictor_size)),
          fmt::format("a branch predictor of {} entries has room for a history of up to {} jumps", model.predictor_size,
                      std::countr_zero(model.predictor_size)));
  return std::bit_cast<emu::ModelShape>(model);
}

}  // namespace

ProfileRelay::ProfileRelay(sys::Kernel& kernel, Profiler& profiler, const ProfileOptions& options)
    : kernel_(kernel), profiler_(profiler) {
  emu::ProfileOptions converted{.model = {}, .is_prompt = options.is_prompt};
  if (options.model) converted.model = checked(*options.model);
  kernel_.processor().profile(this, converted);
}

emu::Place ProfileRelay::place_at(u64 address) {
  const auto [number, end] = profiler_.place_at(address);
  return {number, end};
}

bool ProfileRelay::on_transfers(std::span<const emu::Transfer> transfers, Counts& totals) {
  static_assert(sizeof(Transfer) == sizeof(emu::Transfer));
  if (transfers_.size() < transfers.size()) transfers_.resize(transfers.size());
  std::memcpy(transfers_.data(), transfers.data(), transfers.size_bytes());
  return profiler_.on_transfers(std::span(transfers_).first(transfers.size()), totals);
}

}  // namespace rex64::api
