#pragma once

#include <array>
#include <vector>

#include "varbench/core/block.hpp"

namespace varbench {

/// Lepage's separable map of the unit cube onto itself. On each axis, every bin gets the same chance, so the
/// density is never below 1 / bins there, and no part of f is lost however the pilot falls.
class VegasGrid {
 public:
  /// `bins` is a power of two.
  VegasGrid(int dimension, int bins);

  /// Back to the identity.
  void reset();

  /// Maps `y` to `u`, and gives the Jacobian.
  void map(int count, ConstColumns y, Columns u, double* jacobian);

  /// Notes the values f * Jacobian of the points that were mapped last. It overwrites them.
  void learn(int count, double* values);

  /// Moves the edges towards the marginals of |f|, and forgets what it had noted.
  void adapt();

 private:
  struct alignas(16) Bin {
    double low = 0;
    double width = 0;
  };
  struct alignas(16) Seen {
    double sum = 0;
    double count = 0;

    double mean() const { return count > 0 ? sum / count : 0; }
  };

  void forget();
  void weigh_bins(const Seen* seen);
  void move_edges(Bin* bins);

  int dimension_;
  int size_;
  /// Axis by axis, as is `seen_`.
  std::vector<Bin> bins_;
  std::vector<Seen> seen_;
  /// For each axis, the bins of the points that were mapped last.
  std::vector<std::array<int, block_size>> hit_;
  /// Those of one axis, side by side.
  std::vector<Bin> gathered_;
  double squares_ = 0;
  double scale_ = 0;
  /// One axis: node 1 is all of it, and the halves of node n are 2 n and 2 n + 1.
  std::vector<Seen> tree_;
  std::vector<double> masses_;
  std::vector<Bin> old_bins_;
};

}  // namespace varbench
