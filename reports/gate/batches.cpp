#include "varbench/reports/gate/batches.hpp"

#include <limits>
#include <numeric>

#include "varbench/core/error.hpp"
#include "varbench/suites/statistics/batch_means.hpp"
#include "varbench/suites/statistics/tails.hpp"

namespace varbench {
namespace {

/// Differences of pairs are very skewed: a harmless change may lower most by a little, and raise a few that
/// were not drawn by a lot. So their mean must also exceed this many standard errors of the baseline's mean.
constexpr double paired_margin = 0.3;

/// A report keeps the batches of the finest tiles in each channel. All other values are means of those.
BatchOffsets offsets_of(const Measurement& size, const TilePyramid& tiles) {
  const std::vector<int> finest = tiles.finest_values();
  if (!are_batch_letters(*size.batches, finest.size(), size.replicates))
    throw InputError("the batches at N = {} are damaged; restore the file, or make it again", size.samples);
  std::vector by_batch(batch_count(size.replicates), std::vector<double>(tiles.values()));
  for (std::size_t series = 0; series < finest.size(); ++series) {
    const int value = finest[series];
    const double deviation = size.image
                                 ? size.image->values[value / tiles.tiles()].deviation[value % tiles.tiles()]
                                 : size.errors.standard_deviation;
    const std::vector<double> offsets = batch_offsets(*size.batches, series, size.replicates, deviation);
    for (std::size_t batch = 0; batch < offsets.size(); ++batch) by_batch[batch][value] = offsets[batch];
  }
  for (std::vector<double>& batch : by_batch) tiles.fill_from_finest(batch);
  return BatchOffsets(std::move(by_batch));
}

}  // namespace

// A picture has thousands of values, so each step takes all of them at once.
BatchOffsets::BatchOffsets(std::vector<std::vector<double>> means)
    : rows(std::move(means)), standard_errors(rows.front().size()) {
  const auto count = static_cast<double>(rows.size());
  const auto for_each_offset = [&](auto visit) {
    for (std::vector<double>& row : rows) {
      for (std::size_t i = 0; i < row.size(); ++i) visit(i, row[i]);
    }
  };
  std::vector<double> centres(standard_errors.size());
  for_each_offset([&](std::size_t i, double offset) { centres[i] += offset / count; });
  // Squares are taken in units of the largest offset, where none overflows.
  std::vector<double> units(centres.size(), std::numeric_limits<double>::min());
  for_each_offset([&](std::size_t i, double& offset) { offset -= centres[i]; });
  for_each_offset([&](std::size_t i, double offset) { units[i] = std::max(units[i], std::abs(offset)); });
  for_each_offset(
      [&](std::size_t i, double offset) { standard_errors[i] += std::pow(offset / units[i], 2); });
  for (std::size_t i = 0; i < units.size(); ++i)
    standard_errors[i] = units[i] * std::sqrt(standard_errors[i] / count / (count - 1));
}

std::vector<double> BatchOffsets::of_value(int value) const {
  std::vector<double> offsets(rows.size());
  std::ranges::transform(rows, offsets.begin(), [&](const std::vector<double>& row) { return row[value]; });
  return offsets;
}

BatchPair::BatchPair(const SizePair& size, const TilePyramid& tiles) {
  if (!size.before.batches || !size.after.batches || size.before.replicates != size.after.replicates) return;
  before = offsets_of(size.before, tiles);
  after = offsets_of(size.after, tiles);
  // Fisher's z of a correlation has the variance 1 / (n - 3).
  least_correlation_ = std::tanh(surely_within / std::sqrt(static_cast<double>(before.rows.size()) - 3));
  std::vector<std::vector<double>> changes = after.rows;
  for (std::size_t batch = 0; batch < changes.size(); ++batch)
    std::ranges::transform(changes[batch], before.rows[batch], changes[batch].begin(), std::minus());
  const BatchOffsets differences(std::move(changes));
  for (int value = 0; const double baseline : before.standard_errors) {
    const auto share = [&](const BatchOffsets& side) {
      return baseline > 0 ? side.standard_errors[value] / baseline : 0;
    };
    noise_.push_back({share(after), share(differences)});
    ++value;
  }
  // A change may move mass into rare events, which some tiles never draw. So a tile's ratio of paired to
  // unpaired standard error is at least the root mean square of that ratio over its neighbours, or its grid.
  const auto root_mean_square = [&](const std::vector<int>& values) {
    double sum = 0;
    for (const int value : values) sum += std::min(std::pow(noise_[value].of_differences, 2), 2.0);
    return std::sqrt(sum / static_cast<double>(values.size()));
  };
  for (int layer = 0; layer < tiles.layers(); ++layer) {
    for (const TileGrid& grid : tiles.grids()) {
      std::vector<int> values(grid.size());
      std::iota(values.begin(), values.end(), layer * tiles.tiles() + grid.first);
      const double of_grid = tiles.shape().is_list() ? 0 : root_mean_square(values);
      for (const int value : values)
        noise_[value].least_believed = std::max(of_grid, root_mean_square(tiles.neighbourhood(value)));
    }
  }
}

std::optional<Difference> BatchPair::paired(Difference change, int value) const {
  const auto& [today, differences, least] = noise_[value];
  const Mean old{0, before.standard_errors[value], static_cast<double>(before.rows.size() - 1)};
  // From Var(a - b) = Var a + Var b - 2 r sd(a) sd(b).
  const double correlation = (1 + today * today - differences * differences) / (2 * today);
  if (today == 0 || !(correlation > least_correlation_)) return {};
  change.unpaired_error = old.standard_error;
  change.standard_error = std::max(differences, least) * old.standard_error;
  change.degrees = old.degrees;
  change.margin += paired_margin * old.standard_error;
  return change;
}

}  // namespace varbench
