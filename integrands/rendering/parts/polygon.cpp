#include "varbench/integrands/rendering/parts/polygon.hpp"

#include <algorithm>

namespace varbench::rendering {
namespace {

double depth_in(const HalfSpace& half, const Vec3& point) { return dot(half.normal, point) - half.offset; }

bool lies_outside(const Polygon& polygon, const HalfSpace& half) {
  return std::ranges::none_of(polygon, [&](const Vec3& corner) { return depth_in(half, corner) > 0; });
}

Polygon clipped(const Polygon& polygon, const HalfSpace& half) {
  if (lies_outside(polygon, half)) return {};
  Polygon inside;
  inside.reserve(polygon.size() + 1);
  Vec3 from = polygon.back();
  for (const Vec3& to : polygon) {
    const double from_depth = depth_in(half, from);
    const double to_depth = depth_in(half, to);
    if (from_depth * to_depth < 0)
      inside.push_back(from + from_depth / (from_depth - to_depth) * (to - from));
    if (to_depth >= 0) inside.push_back(to);
    from = to;
  }
  return inside;
}

/// angle / sin(angle) - 1.
double arc_excess(double sine, double cosine) {
  const double angle = std::atan2(sine, cosine);
  if (angle > 0.05) return angle / sine - 1;
  const double s = angle * angle;
  return s * (1.0 / 6 + s * (7.0 / 360 + s * (31.0 / 15120 + s * (127.0 / 604800))));
}

/// Lambert's sum over the edges, whose terms cancel for a small polygon. So it is taken as the area between
/// the chords, measured from the first corner, plus the sliver between each chord and its arc.
double lambert_form_factor(const Polygon& polygon) {
  if (polygon.size() < 3) return 0;
  const Vec3 first = polygon.back();
  const double first_distance = length(first);
  const Vec3 first_direction = (1 / first_distance) * first;
  double sum = 0;
  Vec3 from{0, 0, 0};
  for (const Vec3& corner : polygon) {
    const double distance = length(corner);
    const double farther = dot(corner - first, corner + first) / (distance + first_distance);
    const Vec3 to = (1 / distance) * (corner - first - farther * first_direction);
    const Vec3 chord = to - from;
    const Vec3 normal = cross(first_direction + from, chord);
    sum += cross(from, to).z + arc_excess(length(normal), 1 - dot(chord, chord) / 2) * normal.z;
    from = to;
  }
  return std::abs(sum) / (2 * pi);
}

double unshadowed_form_factor(Polygon piece, std::span<const Shadow> shadows) {
  const auto falls_on_piece = [&](const Shadow& shadow) {
    return std::ranges::none_of(shadow, [&](const HalfSpace& half) { return lies_outside(piece, half); });
  };
  const auto shadow = std::ranges::find_if(shadows, falls_on_piece);
  if (shadow == shadows.end()) return lambert_form_factor(piece);
  // Each of the shadow's planes cuts off a convex piece that this shadow misses.
  double sum = 0;
  for (const HalfSpace& half : *shadow) {
    sum += unshadowed_form_factor(clipped(piece, {-1.0 * half.normal, -half.offset}),
                                  {shadow + 1, shadows.end()});
    piece = clipped(piece, half);
  }
  return sum;
}

}  // namespace

Polygon parallelogram(const Vec3& corner, const Vec3& side, const Vec3& other_side) {
  return {corner, corner + side, corner + side + other_side, corner + other_side};
}

HalfSpace beyond(const Polygon& polygon) {
  const Vec3 normal = normalized(doubled_area(polygon[0], polygon[1], polygon[2]));
  const double offset = dot(normal, polygon[0]);
  return {std::copysign(1.0, offset) * normal, std::abs(offset)};
}

std::vector<HalfSpace> cone_through(const Polygon& polygon) {
  const double turning =
      std::copysign(1.0, dot(doubled_area(polygon[0], polygon[1], polygon[2]), polygon[0]));
  std::vector<HalfSpace> sides;
  sides.reserve(polygon.size() + 1);
  Vec3 from = polygon.back();
  for (const Vec3& to : polygon) {
    sides.push_back({turning * normalized(cross(from, to - from))});
    from = to;
  }
  return sides;
}

Shadow shadow_of(const Polygon& polygon) {
  Shadow shadow = cone_through(polygon);
  shadow.push_back(beyond(polygon));
  return shadow;
}

double form_factor(const Polygon& polygon, std::span<const Shadow> shadows) {
  return unshadowed_form_factor(clipped(polygon, {{0, 0, 1}}), shadows);
}

}  // namespace varbench::rendering
