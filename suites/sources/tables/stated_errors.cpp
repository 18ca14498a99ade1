#include "varbench/suites/sources/tables/stated_errors.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "varbench/core/text/escape.hpp"
#include "varbench/suites/statistics/intervals.hpp"
#include "varbench/suites/statistics/pooled_sizes.hpp"
#include "varbench/suites/statistics/quantiles.hpp"

namespace varbench {
namespace {

/// Honest bars of 95% fall a little short on skewed samples, so only a coverage outside these is clearly off.
constexpr double least_fair_coverage = 0.9;
constexpr double most_fair_coverage = 0.98;
/// Likewise for the factor between the scatter of the estimates and their stated errors.
constexpr double largest_fair_factor = 1.3;
/// A warning fails nothing, so it takes less evidence than a verdict. Only one side of the interval counts.
constexpr double warning_level = 0.01;

using StatedColumn = std::vector<double> TableSeries::*;

Interval wilson_interval(double share, double count, double level) {
  const double weight = std::pow(normal_quantile(level), 2) / count;
  const double centre = (share + weight / 2) / (1 + weight);
  const double margin = std::sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight);
  return {share, std::clamp(centre - margin, 0.0, share), std::clamp(centre + margin, share, 1.0)};
}

/// The share of rows whose error is at most `factor` times the stated one; empty if no row states one.
/// `shared` is as in PooledSizes.
std::optional<Interval> coverage_of(const CellResult& result, const TableCell& cell, StatedColumn column,
                                    double factor, double shared, double level) {
  const double slack = negligible_bias(result) + result.reference->error;
  double rows = 0;
  double covered = 0;
  // Whether a run is covered at N and at a larger M has a correlation of at most shared^2 N / M.
  double correlations = 0;
  double samples_below = 0;
  for (const auto& [samples, series] : cell.by_samples) {
    const std::vector<double>& stated = series.*column;
    double here = 0;
    for (std::size_t i = 0; i < stated.size(); ++i) {
      if (std::isnan(stated[i])) continue;
      ++here;
      covered +=
          std::abs(series.estimates[i] - result.reference->value) <= factor * stated[i] + slack ? 1 : 0;
    }
    rows += here;
    correlations += here + 2 * shared * shared * samples_below / static_cast<double>(samples);
    samples_below += here * static_cast<double>(samples);
  }
  if (rows == 0) return {};
  return wilson_interval(covered / rows, rows * rows / correlations, level);
}

/// With a run or a few at each size, the errors in units of the stated one, scaled so that the deviation of
/// one sample is 1 if those are right. Snapshots miss together, so their steps tell more than their coverage
/// does.
std::optional<PooledSizes> pooled_in_stated_units(const CellResult& result, const TableCell& cell) {
  std::vector<SizeMean> sizes;
  double rows = 0;
  for (const auto& [samples, series] : cell.by_samples) {
    double sum = 0;
    rows = 0;
    for (std::size_t i = 0; i < series.standard_errors.size(); ++i) {
      // A stated error of 0 has no scale, and one that rounding or the reference drowns cannot be checked.
      if (!(series.standard_errors[i] > negligible_bias(result) + result.reference->error)) continue;
      sum += (series.estimates[i] - result.reference->value) / series.standard_errors[i];
      ++rows;
    }
    const auto size = static_cast<double>(samples);
    if (rows > 0) sizes.push_back({size * rows, sum / rows / std::sqrt(size)});
  }
  if (!needs_pooling(sizes.size(), rows)) return {};
  return PooledSizes(std::move(sizes), 0.0);
}

std::string coverage_text(const Interval& coverage) {
  return fmt::format("{:.0f}% of the rows (95%: {:.0f}% to {:.0f}%)", 100 * coverage.value,
                     100 * coverage.low, 100 * coverage.high);
}

void check_standard_errors(CellResult& result, const TableCell& cell, double level) {
  const std::optional<PooledSizes> pooled = pooled_in_stated_units(result, cell);
  const auto coverage = [&](double miss) {
    return coverage_of(result, cell, &TableSeries::standard_errors, normal_95,
                       pooled ? pooled->most_shared(miss) : 1, miss);
  };
  result.stderr_coverage = coverage(interval_level);
  if (!result.stderr_coverage) return;

  // Bars that are too wide do little harm, so they take more evidence.
  const double wide_level = level / 10;
  const double factor = pooled ? pooled->deviation(level).value : 1;
  const bool scatters_more = factor > largest_fair_factor && pooled->deviation(level).low > 1;
  const bool scatters_less = factor < 1 / largest_fair_factor && pooled->deviation(wide_level).high < 1;
  const bool too_narrow = scatters_more || coverage(level)->high < least_fair_coverage;
  if (!too_narrow && !scatters_less && coverage(wide_level)->low <= most_fair_coverage) return;
  const std::string scatter =
      scatters_more || scatters_less
          ? fmt::format("the estimates scatter by {:.2g} times their stderr about the exact value, and ",
                        factor)
          : "";
  result.warnings.push_back(
      {"stderr-coverage",
       fmt::format(
           "the error bars are too {}: {}1.96 stderr holds the exact value in {}, where 95% is due; {}",
           too_narrow ? "narrow" : "wide", scatter, coverage_text(*result.stderr_coverage),
           too_narrow
               ? "look for a bias, or for samples that depend on each other"
               : "give the standard error of the mean, and for stratified points take it from replicates")});
}

void check_tolerances(CellResult& result, const TableCell& cell, double level) {
  // One run may go on to meet ever smaller tolerances.
  const auto coverage = [&](double miss) {
    return coverage_of(result, cell, &TableSeries::tolerances, 1, 1, miss);
  };
  result.tolerance_coverage = coverage(interval_level);
  if (!result.tolerance_coverage || coverage(level)->high >= least_fair_coverage) return;
  result.warnings.push_back(
      {"tolerance-coverage",
       fmt::format(
           "the estimate is within its tolerance of the exact value in only {}; look for a bias, or make the "
           "rule draw more samples before it may stop",
           coverage_text(*result.tolerance_coverage))});
}

void copy_row(const TableSeries& from, std::size_t row, TableSeries& to) {
  for (const StatedColumn column : {&TableSeries::estimates, &TableSeries::seconds,
                                    &TableSeries::standard_errors, &TableSeries::tolerances}) {
    if (!(from.*column).empty()) (to.*column).push_back((from.*column)[row]);
  }
  if (!to.non_finite_line) to.non_finite_line = from.non_finite_line;
}

}  // namespace

