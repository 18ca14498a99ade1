#pragma once

#include <vector>

#include "varbench/estimators/samplers/sampler.hpp"

namespace varbench {

SamplerEntry jittered();
SamplerEntry sobol();

/// In the order that `list` shows them.
std::vector<SamplerEntry> built_in_samplers();

}  // namespace varbench
