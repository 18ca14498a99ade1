#include "varbench/suites/sources/pictures/output_rules.hpp"

#include <algorithm>

#include "varbench/suites/statistics/intervals.hpp"
#include "varbench/suites/statistics/quantiles.hpp"
#include "varbench/suites/statistics/tails.hpp"
#include "varbench/suites/verdicts/unseen_events.hpp"

namespace varbench {
namespace {

/// Independent runs repeat their neighbours so much too often once in a million times.
constexpr double repetition_level = 1e-6;

/// How far fireflies on this `side` that were never drawn could move a tile's mean. They are taken to be as
/// large as any that stands out in the tile or beside it.
double mass_of_unseen_fireflies(const ImageTally& tally, int layer, int tile, int side) {
  const TilePyramid& pyramid = tally.pyramid();
  const TileGrid& grid = *std::ranges::upper_bound(pyramid.grids(), tile, {}, &TileGrid::end);
  const auto tiles = std::span(tally.values()).subspan(layer * pyramid.tiles() + grid.first);
  const int index = tile - grid.first;
  const Moments own = tiles[index].moments();
  // As with a single number, one that was always 0 says nothing of the events that it missed.
  if (tally.shape().is_list() && own.lowest == 0 && own.highest == 0) return HUGE_VAL;
  double height = lean_towards(side, own);
  // Where tiles overlap by half, the one beside it is two further on.
  const int reach = tally.shape().is_list() ? 0 : &grid == &pyramid.grids().back() ? 1 : 2;
  for (int row = index / grid.columns - reach; row <= index / grid.columns + reach; ++row) {
    for (int column = index % grid.columns - reach; column <= index % grid.columns + reach; ++column) {
      if (row >= 0 && row < grid.rows && column >= 0 && column < grid.columns)
        height = std::max(height, outstanding_lean(side, tiles[row * grid.columns + column].moments()));
    }
  }
  return events_surely_seen * height / tally.renders();
}

}  // namespace

bool repeats_itself(const OutputBatch& batch, double tolerance) {
  const ImageTally& tally = batch.tally;
  if (tally.renders() < 2) return false;
  const Moments means = moments_of(batch.means);
  // Nothing but zeros is the sign of a rare event, which has its own rule.
  if (tally.shape().is_number() && means.lowest == 0 && means.highest == 0) return false;
  // Threads that add up the same numbers in another order leave a trace of rounding.
  const double rounding = std::max(tolerance / 100 * tally.scale(), rounding_error(tally.scale()));
  if (means.deviation <= rounding && std::sqrt(tally.pixel_variance().mean) <= rounding) return true;

  std::map<double, int> counts;
  int repeats = 0;
  double equal_pairs = 0;
  for (std::size_t i = 0; i < batch.means.size(); ++i) {
    equal_pairs += counts[batch.means[i]]++;
    repeats += i > 0 && batch.means[i] == batch.means[i - 1] ? 1 : 0;
  }
  const double chance = 2 * equal_pairs / (means.count * (means.count - 1));
  return binomial_tail(repeats, static_cast<int>(means.count) - 1, chance) < repetition_level;
}

std::vector<TileDifference> differences_from(const ImageTally* other, const ImageTally& own,
                                             const OutputComparison& comparison) {
  const TilePyramid& pyramid = own.pyramid();
  // As in the gate, both sides count as having the replicates of the smaller one.
  const double count = std::min(own.renders(), (other != nullptr ? *other : own).renders());
  const std::vector<double> exact_errors = own.exact_errors();
  const double scale = own.scale();
  return differing_tiles(pyramid, {comparison.samples, count, comparison.level}, [&](int layer, int tile) {
    const int index = layer * pyramid.tiles() + tile;
    const Moments found = own.values()[index].moments();
    TileGap gap{.found = found.mean, .found_error = found.deviation / std::sqrt(count)};
    const Moments expected =
        other != nullptr ? other->values()[index].moments() : Moments{.mean = own.exact()[index]};
    gap.expected = expected.mean;
    gap.expected_error = other != nullptr ? expected.deviation / std::sqrt(count) : exact_errors[index];
    gap.allowed = negligible_tile_gap(gap.expected, gap.found, comparison.tolerance, scale);
    if (comparison.allows_for_fireflies) {
      const int side = gap.found < gap.expected ? 1 : -1;
      gap.allowed += mass_of_unseen_fireflies(own, layer, tile, side);
      if (other != nullptr) gap.allowed += mass_of_unseen_fireflies(*other, layer, tile, -side);
    }
    return gap;
  });
}

}  // namespace varbench
