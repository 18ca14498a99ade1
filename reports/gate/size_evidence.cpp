#include "varbench/reports/gate/size_evidence.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <ranges>

#include "varbench/suites/statistics/quantiles.hpp"

namespace varbench {
namespace {

/// The share of the significance level that the pooled test gets; the single sizes split the rest.
constexpr double pooled_share = 0.8;
/// From here on, a fraction of a degree of freedom changes a quantile by 2% at most.
constexpr double many_degrees = 24;

/// The gap that a test at this level finds 95% of the time.
double gap_found(const Difference& test, double level) {
  if (!(test.standard_error > 0)) return test.margin;
  const auto standard_errors = [&](double degrees) {
    return student_quantile(level, degrees) + student_quantile(2 * interval_level, degrees);
  };
  if (!(test.degrees > many_degrees))
    return standard_errors(test.degrees) * test.standard_error + test.margin;
  // Student's quantile is slow, and with whole degrees a picture's tiles ask for the same few.
  thread_local std::map<std::pair<double, double>, double> known;
  double& count = known[{level, std::floor(test.degrees)}];
  if (count == 0) count = standard_errors(std::floor(test.degrees));
  return count * test.standard_error + test.margin;
}

void add_weighted(Difference& sum, double weight, const Difference& term) {
  sum.expected += weight * term.expected;
  sum.found += weight * term.found;
  sum.margin += weight * term.margin;
  sum.standard_error = std::hypot(sum.standard_error, weight * term.standard_error);
}

}  // namespace

Evidence evidence_of(const Difference& difference, double count) {
  const double excess = std::max(std::abs(difference.gap()) - difference.margin, 0.0);
  Evidence evidence{difference, difference,
                    std::hypot(difference.standard_error, excess / std::sqrt(2 * count))};
  // Two small groups of equal values prove little. The floor is the standard error that they would have if
  // one replicate had the other group's value.
  evidence.test.standard_error = std::max(difference.standard_error, excess / count);
  return evidence;
}

Evidence EvidenceBySize::pooled() const {
  if (sizes.size() == 1) return sizes.front();
  // The weights are inverse variances. A size without variance may only have missed f, and gets no weight; a
  // standard error below the margin counts as the margin.
  const auto blur = [](const Evidence& size) {
    return size.centred_error > 0 ? std::max(size.centred_error, size.test.margin)
                                  : std::numeric_limits<double>::max();
  };
  const double least = blur(std::ranges::min(sizes, {}, blur));
  double total = 0;
  for (const Evidence& size : sizes) total += std::pow(least / blur(size), 2);
  Evidence pooled;
  // In units of `least`. `carried` sums the smaller sizes' errors, each times its correlation with this one.
  double variance = 0;
  double carried = 0;
  auto previous = static_cast<double>(sizes.front().test.samples);
  for (const Evidence& size : sizes) {
    const double weight = std::pow(least / blur(size), 2) / total;
    add_weighted(pooled.shown, weight, size.shown);
    add_weighted(pooled.test, weight, size.test);
    const auto samples = static_cast<double>(size.test.samples);
    const double error = weight * size.centred_error / least;
    carried *= dependence ? std::pow(std::exchange(previous, samples) / samples, *dependence) : 0;
    variance += error * (error + 2 * carried);
    carried += error;
  }
  pooled.test.standard_error = least * std::sqrt(variance);
  if (dependence)
    pooled.shown.standard_error = std::max(pooled.shown.standard_error, pooled.test.standard_error);
  return pooled;
}

std::vector<Evidence> EvidenceBySize::significant(double level) const {
  std::vector<Evidence> found;
  const auto look_at = [&](const Evidence& evidence, double own_level) {
    if (evidence.test.excludes_zero(own_level)) found.push_back(evidence);
  };
  const double share = sizes.size() > 1 ? pooled_share : 0;
  if (share > 0) look_at(pooled(), share * level);
  // The first entry is the one reported. A pooled mean describes no size well if they changed by different
  // amounts, so it then comes last.
  const auto differs = [&](const Evidence& size) {
    return std::abs(size.shown.gap() - found.front().shown.gap()) > size.shown.noise(false_alarm_level);
  };
  const bool comes_last = !found.empty() && std::ranges::any_of(sizes, differs);
  for (const Evidence& size : std::views::reverse(sizes))
    look_at(size, (1 - share) * level / static_cast<double>(sizes.size()));
  if (comes_last) std::ranges::rotate(found, found.begin() + 1);
  // With so few replicates the tests above raise almost no false alarms, so this one gets the whole level.
  if (scattered) look_at({*scattered, *scattered}, level);
  // Pairs tell a change best, so they come first. Where they apply, the other tests raise next to no false
  // alarms.
  for (const Difference& size : paired) {
    if (size.excludes_zero(level / static_cast<double>(paired.size())))
      found.insert(found.begin(), {size, size});
  }
  return found;
}

std::optional<double> EvidenceBySize::visible(double level) const {
  if (!scattered && sizes.empty()) return {};
  return gap_found(scattered ? *scattered : pooled().test, pooled_share * level);
}

std::optional<double> EvidenceBySize::visible_in_pairs(double level) const {
  if (paired.empty()) return {};
  return gap_found(paired.back(), level / static_cast<double>(paired.size()));
}

}  // namespace varbench
