#include "varbench/estimators/plans/subset.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace varbench {
namespace {

static_assert(std::endian::native == std::endian::little);

/// For each pattern of eight bits, the positions of its ones.
constexpr auto positions_of_ones = [] {
  std::array<std::array<std::int32_t, 8>, 256> table{};
  for (int pattern = 0; pattern < 256; ++pattern) {
    for (int bit = 0, found = 0; bit < 8; ++bit) {
      if ((pattern >> bit & 1) != 0) table[pattern][found++] = bit;
    }
  }
  return table;
}();

/// Eight bytes that are 0 or 1, as eight bits. The product moves byte k's bit to position 56 + k.
unsigned flags_as_bits(const std::uint8_t* flags) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, flags, sizeof bytes);
  return static_cast<unsigned>(bytes * 0x0102040810204080 >> 56);
}

}  // namespace

Paths Subset::pack(const Paths& paths, const std::array<std::uint8_t, block_size>& kept) {
  int count = 0;
  for (int first = 0, end = paths.count(); first < end; first += 8) {
    const unsigned pattern = flags_as_bits(&kept[first]);
    std::array places = positions_of_ones[pattern];
    for (std::int32_t& place : places) place += first;
    std::memcpy(&places_[count], places.data(), sizeof places);
    count += std::popcount(pattern);
  }
  count_ = count;
  if (count == 0) return {};
  std::fill_n(&places_[count], block_padding, places_[count - 1]);

  const auto pick = [this, end = padded(count)](const auto* __restrict from, auto* __restrict to) {
    for (int k = 0; k < end; ++k) to[k] = from[places_[k]];
    return to;
  };
  for (int column = 0; column < state_.size(); ++column) pick(paths.state[column], state_[column]);
  Paths subset = paths;
  subset.indices.count = count;
  subset.indices.offsets =
      paths.indices.offsets != nullptr ? pick(paths.indices.offsets, offsets_.data()) : places_.data();
  subset.state = state_;
  if (paths.throughput != nullptr) subset.throughput = pick(paths.throughput, throughput_.values.data());
  return subset;
}

void Subset::scatter(const double* values, double* whole) const {
#pragma GCC unroll 4
  for (int k = 0; k < count_; ++k) whole[places_[k]] = values[k];
}

}  // namespace varbench
