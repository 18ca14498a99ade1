#pragma once

#include <vector>

#include "varbench/estimators/estimator.hpp"

namespace varbench {

EstimatorEntry plain_entry();
EstimatorEntry importance_entry();
EstimatorEntry mis_entry();
EstimatorEntry mis_one_sample_entry();
EstimatorEntry roulette_entry();
EstimatorEntry splitting_entry();
EstimatorEntry truncate_entry();

/// The estimators that build or edit a plan for the executor.
inline std::vector<EstimatorEntry> plan_estimators() {
  return {plain_entry(),    importance_entry(), mis_entry(),     mis_one_sample_entry(),
          roulette_entry(), splitting_entry(),  truncate_entry()};
}

}  // namespace varbench
