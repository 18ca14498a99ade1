#pragma once

#include "varbench/core/registry.hpp"
#include "varbench/integrands/integrand.hpp"

namespace varbench {

Registry<IntegrandEntry> built_in_integrands();

}  // namespace varbench
