#pragma once

#include <vector>

#include "varbench/estimators/estimator.hpp"

namespace varbench {

/// The estimators that run a loop of their own.
std::vector<EstimatorEntry> method_estimators();

}  // namespace varbench
