#pragma once

#include "varbench/estimators/plan.hpp"
#include "varbench/estimators/theory/predictor.hpp"

namespace varbench {

/// The variance of what the executor makes of a plan. It computes nothing until asked, and many threads may
/// ask at once.
class PlanTheory {
 public:
  /// The plan must outlive this object.
  explicit PlanTheory(const Plan& plan) : plan_(plan), predictor_(*plan.integrand, plan.expected_bias) {}

  std::optional<double> variance(const Sampler& sampler, Count samples) const;

 private:
  const Plan& plan_;
  Predictor predictor_;
};

}  // namespace varbench
