#include "varbench/reports/gate/spread_tests.hpp"

#include <cmath>

#include <fmt/format.h>

#include "varbench/suites/statistics/intervals.hpp"
#include "varbench/suites/statistics/quantiles.hpp"
#include "varbench/suites/statistics/replicates.hpp"
#include "varbench/suites/statistics/scatter.hpp"
#include "varbench/suites/statistics/tails.hpp"

namespace varbench {
namespace {

/// The standard deviation that rounding leaves. A lax bias_tolerance must not hide one that even code in
/// float would resolve.
double rounding_deviation(const CellTests& tests) {
  const CellResult& cell = tests.pair.after;
  return std::min(negligible_bias(cell), std::numeric_limits<float>::epsilon() * cell.error_scale);
}

/// Welch's test on squared deviations from the common centre of both sides, in units of the mean of the two
/// variances. The change is the log of their ratio.
Evidence evidence_of_variances(const CellTests& tests, const SizePair& size) {
  const double count = common_replicates(size);
  const double rounding = rounding_deviation(tests);
  const Moments before = moments_of(size.before);
  const Moments after = moments_of(size.after);
  const double old_deviation = std::max(before.deviation, rounding);
  const double new_deviation = std::max(after.deviation, rounding);
  const double both = std::hypot(old_deviation, new_deviation);
  // The variance of two equally likely values varies more than their kurtosis of 1 says.
  const auto own_error = [&](const Moments& side) {
    return side.deviation > rounding ? relative_error_of_variance(std::max(side.kurtosis, 1.5), count) : 0;
  };
  // Means that are further apart than chance would put them have no common centre; the test of values tells
  // that.
  const double apart =
      std::min(std::abs(size.after.mean - size.before.mean), surely_within * both / std::sqrt(count));
  const auto share = [&](const Moments& side, double deviation) {
    // Moving the centre by d adds at most 2 d sigma to the standard deviation of the squares.
    const double shift = side.deviation > rounding ? apart / deviation / std::sqrt(count) : 0;
    const double value = 2 * std::pow(deviation / both, 2);
    return Mean{value, value * (own_error(side) + shift)};
  };
  Evidence evidence = evidence_of_means(share(before, old_deviation), share(after, new_deviation), count, 0,
                                        size.after.samples);
  evidence.test.standard_error = evidence.centred_error;
  evidence.change = 2 * (std::log(new_deviation) - std::log(old_deviation));
  evidence.change_error = std::hypot(own_error(before), own_error(after));
  return evidence;
}

std::string describe_variance(const CellTests& tests, const Evidence& found) {
  // Pooled evidence is told at the largest size.
  const auto size =
      std::find_if(tests.pair.sizes.begin(), tests.pair.sizes.end() - 1,
                   [&](const SizePair& one) { return one.after.samples == found.test.samples; });
  const double deviation = size->after.errors.standard_deviation;
  if (found.change < 0 && deviation <= rounding_deviation(tests))
    return "variance fell to zero" + where_seen(found);
  if (found.change > 0 && size->before.errors.standard_deviation <= rounding_deviation(tests)) {
    const Interval spread =
        times_or_over(deviation / tests.pair.before.error_scale, normal_95 * found.change_error / 2);
    return fmt::format(
        "variance rose from zero at N = {}, to a relative standard deviation of {:.2e} (95%: {:.2e} to "
        "{:.2e})",
        size->after.samples, spread.value, spread.low, spread.high);
  }
  return fmt::format("variance {}{}",
                     factor_text(times_or_over(std::exp(found.change), normal_95 * found.change_error)),
                     where_seen(found));
}

/// Notes the rise that would show, where the test sees this `gap` in units of the mean of the two sides.
void note_visible_rise(CellTests& tests, double gap) {
  std::optional<double>& least = tests.result.visible_rise;
  if (gap < 2) least = std::min(least.value_or(HUGE_VAL), std::max(2 * gap / (2 - gap), tests.tolerance));
  if (!least) {
    tests.result.unjudged = "too noisy to judge: no rise in variance would be sure to show";
  } else if (*least > std::max(largest_useful_rise, tests.tolerance)) {
    tests.result.unjudged =
        fmt::format("too noisy to judge: less than {:.3g} times the variance might not show", 1 + *least);
  } else {
    tests.result.unjudged.clear();
  }
}

EvidenceBySize evidence_of_noise(const CellTests& tests, int tile) {
  // A picture's noise is relative to its values, and a list's is not.
  const double rounding = rounding_noise(tests.pair.after.bias_tolerance,
                                         tests.tiles.shape().is_list() ? tests.pair.after.error_scale : 1);
  EvidenceBySize evidence = tests.by_size(2);
  for (const SizePair& size : tests.pair.sizes) {
    const double pairs = std::floor(common_replicates(size) / 2);
    const auto noise = [&](const Measurement& side) {
      return mean_over(pairs, side.image->noise.mean[tile], side.image->noise.deviation[tile]);
    };
    if (pairs >= 2)
      evidence.sizes.push_back(evidence_of_means(noise(size.before), noise(size.after), pairs,
                                                 rounding * rounding, size.after.samples));
  }
  return evidence;
}

}  // namespace

void test_variance(CellTests& tests) {
  EvidenceBySize evidence = tests.by_size(2);
  bool has_replicates = false;
  for (const SizePair& size : tests.pair.sizes) {
    if (common_replicates(size) < 2) continue;
    has_replicates = true;
    if (const Evidence one = evidence_of_variances(tests, size); one.change_error > 0)
      evidence.sizes.push_back(one);
  }
  // Only a rise fails, so the level is that of one side.
  const double level = 2 * tests.level;
  tests.report(
      Aspect::variance, evidence.significant(level),
      [&](const Evidence& found) {
        // One size that rose from zero can outweigh the rest in the change, though not in the evidence.
        return found.change * found.test.gap() > 0 ? sign_beyond(found.change, std::log1p(tests.tolerance))
                                                   : 0;
      },
      [&](const Evidence& found) { return describe_variance(tests, found); });

  if (!evidence.sizes.empty()) {
    note_visible_rise(tests, visible_gap(evidence.pooled().test, level));
  } else if (!has_replicates) {
    tests.result.unjudged = "too noisy to judge: there is one replicate";
  } else if (tests.pair.after.verdict == Verdict::inconclusive) {
    tests.result.unjudged = "too noisy to judge: no replicate hit f, or all are the same";
  }
  tests.result.value_judged |= tests.result.unjudged.empty();
}

void test_noise(CellTests& tests) {
  const double level = 2 * tests.level;
  const auto tiles_that = [&](bool rose) {
    return tests.tiles_with(Layers::noise, level, [&](int tile, double own_level) {
      std::vector<Evidence> found = evidence_of_noise(tests, tile).significant(own_level);
      std::erase_if(found, [&](const Evidence& one) {
        return !(rose ? one.test.found > (1 + tests.tolerance) * one.test.expected
                      : one.test.expected > (1 + tests.tolerance) * one.test.found);
      });
      return found;
    });
  };
  const std::vector<TileDifference> noisier = tiles_that(true);
  tests.report_tiles(Aspect::variance, true, "the noise rose by ", noisier);
  if (noisier.empty())
    tests.report_tiles(Aspect::variance, false, "the noise changed by ", tiles_that(false));

  const EvidenceBySize whole = evidence_of_noise(tests, 0);
  if (whole.sizes.empty() || common_replicates(tests.pair.sizes.back()) < enough_replicates) return;
  Difference test = whole.pooled().test;
  test.standard_error = whole.pooled().change_error;
  if (test.expected > 0) {
    const double own_level =
        level_of_one_tile(tests.tiles, Layers::noise, tests.tiles.grids().front(), level);
    note_visible_rise(tests, visible_gap(test, own_level) / ((test.expected + test.found) / 2));
  }
}

void test_tail(CellTests& tests) {
  // A wider spread that the tolerance allows is no tail, and nor is a little more.
  const double tail_factor = 1.22 * std::sqrt(1 + tests.tolerance);
  int outliers = 0;
  int sizes = 0;
  double chance = 0;
  double largest_factor = 0;
  bool kurtosis_doubled = false;
  std::uint64_t last_counted = 0;
  for (const SizePair& size : tests.pair.sizes) {
    if (size.before.replicates < 2 || size.after.replicates < 2) continue;
    // One outlier would be counted again in each snapshot that follows it closely.
    if (tests.by_size(2).dependence && size.after.samples < 4 * last_counted) continue;
    last_counted = size.after.samples;
    // Each side's errors are about its reference or its own mean. About the point half way between those, the
    // baseline's may be that much larger, and today's that much smaller.
    const auto centre = [](const CellResult& cell, const Measurement& side) {
      return cell.reference.value_or(Reference{side.mean}).value;
    };
    const double shift =
        std::abs(centre(tests.pair.after, size.after) - centre(tests.pair.before, size.before)) / 2;
    const double record =
        std::max(size.before.errors.largest.front() + shift, negligible_bias(tests.pair.after));
    const std::vector<double>& errors = size.after.errors.largest;
    outliers +=
        std::ranges::count_if(errors, [&](double error) { return error - shift > tail_factor * record; });
    ++sizes;
    chance = std::max(chance, static_cast<double>(size.after.replicates) /
                                  static_cast<double>(size.before.replicates + size.after.replicates));
    largest_factor = std::max(largest_factor, errors.front() / record);
    kurtosis_doubled |= moments_of(size.after).kurtosis > 2 * moments_of(size.before).kurtosis;
  }
  // A bias or a wider spread makes outliers too, and has been reported as what it is.
  if (tests.result.regressed() && !kurtosis_doubled) return;
  if (binomial_tail(outliers, outliers + sizes - 1, chance) > tests.level) return;
  tests.result.changes.push_back({Aspect::heavy_tail, true,
                                  fmt::format("new heavy tail: at least {} errors exceed {:.3g} times the "
                                              "baseline's largest, the worst {:.3g} times",
                                              outliers, tail_factor, largest_factor)});
}

}  // namespace varbench
