#include "varbench/integrands/search/term_search.hpp"

#include "varbench/integrands/search/descent.hpp"

namespace varbench {
namespace {

/// A term that its fit follows badly gets this many times the descents.
constexpr int further_effort = 16;
/// Points of the first effective size measure a term, and those of the second follow it well.
constexpr double least_effective_size = 32;
constexpr double good_effective_size = 512;
constexpr int most_rounds = 64;
/// Where bounds are too loose for descents, a fit climbs to one mode. So this many more start afresh, each
/// on the square root of the last one's target, in which a light mode weighs enough to be kept.
constexpr int further_fits = 4;

bool is_good(const PointCloud& cloud) { return effective_size(cloud) >= good_effective_size; }

/// Compares the mass in the last third of the way to a pole, or to infinity, with that in the middle third.
/// If it has halved, a geometric series bounds the rest. The mass of 1 / (x log x) falls to 0.58.
WeightedPoint mass_beyond(const PointCloud& descents, double total) {
  // Summed with their signs at each depth, where rounding noise cancels.
  std::array<double, deepest_step + 1> masses{};
  WeightedPoint deepest;
  for (const WeightedPoint& point : descents) {
    masses[point.depth] += point.mass;
    if (point.mass != 0 && point.depth > deepest.depth) deepest = point;
  }
  std::array<double, 3> thirds{};
  for (int k = 0; k < deepest_step; ++k) thirds[k * thirds.size() / deepest_step] += std::abs(masses[k]);
  // A mass that is a mere trace of the whole is poorly measured.
  deepest.mass = 2 * thirds[2] > thirds[1] && thirds[2] * least_effective_size > total ? HUGE_VAL : thirds[2];
  return deepest;
}

/// The points at which the density would score far more than it did at any of its own, which are `fitted`.
/// The others lose their mass, but keep their places in the replicates.
PointCloud beyond_reach(PointCloud cloud, const Technique& density, const PointCloud& fitted) {
  double highest = 0;
  for (const WeightedPoint& point : fitted) highest = std::max(highest, std::abs(point.mass) * usual_points);
  for (int i = 0; const double pdf : pdfs_at(cloud, {&density})) {
    WeightedPoint& point = cloud[i++];
    if (!(std::abs(point.mass) > 2 * highest * pdf * point.volume)) point = {point.x};
  }
  return cloud;
}

}  // namespace

bool is_measured(const PointCloud& cloud) { return effective_size(cloud) >= least_effective_size; }

void add_term(Search& search, formula::Enclosure log_term, const Weigher& weighed, PointCloud known,
              bool is_only_term) {
  const Domain& domain = search.whole.domain;
  Key key = Key().child("search").child(search.points.size());
  const auto drawn = [&](const Technique& technique, int effort = 1) {
    return weighed(draw_points(technique, domain, effort * usual_points, key = key.child(0)));
  };
  const LogBound bound = [&](std::span<const Bounds> box) { return log_term.over(box).high; };
  // A first descent tells how many the work allows.
  descend(bound, domain, 1, 0, key);
  const double affordable = std::clamp<double>(0x1p20 / log_term.work(), replicates_of_points, usual_points);
  const auto descended = [&](double effort, int last_axis) {
    const int count = replicates_of_points * static_cast<int>(effort * affordable / replicates_of_points);
    return weighed(descend(bound, domain, count, last_axis, key = key.child(0)));
  };
  // Descents are slow, and noisy on many axes. A density that is fitted to them samples a peak far faster.
  const auto fit_to = [&](const PointCloud& start, double power) {
    Component fit{knots_of(start, log_term.axes())};
    for (int round = 0, settled = 0; round < most_rounds && settled < 2; ++round) {
      PointCloud cloud = drawn(density_of({fit}, domain), 2);
      for (WeightedPoint& point : cloud) point.log_target *= power;
      if (effective_size(cloud) == 0) break;
      if (2 * effective_size(cloud) > good_effective_size) ++settled;
      fit.knots = knots_of(cloud, log_term.axes());
    }
    return fit;
  };
  PointCloud descents = descended(1, domain.dimension() - 1);
  PointCloud start = drawn(search.whole.base);
  const bool is_narrow = !is_measured(start);
  const bool has_slope = effective_size(start) > 0;
  start.insert(start.end(), descents.begin(), descents.end());
  std::vector fits{fit_to(start, 1)};
  PointCloud fitted = drawn(density_of(fits, domain));
  // A fit may settle on one mode of several. What other points found elsewhere is never dropped.
  known = weighed(std::move(known));
  const auto missed = [&] {
    const Technique density = density_of(fits, domain);
    return std::ranges::max(beyond_reach(descents, density, fitted), beyond_reach(known, density, fitted), {},
                            total_size);
  };
  const bool follows = is_good(fitted) && least_effective_size * total_size(missed()) <= total_size(fitted);
  if (!follows) {
    // No fit follows the whole of a ridge. Descents do, and best if their last axis crosses it.
    std::vector<double> sizes(domain.dimension());
    for (const int axis : log_term.axes())
      sizes[axis] = effective_size(descended(1.0 / domain.dimension(), axis));
    descents = descended(further_effort, std::ranges::max_element(sizes) - sizes.begin());
  } else if (is_narrow && has_slope && !is_measured(descents)) {
    for (int k = 0; k < further_fits; ++k) fits.push_back(fit_to(drawn(search.whole.base), std::exp2(-k)));
    fitted = drawn(density_of(fits, domain));
  }
  const bool by_descents = !follows && (is_measured(descents) || !is_measured(fitted));
  PointCloud points = by_descents ? descents : missed();
  if (!by_descents) points.insert(points.end(), fitted.begin(), fitted.end());
  const double total = total_size(points);
  if (is_narrow) search.least_narrow_mass = std::min(search.least_narrow_mass, total);
  const double typical = is_measured(descents) ? total / effective_size(descents) : HUGE_VAL;
  search.typical_mass = std::max(search.typical_mass, typical);
  search.points.insert(search.points.end(), points.begin(), points.end());
  for (const Component& fit : fits) {
    if (total > 0) search.fits.push_back({fit.knots, total / static_cast<double>(fits.size())});
  }
  if (const WeightedPoint deep = mass_beyond(descents, total); deep.mass > 0) search.unknown.push_back(deep);
  // Beside another term, one that was hardly seen would leave no trace in the error. A tail that diverges
  // along many axes at once shows only in that neither kind of point follows it well.
  const bool is_seen = is_good(fitted) || (domain.is_bounded() ? is_measured(points) : is_good(points));
  if (is_only_term || (is_seen && total > 0)) return;
  const double most = upper_sum(bound, domain.bounds);
  for (const double f : {-HUGE_VAL, HUGE_VAL})
    search.unknown.push_back({.x = start[0].x, .f = f, .mass = most});
}

}  // namespace varbench
