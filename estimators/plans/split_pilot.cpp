#include "varbench/estimators/plans/split_pilot.hpp"

#include <algorithm>
#include <cmath>

#include "varbench/estimators/samplers/independent.hpp"

namespace varbench {
namespace {

constexpr Count budget_per_pilot_sample = 16;
constexpr Count most_pilot_splits = 8;
constexpr Count most_pilot_paths = 64;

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
    : splits_(std::clamp<Count>(static_cast<Count>(std::sqrt(budget) / 8), 1, most_pilot_splits)),
      paths_(std::clamp<Count>(budget / (2 * splits_ * budget_per_pilot_sample), 2, most_pilot_paths)),
      executor_(plan, independent_sampler(), paths_, splits_),
      cost_ratio_(outer_over_inner_cost(plan)),
      deterministic_(sampler.traits().deterministic) {
  if (budget <= samples()) throw NotApplicable("the pilot needs {} samples, which leaves none", samples());
}

Count SplitPilot::choose_splits(Key key) {
  const int count = static_cast<int>(paths_);
  if (deterministic_) key = Key();
  evaluations_ = 0;
  const auto continue_paths = [&](int attempt) {
    executor_.start(key.child(0), key.child(attempt), paths_, splits_);
    const double* values = executor_.run({.count = count}, splits_);
    evaluations_ += executor_.evaluations();
    return values;
  };
  double* const first = first_values_;
  std::copy_n(continue_paths(1), count, first);
  const double* const second = continue_paths(2);

  double first_mean = 0;
  double second_mean = 0;
  double size = 0;
  for (int i = 0; i < count; ++i) {
    first_mean += first[i] / count;
    second_mean += second[i] / count;
    size = std::max({size, std::abs(first[i]), std::abs(second[i])});
  }
  // The two values of a path share only its early stages, so their covariance is V_between.
  double within = 0;
  double between = 0;
  for (int i = 0; i < count; ++i) {
    const double difference = (first[i] - second[i]) / size;
    within += splits_ * difference * difference / (2 * count);
    between += (first[i] - first_mean) / size * ((second[i] - second_mean) / size) / (count - 1);
  }
  // A small pilot cannot tell a small V_between from 0, and too large a factor costs more than too small.
  between = std::max(between, within / (count * splits_));
  const double best = std::sqrt(within / between * cost_ratio_);
  return best >= 1 ? static_cast<Count>(std::lround(std::min<double>(best, max_samples))) : 1;
}

}  // namespace varbench
