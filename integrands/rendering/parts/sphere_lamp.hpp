#pragma once

#include <string>
#include <vector>

#include "varbench/integrands/integrand.hpp"
#include "varbench/integrands/rendering/parts/vec.hpp"

namespace varbench::rendering {

/// A glowing sphere whose centre is at distance 1 from the origin, wholly above the horizon.
class SphereLamp {
 public:
  SphereLamp(const Vec3& centre, double radius);

  /// Reads the options `radius` and `angle`, the second in degrees from the z axis.
  static SphereLamp from_options(const Options& options);

  const Vec3& centre() const { return centre_; }
  double radius() const { return radius_; }
  /// One less the cosine of the angle from its centre to its edge.
  double drop() const { return drop_; }
  double solid_angle() const { return 2 * pi * drop_; }
  /// The irradiance at the origin if the lamp's radiance is 1.
  double irradiance() const { return pi * radius_ * radius_ * centre_.z; }

  template <class Real>
  auto contains(const Vec<Real>& direction) const {
    const Vec<Real> chord = direction - centre_;
    return dot(chord, chord) <= longest_chord_ * longest_chord_;
  }

  /// Draws directions uniformly in the cone that the lamp fills.
  Technique solid_angle_technique(std::string name) const;
  /// Draws directions towards points that are uniform on the part of the lamp that the origin sees.
  Technique area_technique(std::string name) const;

 private:
  Vec3 centre_;
  double radius_;
  double drop_;
  double longest_chord_;
};

struct RadiantSphere {
  SphereLamp lamp;
  double radiance = 1;
};

/// The radiance that arrives from a direction, times z.
SharedFunction irradiance_function(std::vector<RadiantSphere> spheres);

}  // namespace varbench::rendering
