#include "varbench/estimators/methods/restriction.hpp"

#include <limits>

#include "varbench/estimators/methods/parts.hpp"
#include "varbench/integrands/techniques/equal_area.hpp"
#include "varbench/integrands/techniques/stage_draw.hpp"

namespace varbench {
namespace {

/// One coordinate of a technique's samples as a fraction of the domain's side, and as a function of the
/// uniform on the same axis. NaN stands for no sample.
class AxisOfWarp {
 public:
  AxisOfWarp(const Stage& stage, const Technique& technique, int axis)
      : draw_(stage), domain_(stage.domain), technique_(technique), axis_(axis), line_(technique.uniforms) {
    std::vector<std::pair<double, double>> samples;
    for_scattered_blocks(line_.size(), [&](int count, ConstColumns u) {
      const std::vector<double> found = positions(count, u);
      for (int i = 0; i < count; ++i) {
        if (std::isnan(found[i])) continue;
        for (int k = 0; k < u.size && samples.empty(); ++k) std::fill_n(line_[k], block_size, u[k][i]);
        samples.emplace_back(u[axis][i], found[i]);
      }
    });
    if (samples.size() < 2) refuse();
    std::ranges::sort(samples);
    inside_ = samples.front().first;
    direction_ = samples.front().second < samples.back().second ? 1 : -1;
    for (std::size_t i = 1; i < samples.size(); ++i) {
      // The sample is where its own uniform alone puts it, and the way there from the last has no gap.
      const auto [before, previous] = samples[i - 1];
      const auto [uniform, position] = samples[i];
      const bool separate = std::abs(at(uniform) - position) < 1e-9;
      if (!separate || direction_ * (position - previous) < 0 || std::isnan(at((before + uniform) / 2)))
        refuse();
    }
  }

  /// The uniform at which the samples cross `edge`, or at which they begin or end.
  double invert(double edge) {
    double low = 0;
    double high = 1;
    while (high - low > 0x1p-53) {
      const double middle = (low + high) / 2;
      const double position = at(middle);
      const bool before = std::isnan(position) ? middle < inside_ : direction_ * (position - edge) < 0;
      (before ? low : high) = middle;
    }
    return low;
  }

 private:
  [[noreturn]] void refuse() const {
    throw NotApplicable(
        "'{}' cannot be restricted to a stratum: its coordinate {} is no monotone function of one uniform",
        technique_.name, axis_ + 1);
  }

  double at(double uniform) {
    line_[axis_][0] = uniform;
    return positions(1, line_)[0];
  }

  std::vector<double> positions(int count, ConstColumns u) {
    draw_.sample(technique_, count, {}, u);
    const BoxMap box(domain_);
    std::vector<double> found(count, std::numeric_limits<double>::quiet_NaN());
    for (int i = 0; i < count; ++i) {
      const Point<double> x(draw_.x(), i);
      if (draw_.pdf()[i] == 0) continue;
      found[i] = domain_.is_box() ? box.to_unit(x, axis_) : DirectionMap(domain_).to_unit(x, axis_);
    }
    return found;
  }

  StageDraw draw_;
  const Domain& domain_;
  const Technique& technique_;
  int axis_;
  /// Uniforms that give a sample; `at` varies one of them.
  Block line_;
  double inside_ = 0;
  double direction_ = 1;
};

}  // namespace

Strata pull_back(const Strata& strata, const Stage& stage, const Technique& technique) {
  if (technique.uniforms != stage.domain.dimension()) {
    throw NotApplicable("'{}' cannot be restricted to a stratum: it does not take one uniform for each axis",
                        technique.name);
  }
  Strata boxes = strata;
  for (Strata::Cut& cut : boxes.cuts) {
    AxisOfWarp axis(stage, technique, cut.axis);
    for (double& edge : cut.edges) edge = axis.invert(edge);
  }
  return boxes;
}

bool covers_stratum(const Strata& strata, std::size_t stratum, const Stage& stage,
                    const Technique& technique) {
  if (technique.covers) return true;
  StageDraw draw(stage);
  Column pdf;
  bool covers = true;
  for_scattered_blocks(stage.base.uniforms, [&](int count, Columns u) {
    strata.place(stratum, u, 0, count);
    draw.sample(stage.base, count, {}, u);
    draw.evaluate(count, {});
    technique.warp->pdf(count, {}, draw.x(), pdf);
    for (int i = 0; i < count; ++i) covers = covers && (pdf.values[i] > 0 || draw.added()[i] == 0);
  });
  return covers;
}

}  // namespace varbench
