#include "varbench/suites/statistics/tails.hpp"

#include <algorithm>
#include <functional>
#include <limits>

namespace varbench {
namespace {

/// A power law shows only among the largest contributions, so the tail is at most this small a part of them.
constexpr std::uint64_t samples_per_tail_value = 256;

/// A median, as one huge contribution would drag the mean past all the others.
double typical_estimate(const Replicates& replicates) {
  std::vector<double> values(replicates.size());
  std::ranges::transform(replicates.estimates, values.begin(), &Estimate::value);
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

std::uint64_t replicates_for_tail(std::uint64_t samples) {
  return usual_tail_length * std::max(replicates_per_tail_value, samples_per_tail_value / samples);
}

Tail::Tail(const Replicates& replicates, int side, std::uint64_t most)
    : half_distances_(std::max<std::uint64_t>(tail_length(replicates.size(), most), 1) + 1) {
  const double centre = typical_estimate(replicates);
  // The rounding errors of a perfect technique have a heavy tail of their own, which does no harm.
  const double harmless =
      std::max(default_bias_tolerance * static_cast<double>(replicates.samples) * std::abs(centre),
               std::numeric_limits<double>::min());
  std::vector<double> extremes(replicates.size());
  std::ranges::transform(replicates.estimates, extremes.begin(), [&](const Estimate& estimate) {
    return std::max({side >= 0 ? estimate.highest_contribution / 2 - centre / 2 : 0,
                     side <= 0 ? centre / 2 - estimate.lowest_contribution / 2 : 0, harmless / 2});
  });
  std::ranges::partial_sort_copy(extremes, half_distances_, std::greater());
}

double Tail::index() const {
  double sum = 0;
  for (const double distance : half_distances_) sum += std::log(distance) - std::log(half_start());
  return sum / static_cast<double>(length());
}

}  // namespace varbench
