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

/// The points at which the density would score `factor` times more than it did at any of its own, which are
/// `fitted`. They are those of the cloud that has the most such mass, whose other points keep their places in
/// the replicates but lose their mass. It is empty if no cloud has any.
PointCloud beyond_reach(const std::vector<PointCloud>& clouds, const Technique& density,
                        const PointCloud& fitted, double factor) {
  double highest = 0;
  for (const WeightedPoint& point : fitted) highest = std::max(highest, std::abs(point.mass) * usual_points);
  PointCloud most;
  for (PointCloud cloud : clouds) {
    for (int i = 0; const double pdf : pdfs_at(cloud, {&density})) {
      WeightedPoint& point = cloud[i++];
      if (!(std::abs(point.mass) > factor * highest * pdf * point.volume)) point = {point.x};
    }
    if (total_size(cloud) > total_size(most)) most = std::move(cloud);
  }
  return most;
}

/// Draws points that are weighed for one term, with new random numbers each time.
class TermSampler {
 public:
  TermSampler(formula::Enclosure& log_term, const Weigher& weighed, const Domain& domain, Key key)
      : log_term_(log_term), weighed_(weighed), domain_(domain), key_(key) {
    // A first descent tells how many the work allows.
    descend(bound(), domain, 1, 0, key);
    usual_descents_ = std::clamp<double>(0x1p20 / log_term.work(), replicates_of_points, usual_points);
  }

  LogBound bound() {
    return [this](std::span<const Bounds> box) { return log_term_.over(box).high; };
  }

  PointCloud drawn(const Technique& technique, int effort = 1) {
    return weighed_(draw_points(technique, domain_, effort * usual_points, next_key()));
  }

  PointCloud descended(double effort, int last_axis) {
    const int each = static_cast<int>(effort * usual_descents_ / replicates_of_points);
    return weighed_(descend(bound(), domain_, replicates_of_points * each, last_axis, next_key()));
  }

  /// Climbs from these points to a density that follows the term to this power.
  Component fit_to(const PointCloud& start, double power) {
    Component fit{knots_of(start, log_term_.axes())};
    for (int round = 0, settled = 0; round < most_rounds && settled < 2; ++round) {
      PointCloud cloud = drawn(density_of({fit}, domain_), 2);
      for (WeightedPoint& point : cloud) point.log_target *= power;
      if (effective_size(cloud) == 0) break;
      if (2 * effective_size(cloud) > good_effective_size) ++settled;
      fit.knots = knots_of(cloud, log_term_.axes());
    }
    return fit;
  }

 private:
  Key next_key() { return key_ = key_.child(0); }

  formula::Enclosure& log_term_;
  const Weigher& weighed_;
  const Domain& domain_;
  Key key_;
  double usual_descents_ = 0;
};

}  // namespace

bool is_measured(const PointCloud& cloud) { return effective_size(cloud) >= least_effective_size; }

void add_term(Search& search, formula::Enclosure log_term, const Weigher& weighed, PointCloud known,
              bool is_only_term) {
  const Domain& domain = search.whole.domain;
  TermSampler term(log_term, weighed, domain, Key().child("search").child(search.points.size()));
  PointCloud descents = term.descended(1, domain.dimension() - 1);
  PointCloud start = term.drawn(search.whole.base);
  const bool is_narrow = !is_measured(start);
  const bool has_slope = effective_size(start) > 0;
  start.insert(start.end(), descents.begin(), descents.end());

  // Descents are slow, and noisy on many axes. A density that is fitted to them samples a peak far faster.
  std::vector<Component> fits;
  PointCloud fitted;
  const auto add_fit = [&](const PointCloud& from, double power = 1) {
    fits.push_back(term.fit_to(from, power));
    fitted = term.drawn(density_of(fits, domain));
  };
  add_fit(start);

  // Which of several modes descents reach may depend on their last axis, as in max(x, y) > c far in a tail.
  std::vector<PointCloud> checks(domain.dimension());
  for (const int axis : log_term.axes()) checks[axis] = term.descended(1.0 / domain.dimension(), axis);
  const int best_axis = std::ranges::max_element(checks, {}, effective_size) - checks.begin();
  checks.insert(checks.end(), {weighed(std::move(known)), descents});
  const auto missed = [&](double factor) {
    return beyond_reach(checks, density_of(fits, domain), fitted, factor);
  };
  // A fit settles on one mode of several, so each that the density still misses by far gets one more.
  for (int k = 0; k < domain.dimension() + further_fits && is_good(fitted); ++k) {
    const PointCloud elsewhere = missed(good_effective_size);
    if (elsewhere.empty()) break;
    add_fit(elsewhere);
  }

  const bool follows = is_good(fitted) && least_effective_size * total_size(missed(2)) <= total_size(fitted);
  if (!follows) {
    // No fit follows the whole of a ridge. Descents do, and best if their last axis crosses it.
    checks.back() = descents = term.descended(further_effort, best_axis);
  } else if (is_narrow && has_slope && !is_measured(descents)) {
    for (int k = 0; k < further_fits; ++k) add_fit(term.drawn(search.whole.base), std::exp2(-k));
  }

  // The descents' total is good to a quarter.
  const bool reach_as_far = is_measured(descents) && 1.25 * total_size(descents) > total_size(fitted);
  const bool by_descents = !follows && (reach_as_far || !is_measured(fitted));
  PointCloud points = by_descents ? descents : missed(2);
  if (!by_descents) points.insert(points.end(), fitted.begin(), fitted.end());
  const double total = total_size(points);
  if (is_narrow) search.least_narrow_mass = std::min(search.least_narrow_mass, total);
  search.descents_failed |= !reach_as_far;
  if (by_descents) search.typical_mass = std::fmax(search.typical_mass, total / effective_size(descents));
  search.points.insert(search.points.end(), points.begin(), points.end());
  for (const Component& fit : fits) {
    if (total > 0) search.fits.push_back({fit.knots, total / static_cast<double>(fits.size())});
  }

  if (const WeightedPoint deep = mass_beyond(descents, total); deep.mass > 0) search.unknown.push_back(deep);
  // Beside another term, one that was hardly seen would leave no trace in the error. A tail that diverges
  // along many axes at once shows only in that neither kind of point follows it well.
  const bool is_seen = is_good(fitted) || (domain.is_bounded() ? is_measured(points) : is_good(points));
  if (is_only_term || (is_seen && total > 0)) return;
  const double most = upper_sum(term.bound(), domain.bounds);
  for (const double f : {-HUGE_VAL, HUGE_VAL})
    search.unknown.push_back({.x = start[0].x, .f = f, .mass = most});
}

}  // namespace varbench
