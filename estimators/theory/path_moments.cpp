#include "varbench/estimators/theory/path_moments.hpp"

#include <algorithm>
#include <utility>

#include "varbench/core/lanes.hpp"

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

PathMoments::Frame::Frame(const Plan& plan, std::size_t stage)
    : draw(plan.integrand->stages[stage]),
      terms(static_cast<int>(plan.stages[stage].techniques.size())),
      state(plan.integrand->state_size(stage)),
      shares(plan.stages[stage].picks_one ? plan.stages[stage].shares : std::vector(terms.size(), 1.0)) {}

PathMoments::PathMoments(const Plan& plan, MomentSource& source, std::span<const double> shares)
    : plan_(plan), source_(source) {
  frames_.reserve(plan.stages.size());
  for (std::size_t stage = 0; stage < plan.stages.size(); ++stage) frames_.emplace_back(plan, stage);
  std::ranges::copy(shares, frames_[0].shares.begin());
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
    weigh_draws(stage, technique, points, std::as_const(frame.state), u);
    if (goes_on) return go_on(stage, throughput, points, out);
    std::copy_n(frame.draw.added(), points, out[0]);
  };
  const CubeSample sample{plan.techniques[technique].uniforms, values, goes_on};
  const Effort effort{.thorough = source_.is_thorough(), .nested = plan_.integrand->is_staged()};
  if (stage != 0) return cube_moments(sample, effort);
  std::vector<double> name = frame.shares;
  name.push_back(technique);
  return source_.mean_of(sample, count, std::move(name), effort);
}

void PathMoments::weigh_draws(std::size_t stage, int technique, int count, ConstColumns state,
                              ConstColumns u) {
  const StagePlan& plan = plan_.stages[stage];
  Frame& frame = frames_[stage];
  StageDraw& draw = frame.draw;

  draw.sample(plan.techniques[technique], count, state, u);
  draw.evaluate(count, state);
  draw.divide_by_pdf(count, draw.added());
  if (stage + 1 < frames_.size()) draw.divide_by_pdf(count, draw.factor());
  if (!plan.heuristic) return;

  for (int k = 0; k < frame.terms.size(); ++k) {
    double* const term = frame.terms[k];
    if (k != technique) plan.techniques[k].warp->pdf(count, state, draw.x(), term);
    const double* const pdf = k == technique ? draw.pdf() : term;
    for_lanes(count, [=, share = frame.shares[k]](int i) { store(term + i, share * load(pdf + i)); });
  }
  plan.heuristic->weigh(count, std::as_const(frame.terms), technique, frame.weight);
  const auto apply_weight = [&](double* values) {
    for_lanes(count, [=, weight = &frame.weight.values[0], scale = 1 / frame.shares[technique]](int i) {
      store(values + i, select(load(values + i) == 0, 0, load(values + i) * load(weight + i) * scale));
    });
  };
  apply_weight(draw.added());
  if (plan.picks_one) apply_weight(draw.factor());
}

void PathMoments::go_on(std::size_t stage, double throughput, int count, Columns out) {
  StageDraw& draw = frames_[stage].draw;
  Block& state = frames_[stage + 1].state;
  // A last stage without uniforms, such as a shadow ray, needs no quadrature and takes the block at once.
  const StagePlan& next = plan_.stages[stage + 1];
  const bool is_certain = stage + 2 == frames_.size() && !next.heuristic && next.techniques[0].uniforms == 0;
  if (is_certain) weigh_draws(stage + 1, 0, count, draw.next(), {});
  TrueMoments moments;
  for (int i = 0; i < count; ++i) {
    const double factor = draw.factor()[i];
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
