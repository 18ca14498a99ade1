#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "varbench/integrands/formula/graph.hpp"

namespace varbench::formula {

/// Every name that a formula may put before a parenthesis.
std::vector<std::string> function_names();

/// An InputError says if there is no such function, or if it takes other arguments.
NodeId call_function(Graph& graph, std::string_view name, std::span<const NodeId> arguments);

}  // namespace varbench::formula
