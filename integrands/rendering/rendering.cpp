#include "varbench/integrands/rendering/rendering.hpp"

namespace varbench {

std::vector<IntegrandEntry> rendering_integrands() { return {}; }

}  // namespace varbench
