#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "varbench/core/block.hpp"

namespace varbench {

/// Point i of every block belongs to the independent replicate i modulo this.
inline constexpr int replicates_of_points = 32;

/// A block of an importance sample. Over all its blocks, the sum of the masses estimates an integral.
struct WeightedPoints {
  Column f;
  /// The part of f that this sample integrates.
  Column part;
  /// The logarithm of the function that a pdf should follow. It is -infinity for a point that is left out.
  Column log_target;
  /// The volume that each point stands for; 0 for one that is left out.
  Column volume;
  Block x;

  double mass(int i) const { return volume[i] > 0 ? part[i] * volume[i] : 0; }
};
using PointCloud = std::vector<WeightedPoints>;

/// The sum of the masses' sizes, and the largest of them.
struct CloudSize {
  double total = 0;
  double largest = 0;
};

inline CloudSize size_of(const PointCloud& cloud) {
  CloudSize size;
  for (const WeightedPoints& points : cloud) {
    for (int i = 0; i < block_size; ++i)
      size = {size.total + std::abs(points.mass(i)), std::max(size.largest, std::abs(points.mass(i)))};
  }
  return size;
}

}  // namespace varbench
