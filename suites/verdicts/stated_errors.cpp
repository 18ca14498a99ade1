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

/// A column of stated errors, how many of those are meant to hold the exact value, and how to tell of it.
struct StatedBound {
  std::vector<double> Replicates::* column;
  double factor;
  std::optional<Interval> CellResult::* coverage;
  const char* code;
  const char* name;
};

Interval wilson_interval(double share, double count, double level) {
  const double weight = std::pow(normal_quantile(level), 2) / count;
  const double centre = (share + weight / 2) / (1 + weight);
  const double margin = std::sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight);
  return {share, std::clamp(centre - margin, 0.0, share), std::clamp(centre + margin, share, 1.0)};
}

/// The share of these sizes' rows that are within their bound; empty if no row states one.
std::optional<Interval> coverage_of(const CellEvidence& evidence, const StatedBound& bound,
                                    std::span<const SizeEvidence> sizes, double level) {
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

void check_bound(CellResult& cell, const CellEvidence& evidence, const StatedBound& bound, double level) {
  const auto coverage = std::bind_front(coverage_of, std::cref(evidence), bound);
  cell.*bound.coverage = coverage(evidence.sizes, interval_level);
  if (!(cell.*bound.coverage)) return;
  const bool is_stderr = bound.column == &Replicates::stated_errors;
  const std::optional<double> factor = is_stderr ? scatter_in_stated_errors(evidence, level) : std::nullopt;
  const Interval all = *coverage(evidence.sizes, level);
  bool too_narrow = factor > 1 || all.high < least_fair_coverage;
  std::string rows = coverage_text(*(cell.*bound.coverage));
  // Good sizes must not hide a bad one.
  for (const SizeEvidence& size : evidence.sizes) {
    const auto one = coverage(std::span(&size, 1), level / static_cast<double>(evidence.sizes.size()));
    if (too_narrow || !one || size.measured.moments.count < enough_replicates ||
        one->high >= least_fair_coverage)
      continue;
    too_narrow = true;
    rows = fmt::format("{} at N = {}", coverage_text(*coverage(std::span(&size, 1), interval_level)),
                       size.samples);
  }
  if (!too_narrow && !factor && !(is_stderr && all.low > most_fair_coverage)) return;
  const char* remedy =
      too_narrow ? "look for a bias, for samples that depend on each other, or for a rule that stops too soon"
                 : "give the standard error of the mean, and for stratified points take it from replicates";
  cell.warnings.push_back(
      {bound.code,
       fmt::format(
           "the error bars are too {}: {}{} holds the exact value in {}; {}", too_narrow ? "narrow" : "wide",
           factor ? fmt::format("the estimates scatter by {:.2g} times their stderr, and ", *factor) : "",
           bound.name, rows, remedy)});
}

}  // namespace

void check_stated_errors(CellResult& cell, const CellEvidence& evidence) {
  if (!cell.reference) return;
  const double level = warning_level / static_cast<double>(evidence.facts.cells_in_suite);
  check_bound(
      cell, evidence,
      {&Replicates::stated_errors, normal_95, &CellResult::stderr_coverage, "stderr-coverage", "1.96 stderr"},
      level);
  check_bound(cell, evidence,
              {&Replicates::stated_tolerances, 1, &CellResult::tolerance_coverage, "tolerance-coverage",
               "the tolerance"},
              level);
}

std::string coverage_text(const Interval& coverage) {
  return fmt::format("{:.0f}% of the rows (95%: {:.0f}% to {:.0f}%)", 100 * coverage.value,
                     100 * coverage.low, 100 * coverage.high);
}

}  // namespace varbench
