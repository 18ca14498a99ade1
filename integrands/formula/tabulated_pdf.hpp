#pragma once

#include <string>

#include "varbench/integrands/formula/program.hpp"
#include "varbench/integrands/integrand.hpp"

namespace varbench::formula {

/// The technique for a pdf without `sample`, on a bounded box of one or two dimensions.
Technique tabulated_pdf(const std::string& name, const Program& pdf, const Domain& domain);

}  // namespace varbench::formula
