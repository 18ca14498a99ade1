#include <algorithm>
#include <cmath>

#include "varbench/estimators/methods/methods.hpp"
#include "varbench/estimators/methods/parts.hpp"
#include "varbench/integrands/techniques/stage_draw.hpp"

namespace varbench {
namespace {

class SelfNormalizedRun final : public Run {
 public:
  SelfNormalizedRun(const Stage& stage, const Technique& technique, const Sampler& sampler, Count samples)
      : draw_(stage),
        base_(*stage.base.warp),
        technique_(technique),
        u_(technique.uniforms),
        samples_(samples),
        points_(sampler.open(u_.size(), samples)) {}

  Estimate estimate(Key key) override {
    Tally values;
    Tally weights;
    points_->start(key, samples_);
    for_blocks(0, samples_, [&](Indices block) {
      const int count = block.count;
      points_->fill(block, 0, u_);
      draw_.sample(technique_, count, {}, u_);
      draw_.evaluate(count, {});
      base_.pdf(count, {}, draw_.x(), weights_);
      const auto add_over_pdf = [&](Tally& tally, double* column) {
        draw_.divide_by_pdf(count, column);
        add_finite(tally, count, column, 1, [&] { require_finite(count, column, draw_.x()); });
      };
      add_over_pdf(values, draw_.added());
      add_over_pdf(weights, weights_);
    });

    Estimate estimate = values.finish(samples_);
    const double mean_weight = weights.finish(samples_).value;
    // If no draw gave a sample there is nothing to normalise, and the estimate stays 0.
    if (mean_weight == 0) return estimate;
    estimate.value /= mean_weight;
    estimate.lowest_contribution /= mean_weight;
    estimate.highest_contribution /= mean_weight;
    if (!std::isfinite(estimate.value)) throw NonFinite("the weights are too small to divide by");
    return estimate;
  }

 private:
  Column weights_;
  StageDraw draw_;
  const Warp& base_;
  const Technique& technique_;
  Block u_;
  Count samples_;
  std::unique_ptr<PointSet> points_;
};

/// Whether the pdf is above 0 at every point tried. Covering f is not enough: the weights measure the domain.
bool reaches_whole_domain(const Stage& stage, const Technique& technique) {
  StageDraw draw(stage);
  Column pdf;
  bool reaches = true;
  for_scattered_blocks(stage.base.uniforms, [&](int count, ConstColumns u) {
    draw.sample(stage.base, count, {}, u);
    technique.warp->pdf(count, {}, draw.x(), pdf);
    reaches = reaches && std::count(pdf.values.begin(), pdf.values.begin() + count, 0.0) == 0;
  });
  return reaches;
}

class SelfNormalized final : public Estimator {
 public:
  SelfNormalized(const Options& options, const Integrand& integrand) {
    const std::string name = chosen_warp(options, integrand);
    if (name.empty()) throw NotApplicable("the integrand declares no technique");
    stage_ = &single_stage(integrand);
    technique_ = stage_->find_technique(name);
    if (!reaches_whole_domain(*stage_, *technique_)) {
      throw NotApplicable("'{}' leaves out part of the domain, so no N would remove the bias", name);
    }
  }

  std::unique_ptr<Run> prepare(const Sampler& sampler, Count samples) const override {
    return std::make_unique<SelfNormalizedRun>(*stage_, *technique_, sampler, samples);
  }

  TechniquesUsed techniques() const override { return {{technique_}}; }

  /// With the base technique every weight is 1.
  EstimatorTraits traits() const override {
    return {.expected_bias = technique_ != &stage_->base, .bias_vanishes = true};
  }

 private:
  const Stage* stage_;
  const Technique* technique_;
};

}  // namespace

EstimatorEntry self_normalized_entry() {
  return {.name = "self-normalized",
          .summary = "Importance sampling divided by the sum of its weights, not by N. Biased at order 1/N.",
          .options = {{"technique", "The technique's name. Left out, there is one cell for each."}},
          .one_for_each_technique = true,
          .make = make_method<SelfNormalized>};
}

}  // namespace varbench
