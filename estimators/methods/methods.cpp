#include "varbench/estimators/methods/methods.hpp"

namespace varbench {

std::vector<EstimatorEntry> method_estimators() { return {}; }

}  // namespace varbench
