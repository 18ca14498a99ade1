#pragma once

#include <string>

#include "varbench/integrands/formula/graph.hpp"
#include "varbench/integrands/integrand.hpp"

namespace varbench::formula {

/// The technique for a pdf without `sample`, on a bounded box of one or two dimensions. Its table has
/// finer cells around any narrow peak of the pdf.
Technique tabulated_pdf(const std::string& name, const Graph& graph, NodeId pdf, const Domain& domain);

}  // namespace varbench::formula
