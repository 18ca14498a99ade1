#include "varbench/estimators/plans/plans.hpp"

namespace varbench {

std::vector<EstimatorEntry> plan_estimators() { return {}; }

}  // namespace varbench