void group_by_tolerance(TableCell& cell) {
  struct Runs {
    double samples = 0;
    double count = 0;
  };
  std::map<double, Runs> by_tolerance;
  const std::size_t rows_at_first = cell.by_samples.begin()->second.estimates.size();
  bool is_balanced = rows_at_first > 1;
  for (const auto& [samples, series] : cell.by_samples) {
    if (series.tolerances.empty()) return;
    is_balanced &= series.estimates.size() == rows_at_first;
    for (const double tolerance : series.tolerances) {
      if (std::isnan(tolerance)) return;
      by_tolerance[tolerance].samples += static_cast<double>(samples);
      ++by_tolerance[tolerance].count;
    }
  }
  if (is_balanced) return;

  std::map<std::uint64_t, TableSeries> grouped;
  for (const auto& [samples, series] : cell.by_samples) {
    for (std::size_t row = 0; row < series.tolerances.size(); ++row) {
      const Runs& runs = by_tolerance.at(series.tolerances[row]);
      copy_row(series, row, grouped[std::llround(runs.samples / runs.count)]);
    }
  }
  cell.by_samples = std::move(grouped);
}

void check_stated_errors(CellResult& result, const TableCell& cell, std::size_t cells_in_table) {
  if (!result.reference || result.verdict == Verdict::failed) return;
  const double level = warning_level / static_cast<double>(cells_in_table);
  check_standard_errors(result, cell, level);
  check_tolerances(result, cell, level);
}

std::string stated_errors_text(const CellResult& cell) {
  std::string text;
  for (const auto& [name, share] :
       {std::pair{"1.96 stderr", cell.stderr_coverage}, {"the tolerance", cell.tolerance_coverage}}) {
    if (share)
      text += fmt::format("{}: {} holds the exact value in {}.\n", escape_terminal(cell.id), name,
                          coverage_text(*share));
  }
  return text;
}

}  // namespace varbench
