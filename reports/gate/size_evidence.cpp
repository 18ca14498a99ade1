#include "varbench/reports/gate/size_evidence.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <ranges>

#include "varbench/suites/statistics/quantiles.hpp"

namespace varbench {
namespace {

/// The share of the significance level that the pooled test gets; the single sizes split the rest.
constexpr double pooled_share = 0.8;

}  // namespace

Evidence evidence_of_means(const Mean& before, const Mean& after, double count, double margin,
                           std::uint64_t samples) {
  Difference test(before, after, margin, samples);
  const double error = test.standard_error;
  const double excess = std::max(std::abs(test.gap()) - margin, 0.0);
  // Two small groups of equal values prove little, so one replicate counts as lying with the other side.
  test.standard_error = std::max(error, excess / count);
  return {test, std::hypot(error, excess / std::sqrt(2 * count)), test.gap(), error};
}

Evidence EvidenceBySize::pooled() const {
  if (sizes.size() == 1) return sizes.front();
  // A size that is exact on both sides is no better than its margin, and must not take all the weight.
  const auto blur = [](const Evidence& size) {
    return std::max({size.centred_error, size.test.margin, std::numeric_limits<double>::min()});
  };
  const double least = blur(std::ranges::min(sizes, {}, blur));
  double total = 0;
  for (const Evidence& size : sizes) total += std::pow(least / blur(size), 2);
  Evidence pooled;
  // Variances in units of `least`. `carried` sums the smaller sizes' errors, each times its correlation.
  double own = 0;
  double shared = 0;
  double carried = 0;
  auto previous = static_cast<double>(sizes.front().test.samples);
  for (const Evidence& size : sizes) {
    const double weight = std::pow(least / blur(size), 2) / total;
    pooled.test.expected += weight * size.test.expected;
    pooled.test.found += weight * size.test.found;
    pooled.test.margin += weight * size.test.margin;
    pooled.change += weight * size.change;
    pooled.change_error = std::hypot(pooled.change_error, weight * size.change_error);
    const auto samples = static_cast<double>(size.test.samples);
    const double error = weight * size.centred_error / least;
    carried *= dependence ? std::pow(std::exchange(previous, samples) / samples, *dependence) : 0;
    own += error * error;
    shared += 2 * error * carried;
    carried += error;
  }
  pooled.centred_error = pooled.test.standard_error = least * std::sqrt(own + shared);
  if (own > 0) pooled.change_error *= std::sqrt(1 + shared / own);
  return pooled;
}

std::vector<Evidence> EvidenceBySize::significant(double level) const {
  std::vector<Evidence> found;
  const bool can_pool = sizes.size() > 1;
  const double single_level =
      can_pool ? (1 - pooled_share) * level / static_cast<double>(sizes.size()) : level;
  std::ranges::copy_if(std::views::reverse(sizes), std::back_inserter(found),
                       [&](const Evidence& size) { return size.test.excludes_zero(single_level); });
  if (!can_pool) return found;
  if (const Evidence all = pooled(); all.test.excludes_zero(pooled_share * level)) {
    // A mean over sizes that changed by different amounts would be true of none of them.
    const bool alike = std::ranges::all_of(sizes, [&](const Evidence& size) {
      return std::abs(size.change - all.change) <= normal_quantile(false_alarm_level) * size.change_error;
    });
    found.insert(alike ? found.begin() : found.end(), all);
  }
  return found;
}

double visible_gap(const Difference& test, double level) {
  return test.noise(pooled_share * level) + test.noise(2 * interval_level) + test.margin;
}

}  // namespace varbench
