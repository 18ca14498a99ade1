#pragma once

#include "varbench/estimators/samplers/sampler.hpp"

namespace varbench {

/// Also the source of every pilot, whose statistics need independent samples.
const Sampler& independent_sampler();

SamplerEntry independent();

}  // namespace varbench
