#include "varbench/suites/verdicts/stated_errors.hpp"

#include <span>

#include <fmt/format.h>

#include "varbench/suites/statistics/quantiles.hpp"
#include "varbench/suites/statistics/scatter.hpp"

namespace varbench {
namespace {

/// Honest bars of 95% fall a little short on skewed samples, so only a coverage outside these is clearly off.
constexpr double least_fair_coverage = 0.9;
constexpr double most_fair_coverage = 0.98;
/// A warning fails nothing, so it takes less evidence than a verdict. Only one side of the interval counts.
constexpr double warning_level = 0.01;

/// A column of stated errors, and how many of those are meant to hold the exact value.
struct StatedBound {
  std::vector<double> Replicates::* column;
  double factor;
};

Interval wilson_interval(double share, double count, double level) {
  const double weight = std::pow(normal_quantile(level), 2) / count;
  const double centre = (share + weight / 2) / (1 + weight);
  const double margin = std::sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight);
  return {share, std::clamp(centre - margin, 0.0, share), std::clamp(centre + margin, share, 1.0)};
}

/// The share of these sizes' rows that are within their bound; empty if no row states one.
std::optional<Interval> coverage_of(const CellEvidence& evidence, std::span<const SizeEvidence> sizes,
                                    const StatedBound& bound, double level) {
  double rows = 0;
  double covered = 0;
  // Sizes may be snapshots. Whether a run is covered at N and at a larger M then has a correlation of up to N
  // / M.
  double correlations = 0;
  double samples_below = 0;
  for (const SizeEvidence& size : sizes) {
    const std::vector<double>& stated = size.measured.*bound.column;
    double here = 0;
    for (std::size_t i = 0; i < stated.size(); ++i) {
      if (std::isnan(stated[i])) continue;
      ++here;
      const double error = std::abs(size.measured.estimates[i].value - evidence.facts.reference->value);
      covered += error <= bound.factor * stated[i] + evidence.allowed_error() ? 1 : 0;
    }
    rows += here;
    correlations += here + 2 * samples_below / static_cast<double>(size.samples);
    samples_below += here * static_cast<double>(size.samples);
  }
  if (rows == 0) return {};
  return wilson_interval(covered / rows, rows * rows / correlations, level);
}

/// Where the coverage is clearly too low, such as `74% of the rows (...) at N = 256`. Good sizes must not
/// hide a bad one, so each is tested alone too.
std::optional<std::string> shortfall_of(const CellEvidence& evidence, const StatedBound& bound,
                                        double level) {
  const auto falls_short = [&](std::span<const SizeEvidence> sizes, double own_level) {
    const auto coverage = coverage_of(evidence, sizes, bound, own_level);
    return coverage && coverage->high < least_fair_coverage
               ? std::optional(coverage_text(*coverage_of(evidence, sizes, bound, interval_level)))
               : std::nullopt;
  };
  if (auto all = falls_short(evidence.sizes, level)) return all;
  for (const SizeEvidence& size : evidence.sizes) {
    if (size.measured.moments.count < enough_replicates) continue;
    if (const auto one = falls_short({&size, 1}, level / static_cast<double>(evidence.sizes.size())))
      return fmt::format("{} at N = {}", *one, size.samples);
  }
  return {};
}

/// With a run or a few at each size: how many times their standard errors the estimates scatter, if that is
/// clearly not once. Snapshots miss together, so their steps tell more than their coverage does.
std::optional<double> scatter_in_stated_errors(const CellEvidence& evidence, double level) {
  if (evidence.largest().moments.count >= enough_replicates) return {};
  std::vector<SizeMean> errors;
  for (const SizeEvidence& size : evidence.sizes) {
    const Replicates& runs = size.measured;
    // A stated error that rounding or the reference drowns cannot be checked.
    const auto can_check = [&](double stated) { return stated > evidence.allowed_error(); };
    if (!std::ranges::all_of(runs.stated_errors, can_check)) continue;
    // Scaled so that one sample has the deviation 1 if the stated errors are right.
    const double unit =
        moments_of(runs.stated_errors).root_mean_square() * std::sqrt(static_cast<double>(size.samples));
    errors.push_back({static_cast<double>(size.samples) * runs.moments.count,
                      (runs.moments.mean - evidence.facts.reference->value) / unit});
  }
  const std::optional<Scatter> scatter = scatter_of(errors);
  if (!scatter) return {};
  const double factor =
      scatter->last.standard_error * std::sqrt(std::ranges::max(errors, {}, &SizeMean::samples).samples);
  // The log of a deviation with d degrees of freedom has the standard error 1 / sqrt(2 d).
  const double margin = normal_quantile(level) / std::sqrt(2 * scatter->last.degrees);
  // Bars that are too wide do little harm, so they take more evidence.
  return std::log(factor) > margin || std::log(factor) < -2 * margin ? std::optional(factor) : std::nullopt;
}

void check_standard_errors(CellResult& cell, const CellEvidence& evidence, double level) {
  const StatedBound bound{&Replicates::stated_errors, normal_95};
  cell.stderr_coverage = coverage_of(evidence, evidence.sizes, bound, interval_level);
  if (!cell.stderr_coverage) return;
  const std::optional<std::string> shortfall = shortfall_of(evidence, bound, level);
  const std::optional<double> factor = scatter_in_stated_errors(evidence, level);
  const bool too_narrow = shortfall || factor > 1;
  if (!too_narrow && !factor &&
      coverage_of(evidence, evidence.sizes, bound, level)->low <= most_fair_coverage)
    return;
  cell.warnings.push_back(
      {"stderr-coverage",
       fmt::format(
           "the error bars are too {}: {}1.96 stderr holds the exact value in {}, where 95% is due; {}",
           too_narrow ? "narrow" : "wide",
           factor ? fmt::format("the estimates scatter by {:.2g} times their stderr, and ", *factor) : "",
           shortfall.value_or(coverage_text(*cell.stderr_coverage)),
           too_narrow
               ? "look for a bias, or for samples that depend on each other"
               : "give the standard error of the mean, and for stratified points take it from replicates")});
}

void check_tolerances(CellResult& cell, const CellEvidence& evidence, double level) {
  const StatedBound bound{&Replicates::stated_tolerances, 1};
  cell.tolerance_coverage = coverage_of(evidence, evidence.sizes, bound, interval_level);
  if (const auto shortfall = shortfall_of(evidence, bound, level)) {
    cell.warnings.push_back(
        {"tolerance-coverage", fmt::format("the estimate is within its tolerance of the exact value in only "
                                           "{}; look for a bias, or make the "
                                           "rule draw more samples before it may stop",
                                           *shortfall)});
  }
}

}  // namespace

void check_stated_errors(CellResult& cell, const CellEvidence& evidence) {
  if (!cell.reference) return;
  const double level = warning_level / static_cast<double>(evidence.facts.cells_in_suite);
  check_standard_errors(cell, evidence, level);
  check_tolerances(cell, evidence, level);
}

std::string coverage_text(const Interval& coverage) {
  return fmt::format("{:.0f}% of the rows (95%: {:.0f}% to {:.0f}%)", 100 * coverage.value,
                     100 * coverage.low, 100 * coverage.high);
}

}  // namespace varbench
