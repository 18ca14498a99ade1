#pragma once

#include <vector>

#include "varbench/integrands/formula/graph.hpp"

namespace varbench::formula {

struct Terms {
  std::vector<NodeId> logs;
  /// A mode inside a function gives its term no slope, and if its bounds are loose no descent finds it
  /// either. These are the logarithms of a term times such a mode, which may be searched as further terms.
  std::vector<NodeId> at_inner_modes = {};
};

/// Multiplies `f` out into a few terms, and returns log |term| for each. A term is searched by itself, so no
/// other can dwarf it, and its logarithm still slopes towards a peak from where the term has underflowed.
Terms log_terms(Graph& graph, NodeId f);

}  // namespace varbench::formula
