#pragma once

#include <vector>

#include "varbench/integrands/integrand.hpp"

namespace varbench {

/// The families that are given by a formula on a box.
std::vector<IntegrandEntry> analytic_integrands();

}  // namespace varbench
