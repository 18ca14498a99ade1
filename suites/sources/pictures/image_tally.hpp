#pragma once

#include <vector>

#include "varbench/suites/images/tile_pyramid.hpp"
#include "varbench/suites/results.hpp"
#include "varbench/suites/statistics/running_moments.hpp"

// Pixels of one render may share a sampler or a filter, so only whole renders are replicates. They are taken
// in pairs, whose difference shows the noise without any reference.

namespace varbench {

/// The statistics of any number of renders, in a fixed amount of memory. What is kept for each layer and
/// tile is in the order of TilePyramid::means.
class ImageTally {
 public:
  explicit ImageTally(const ImageShape& shape);

  /// Adds two renders, or with `is_pair` false one that was summed with itself. Returns the mean of each.
  std::vector<double> add(const BlockSums& sums, bool is_pair);

  const TilePyramid& pyramid() const { return pyramid_; }
  const ImageShape& shape() const { return pyramid_.shape(); }
  double renders() const { return values_.front().count(); }
  const std::vector<RunningMoments>& values() const { return values_; }
  /// Empty without an exact image.
  const std::vector<double>& exact() const { return exact_; }
  /// Of a pair's mean variance over all pixels.
  Moments pixel_variance() const { return variance_.moments(); }

  /// The mean size of the values, by the exact image if there is one. Relative errors are relative to this.
  double scale() const;

  /// An exact picture is seldom more than a long render. This is the standard error that its own noise leaves
  /// in each of its tiles, at most.
  std::vector<double> exact_errors() const;

  /// Takes a measurement of the renders' means, and makes its variance and RMSE those of a pixel.
  void describe(Measurement& measurement, bool with_thumbnail) const;

 private:
  void add_noise(const std::vector<double>& a, const std::vector<double>& b,
                 const std::vector<double>& variance);
  Thumbnail thumbnail() const;

  TilePyramid pyramid_;
  std::vector<RunningMoments> values_;
  std::vector<RunningMoments> noise_;
  RunningMoments variance_;
  RunningMoments squared_error_;
  std::vector<double> exact_;
  /// Summed over the pairs: how much the errors vary within a tile, in the part that two renders share and in
  /// the part that they do not.
  std::vector<double> shared_scatter_;
  std::vector<double> own_scatter_;
  /// Summed over the renders, for each block and channel.
  std::vector<double> block_values_;
  std::vector<double> block_variances_;
};

/// Consecutive replicates of one size, from a program or its files.
struct OutputBatch {
  ImageTally tally;
  /// For each replicate: the mean of its values, and its time.
  std::vector<double> means = {};
  std::vector<double> cpu_seconds = {};
};

}  // namespace varbench
