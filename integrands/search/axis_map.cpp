#include "varbench/integrands/search/axis_map.hpp"

#include <algorithm>
#include <cmath>

namespace varbench {
namespace {

class ProductWarp final : public Warp {
 public:
  explicit ProductWarp(std::vector<AxisMap> maps) : maps_(std::move(maps)) {}

  void sample(int count, ConstColumns /*state*/, ConstColumns u, Columns x, double* pdf) const override {
    std::fill_n(pdf, count, 1.0);
    for (int axis = 0; axis < x.size; ++axis) {
      for (int i = 0; i < count; ++i) x[axis][i] = maps_[axis].point_at(u[axis][i], pdf[i]);
    }
  }

  void pdf(int count, ConstColumns /*state*/, ConstColumns x, double* pdf) const override {
    std::fill_n(pdf, count, 1.0);
    for (int axis = 0; axis < x.size; ++axis) {
      for (int i = 0; i < count; ++i) maps_[axis].piece_of(x[axis][i], pdf[i]);
    }
  }

 private:
  std::vector<AxisMap> maps_;
};

}  // namespace

AxisMap AxisMap::between(std::span<const double> edges) {
  AxisMap map;
  for (std::size_t k = 1; k < edges.size(); ++k) {
    const auto [knot, end] =
        std::isinf(edges[k - 1]) ? Bounds{edges[k], edges[k - 1]} : Bounds{edges[k - 1], edges[k]};
    map.add(knot, end, std::isinf(end) ? std::max(1.0, std::abs(knot)) : 0x1p60 * (end - knot));
  }
  return map;
}

AxisMap AxisMap::around(std::span<const double> knots, Bounds side) {
  AxisMap map;
  for (std::size_t k = 0; k < knots.size(); ++k) {
    const double below = k > 0 ? knots[k - 1] : -HUGE_VAL;
    const double above = k + 1 < knots.size() ? knots[k + 1] : HUGE_VAL;
    const double scale = 2 * std::min(knots[k] - below, above - knots[k]);
    map.add(knots[k], std::max(side.low, (below + knots[k]) / 2), scale);
    map.add(knots[k], std::min(side.high, (above + knots[k]) / 2), scale);
  }
  return map;
}

void AxisMap::add(double knot, double end, double scale) {
  if (end == knot) return;
  // The points stay off the ends, where f may have a pole.
  const double first = std::nextafter(knot, end);
  const double last = std::nextafter(end, knot);
  pieces_.push_back({{std::min(first, last), std::max(first, last)},
                     knot,
                     std::copysign(scale, end - knot),
                     1 / (1 + scale / std::abs(end - knot))});
}

double AxisMap::point_at(double u, double& pdf) const {
  const int index = std::min(static_cast<int>(u * size()), size() - 1);
  const auto& [bounds, knot, scale, share] = pieces_[index];
  const double chance = share * std::abs(u * size() - (scale > 0 ? index : index + 1));
  pdf *= (1 - chance) * (1 - chance) / (std::abs(scale) * share * size());
  return std::clamp(knot + scale * chance / (1 - chance), bounds.low, bounds.high);
}

int AxisMap::piece_of(double x, double& pdf) const {
  const auto piece = std::partition_point(pieces_.begin(), pieces_.end() - 1,
                                          [x](const Piece& one) { return one.bounds.high < x; });
  const double stretch = 1 + (x - piece->knot) / piece->scale;
  pdf /= stretch * stretch * std::abs(piece->scale) * piece->share * size();
  return static_cast<int>(piece - pieces_.begin());
}

Technique product_technique(std::vector<AxisMap> maps) {
  const auto uniforms = static_cast<int>(maps.size());
  return {.name = "fitted", .uniforms = uniforms, .warp = std::make_shared<ProductWarp>(std::move(maps))};
}

}  // namespace varbench
