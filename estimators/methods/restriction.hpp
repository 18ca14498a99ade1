#pragma once

#include "varbench/estimators/methods/strata.hpp"
#include "varbench/integrands/integrand.hpp"

// Restricts a technique to the strata of a single stage's bounded domain, whose edges are fractions of its
// sides. For directions, the sides are those of equal_area.hpp.

namespace varbench {

/// The boxes of uniforms that the technique maps onto the strata. Throws NotApplicable unless each
/// coordinate that is cut is a monotone function of its own uniform.
Strata pull_back(const Strata& strata, const Stage& stage, const Technique& technique);

/// Whether some thousands of points of a stratum show none where the pdf is 0 and f is not.
bool covers_stratum(const Strata& strata, std::size_t stratum, const Stage& stage,
                    const Technique& technique);

}  // namespace varbench
