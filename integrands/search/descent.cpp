#include "varbench/integrands/search/descent.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace varbench {
namespace {

/// A bound may be far too high, so the other half keeps this chance.
constexpr double least_chance = 0.01;
/// The chance of leaving the way to a pole at each step, which spreads the landings over all its scales.
constexpr double chance_to_leave_pole = 0.05;
/// An endless side is cut this many times further out at each step.
constexpr double outward_step = 8;
/// Logarithms of bounds that differ by less are taken as equal.
constexpr double flat_difference = 0.25;
constexpr int points_of_a_flat_side = 3;
constexpr int most_steps = 200;
constexpr std::size_t boxes_of_upper_sum = 4096;

bool is_endless(Bounds side) { return std::isinf(side.high - side.low); }
double unit_of(Bounds side) { return std::max(1.0, std::min(std::abs(side.low), std::abs(side.high))); }

std::array<Bounds, 2> halves_of(Bounds side) {
  double cut = std::isinf(side.low) && std::isinf(side.high) ? 0 : (side.low + side.high) / 2;
  if (std::isinf(cut)) {
    cut = (cut > 0 ? side.low : side.high) + std::copysign((outward_step - 1) * unit_of(side), cut);
  }
  return {Bounds{side.low, cut}, Bounds{cut, side.high}};
}

/// In proportion to the width times the bound.
double chance_of_first(const std::array<Bounds, 2>& halves, const std::array<double, 2>& bounds) {
  if (bounds[0] == bounds[1] && std::isinf(bounds[0])) return 0.5;
  if (bounds[0] == -HUGE_VAL || bounds[1] == -HUGE_VAL) return bounds[0] == -HUGE_VAL ? 0 : 1;
  if (std::isinf(bounds[0] - bounds[1]))
    return std::isinf(bounds[0]) ? 1 - chance_to_leave_pole : chance_to_leave_pole;
  // An endless half counts as ever wider, so that the few descents that go far out go all the way.
  const auto width = [](Bounds side) {
    return is_endless(side) ? unit_of(side) * std::min(std::sqrt(unit_of(side)), outward_step * outward_step)
                            : side.high - side.low;
  };
  // Far out, f also spreads along the other axes, so there the cube root of the bound is the better guide.
  const double power = is_endless(halves[0]) || is_endless(halves[1]) ? 1.0 / 3 : 1;
  const double odds_of_second =
      std::exp(power * (bounds[1] - bounds[0])) * width(halves[1]) / width(halves[0]);
  return std::clamp(1 / (1 + odds_of_second), least_chance, 1 - least_chance);
}

/// Draws the coordinate of `side`, which is one of `box` and ends up as that point.
void descend_axis(const LogBound& bound, std::span<const Bounds> box, Bounds& side, double u, Key key,
                  Landing& landing) {
  const auto bound_on = [&](Bounds part) {
    std::swap(side, part);
    const double result = bound(box);
    side = part;
    return result;
  };
  const auto are_level = [](double a, double b) { return a == b || std::abs(a - b) < flat_difference; };
  double path_chance = 1;
  for (int step = 0, depth = 0; step < most_steps && (depth < deepest_step || is_endless(side)); ++step) {
    const std::array halves = halves_of(side);
    if (halves[0].high == side.low || halves[0].high == side.high) break;
    const std::array bounds{bound_on(halves[0]), bound_on(halves[1])};
    // Each half may hold a peak of one height, so the side is flat only if random points of it reach that
    // too.
    bool is_flat = !is_endless(side) && are_level(bounds[0], bounds[1]);
    for (int k = 1; is_flat && k <= points_of_a_flat_side; ++k) {
      const double point = std::lerp(side.low, side.high, key.child(step).child(k).uniform());
      is_flat = are_level(bounds[0], bound_on({point, point}));
    }
    if (is_flat) break;
    const double first = depth < deepest_step    ? chance_of_first(halves, bounds)
                         : std::isinf(side.high) ? 1
                                                 : 0;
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
  landing.log_pdf += std::log(path_chance / (side.high - side.low));
  landing.x.push_back(side.low = side.high = std::lerp(side.low, side.high, u));
}

}  // namespace

Landing descend(const LogBound& bound, std::span<const Bounds> domain, std::span<const double> u, Key key) {
  // A pole at the end of a later axis would make every bound infinite, so those axes start just inside.
  std::vector<Bounds> box(domain.begin(), domain.end());
  for (Bounds& side : box) side = {std::nextafter(side.low, side.high), std::nextafter(side.high, side.low)};
  Landing landing;
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    box[axis] = domain[axis];
    descend_axis(bound, box, box[axis], u[axis], key.child(axis), landing);
  }
  return landing;
}

double upper_sum(const LogBound& bound, std::span<const Bounds> domain) {
  struct Part {
    std::vector<Bounds> box;
    std::size_t next_axis;
  };
  std::multimap<double, Part, std::greater<>> by_mass;
  const auto add = [&](const Part& part) {
    double mass = std::exp(bound(part.box));
    for (const Bounds side : part.box) mass = mass > 0 ? mass * (side.high - side.low) : 0;
    by_mass.emplace(mass, part);
  };
  add({{domain.begin(), domain.end()}, 0});
  while (by_mass.size() < boxes_of_upper_sum && by_mass.begin()->first > 0) {
    Part part = std::move(by_mass.extract(by_mass.begin()).mapped());
    Bounds& side = part.box[part.next_axis++ % domain.size()];
    for (const Bounds half : halves_of(side)) {
      side = half;
      add(part);
    }
  }
  double sum = 0;
  for (const auto& [mass, part] : by_mass) sum += mass;
  return sum;
}

}  // namespace varbench
