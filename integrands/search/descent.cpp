#include "varbench/integrands/search/descent.hpp"

namespace varbench {
namespace {

/// A bound may be far too high, so the other half keeps this chance.
constexpr double least_chance = 0.001;
/// The chance of leaving the way to a pole at each step, which spreads the landings over all its scales.
constexpr double chance_to_leave = 0.05;
/// The way to a peak is left as often for a half whose bound is lower by less than this in the logarithm, as
/// a wider peak there may have as much mass.
constexpr double rival_difference = 64;
/// An endless side is cut this many times further out at each step.
constexpr double outward_step = 8;
/// Logarithms of bounds that differ by less are taken as equal.
constexpr double flat_difference = 0.125;

bool is_endless(Bounds side) { return std::isinf(side.high - side.low); }
double unit_of(Bounds side) { return std::max(1.0, std::min(std::abs(side.low), std::abs(side.high))); }

std::array<Bounds, 2> halves_of(Bounds side) {
  double cut = std::isinf(side.low) && std::isinf(side.high) ? 0 : (side.low + side.high) / 2;
  if (std::isinf(cut))
    cut = (cut > 0 ? side.low : side.high) + std::copysign((outward_step - 1) * unit_of(side), cut);
  return {Bounds{side.low, cut}, Bounds{cut, side.high}};
}

/// In proportion to the width times the bound.
double chance_of_first(const std::array<Bounds, 2>& halves, const std::array<double, 2>& bounds) {
  if (bounds[0] == bounds[1] && std::isinf(bounds[0])) return 0.5;
  if (bounds[0] == -HUGE_VAL || bounds[1] == -HUGE_VAL) return bounds[0] == -HUGE_VAL ? 0 : 1;
  if (std::isinf(bounds[0] - bounds[1])) return std::isinf(bounds[0]) ? 1 - chance_to_leave : chance_to_leave;
  // An endless half counts as ever wider, so that the few descents that go far out go all the way.
  const auto width = [](Bounds side) {
    return is_endless(side) ? unit_of(side) * std::min(std::sqrt(unit_of(side)), outward_step * outward_step)
                            : side.high - side.low;
  };
  // Far out, f also spreads along the other axes, so there the square root of the bound is the better guide.
  const double rise = (bounds[1] - bounds[0]) / (is_endless(halves[0]) || is_endless(halves[1]) ? 2 : 1);
  const double odds_of_second = std::exp(rise) * width(halves[1]) / width(halves[0]);
  const double least = std::abs(rise) < rival_difference ? chance_to_leave : least_chance;
  return std::clamp(1 / (1 + odds_of_second), least, 1 - least);
}

/// Draws the coordinate of `side`, which is one of `box` and ends up as that point.
void descend_axis(const LogBound& bound, std::span<const Bounds> box, Bounds& side, double u, Key key,
                  WeightedPoint& landing) {
  const auto bound_on = [&](Bounds part) {
    std::swap(side, part);
    const double result = bound(box);
    side = part;
    return result;
  };
  const auto are_level = [](double a, double b) { return a == b || std::abs(a - b) < flat_difference; };
  double path_chance = 1;
  for (int step = 0, depth = 0; depth < deepest_step; ++step) {
    const std::array halves = halves_of(side);
    if (halves[0].high == side.low || halves[0].high == side.high) break;
    const std::array bounds{bound_on(halves[0]), bound_on(halves[1])};
    // Each half may hold a peak of one height, so the side is flat only if random points reach that too.
    bool is_flat = !is_endless(side) && are_level(bounds[0], bounds[1]);
    for (int k = 1; is_flat && k <= 2; ++k) {
      const double point = std::lerp(side.low, side.high, key.child(step).child(k).uniform());
      is_flat = are_level(bounds[0], bound_on({point, point}));
    }
    if (is_flat) break;
    const double first = chance_of_first(halves, bounds);
    const int half = u < first ? 0 : 1;
    const double chance = half == 0 ? first : 1 - first;
    path_chance *= chance;
    // The uniform loses a digit for each that the path's chance loses.
    u = (u - half * first) / chance;
    if (path_chance < 0x1p-24 || u >= 1) u = key.child(step).child(0).uniform();
    side = halves[half];
    if (is_endless(side) || (bounds[half] == HUGE_VAL && side.high - side.low <= unit_of(side)))
      landing.depth = std::max(landing.depth, ++depth);
  }
  landing.volume *= landing.depth < deepest_step ? (side.high - side.low) / path_chance : 0;
  side.low = side.high = std::lerp(side.low, side.high, u);
}

}  // namespace

PointCloud descend(const LogBound& bound, const Domain& domain, int count, int last_axis, Key key) {
  // A pole at the end of a later axis would make every bound infinite, so those axes start just inside.
  std::vector<Bounds> inside = domain.bounds;
  for (Bounds& side : inside)
    side = {std::nextafter(side.low, side.high), std::nextafter(side.high, side.low)};
  PointCloud cloud(count, {.x = std::vector<double>(domain.bounds.size()), .volume = 1.0 / count});
  for (int i = 0; i < count; ++i) {
    checkpoint();
    std::vector<Bounds> box = inside;
    for (int turn = 1; turn <= domain.dimension(); ++turn) {
      const int axis = (last_axis + turn) % domain.dimension();
      box[axis] = domain.bounds[axis];
      descend_axis(bound, box, box[axis], uniforms_of(turn - 1, key)(i),
                   key.child("steps").child(i).child(axis), cloud[i]);
      cloud[i].x[axis] = box[axis].low;
    }
  }
  return cloud;
}

double upper_sum(const LogBound& bound, std::vector<Bounds> box, int halvings) {
  double sum = std::exp(bound(box));
  for (const Bounds side : box) sum = sum > 0 ? sum * (side.high - side.low) : 0;
  if (sum == 0 || halvings == 0) return sum;
  sum = 0;
  Bounds& side = box[halvings % box.size()];
  for (const Bounds half : halves_of(side)) {
    side = half;
    sum += upper_sum(bound, box, halvings - 1);
  }
  return sum;
}

}  // namespace varbench
