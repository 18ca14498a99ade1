#pragma once

#include <functional>
#include <span>
#include <vector>

#include "varbench/core/images/block_sums.hpp"

namespace varbench {

/// A rectangle of pixels, from the top left.
struct Tile {
  int x;
  int y;
  int width;
  int height;

  double pixels() const { return static_cast<double>(width) * height; }
};

/// The tiles of one size, numbered row by row from `first`.
struct TileGrid {
  int first;
  int columns;
  int rows;

  int size() const { return columns * rows; }
  int end() const { return first + size(); }
};

/// Tiles whose side is 1, 1/2, 1/4, 1/8 and 1/16 of a picture's, or that are 1, 1/4, ..., 1/256 of a list, as
/// far as there are pixels. A wide and faint change shows on a coarse grid, and a small one on a fine grid.
/// In a picture, all but the finest tiles overlap by half, so that an object on a border of some lies within
/// another. Tiles are numbered grid after grid, so tile 0 is the whole image.
class TilePyramid {
 public:
  explicit TilePyramid(const ImageShape& shape = {});

  const ImageShape& shape() const { return blocks_.shape; }
  const std::vector<TileGrid>& grids() const { return grids_; }
  const Tile& tile(int number) const { return tiles_[number]; }
  int tiles() const { return grids_.back().end(); }
  /// The channels and then, if there are several, their mean.
  int layers() const { return shape().channels > 1 ? shape().channels + 1 : 1; }
  /// A replicate has a value for each layer and tile, at [layer * tiles() + tile]. A number has one.
  int values() const { return layers() * tiles(); }
  /// The value that is the mean of all numbers.
  int whole() const { return values() - tiles(); }
  /// The grid that pixels are summed on. It is a thumbnail's, and each tile is made of whole blocks.
  const ImageGrid& blocks() const { return blocks_; }

  /// From sums over the blocks, the mean of each layer over each tile.
  std::vector<double> means(std::span<const double> block_sums) const;

  /// The values of the finest tiles, channel after channel. All others are means of these.
  std::vector<int> finest_values() const;
  /// Given the finest tiles' values, sets those of the coarser tiles and of the channels' mean.
  void fill_from_finest(std::span<double> values) const;

  /// Given the finest grid's values among those of all `tiles`, sets each other tile to the mean of its area.
  void fill_coarser(std::span<double> tiles) const;

  /// The root mean square of `number(value)` over one grid's tiles and channels, or with `power` 1 its mean
  /// size.
  double power_mean(const TileGrid& grid, int power, const std::function<double(int value)>& number) const;

  /// The winsorised mean of `number(value)` over a picture's finest tiles: the largest few are lowered to the
  /// next, as one spot says nothing of the rest. It is 0 for a list, whose numbers are unrelated.
  double strewn_mean(const std::function<double(int value)>& number) const;

  /// The value itself and, in a picture, those of the tiles around it in its grid and layer.
  std::vector<int> neighbourhood(int value) const;

 private:
  ImageGrid blocks_;
  ImageGrid finest_;
  std::vector<TileGrid> grids_;
  std::vector<Tile> tiles_;
  std::vector<double> pixels_;
};

}  // namespace varbench
