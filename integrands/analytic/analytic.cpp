#include "varbench/integrands/analytic/analytic.hpp"

namespace varbench {

std::vector<IntegrandEntry> analytic_integrands() { return {}; }

}  // namespace varbench
