// Pixels that share their random numbers keep their variance, but the mean of many of them gains far less
// from averaging. So the variance of the tiles' means is tested on each grid.

#include <boost/math/statistics/univariate_statistics.hpp>
#include <fmt/format.h>

#include "varbench/reports/gate/cell_tests.hpp"
#include "varbench/suites/statistics/intervals.hpp"
#include "varbench/suites/statistics/quantiles.hpp"

namespace varbench {
namespace {

/// A change in the pixels' own noise is another test's to find, so this one needs a large rise.
constexpr double least_rise = 1.5;
/// Keeps the log of a run's score finite. The scores of ordinary runs are near 1/2.
constexpr double least_score = 0.01;

/// Adds ((offset - median) / unit)^2 to each batch's score. Unlike the mean, the median ignores a firefly.
void add_squares(std::vector<double>& scores, const std::vector<double>& offsets, double unit) {
  std::vector<double> reordered = offsets;
  const double median = boost::math::statistics::median(reordered);
  scores.resize(offsets.size());
  for (std::size_t i = 0; i < offsets.size(); ++i) scores[i] += std::pow((offsets[i] - median) / unit, 2);
}

struct GridChange {
  Tile tile = {};
  Difference of_scores = {};
  /// The rise in the variance itself, which the floor on the scores would understate.
  Interval factor = {};
};

/// Each batch scores the log of its mean squared distance over the grid, in which each tile counts in units
/// of its variance on both sides together. Batches are independent, however the tiles depend on each other.
GridChange change_on_grid(const CellTests& tests, std::size_t size, const TileGrid& grid) {
  const BatchPair& batches = tests.batches[size];
  const Measurement& today = tests.pair.sizes[size].after;
  std::vector<double> before;
  std::vector<double> after;
  double tiles = 0;
  double share_before = 0;
  for (int tile = grid.first; tile < grid.end(); ++tile) {
    const int value = tests.tiles.whole() + tile;
    const double old_error = batches.before.standard_errors[value];
    const double errors = std::hypot(old_error, batches.after.standard_errors[value]);
    const double unit = errors * std::sqrt(batches.before.rows.size());
    if (unit <= negligible_change(tests, today.image->values.back().mean[tile])) continue;
    add_squares(before, batches.before.of_value(value), unit);
    add_squares(after, batches.after.of_value(value), unit);
    ++tiles;
    share_before += std::pow(old_error / errors, 2);
  }
  if (tiles == 0) return {};
  const auto mean_log = [&](std::vector<double>& scores) {
    for (double& score : scores) score = std::log(score / tiles + least_score);
    return mean_of(moments_of(scores));
  };
  const Difference of_scores(mean_log(before), mean_log(after),
                             std::log(std::max(least_rise, 1 + tests.tolerance)), today.samples);
  return {tests.tiles.tile(grid.first), of_scores,
          times_or_over(tiles / share_before - 1, of_scores.noise(interval_level))};
}

}  // namespace

void test_correlation(CellTests& tests) {
  if (tests.tiles.values() == 1 || tests.result.regressed()) return;
  const std::vector<TileGrid>& grids = tests.tiles.grids();
  // Only a rise fails, so the level is that of one side.
  const double level = 2 * tests.level / static_cast<double>(grids.size() * tests.batches.size());
  GridChange largest;
  for (std::size_t size = 0; size < tests.batches.size(); ++size) {
    for (const TileGrid& grid : grids) {
      const GridChange change = tests.batches[size] ? change_on_grid(tests, size, grid) : GridChange();
      if (change.of_scores.gap() > largest.of_scores.gap() && change.of_scores.excludes_zero(level))
        largest = change;
    }
  }
  const auto& [tile, of_scores, factor] = largest;
  if (of_scores.gap() == 0) return;
  const bool is_list = tests.tiles.shape().is_list();
  tests.result.fail(
      Aspect::variance,
      fmt::format("the noise is more correlated: the variance of the mean of {} rose {}, at N = {}; look for "
                  "{} that share their random numbers, or a dither that was lost",
                  is_list ? fmt::format("{} numbers", tile.width)
                          : fmt::format("{} x {} pixels", tile.width, tile.height),
                  std::isfinite(factor.value) ? "by " + factor_text(factor) : "from zero", of_scores.samples,
                  is_list ? "numbers" : "pixels"));
}

}  // namespace varbench
