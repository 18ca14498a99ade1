#include "varbench/estimators/theory/path_moments.hpp"

#include <algorithm>
#include <utility>

namespace varbench {
namespace {

double survival_chance(const Gate& gate, double throughput) {
  if (gate.rule == Gate::Rule::constant) return gate.survival;
  if (gate.rule == Gate::Rule::truncate) return std::abs(throughput) < gate.threshold ? 0 : 1;
  return std::clamp(std::abs(throughput) / gate.threshold, gate.survival, 1.0);
}

/// The square of a mean's distance from `centre`, times `factor`, as a variance.
TrueMoments squared_distance(const TrueMoments& moments, double centre, double factor) {
  const double distance = std::abs(moments.mean - centre);
  if (distance <= rounding_spread * std::abs(centre)) return {};
  return {.variance = factor * distance * distance,
          .variance_error = factor * 2 * distance * moments.mean_error};
}

/// One of the parts, picked with these chances.
TrueMoments picked_among(std::span<const TrueMoments> parts, std::span<const double> chances) {
  TrueMoments whole;
  for (std::size_t i = 0; i < parts.size(); ++i) whole += parts[i].scaled(chances[i], chances[i]);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    whole += squared_distance(parts[i], whole.mean, chances[i]);
  }
  return whole;
}

}  // namespace

TrueMoments after_roulette(const TrueMoments& survivor, double survival, double c) {
  TrueMoments moments = survivor.scaled(1, survival);
  return moments += squared_distance(survivor, c, (1 - survival) / survival);
}

PathMoments::PathMoments(const Plan& plan, MomentSource& source, std::span<const Count> counts)
    : plan_(plan), source_(source) {
  frames_.reserve(plan.stages.size());
  for (std::size_t stage = 0; stage < plan.stages.size(); ++stage) {
    frames_.push_back({WeightedDraw(plan, stage, counts), Block(plan.integrand->state_size(stage))});
  }
}

TrueMoments PathMoments::of_stage(std::size_t stage, double throughput, const double* certain) {
  const Gate gate = plan_.stages[stage].gate.value_or(Gate());
  const double survival = survival_chance(gate, throughput);
  if (survival == 0) return {.mean = gate.c};
  TrueMoments moments =
      certain != nullptr ? TrueMoments{*certain} : of_techniques(stage, throughput / survival);
  if (stage != 0 && stage == plan_.split_stage) moments.split_variance = std::exchange(moments.variance, 0);
  return after_roulette(moments, survival, gate.c);
}

TrueMoments PathMoments::of_techniques(std::size_t stage, double throughput) {
  const StagePlan& plan = plan_.stages[stage];
  std::vector<TrueMoments> parts(plan.techniques.size());
  TrueMoments sum;
  for (int k = 0; k < std::ssize(parts); ++k) sum += parts[k] = of_draws(stage, k, throughput);
  return plan.picks_one ? picked_among(parts, plan.shares) : sum;
}

TrueMoments PathMoments::of_draws(std::size_t stage, int technique, double throughput, Count count) {
  const StagePlan& plan = plan_.stages[stage];
  Frame& frame = frames_[stage];
  const bool goes_on = stage + 1 < frames_.size() && (plan.picks_one || technique == plan.continuing);
  const auto values = [&](int points, ConstColumns u, Columns out) {
    frame.draw.sample(technique, points, std::as_const(frame.state), u);
    if (goes_on) return go_on(stage, throughput, points, out);
    std::copy_n(frame.draw.added(), points, out[0]);
  };
  const CubeSample sample{plan.techniques[technique].uniforms, values, goes_on};
  const Effort effort{.thorough = source_.is_thorough(), .nested = plan_.integrand->is_staged()};
  if (stage != 0) return cube_moments(sample, effort);
  std::vector<double> name = frame.draw.shares();
  name.push_back(technique);
  return source_.mean_of(sample, count, std::move(name), effort);
}

void PathMoments::go_on(std::size_t stage, double throughput, int count, Columns out) {
  WeightedDraw& draw = frames_[stage].draw;
  const double* const factors = draw.weigh_factor(count);
  Block& state = frames_[stage + 1].state;
  // A last stage without uniforms, such as a shadow ray, needs no quadrature and takes the block at once.
  const StagePlan& next = plan_.stages[stage + 1];
  const bool is_certain = stage + 2 == frames_.size() && !next.heuristic && next.techniques[0].uniforms == 0;
  if (is_certain) frames_[stage + 1].draw.sample(0, count, draw.next(), {});
  TrueMoments moments;
  for (int i = 0; i < count; ++i) {
    const double factor = factors[i];
    // One unknown value spoils the quadrature, so the rest of the block is not worth its time.
    if (moments.is_known()) {
      for (int k = 0; k < state.size() && !is_certain; ++k)
        std::fill_n(state[k], block_size, draw.next()[k][i]);
      const double* const certain = is_certain ? frames_[stage + 1].draw.added() + i : nullptr;
      moments =
          factor == 0 ? TrueMoments() : of_stage(stage + 1, throughput * factor, certain).scaled(factor);
      moments.mean += draw.added()[i];
    }
    moments.write(out, i);
  }
}

}  // namespace varbench
