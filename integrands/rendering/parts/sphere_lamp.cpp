#include "varbench/integrands/rendering/parts/sphere_lamp.hpp"

#include "varbench/integrands/rendering/parts/directions.hpp"

namespace varbench::rendering {
namespace {

struct ConeDensity {
  SphereLamp lamp;
  Frame frame = Frame::around(lamp.centre());
  double density = 1 / lamp.solid_angle();

  template <class Real>
  Real sample(Point<Real> u, Output<Real> x) const {
    write_vec(x, frame.to_world(below_pole(lamp.drop() * u[0], u[1])));
    return density;
  }

  template <class Real>
  Real pdf(Point<Real> x) const {
    return select(lamp.contains(read_vec(x)), density, 0.0);
  }
};

struct SphereAreaDensity {
  SphereLamp lamp;
  Frame frame = Frame::around(lamp.centre());
  double radius = lamp.radius();
  double visible_area = 2 * pi * radius * radius * (1 - radius);

  template <class Real>
  Real sample(Point<Real> u, Output<Real> x) const {
    const Vec<Real> normal = below_pole((1 - radius) * u[0], u[1]);
    const Vec<Real> point{radius * normal.x, radius * normal.y, 1.0 - radius * normal.z};
    write_vec(x, frame.to_world(normalized(point)));
    return pdf(x.point());
  }

  template <class Real>
  Real pdf(Point<Real> x) const {
    const Vec<Real> direction = read_vec(x);
    const Real drop = drop_between(direction, lamp.centre());
    // Half of the ray's path through the sphere. The pdf has a pole where that is 0.
    const Real half_chord = sqrt(max(square(radius) - drop * (2.0 - drop), Real(square(edge_slack))));
    const Real distance = 1.0 - drop - half_chord;
    return select(lamp.contains(direction), square(distance) * radius / (visible_area * half_chord), 0.0);
  }
};

}  // namespace

SphereLamp::SphereLamp(const Vec3& centre, double radius)
    : centre_(centre),
      radius_(radius),
      drop_(radius * radius / (1 + std::sqrt(1 - radius * radius))),
      longest_chord_(std::sqrt(2 * drop_) + edge_slack) {}

SphereLamp SphereLamp::from_options(const Options& options) {
  const double radius = options.number("radius", 1e-8, 0.99);
  const Vec3 centre = from_angles(radians(options.number("angle", 0, 90)));
  if (centre.z < radius) {
    options.reject("angle", fmt::format("a light of radius {} stays above the horizon up to {} degrees",
                                        radius, std::floor(std::acos(radius) / radians(0.01)) / 100));
  }
  return {centre, radius};
}

Technique SphereLamp::solid_angle_technique(std::string name) const {
  return {.name = std::move(name), .uniforms = 2, .warp = make_warp(ConeDensity{*this})};
}

Technique SphereLamp::area_technique(std::string name) const {
  return {.name = std::move(name), .uniforms = 2, .warp = make_warp(SphereAreaDensity{*this})};
}

SharedFunction irradiance_function(std::vector<RadiantSphere> spheres) {
  return make_function([spheres = std::move(spheres)]<class Real>(Point<Real> x) {
    const Vec<Real> direction = read_vec(x);
    Real arriving = 0.0;
    for (const auto& [lamp, radiance] : spheres) arriving += select(lamp.contains(direction), radiance, 0.0);
    return arriving * direction.z;
  });
}

}  // namespace varbench::rendering
