#pragma once

#include <vector>

#include "varbench/estimators/estimator.hpp"

namespace varbench {

/// The estimators that build or edit a plan for the executor.
std::vector<EstimatorEntry> plan_estimators();

}  // namespace varbench
