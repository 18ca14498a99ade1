#include "varbench/suites/statistics/tails.hpp"

#include <algorithm>
#include <functional>
#include <limits>

namespace varbench {

std::uint64_t replicates_for_tail(std::uint64_t samples) {
  // A power law shows only among the largest contributions, so the tail is at most this small a part of them.
  constexpr std::uint64_t samples_per_tail_value = 256;
  return usual_tail_length * std::max(replicates_per_tail_value, samples_per_tail_value / samples);
}

Tail tail_of(const Replicates& replicates, int side, std::uint64_t most) {
  std::vector<double> halves(replicates.size());
  // A median, as one huge contribution would drag the mean past all the others.
  std::ranges::transform(replicates.estimates, halves.begin(), &Estimate::value);
  std::ranges::nth_element(halves, halves.begin() + std::ssize(halves) / 2);
  const double centre = halves[halves.size() / 2];
  // The rounding errors of a perfect technique have a heavy tail of their own, which does no harm.
  const double harmless =
      std::max(default_bias_tolerance * static_cast<double>(replicates.samples) * std::abs(centre),
               std::numeric_limits<double>::min());
  std::ranges::transform(replicates.estimates, halves.begin(), [&](const Estimate& estimate) {
    return std::max({side >= 0 ? estimate.highest_contribution / 2 - centre / 2 : 0,
                     side <= 0 ? centre / 2 - estimate.lowest_contribution / 2 : 0, harmless / 2});
  });
  const auto start = halves.begin() + static_cast<std::ptrdiff_t>(tail_length(replicates.size(), most));
  std::ranges::nth_element(halves, start, std::greater());
  const auto length = std::max(static_cast<double>(start - halves.begin()), 1.0);
  Tail tail{.doubt = 1 + surely_within / std::sqrt(length), .half_start = *start};
  for (const double half : std::span(halves.begin(), start))
    tail.index += (std::log(half) - std::log(*start)) / length;
  return tail;
}

}  // namespace varbench
