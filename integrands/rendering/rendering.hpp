#pragma once

#include <vector>

#include "varbench/integrands/integrand.hpp"

namespace varbench {

/// The families of light transport.
std::vector<IntegrandEntry> rendering_integrands();

}  // namespace varbench
