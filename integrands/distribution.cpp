#include "varbench/integrands/distribution.hpp"

#include <algorithm>
#include <limits>

#include "varbench/core/lanes.hpp"

namespace varbench {
namespace {

/// A point whose weight would be below exp(-690), or 1e-300, counts as no sample. f may overflow out there.
constexpr double largest_log_ratio = 690;

/// Draws from the domain's own measure, relative to which its pdf is 1.
class MeasureWarp final : public Warp {
 public:
  explicit MeasureWarp(Distribution::Draw draw) : draw_(std::move(draw)) {}

  void sample(int count, ConstColumns state, ConstColumns u, Columns x, double* density) const override {
    draw_(count, u, x);
    pdf(count, state, x, density);
  }

  void pdf(int count, ConstColumns /*state*/, ConstColumns /*x*/, double* density) const override {
    for_lanes(count, [density](int i) { store(density + i, Lanes(1.0)); });
  }

  std::optional<double> uniform_measure() const override { return 1; }

 private:
  Distribution::Draw draw_;
};

class DistributionWarp final : public Warp {
 public:
  DistributionWarp(Distribution own, Domain domain) : own_(std::move(own)), domain_(std::move(domain)) {}

  void sample(int count, ConstColumns state, ConstColumns u, Columns x, double* density) const override {
    own_.draw(count, u, x);
    Column inside;
    move_into_box(count, domain_.bounds, x, inside);
    pdf(count, state, x, density);
    for_lanes(count, [&](int i) {
      store(density + i, select(load(inside + i) == 1, load(density + i), load(inside + i)));
    });
  }

  void pdf(int count, ConstColumns /*state*/, ConstColumns x, double* density) const override {
    own_.log_pdf(count, x, density);
    Column of_measure;
    if (domain_.distribution) domain_.distribution->log_pdf(count, x, of_measure);
    for_lanes(count, [&](int i) {
      const Lanes own = load(density + i);
      const Lanes log_ratio = own - load(of_measure + i);
      const Mask is_none = own <= log_of_zero || log_ratio > largest_log_ratio;
      store(density + i, select(is_none, 0, elementary(Elementary::exp, log_ratio.batch)));
    });
  }

 private:
  Distribution own_;
  Domain domain_;
};

}  // namespace

Stage stage_under(Distribution measure, SharedFunction function) {
  const auto shared = std::make_shared<const Distribution>(std::move(measure));
  const auto drawing = [&](const std::string& name, const Distribution::Draw& draw) {
    return Technique{.name = name, .uniforms = shared->uniforms, .warp = std::make_shared<MeasureWarp>(draw)};
  };
  Stage stage{.domain = {.bounds = shared->support, .distribution = shared},
              .function = std::move(function),
              .base = drawing(shared->name, shared->draw)};
  for (const auto& [name, draw] : shared->constructions) stage.constructions.push_back(drawing(name, draw));
  return stage;
}

Technique technique_from(std::string name, Distribution distribution, const Domain& domain) {
  return {.name = std::move(name),
          .uniforms = distribution.uniforms,
          .warp = std::make_shared<DistributionWarp>(std::move(distribution), domain)};
}

void take_logarithms(int count, double* values) {
  for_lanes(count, [=](int i) { store(values + i, elementary(Elementary::log, load(values + i).batch)); });
}

void move_into_box(int count, std::span<const Bounds> box, Columns x, double* inside) {
  constexpr double largest = std::numeric_limits<double>::max();
  std::fill_n(inside, padded(count), 1.0);
  for (int axis = 0; axis < x.size; ++axis) {
    const double low = max(box[axis].low, -largest);
    const double high = min(box[axis].high, largest);
    for_lanes(count, [=, column = x[axis]](int i) {
      const Lanes coordinate = load(column + i);
      const Lanes here = select(coordinate < low || coordinate > high, 0, coordinate);
      store(inside + i, load(inside + i) * select(coordinate >= low && coordinate <= high, 1, here));
    });
  }
  for (int axis = 0; axis < x.size; ++axis) {
    for_lanes(count,
              [inside, column = x[axis], other = std::clamp(0.0, box[axis].low, box[axis].high)](int i) {
                store(column + i, select(load(inside + i) == 0, other, load(column + i)));
              });
  }
}

}  // namespace varbench
