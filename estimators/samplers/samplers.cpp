#include "varbench/estimators/samplers/samplers.hpp"

#include "varbench/estimators/samplers/independent.hpp"

namespace varbench {

std::vector<SamplerEntry> built_in_samplers() {
  return {independent(), jittered(), latin_hypercube(), padded_groups(),
          halton(),      sobol(),    lattice(),         point_file()};
}

}  // namespace varbench
