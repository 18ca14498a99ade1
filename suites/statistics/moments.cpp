#include "varbench/suites/statistics/moments.hpp"

#include <algorithm>
#include <limits>

#include "varbench/suites/statistics/intervals.hpp"

namespace varbench {

Moments moments_of(std::span<const double> values) {
  if (values.empty()) return {};
  Moments moments{.count = static_cast<double>(values.size()),
                  .mean = values.front(),
                  .lowest = values.front(),
                  .highest = values.front()};
  for (const double share = 1 / moments.count; const double value : values) {
    moments.lowest = std::min(moments.lowest, value);
    moments.highest = std::max(moments.highest, value);
    moments.mean_size += std::abs(value) * share;
  }
  if (moments.lowest == moments.highest) return moments;

  // Powers are taken of centred values in units of their range, where nothing cancels or overflows.
  const int exponent = std::max(std::ilogb(moments.highest / 2 - moments.lowest / 2),
                                std::numeric_limits<double>::min_exponent);
  const double unit = std::ldexp(1.0, exponent);
  const double per_unit = 1 / unit;
  const double origin = values.front() * per_unit;
  double sum = 0;
  for (const double value : values) sum += value * per_unit - origin;
  const double offset = sum / moments.count;

  double squares = 0;
  double cubes = 0;
  double fourth_powers = 0;
  for (const double value : values) {
    const double centred = (value * per_unit - origin) - offset;
    const double squared = centred * centred;
    squares += squared;
    cubes += squared * centred;
    fourth_powers += squared * squared;
  }
  moments.mean = (origin + offset) * unit;
  moments.deviation = std::sqrt(squares / (moments.count - 1)) * unit;
  moments.skewness = cubes / squares * std::sqrt(moments.count / squares);
  moments.kurtosis = fourth_powers / squares * moments.count / squares;
  return moments;
}

Moments without_outlier(const Moments& all) {
  if (all.deviation == 0 || all.count < fewest_replicates) return all;
  // In standard deviations, and each term by itself, so that nothing overflows.
  const double centre = all.mean / all.deviation;
  const double above = all.highest / all.deviation - centre;
  const double below = all.lowest / all.deviation - centre;
  const double outlier = above > -below ? above : below;
  const double count = all.count - 1;
  const double squares = count - outlier * outlier * all.count / count;
  return {
      .count = count,
      .mean = all.mean - outlier / count * all.deviation,
      // Where the outlier is all of the sum of squares, only rounding is left of it.
      .deviation = squares > rounding_error(count) ? std::sqrt(squares / (count - 1)) * all.deviation : 0};
}

}  // namespace varbench
