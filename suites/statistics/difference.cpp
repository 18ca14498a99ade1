#include "varbench/suites/statistics/difference.hpp"

#include <algorithm>

#include "varbench/suites/statistics/quantiles.hpp"

namespace varbench {

Difference::Difference(const Mean& expected, const Mean& found, double margin, std::uint64_t samples)
    : expected(expected.value),
      found(found.value),
      standard_error(std::hypot(expected.standard_error, found.standard_error)),
      degrees(std::min(expected.degrees, found.degrees)),
      margin(margin),
      samples(samples) {
  const auto share = [&](const Mean& side) {
    const double of_variance = std::pow(side.standard_error / standard_error, 2);
    return side.standard_error > 0 ? of_variance * of_variance / side.degrees : 0;
  };
  if (std::isnormal(standard_error)) degrees = 1 / (share(expected) + share(found));
}

double Difference::noise(double level) const {
  return standard_error > 0 ? student_quantile(level, degrees) * standard_error : 0;
}

bool Difference::excludes_zero(double level) const {
  // Student's quantile is slow, and never below the normal one.
  return std::abs(gap()) > margin + normal_quantile(level) * standard_error && strength(level) > 1;
}

}  // namespace varbench
