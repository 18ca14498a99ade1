#include "varbench/suites/statistics/curve_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "varbench/suites/statistics/quantiles.hpp"

namespace varbench {

CurveLine fit_line(std::span<const CurvePoint> points) {
  double replicates = 0;
  for (const CurvePoint& point : points) replicates += point.replicates;
  CurveLine line;
  for (const CurvePoint& point : points) {
    const double weight = point.replicates / replicates;
    line.centre.x += weight * point.x;
    line.centre.y += weight * point.y;
    line.centre.margin = std::hypot(line.centre.margin, weight * point.margin);
  }
  if (points.size() < 2) return line;

  double xx = 0;
  double xy = 0;
  double yy = 0;
  double squared_margins = 0;
  double levered_margins = 0;
  // The sizes may be snapshots of the same runs, whose errors at N and at a larger M have the correlation N /
  // M.
  double shared_margins = 0;
  double carried = 0;
  double previous = points.front().x;
  for (const CurvePoint& point : points) {
    const double weight = point.replicates / replicates;
    const double x = point.x - line.centre.x;
    const double y = point.y - line.centre.y;
    xx += weight * x * x;
    xy += weight * x * y;
    yy += weight * y * y;
    squared_margins += weight * point.margin * point.margin;
    const double levered = weight * x * point.margin;
    carried *= std::exp(std::exchange(previous, point.x) - point.x);
    levered_margins += levered * levered;
    shared_margins += 2 * levered * carried;
    carried += levered;
  }
  line.slope = xy / xx;
  const auto count = static_cast<double>(points.size());
  const double scatter = points.size() > 2 ? (yy - line.slope * xy) * count / (count - 2) : 0;
  const double unexplained = std::max(normal_95 * normal_95 * scatter - squared_margins, 0.0);
  line.roughness = std::sqrt(unexplained);
  line.slope_margin =
      std::sqrt((levered_margins + std::max(shared_margins, 0.0)) / (xx * xx) + unexplained / (count * xx));
  return line;
}

}  // namespace varbench
