#include "varbench/suites/images/tile_pyramid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace varbench {
namespace {

constexpr int finest_tiles_a_side = 16;
constexpr int blocks_a_side = 128;

ImageGrid grid_of_side(const ImageShape& shape, int side) {
  return {shape, std::min(shape.is_list() ? side * side : side, shape.width), std::min(side, shape.height)};
}

}  // namespace

TilePyramid::TilePyramid(const ImageShape& shape)
    : blocks_(grid_of_side(shape, shape.is_list() ? finest_tiles_a_side : blocks_a_side)),
      finest_(grid_of_side(shape, finest_tiles_a_side)) {
  for (int side = 1; grids_.empty() || grid_of_side(shape, side / 2).size() < finest_.size(); side *= 2) {
    const ImageGrid plain = grid_of_side(shape, side);
    // Tiles start at each line of `steps`. Where it has twice as many as the plain grid, a tile is two steps
    // long.
    const bool across = !shape.is_list() && 2 * side <= finest_.columns;
    const bool down = 2 * side <= finest_.rows;
    const ImageGrid steps{shape, across ? 2 * side : plain.columns, down ? 2 * side : plain.rows};
    const TileGrid grid{static_cast<int>(tiles_.size()), steps.columns - int{across}, steps.rows - int{down}};
    grids_.push_back(grid);
    for (int row = 0; row < grid.rows; ++row) {
      for (int column = 0; column < grid.columns; ++column) {
        const int x = steps.left(column);
        const int y = steps.top(row);
        tiles_.push_back(
            {x, y, steps.left(column + 1 + int{across}) - x, steps.top(row + 1 + int{down}) - y});
        pixels_.push_back(tiles_.back().pixels());
      }
    }
  }
}

std::vector<double> TilePyramid::means(std::span<const double> block_sums) const {
  const int channels = shape().channels;
  const int first = grids_.back().first;
  std::vector<int> columns(blocks_.columns);
  for (int column = 0; column < blocks_.columns; ++column)
    columns[column] = finest_.column_at(blocks_.left(column));
  std::vector<double> means(static_cast<std::size_t>(layers()) * tiles());
  for (int channel = 0; channel < channels; ++channel) {
    const std::span layer = std::span(means).subspan(channel * tiles(), tiles());
    for (int row = 0, block = 0; row < blocks_.rows; ++row) {
      const int first_in_row = first + finest_.row_at(blocks_.top(row)) * finest_.columns;
      for (const int column : columns)
        layer[first_in_row + column] += block_sums[block++ * channels + channel];
    }
    for (int number = first; number < tiles(); ++number) layer[number] /= pixels_[number];
  }
  fill_from_finest(means);
  return means;
}

std::vector<int> TilePyramid::finest_values() const {
  std::vector<int> values;
  for (int channel = 0; channel < shape().channels; ++channel) {
    for (int tile = grids_.back().first; tile < tiles(); ++tile) values.push_back(channel * tiles() + tile);
  }
  return values;
}

void TilePyramid::fill_from_finest(std::span<double> values) const {
  const int channels = shape().channels;
  for (int channel = 0; channel < channels; ++channel) {
    const std::span layer = values.subspan(channel * tiles(), tiles());
    fill_coarser(layer);
    for (int number = 0; number < tiles() && channels > 1; ++number)
      values[whole() + number] += layer[number] / channels;
  }
}

void TilePyramid::fill_coarser(std::span<double> tiles) const {
  const int first = grids_.back().first;
  // The sums over each column of the finest grid, within one row of a coarser grid.
  std::vector<double> columns(finest_.columns);
  for (int number = 0; number < first; ++number) {
    const auto [x, y, width, height] = tile(number);
    if (x == 0) {
      std::ranges::fill(columns, 0);
      for (int row = finest_.row_at(y), last = finest_.row_at(y + height - 1); row <= last; ++row) {
        const int start = first + row * finest_.columns;
        for (int k = 0; k < finest_.columns; ++k) columns[k] += tiles[start + k] * pixels_[start + k];
      }
    }
    const auto end = columns.begin() + finest_.column_at(x + width - 1) + 1;
    tiles[number] = std::accumulate(columns.begin() + finest_.column_at(x), end, 0.0) / pixels_[number];
  }
}

double TilePyramid::power_mean(const TileGrid& grid, int power,
                               const std::function<double(int value)>& number) const {
  const double count = static_cast<double>(grid.size()) * shape().channels;
  double mean = 0;
  for (int channel = 0; channel < shape().channels; ++channel) {
    for (int tile = grid.first; tile < grid.end(); ++tile) {
      const double term = number(channel * tiles() + tile);
      mean = power == 1 ? mean + std::abs(term) / count : std::hypot(mean, term / std::sqrt(count));
    }
  }
  return mean;
}

double TilePyramid::strewn_mean(const std::function<double(int value)>& number) const {
  // A spot can lie in four tiles.
  const int in_one_place = 4 * shape().channels;
  std::vector<double> numbers;
  for (const int value : shape().is_list() ? std::vector<int>() : finest_values())
    numbers.push_back(number(value));
  if (std::ssize(numbers) <= in_one_place) return 0;
  std::ranges::nth_element(numbers, numbers.begin() + in_one_place, std::greater());
  double sum = 0;
  for (const double one : numbers) sum += std::min(one, numbers[in_one_place]);
  return sum / static_cast<double>(numbers.size());
}

std::vector<int> TilePyramid::neighbourhood(int value) const {
  const TileGrid& grid = *std::ranges::upper_bound(grids_, value % tiles(), {}, &TileGrid::end);
  const int place = value % tiles() - grid.first;
  // Where tiles overlap by half, the one beside it is two further on.
  const int reach = shape().is_list() ? 0 : &grid == &grids_.back() ? 1 : 2;
  std::vector<int> values;
  values.reserve(static_cast<std::size_t>(2 * reach + 1) * (2 * reach + 1));
  for (int row = place / grid.columns - reach; row <= place / grid.columns + reach; ++row) {
    for (int column = place % grid.columns - reach; column <= place % grid.columns + reach; ++column) {
      if (row >= 0 && row < grid.rows && column >= 0 && column < grid.columns)
        values.push_back(value - place + row * grid.columns + column);
    }
  }
  return values;
}

}  // namespace varbench
