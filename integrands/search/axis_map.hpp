#pragma once

#include <span>
#include <vector>

#include "varbench/integrands/integrand.hpp"

namespace varbench {

/// A rising map from (0, 1) onto an axis, in pieces of equal chance. Within a piece, the pdf falls as
/// 1 / (scale + distance from a knot)^2, which is flat for a large scale and a heavy tail for a small one.
class AxisMap {
 public:
  /// Flat between rising edges, of which the outer two may be infinite.
  static AxisMap between(std::span<const double> edges);
  /// Follows a distribution of which `knots` are at least two different, evenly spaced quantiles.
  static AxisMap around(std::span<const double> knots, Bounds side);

  int size() const { return static_cast<int>(pieces_.size()); }
  /// Also multiplies `pdf` by that of the point.
  double point_at(double u, double& pdf) const;
  /// The number of the piece that holds `x`. Also multiplies `pdf` by that of the point.
  int piece_of(double x, double& pdf) const;

 private:
  struct Piece {
    Bounds bounds;
    double knot;
    /// Negative where the piece lies below its knot.
    double scale;
    /// The share of an endless tail's chance that lies within the bounds.
    double share;
  };

  void add(double knot, double end, double scale);

  std::vector<Piece> pieces_;
};

/// Draws each axis independently, by its map.
Technique product_technique(std::vector<AxisMap> maps);

}  // namespace varbench
