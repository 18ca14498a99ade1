#pragma once

#include <vector>

#include "varbench/estimators/estimator.hpp"

namespace varbench {

EstimatorEntry stratified_entry();
EstimatorEntry mis_optimal_entry();
EstimatorEntry antithetic_entry();
EstimatorEntry control_variate_entry();
EstimatorEntry self_normalized_entry();
EstimatorEntry resampled_entry();
EstimatorEntry vegas_entry();

/// The estimators that run a loop of their own.
inline std::vector<EstimatorEntry> method_estimators() {
  return {stratified_entry(),      mis_optimal_entry(), antithetic_entry(), control_variate_entry(),
          self_normalized_entry(), resampled_entry(),   vegas_entry()};
}

}  // namespace varbench
