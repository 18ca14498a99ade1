#include "varbench/estimators/methods/vegas_grid.hpp"

#include <numeric>

#include "varbench/core/lanes.hpp"
#include "varbench/estimators/methods/parts.hpp"

namespace varbench {
namespace {

/// A lone hit on a narrow peak looks like noise, but must still draw the grid.
constexpr double least_trust = 0.5;
/// A bin where nothing was seen keeps this much of its chance.
constexpr double least_bin_mass = 0.1;

}  // namespace

VegasGrid::VegasGrid(int dimension, int bins)
    : dimension_(dimension),
      size_(bins),
      bins_(dimension * bins),
      seen_(bins_.size()),
      masses_(bins),
      old_bins_(bins) {}

void VegasGrid::reset() {
  for (int b = 0; b < size_; ++b) bins_[b] = {1.0 * b / size_, 1.0 / size_};
  for (int axis = 1; axis < dimension_; ++axis) std::copy_n(bins_.begin(), size_, &bins_[axis * size_]);
  std::ranges::fill(seen_, Seen());
  total_ = {};
  fourth_powers_ = scale_ = 0;
}

void VegasGrid::map(int count, ConstColumns y, Columns u, double* __restrict jacobian) const {
  const int size = size_;
  std::fill_n(jacobian, padded(count), 1.0);
  for (int axis = 0; axis < dimension_; ++axis) {
    const Bin* __restrict const bins = &bins_[axis * size];
    const double* __restrict const from = y[axis];
    double* __restrict const to = u[axis];
    for (int i = 0; i < count; ++i) {
      const double position = from[i] * size;
      const int b = std::min(static_cast<int>(position), size - 1);
      to[i] = min(bins[b].low + (position - b) * bins[b].width, largest_uniform);
      jacobian[i] *= bins[b].width * size;
    }
  }
}

void VegasGrid::learn(int count, ConstColumns y, double* values) {
  if (scale_ == 0) scale_ = inverse_size(count, values);
  for (int i = 0; i < count; ++i) {
    // The cap keeps the fourth powers finite when the first values were far out in a tail.
    values[i] = min(square(scale_ * values[i]), 1e140);
    total_.squares += values[i];
    fourth_powers_ += square(values[i]);
  }
  total_.count += count;
  for (int axis = 0, size = size_; axis < dimension_; ++axis) {
    Seen* const seen = &seen_[axis * size];
    const double* const from = y[axis];
    for (int i = 0; i < count; ++i) {
      Seen& bin = seen[std::min(static_cast<int>(from[i] * size), size - 1)];
      bin = {bin.squares + values[i], bin.count + 1};
    }
  }
}

void VegasGrid::adapt() {
  for (int axis = 0; axis < dimension_ && total_.squares > 0; ++axis) {
    weigh_bins(&seen_[axis * size_]);
    move_edges(&bins_[axis * size_]);
  }
  std::ranges::fill(seen_, Seen());
  total_ = {};
  fourth_powers_ = scale_ = 0;
}

// A bin's best mass is the root of its mean square. Means, unlike sums, do not carry the luck of how many
// points fell in the bin, so the noise fades as the grid improves. Differences between bins are then
// trusted as far as they exceed that noise, which keeps idle axes from adding variance.
void VegasGrid::weigh_bins(const Seen* seen) {
  const double mean = total_.squares / total_.count;
  double between = 0;
  for (int b = 0; b < size_; ++b) {
    masses_[b] = seen[b].count > 0 ? seen[b].squares / (seen[b].count * mean) - 1 : 0;
    between += seen[b].count * square(masses_[b]) / (size_ - 1);
  }
  const double noise = max(fourth_powers_ / (total_.squares * mean) - 1, 0);
  const double trust = between > noise ? max(1 - noise / between, least_trust) : least_trust;
  for (double& mass : masses_) mass = sqrt(max(1 + trust * mass, square(least_bin_mass)));
}

void VegasGrid::move_edges(Bin* bins) {
  std::copy_n(bins, size_, old_bins_.begin());
  const double step = std::accumulate(masses_.begin(), masses_.end(), 0.0) / size_;
  int old = 0;
  double into_old = 0;
  for (int b = 1; b < size_; ++b) {
    for (into_old += step; into_old > masses_[old] && old + 1 < size_; ++old) into_old -= masses_[old];
    bins[b].low = old_bins_[old].low + old_bins_[old].width * into_old / masses_[old];
    bins[b - 1].width = bins[b].low - bins[b - 1].low;
  }
  bins[size_ - 1].width = 1 - bins[size_ - 1].low;
}

}  // namespace varbench
