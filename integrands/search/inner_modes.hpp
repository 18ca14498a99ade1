#pragma once

#include "varbench/integrands/search/terms.hpp"

namespace varbench::formula {

/// A term may hold modes of its own: inside a function, as in sqrt(1 + mode), or as the branches of a max.
/// Where bounds are loose or `descents_failed`, the term's search may not reach all of them. This gives
/// logarithms of further terms, each of which outweighs one of f's at one such mode, and slopes towards it
/// from afar.
std::vector<NodeId> logs_at_inner_modes(Graph& graph, const Terms& terms, NodeId f, bool descents_failed);

}  // namespace varbench::formula
