#include "varbench/integrands/search/density.hpp"

#include <numeric>

namespace varbench {
namespace {

constexpr int knots_of_an_axis = 16;
/// A fit's target is cut off at the height that one point in this many reaches.
constexpr int points_per_elite = 8;
/// This many of its largest weights are made equal, so that no knot rests on a single point.
constexpr int truncated_count = 64;

/// x = knot + slope * t / (1 - bend * t), for t from 0 to 1. No x of the piece is above `end`.
struct Piece {
  double end, knot, slope, bend;
};
using Pieces = std::vector<Piece>;

Pieces pieces_of(std::vector<double> knots, Bounds side) {
  const double middle = (side.low + side.high) / 2;
  if (knots.empty()) knots = {std::isfinite(middle) ? middle : std::clamp(0.0, side.low + 1, side.high - 1)};
  Pieces pieces;
  for (std::size_t k = 0; k < knots.size(); ++k) {
    const double low = k > 0 ? (knots[k - 1] + knots[k]) / 2 : side.low;
    const double high = k + 1 < knots.size() ? (knots[k] + knots[k + 1]) / 2 : side.high;
    const double slope = std::isinf(low) && std::isinf(high) ? 1 : std::min(knots[k] - low, high - knots[k]);
    pieces.push_back({knots[k], knots[k], -slope, 1 - slope / (knots[k] - low)});
    pieces.push_back({high, knots[k], slope, 1 - slope / (high - knots[k])});
  }
  return pieces;
}

double quantile_of(const Pieces& pieces, double u) {
  const auto count = static_cast<int>(pieces.size());
  // u is NaN if the weights of an infinite integral have overflowed.
  const auto index = static_cast<int>(std::min(count - 1.0, u * count));
  const auto& [end, knot, slope, bend] = pieces[index];
  // A knot lies at the start of each odd piece.
  const double t = std::abs(u * count - (index | 1));
  return knot + slope * t / (1 - bend * t);
}

double pdf_of(const Pieces& pieces, double x) {
  // A binary search without branches, which random points would defeat.
  std::size_t index = 0;
  for (std::size_t left = pieces.size(); left > 1; left -= left / 2)
    index += pieces[index + left / 2 - 1].end < x ? left / 2 : 0;
  const auto& [end, knot, slope, bend] = pieces[index];
  return std::abs(slope) / (std::pow(slope + bend * (x - knot), 2) * static_cast<double>(pieces.size()));
}

struct MixtureWarp final : Warp {
  void sample(int count, ConstColumns state, ConstColumns u, Columns x, double* pdf) const override {
    for (int i = 0; i < count; ++i) {
      const auto k = std::upper_bound(cdf.begin() + 1, cdf.end() - 1, u[0][i]) - cdf.begin() - 1;
      x[0][i] = quantile_of(components[k][0], (u[0][i] - cdf[k]) / (cdf[k + 1] - cdf[k]));
      for (int axis = 1; axis < x.size; ++axis) x[axis][i] = quantile_of(components[k][axis], u[axis][i]);
    }
    this->pdf(count, state, x, pdf);
  }

  void pdf(int count, ConstColumns /*state*/, ConstColumns x, double* pdf) const override {
    std::fill_n(pdf, count, 0.0);
    for (std::size_t k = 0; k < components.size(); ++k) {
      for (int i = 0; i < count; ++i) {
        double product = cdf[k + 1] - cdf[k];
        for (int axis = 0; axis < x.size; ++axis) product *= pdf_of(components[k][axis], x[axis][i]);
        pdf[i] += product;
      }
    }
  }

  std::vector<double> cdf{0};
  std::vector<std::vector<Pieces>> components;
};

/// The number that has `rank` above it, or the least that is finite.
double ranked(std::vector<double> logs, std::size_t rank) {
  std::erase(logs, -HUGE_VAL);
  if (logs.empty()) return 0;
  const auto place = logs.begin() + std::min(rank, logs.size() - 1);
  std::ranges::nth_element(logs, place, std::greater());
  return *place;
}

/// Target over pdf for each point, scaled to at most 1. Both the target and that ratio are cut off at a rank.
std::vector<double> truncated_weights(const PointCloud& cloud, std::size_t target_rank, std::size_t rank) {
  std::vector<double> logs(cloud.size());
  std::ranges::transform(cloud, logs.begin(), &WeightedPoint::log_target);
  const double height = ranked(logs, target_rank);
  for (std::size_t i = 0; i < logs.size(); ++i)
    logs[i] = std::min(logs[i] - height, 0.0) + std::log(cloud[i].volume);
  const double top = ranked(logs, rank);
  for (double& weight : logs) weight = std::exp(std::min(weight - top, 0.0));
  return logs;
}

}  // namespace

Technique density_of(const std::vector<Component>& components, const Domain& domain) {
  const auto warp = std::make_shared<MixtureWarp>();
  for (const auto& [knots, weight] : components) {
    warp->cdf.push_back(warp->cdf.back() + weight);
    std::vector<Pieces>& axes = warp->components.emplace_back();
    for (const Bounds side : domain.bounds) axes.push_back(pieces_of(knots[axes.size()], side));
  }
  for (double& sum : warp->cdf) sum /= warp->cdf.back();
  return {.uniforms = domain.dimension(), .warp = warp};
}

Knots knots_of(const PointCloud& cloud, std::span<const int> axes) {
  std::vector<double> sums = truncated_weights(cloud, cloud.size() / points_per_elite, truncated_count);
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  // Systematic resampling.
  const std::size_t count = cloud.size() / 2;
  Knots knots(cloud.front().x.size());
  for (std::size_t k = 0; k < count; ++k) {
    const auto chosen = std::ranges::lower_bound(sums, sums.back() * (k + 0.5) / count) - sums.begin();
    for (const int axis : axes) knots[axis].push_back(cloud[chosen].x[axis]);
  }
  for (const int axis : axes) {
    std::vector<double>& x = knots[axis];
    std::ranges::sort(x);
    for (int k = 0; k < knots_of_an_axis; ++k) x[k] = x[(2 * k + 1) * count / knots_of_an_axis / 2];
    const auto leaves_no_room = [](double a, double b) { return std::nextafter(a, b) == b; };
    x.erase(std::unique(x.begin(), x.begin() + knots_of_an_axis, leaves_no_room), x.end());
  }
  return knots;
}

double effective_size(const PointCloud& cloud) {
  const std::vector<double> weights = truncated_weights(cloud, 0, 0);
  const double sum = std::reduce(weights.begin(), weights.end());
  return sum > 0 ? sum * sum / std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0) : 0;
}

}  // namespace varbench
