#include "varbench/integrands/checking/quantile_axis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace varbench {

QuantileAxis::QuantileAxis(std::vector<double> pilot, Bounds bounds, double tolerance, double least_magnitude)
    : bounds_(bounds) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  edges_.fill(infinity);
  mass_below_.fill(infinity);
  log_pdf_.fill(-infinity);
  std::ranges::sort(pilot);
  const auto quantile = [&](double share) {
    const auto rank = static_cast<std::size_t>(share * static_cast<double>(pilot.size() - 1));
    return std::clamp(pilot[rank], bounds.low, bounds.high);
  };
  magnitude_ = std::max({std::abs(quantile(0.05)), std::abs(quantile(0.95)), least_magnitude, 1e-280});
  const double least_width = 32 * std::max(tolerance, 1e-12) * magnitude_;

  constexpr int steps = max_cells - 2;
  for (int step = 0; step <= steps; ++step) {
    // Finer towards the ends, where a pdf changes most from one quantile to the next.
    const double share = (1 - std::cos(std::numbers::pi * step / steps)) / 2;
    const double edge = quantile(share);
    if (edge_count_ > 0 && edge - edges_[edge_count_ - 1] < least_width) continue;
    edges_[edge_count_] = edge;
    mass_below_[edge_count_++] = share;
  }
  if (edge_count_ == 1) {
    edges_[edge_count_++] = std::min(edges_[0] + least_width, bounds.high);
    edges_[0] = std::max(edges_[0] - least_width, bounds.low);
  }
  edges_[edge_count_ - 1] = std::max(edges_[edge_count_ - 1], quantile(1));
  mass_below_[edge_count_ - 1] = 1;
  for (int cell = 1; cell < edge_count_; ++cell) {
    log_pdf_[cell] =
        std::log((mass_below_[cell] - mass_below_[cell - 1]) / (edges_[cell] - edges_[cell - 1]));
  }
}

Bounds QuantileAxis::extent(int first, int end) const {
  return {first == 0 ? bounds_.low : edges_[first - 1], end == cells() ? bounds_.high : edges_[end - 1]};
}

double QuantileAxis::sample(double u) const {
  const int cell = count_up_to(mass_below_, u);
  const double share = (u - mass_below_[cell - 1]) / (mass_below_[cell] - mass_below_[cell - 1]);
  return std::lerp(edges_[cell - 1], edges_[cell], share);
}

}  // namespace varbench
