#include "varbench/core/images/block_sums.hpp"

#include <algorithm>
#include <cmath>

#include "varbench/core/error.hpp"

namespace varbench {
namespace {

void read_named_row(Image& image, int y, std::span<double> row) try {
  image.read_row(y, row);
} catch (const InputError& error) {
  throw InputError("{}. This is {}", error.what(), image.origin);
}

void refuse_non_finite(Image& image, int first_row, int end_row) {
  const ImageShape& shape = image.shape;
  std::vector<double> row(shape.row_values());
  for (int y = first_row; y < end_row; ++y) {
    read_named_row(image, y, row);
    const auto found = std::ranges::find_if_not(row, [](double value) { return std::isfinite(value); });
    if (found == row.end()) continue;
    const auto index = static_cast<int>(found - row.begin());
    const std::string place = shape.is_number() ? "the value"
                              : shape.is_list() ? fmt::format("number {}", index + 1)
                                                : fmt::format("channel {} at x {}, y {} from the top left",
                                                              channel_name(shape, index % shape.channels),
                                                              index / shape.channels, y);
    throw NonFinite("{} is {} in {}", place, std::isnan(*found) ? "NaN" : "infinite", image.origin);
  }
}

/// Adds a row of blocks to `blocks`, from the sums of each column of pixels, which it clears. Returns whether
/// all are finite.
bool close_band(const ImageGrid& grid, std::vector<double>& columns, std::vector<double>& blocks) {
  if (columns.empty()) return true;
  const int channels = grid.shape.channels;
  // Each block's sums take the place of its first pixel's, or of an earlier one's.
  for (int column = 0, x = 0; grid.columns < grid.shape.width && column < grid.columns; ++column) {
    const int end = grid.left(column + 1);
    for (int channel = 0; channel < channels; ++channel) {
      double sum = 0;
      for (int pixel = x; pixel < end; ++pixel) sum += columns[pixel * channels + channel];
      columns[column * channels + channel] = sum;
    }
    x = end;
  }
  const std::span band = std::span(columns).first(static_cast<std::size_t>(grid.columns) * channels);
  blocks.reserve(band.size() * grid.rows);
  blocks.insert(blocks.end(), band.begin(), band.end());
  const bool finite = std::ranges::count_if(band, [](double sum) { return !std::isfinite(sum); }) == 0;
  std::ranges::fill(columns, 0);
  return finite;
}

}  // namespace

BlockSums sum_blocks(const ImageGrid& grid, Image& a, Image& b, Image* exact) {
  const std::size_t count = grid.shape.row_values();
  const std::vector<double> zeros(count);
  const std::vector<double> zeros_if_exact(exact != nullptr ? count : 0);
  BlockSums columns{zeros, zeros, zeros, zeros_if_exact, zeros_if_exact};
  std::vector<double> row_a = zeros;
  std::vector<double> row_b = zeros;
  std::vector<double> row_exact = zeros_if_exact;
  BlockSums blocks;
  for (int band = 0; band < grid.rows; ++band) {
    for (int y = grid.top(band); y < grid.top(band + 1); ++y) {
      read_named_row(a, y, row_a);
      read_named_row(b, y, row_b);
      for (std::size_t i = 0; i < count; ++i) {
        const double first = row_a[i];
        const double second = row_b[i];
        columns.a[i] += first;
        columns.b[i] += second;
        columns.variance[i] += (first - second) * (first - second) / 2;
      }
      if (exact == nullptr) continue;
      read_named_row(*exact, y, row_exact);
      for (std::size_t i = 0; i < count; ++i) {
        const double truth = row_exact[i];
        columns.exact[i] += truth;
        columns.squared_bias[i] += (row_a[i] - truth) * (row_b[i] - truth);
      }
    }
    bool finite = true;
    for (const auto sums : all_block_sums) finite &= close_band(grid, columns.*sums, blocks.*sums);
    if (finite) continue;
    for (Image* image : {&a, &b, exact}) {
      if (image != nullptr) refuse_non_finite(*image, grid.top(band), grid.top(band + 1));
    }
    // The statistics of single numbers do without these squares.
    if (!grid.shape.is_number()) throw NonFinite("values are too large to be squared in {}", a.origin);
  }
  return blocks;
}

}  // namespace varbench
