#include "varbench/integrands/search/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "varbench/integrands/checking/trial_points.hpp"
#include "varbench/integrands/search/axis_map.hpp"

namespace varbench {
namespace {

constexpr int most_rounds = 64;
constexpr int blocks_of_a_round = 16;
constexpr int knots_of_an_axis = 16;
/// In each round, the target is cut off at the height that one point in this many reaches. That thickens a
/// peak or a ridge until enough points lie on it.
constexpr int points_per_elite = 8;
/// This many of the largest weights are made equal, so that no round rests on a few points.
constexpr std::size_t truncated_count = 64;

/// The number that has `rank` above it, or the least that is finite.
double ranked(std::vector<double> logs, std::size_t rank) {
  std::erase(logs, -HUGE_VAL);
  if (logs.empty()) return 0;
  const auto place = logs.begin() + std::min(rank, logs.size() - 1);
  std::ranges::nth_element(logs, place, std::greater());
  return *place;
}

/// Target over pdf for each point, scaled to at most 1. Both the target and that ratio are cut off at a rank.
std::vector<double> truncated_weights(const PointCloud& cloud, std::size_t target_rank,
                                      std::size_t weight_rank) {
  std::vector<double> logs;
  for (const WeightedPoints& points : cloud)
    logs.insert(logs.end(), &points.log_target[0], &points.log_target[block_size]);
  const double height = ranked(logs, target_rank);
  for (std::size_t i = 0; i < logs.size(); ++i)
    logs[i] = std::min(logs[i] - height, 0.0) + std::log(cloud[i / block_size].volume[i % block_size]);
  const double top = ranked(logs, weight_rank);
  for (double& weight : logs) weight = std::exp(std::min(weight - top, 0.0));
  return logs;
}

/// Moves the knots to the cloud's weighted quantiles, found by systematic resampling.
void follow(const PointCloud& cloud, std::span<const int> axes, std::vector<std::vector<double>>& knots) {
  std::vector<double> sums =
      truncated_weights(cloud, cloud.size() * block_size / points_per_elite, truncated_count);
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  std::vector<std::size_t> chosen(sums.size() / 4);
  for (std::size_t k = 0; k < chosen.size(); ++k)
    chosen[k] = std::ranges::lower_bound(sums, sums.back() * (k + 0.5) / chosen.size()) - sums.begin();
  std::vector<double> x(chosen.size());
  for (const int axis : axes) {
    std::ranges::transform(chosen, x.begin(), [&](std::size_t i) {
      return ConstColumns(cloud[i / block_size].x)[axis][i % block_size];
    });
    std::ranges::sort(x);
    std::vector<double> quantiles(knots_of_an_axis);
    for (int k = 0; k < knots_of_an_axis; ++k)
      quantiles[k] = x[(2 * k + 1) * x.size() / (2 * knots_of_an_axis)];
    quantiles.erase(std::ranges::unique(quantiles).begin(), quantiles.end());
    if (quantiles.size() > 1) knots[axis] = std::move(quantiles);
  }
}

Technique technique_of(const std::vector<std::vector<double>>& knots, const Domain& domain) {
  std::vector<AxisMap> maps;
  for (const Bounds side : domain.bounds) {
    const double middle = std::isinf(side.low) && std::isinf(side.high) ? 0
                          : std::isinf(side.low)                        ? side.high
                                                                        : side.low;
    const std::vector<double>& own = knots[maps.size()];
    maps.push_back(own.empty() ? AxisMap::between(std::array{side.low, middle, side.high})
                               : AxisMap::around(own, side));
  }
  return product_technique(std::move(maps));
}

}  // namespace

PointCloud draw_points(const Technique& technique, int blocks, const Domain& domain,
                       const PointEvaluator& evaluate, Key key) {
  PointCloud cloud;
  for_trial_blocks(technique.uniforms, blocks * block_size, scattered(key), [&](ConstColumns u) {
    WeightedPoints& points = cloud.emplace_back(WeightedPoints{.x = Block(domain.coordinates())});
    technique.warp->sample(block_size, {}, u, points.x, points.volume);
    for (double& pdf : points.volume.values) pdf = 1 / (pdf * blocks * block_size);
    evaluate(points);
  });
  return cloud;
}

double effective_size(const PointCloud& cloud) {
  const std::vector<double> weights = truncated_weights(cloud, 0, 0);
  const double sum = std::reduce(weights.begin(), weights.end());
  return sum > 0 ? sum * sum / std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0) : 0;
}

Fit fit_product(PointCloud cloud, const Domain& domain, std::span<const int> axes,
                const PointEvaluator& evaluate, Key key) {
  std::vector<std::vector<double>> knots(domain.bounds.size());
  cloud.push_back(draw_points(technique_of(knots, domain), 1, domain, evaluate, key.child("start")).front());
  for (int round = 0, settled = 0; round < most_rounds && settled <= 2 && effective_size(cloud) > 0;
       ++round) {
    follow(cloud, axes, knots);
    cloud = draw_points(technique_of(knots, domain), blocks_of_a_round, domain, evaluate, key.child(round));
    settled += effective_size(cloud) > block_size ? 1 : 0;
  }
  return {technique_of(knots, domain), knots};
}

}  // namespace varbench
