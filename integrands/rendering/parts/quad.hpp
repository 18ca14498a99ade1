#pragma once

#include "varbench/integrands/rendering/parts/polygon.hpp"

namespace varbench::rendering {

/// A parallelogram, made ready for ray tests.
class Quad {
 public:
  explicit Quad(const Polygon& corners)
      : centre_(0.5 * (corners[0] + corners[2])), normal_(doubled_area(corners[0], corners[1], corners[3])) {
    const double scale = 2 / dot(normal_, normal_);
    across_ = scale * cross(corners[3] - corners[0], normal_);
    along_ = scale * cross(normal_, corners[1] - corners[0]);
  }

  /// Where the ray meets the plane, in lengths of `direction`.
  template <class Origin, class Real>
  Real distance(const Vec<Origin>& origin, const Vec<Real>& direction) const {
    return dot(centre_ - origin, normal_) / dot(direction, normal_);
  }

  /// Whether the ray meets it at that distance. No ray slips between neighbours.
  template <class Origin, class Real>
  auto is_hit(const Vec<Origin>& origin, const Vec<Real>& direction, Real distance) const {
    using std::abs;
    const Vec<Real> point = (origin - centre_) + distance * direction;
    constexpr double edge = 1 + 8 * edge_slack;
    return distance > 0.0 && abs(dot(point, across_)) <= edge && abs(dot(point, along_)) <= edge;
  }

 private:
  Vec3 centre_;
  Vec3 normal_;
  /// These measure a point of the plane from the centre, as -1 to 1 between opposite edges.
  Vec3 across_{};
  Vec3 along_{};
};

}  // namespace varbench::rendering
