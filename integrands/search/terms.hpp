#pragma once

#include <vector>

#include "varbench/integrands/formula/graph.hpp"

namespace varbench::formula {

/// Multiplies `f` out into a few terms, and returns log |term| for each. A term is searched by itself, so no
/// other can dwarf it, and its logarithm still slopes towards a peak from where the term has underflowed.
std::vector<NodeId> log_terms(Graph& graph, NodeId f);

}  // namespace varbench::formula
