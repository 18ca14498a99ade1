#include "varbench/suites/diagnosis/missed_mass.hpp"

#include <map>
#include <numbers>

#include "varbench/integrands/search/search.hpp"
#include "varbench/suites/statistics/quantiles.hpp"
#include "varbench/suites/statistics/tails.hpp"

namespace varbench {
namespace {

constexpr double points_of_all_techniques = 1 << 15;
/// An event with this expected count is seen once in 1,000 runs.
constexpr double events_surely_missed = 0.001;

/// For points at which a sample of the cell would score far more than was seen: that score, and their mass.
using Unseen = std::multimap<double, double, std::greater<>>;

Unseen unseen_of(const PointCloud& cloud, const std::vector<const Technique*>& sampled,
                 const SamplesSeen& seen, double sign) {
  Unseen unseen;
  for (int i = 0; const double pdf : pdfs_at(cloud, sampled)) {
    const WeightedPoint& point = cloud[i++];
    const double score = sign * point.f / pdf;
    if (pdf > 0 && score > 2 * seen.largest_contribution) unseen.emplace(score, std::abs(point.mass));
  }
  return unseen;
}

/// The most mass in any region that a sample hits with this chance, found by taking the highest scores first,
/// plus so many of its standard errors.
double mass_within(const Unseen& unseen, double chance, double standard_errors) {
  double sum = 0;
  double error = 0;
  for (const auto& [score, mass] : unseen) {
    const double taken = std::clamp(chance * score, 0.0, mass);
    sum += taken;
    error = std::hypot(error, taken);
    chance -= taken / score;
  }
  return std::max(sum + standard_errors * error, 0.0);
}

/// An importance sample of f under a measure, which reaches far into its tails. A point's uniforms are those
/// of normal scores with one of several spreads, and it is weighed against the mixture of those.
PointCloud points_in_tails(const Stage& stage, double count) {
  constexpr std::array spreads{1.0, 1.5, 2.5, 4.0};
  constexpr double most_uniforms = 1 << 18;
  constexpr double least_uniform = 0x1p-53;
  const int uniforms = stage.base.uniforms;
  const int size =
      block_size * std::max(1, static_cast<int>(std::min(count, most_uniforms / uniforms) / block_size));
  std::vector<double> squared_radii(size);
  const auto fill = [&](int first, Columns u) {
    for (int axis = 0; axis < uniforms; ++axis) {
      const auto uniform = uniforms_of(axis, Key().child("tails"));
      for (int i = 0; i < block_size; ++i) {
        const double spread = spreads[(first + i) / replicates_of_points % spreads.size()];
        const double score =
            spread * normal_quantile(2 * std::clamp(uniform(first + i), least_uniform, 1 - least_uniform));
        squared_radii[first + i] += score * score;
        u[axis][i] = std::clamp(std::erfc(score / std::numbers::sqrt2) / 2, least_uniform, 1 - least_uniform);
      }
    }
  };
  PointCloud cloud;
  Block x(stage.domain.coordinates());
  for_trial_blocks(uniforms, size, fill, [&](ConstColumns u) {
    Column pdf;
    Column f;
    stage.base.warp->sample(block_size, {}, u, x, pdf);
    stage.function->evaluate(block_size, {}, x, {.added = f});
    for (int i = 0; i < block_size; ++i) {
      double density = 0;
      for (const double spread : spreads)
        density += std::exp(squared_radii[cloud.size()] * (1 - 1 / (spread * spread)) / 2 -
                            uniforms * std::log(spread)) /
                   spreads.size();
      const double value = pdf[i] > 0 && std::isfinite(f[i]) ? f[i] : 0;
      cloud.push_back({point_of(x, i), 1 / (density * size), value, value / (density * size)});
    }
  });
  return cloud;
}

}  // namespace

PointCloud points_of_techniques(const Integrand& integrand, double count) try {
  if (integrand.is_staged()) return {};
  const Stage& stage = integrand.stages.front();
  if (stage.techniques.empty())
    return stage.domain.distribution && !integrand.is_costly ? points_in_tails(stage, count) : PointCloud();
  const std::vector<const Technique*> all = stage.all_techniques();
  const int each = block_size * std::max(1, static_cast<int>(count / block_size / std::ssize(all)));
  PointCloud cloud;
  for (const Technique* one : all)
    std::ranges::move(draw_points(*one, stage.domain, each, Key().child(one->name)), back_inserter(cloud));
  // The balance heuristic.
  const std::vector<double> pdfs = pdfs_at(cloud, all);
  for_blocks_of(cloud, [&](int first, int size, ConstColumns x) {
    Column f;
    stage.function->evaluate(size, {}, x, {.added = f});
    for (int i = 0; i < size; ++i) {
      WeightedPoint& point = cloud[first + i];
      point.f = point.volume > 0 && std::isfinite(f[i] / pdfs[first + i]) ? f[i] : 0;
      if (point.f != 0) point.mass = f[i] / (pdfs[first + i] * static_cast<double>(cloud.size()));
    }
  });
  return cloud;
} catch (const std::exception&) {
  return {};  // A technique that throws fails its own cells, and no others.
}

MissedMass missed_mass(const Integrand& integrand, const Estimator& estimator, const SamplesSeen& seen) try {
  std::vector<const Technique*> sampled = estimator.techniques().drawn_from;
  if (sampled.empty()) return {};
  const Search none;
  const Search& search = integrand.search && integrand.search() != nullptr ? *integrand.search() : none;
  // The search knows a single stage, for which the techniques of several cannot draw.
  if (integrand.is_staged()) sampled = {&search.whole.base};
  const std::array clouds{points_of_techniques(integrand, points_of_all_techniques), search.points};
  const auto on_side = [&](double sign) {
    MissedMass mass;
    for (const PointCloud& cloud : clouds) {
      const Unseen unseen = unseen_of(cloud, sampled, seen, sign);
      mass = {std::max(mass.surely, mass_within(unseen, events_surely_missed / seen.count, -surely_within)),
              std::max(mass.possibly, mass_within(unseen, events_surely_seen / seen.count, surely_within))};
    }
    for (const auto& [score, size] : unseen_of(search.unknown, sampled, seen, sign)) mass.possibly += size;
    return mass;
  };
  // Peaks of the other sign may have been missed too, and cancel some of what was surely missed.
  const auto [surely, possibly] = on_side(seen.missing_sign);
  return {std::max(surely - on_side(-seen.missing_sign).possibly, 0.0), possibly};
} catch (...) {
  return {};  // A technique that throws fails its own cells, and no others.
}

}  // namespace varbench
