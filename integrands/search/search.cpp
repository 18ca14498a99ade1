#include "varbench/integrands/search/search.hpp"

#include "varbench/integrands/formula/compiled_formula.hpp"
#include "varbench/integrands/formula/enclosure.hpp"
#include "varbench/integrands/search/descent.hpp"
#include "varbench/integrands/search/terms.hpp"

namespace varbench {
namespace {

/// The limit on a formula's nodes times its axes, with which the time of a descent grows.
constexpr double most_searched_size = 1 << 16;
constexpr int usual_points = 2048;
/// A term that its fit follows badly gets this many times the descents.
constexpr int further_effort = 16;
/// Points of the first effective size measure a term, and those of the second follow it well.
constexpr double least_effective_size = 32;
constexpr double good_effective_size = 512;
constexpr int most_rounds = 64;
/// Where bounds are too loose for descents, a fit climbs to one mode. So this many more start afresh.
constexpr int further_fits = 4;
/// The share of the domain within which a quadrature's nodes may miss a feature.
constexpr double finest_detail = 2e-4;

/// A term's part of f is f times |term| over the sum of all |terms|, so the parts add up to f.
PointCloud weighed_for(int term, int terms, const formula::CompiledFormula& f_and_logs, bool is_bounded,
                       PointCloud cloud) {
  Column f;
  Block logs(terms);
  for_blocks_of(cloud, [&](int first, int count, ConstColumns x) {
    f_and_logs.run(count, {}, x, f, logs);
    for (int i = 0; WeightedPoint & point : std::span(cloud).subspan(first, count)) {
      const double own = logs[term][i];
      double sum = 0;
      for (int other = 0; other < terms; ++other) sum += std::fmax(std::exp(logs[other][i] - own), 0);
      point.f = f[i++];
      if (point.volume == 0 || !std::isfinite(point.f * point.volume + own)) continue;
      point.mass = point.f / sum * point.volume;
      // Terms that cancel far out, as in 1 / x - 1 / (x + 1), have no integral of their own.
      const double least = is_bounded ? own : own + std::log(std::numeric_limits<double>::min());
      point.log_target = std::clamp(std::log(std::abs(point.f / sum)), least, own);
    }
  });
  return cloud;
}

bool is_measured(const PointCloud& cloud) { return effective_size(cloud) >= least_effective_size; }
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

void add_term(Search& search, formula::Enclosure log_term, const auto& weighed, bool is_only_term) {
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
  const auto fit_to = [&](const PointCloud& start) {
    Component fit{knots_of(start, log_term.axes())};
    for (int round = 0, settled = 0; round < most_rounds && settled < 2; ++round) {
      const PointCloud cloud = drawn(density_of({fit}, domain), 2);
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
  std::vector fits{fit_to(start)};
  PointCloud fitted = drawn(density_of(fits, domain));
  if (!is_good(fitted) || 2 * total_size(fitted) < total_size(descents)) {
    // No fit follows the whole of a ridge. Descents do, and best if their last axis crosses it.
    std::vector<double> sizes(domain.dimension());
    for (const int axis : log_term.axes())
      sizes[axis] = effective_size(descended(1.0 / domain.dimension(), axis));
    descents = descended(further_effort, std::ranges::max_element(sizes) - sizes.begin());
  } else if (is_narrow && has_slope && !is_measured(descents)) {
    for (int k = 0; k < further_fits; ++k) fits.push_back(fit_to(drawn(search.whole.base)));
    fitted = drawn(density_of(fits, domain));
  }
  const bool by_descents =
      !is_measured(fitted) || (is_measured(descents) && 2 * total_size(descents) > total_size(fitted));
  const PointCloud& points = by_descents ? descents : fitted;
  const double total = total_size(points);
  if (is_narrow) search.least_narrow_mass = std::min(search.least_narrow_mass, total);
  search.typical_mass =
      std::fmax(search.typical_mass, by_descents ? total / effective_size(points) : HUGE_VAL);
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

Search search_terms(const formula::Graph& graph, formula::NodeId f, std::span<const formula::NodeId> logs,
                    const Stage& whole) {
  Search search{whole};
  const auto terms = static_cast<int>(logs.size());
  const formula::CompiledFormula f_and_logs(graph, f, logs);
  for (int term = 0; term < terms; ++term) {
    const auto weighed =
        std::bind_front(weighed_for, term, terms, std::cref(f_and_logs), whole.domain.is_bounded());
    add_term(search, {graph, logs[term]}, weighed, terms == 1);
  }
  return search;
}

/// Descents by how much f varies, and not by its size, crowd on its jumps, holes and faint needles.
bool has_fine_detail(formula::Enclosure f, const Search& search) {
  // What varies only by rounding is flat.
  const double rounding = 1e-12 * std::abs(std::ranges::max(search.points, {}, &WeightedPoint::mass).f);
  const LogBound variation = [&](std::span<const Bounds> box) {
    const auto [low, high] = f.over(box);
    return std::log(std::fmax(high - low, rounding));
  };
  PointCloud landings = descend(variation, search.whole.domain, block_size, 0, Key());
  // The first axis sees f vary along the second too, so each takes its turn as the last.
  std::ranges::move(descend(variation, search.whole.domain, block_size, 1, Key()), back_inserter(landings));
  for (int i = 0; const double pdf : pdfs_at(landings, {&search.whole.base})) {
    // Loose bounds make poles of harmless places, as in sin(x) / x.
    const WeightedPoint& landing = landings[i++];
    if (landing.depth <= 2 && landing.volume * pdf * block_size < finest_detail) return true;
  }
  return false;
}

}  // namespace

Search search_formula(formula::Graph graph, formula::NodeId f, const Stage& whole) {
  if (1.0 * graph.size() * std::max(whole.domain.dimension(), 8) > most_searched_size) return {whole};
  auto [logs, at_inner_modes] = formula::log_terms(graph, f);
  Search search = search_terms(graph, f, logs, whole);
  // An inner mode becomes a term of its own if the first search's density does not reach it.
  const std::size_t terms = logs.size();
  const PointCloud seen =
      search.fits.empty() || at_inner_modes.empty()
          ? PointCloud()
          : draw_points(density_of(search.fits, whole.domain), whole.domain, usual_points, Key());
  for (const formula::NodeId log : at_inner_modes) {
    if (!is_measured(weighed_for(0, 1, {graph, f, {&log, 1}}, true, seen))) logs.push_back(log);
  }
  if (logs.size() > terms) search = search_terms(graph, f, logs, whole);
  if (terms > 0 && whole.domain.dimension() <= 2 && has_fine_detail({graph, f}, search))
    search.least_narrow_mass = 0;
  return search;
}

}  // namespace varbench
