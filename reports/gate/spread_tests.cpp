#include <fmt/format.h>

#include "varbench/reports/gate/cell_tests.hpp"
#include "varbench/suites/statistics/intervals.hpp"
#include "varbench/suites/statistics/quantiles.hpp"
#include "varbench/suites/statistics/tails.hpp"

namespace varbench {
namespace {

/// The standard deviation that rounding leaves. A lax bias_tolerance must not hide one that even code in
/// float would resolve.
double rounding_deviation(const CellResult& cell) {
  return std::min(negligible_bias(cell), std::numeric_limits<float>::epsilon() * cell.error_scale);
}

/// Welch's test on squared deviations from the common centre of both sides, in units of the mean of the two
/// variances. What is shown are the logs of the standard deviations.
Evidence evidence_of_variances(const SizePair& size, double rounding) {
  const auto deviation = [&](const Measurement& side) {
    return std::max(side.errors.standard_deviation, rounding);
  };
  const double both = std::hypot(deviation(size.before), deviation(size.after));
  const double root_count = std::sqrt(size.count);
  // Means that are further apart than chance would put them have no common centre; the test of values tells
  // that.
  const double apart =
      std::min(std::abs(size.after.mean - size.before.mean), surely_within * both / root_count);
  const auto log_deviation = [&](const Measurement& side) {
    const double error = relative_error_of_variance(moments_of(side).kurtosis, size.count) / 2;
    return Mean{std::log(deviation(side)), deviation(side) > rounding ? error : 0};
  };
  const auto share = [&](const Measurement& side) {
    // Moving the centre by d adds at most 2 d sigma to the standard deviation of the squares.
    const double shift = deviation(side) > rounding ? apart / deviation(side) / root_count : 0;
    const double value = 2 * std::pow(deviation(side) / both, 2);
    return Mean{value, value * (2 * log_deviation(side).standard_error + shift)};
  };
  Evidence evidence = evidence_of({share(size.before), share(size.after), 0, size.after.samples}, size.count);
  evidence.test.standard_error = evidence.centred_error;
  evidence.shown = {log_deviation(size.before), log_deviation(size.after), 0, size.after.samples};
  return evidence;
}

/// The change in a single number's variance, or in a tile's noise, which is estimated from pairs of renders.
EvidenceBySize evidence_of_spread(const CellTests& tests, int tile) {
  const CellResult& cell = tests.pair.after;
  // A picture's noise is relative to its values, and a list's is not.
  const double rounding =
      rounding_noise(cell.bias_tolerance, tests.tiles.shape().is_list() ? cell.error_scale : 1);
  EvidenceBySize evidence{.dependence = tests.dependence(2)};
  for (const SizePair& size : tests.pair.sizes) {
    const double pairs = std::floor(size.count / 2);
    if (pairs < 2) continue;
    const Evidence one = size.after.image ? evidence_of({mean_over(pairs, size.before.image->noise, tile),
                                                         mean_over(pairs, size.after.image->noise, tile),
                                                         rounding * rounding, size.after.samples},
                                                        pairs)
                                          : evidence_of_variances(size, rounding_deviation(cell));
    if (one.shown.standard_error > 0) evidence.sizes.push_back(one);
  }
  return evidence;
}

std::string describe_variance(const CellResult& cell, const TileDifference& logs) {
  const double log_zero = std::log(2 * rounding_deviation(cell));
  if (logs.found < log_zero) return "variance fell to zero" + where_seen(logs);
  if (logs.expected >= log_zero)
    return "variance " +
           factor_text(times_or_over(std::exp(2 * (logs.found - logs.expected)), 2 * logs.margin)) +
           where_seen(logs);
  const auto [value, low, high] = times_or_over(std::exp(logs.found) / cell.error_scale, logs.margin);
  return fmt::format(
      "variance rose from zero{}, to a relative standard deviation of {:.2e} (95%: {:.2e} to {:.2e})",
      where_seen(logs), value, low, high);
}

}  // namespace

void test_variance(CellTests& tests) {
  const double factor = 1 + tests.tolerance;
  const auto direction = [&](const Difference& test) {
    return (test.found > factor * test.expected) - (test.expected > factor * test.found);
  };
  const auto describe = [&](const std::vector<TileDifference>& found) {
    if (tests.tiles.values() == 1) return describe_variance(tests.pair.after, found.front());
    return (found.front().found > found.front().expected ? "the noise rose by " : "the noise changed by ") +
           describe_differences(tests.tiles.shape(), found);
  };
  const auto evidence = std::bind_front(evidence_of_spread, std::cref(tests));
  // Only a rise fails, so the level is that of one side.
  tests.test({Aspect::variance, evidence, direction, describe}, 2 * tests.level);

  CellComparison& result = tests.result;
  result.visible_rise =
      tests.visible(1, 2 * tests.level, [&](int tile, double level) -> std::optional<double> {
        const EvidenceBySize spread = evidence(tile);
        if (spread.sizes.empty()) return {};
        // Two variances with the sum s and the difference `gap` have the ratio 1 + 2 gap / (s - gap).
        const double gap = *spread.visible(level);
        const Difference both = spread.pooled().test;
        const double room = both.expected + both.found - gap;
        return room > 0 ? std::max(2 * gap / room, tests.tolerance) : HUGE_VAL;
      });
  if (!evidence(0).sizes.empty()) {
    if (!result.visible_rise)
      result.unjudged = "too noisy to judge: no rise in variance would be sure to show";
    if (result.visible_rise > std::max(1.0, tests.tolerance))
      result.unjudged = fmt::format("too noisy to judge: less than {:.3g} times the variance might not show",
                                    1 + *result.visible_rise);
  } else if (tests.pair.sizes.back().count < fewest_replicates) {
    result.unjudged = "too noisy to judge: there are too few replicates";
  } else if (tests.pair.after.verdict == Verdict::inconclusive) {
    result.unjudged = "too noisy to judge: no replicate hit f, or all are the same";
  }
  result.value_judged |= result.unjudged.empty() && tests.pair.sizes.back().count >= enough_replicates;
}

void test_tail(CellTests& tests) {
  // An outlier must exceed the baseline's largest error by 22% more than the tolerated variance explains.
  const double tail_factor = 1.22 * std::sqrt(1 + tests.tolerance);
  int outliers = 0;
  int sizes = 0;
  double chance = 0;
  double largest_factor = 0;
  bool kurtosis_doubled = false;
  std::uint64_t last_counted = 0;
  for (const auto& [before, after, count] : tests.pair.sizes) {
    // One outlier would be counted again in each snapshot that follows it closely.
    if (before.replicates < 2 || after.replicates < 2 ||
        (tests.dependence(2) && after.samples < 4 * last_counted))
      continue;
    last_counted = after.samples;
    // Each side's errors are about its reference or its own mean. About the point half way between those, the
    // baseline's may be that much larger, and today's that much smaller.
    const double shift = std::abs(tests.pair.after.reference.value_or(Reference{after.mean}).value -
                                  tests.pair.before.reference.value_or(Reference{before.mean}).value) /
                         2;
    const double record = std::max(before.errors.largest.front() + shift, negligible_bias(tests.pair.after));
    outliers += std::ranges::count_if(after.errors.largest,
                                      [&](double error) { return error - shift > tail_factor * record; });
    ++sizes;
    chance = std::max(chance, static_cast<double>(after.replicates) /
                                  static_cast<double>(before.replicates + after.replicates));
    largest_factor = std::max(largest_factor, after.errors.largest.front() / record);
    kurtosis_doubled |= moments_of(after).kurtosis > 2 * moments_of(before).kurtosis;
  }
  // A bias or a wider spread makes outliers too, and has been reported as what it is.
  if (tests.result.regressed() && !kurtosis_doubled) return;
  if (binomial_tail(outliers, outliers + sizes - 1, chance) > tests.level) return;
  // Skewed noise may show a wider spread in its outliers before it does in its variance.
  tests.result.fail(
      kurtosis_doubled ? Aspect::heavy_tail : Aspect::variance,
      fmt::format("{}: at least {} errors exceed {:.3g} times the baseline's largest, the worst {:.3g} times",
                  kurtosis_doubled ? "new heavy tail" : "the errors grew", outliers, tail_factor,
                  largest_factor));
}

}  // namespace varbench
