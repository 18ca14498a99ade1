#include "varbench/estimators/samplers/samplers.hpp"

#include "varbench/estimators/samplers/independent.hpp"

namespace varbench {

std::vector<SamplerEntry> built_in_samplers() { return {independent(), jittered(), sobol()}; }

}  // namespace varbench
