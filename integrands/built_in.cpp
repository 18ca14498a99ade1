#include "varbench/integrands/built_in.hpp"

#include "varbench/integrands/analytic/analytic.hpp"
#include "varbench/integrands/rendering/rendering.hpp"

namespace varbench {

Registry<IntegrandEntry> built_in_integrands() {
  Registry<IntegrandEntry> registry;
  for (const auto group : {analytic_integrands, rendering_integrands}) {
    for (IntegrandEntry& entry : group()) registry.add(std::move(entry));
  }
  return registry;
}

}  // namespace varbench
