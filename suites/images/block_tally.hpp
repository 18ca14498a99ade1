#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "varbench/core/images/block_sums.hpp"
#include "varbench/suites/images/image_results.hpp"
#include "varbench/suites/statistics/moments.hpp"

namespace varbench {

/// In a picture, the edge of a lamp would hold nearly all of the plain squared error. So pixels count as in
/// the relative MSE: error^2 / (value^2 + dark^2).
struct RelativeWeight {
  /// A value that is darker than this share of the picture's exposure counts as if it were about that bright.
  static constexpr double dark_share = 0.1;

  /// The median of the values that are not black, as a sun may be most of their mean.
  double exposure = 0;

  /// The factor on the error of this value. For a value at the exposure, it is 1 / value.
  double operator()(double value) const {
    // As with `hypot`, nothing overflows, but this takes vector instructions.
    const double larger = std::max(std::abs(value), dark_share * exposure);
    const double ratio = std::min(std::abs(value), dark_share * exposure) / larger;
    return std::sqrt((1 + dark_share * dark_share) / (1 + ratio * ratio)) / larger;
  }
};

/// Means over the numbers of an output. Each pair of replicates, or batch of pairs, gives one value of each;
/// a single replicate gives only its squared error, if there is a reference.
struct MeanSquares {
  Moments variance;
  Moments squared_error;
};

/// What the means over tiles do not tell of an output of many numbers: the error of a single one.
class BlockTally {
 public:
  explicit BlockTally(ImageGrid blocks);

  /// Adds two renders, or with `is_pair` false one that was summed with itself.
  void add(const BlockSums& sums, bool is_pair);

  MeanSquares plain() const;

  /// Empty for a list, and for a picture that is black.
  std::optional<RelativeWeight> weight() const;

  /// Relative to the values of `picture`, which may be this very tally. Empty if that has no weight.
  std::optional<MeanSquares> relative_to(const BlockTally& picture) const;

  Thumbnail thumbnail() const;

 private:
  /// Each has a sum for every block and channel.
  struct Batch {
    std::vector<double> values = {};
    std::vector<double> variance = {};
    std::vector<double> squared_bias = {};
    double renders = 0;
  };

  /// Those of the exact image, or else the means of all renders but those of one batch.
  std::vector<double> values_without(const Batch* left_out) const;
  MeanSquares weighted(const auto& weights_of_batch) const;

  ImageGrid blocks_;
  /// The number of pixels in each sum.
  std::vector<double> pixels_;
  std::vector<double> exact_;
  Batch all_;
  std::vector<Batch> batches_;
};

/// Adds the terms to the sums, which are all 0 if there are none yet.
void add_each(std::vector<double>& sums, const std::vector<double>& terms);

}  // namespace varbench
