#include "varbench/estimators/plans/split_pilot.hpp"

#include <algorithm>
#include <cmath>

#include "varbench/estimators/samplers/independent.hpp"

namespace varbench {
namespace {

double outer_over_inner_cost(const Plan& plan) {
  double outer = 0;
  double inner = 0;
  for (std::size_t i = 0; i < plan.stages.size(); ++i) {
    const StagePlan& stage = plan.stages[i];
    const double draws = stage.picks_one ? 1 : static_cast<double>(stage.techniques.size());
    (i < plan.split_stage ? outer : inner) += draws * plan.integrand->stages[i].cost;
  }
  return outer / inner;
}

}  // namespace

SplitPilot::SplitPilot(const Plan& plan, const Sampler& sampler, Count budget)
    : paths_(std::clamp<Count>(budget / 16, 2, block_size)),
      executor_(plan, independent_sampler(), paths_, 1),
      cost_ratio_(outer_over_inner_cost(plan)),
      deterministic_(sampler.traits().deterministic) {
  if (budget <= samples()) throw NotApplicable("the pilot needs {} samples, which leaves none", samples());
}

Count SplitPilot::choose_splits(Key key) {
  const int count = static_cast<int>(paths_);
  if (deterministic_) key = Key();
  evaluations_ = 0;
  const auto continue_paths = [&](int attempt) {
    executor_.start(key.child(0), key.child(attempt), paths_, 1);
    const double* values = executor_.run({.count = count}, 1);
    evaluations_ += executor_.evaluations();
    return values;
  };
  double* const first = first_values_;
  std::copy_n(continue_paths(1), count, first);
  const double* const second = continue_paths(2);

  double mean = 0;
  double size = 0;
  for (int i = 0; i < count; ++i) {
    mean += (first[i] + second[i]) / (2 * count);
    size = std::max({size, std::abs(first[i]), std::abs(second[i])});
  }
  double within = 0;
  double between = 0;
  for (int i = 0; i < count; ++i) {
    const double a = (first[i] - mean) / size;
    const double b = (second[i] - mean) / size;
    within += (a - b) * (a - b) / 2;
    between += a * b;
  }
  // A small pilot cannot tell a small V_between from 0, and too large a factor costs more than too small.
  between = std::max(between, within / count);
  const double best = std::sqrt(within / between * cost_ratio_);
  return best >= 1 ? static_cast<Count>(std::lround(std::min<double>(best, max_samples))) : 1;
}

}  // namespace varbench
