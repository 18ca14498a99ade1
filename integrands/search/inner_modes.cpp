#include "varbench/integrands/search/inner_modes.hpp"

#include <cmath>
#include <limits>
#include <map>
#include <set>

namespace varbench::formula {
namespace {

/// A term times an inner mode should outweigh the term itself at that mode, and the highest mode the others,
/// yet keep the term's shape. So it is raised by e^10, and a mode above 1 counts only by its fourth root.
constexpr double log_of_boost = 10;
constexpr double power_of_mode = 0.25;

/// Interval bounds are exact unless a value is used twice, other than in a square.
bool has_loose_bounds(const Graph& graph, NodeId value) {
  std::vector<int> uses = graph.count_uses({&value, 1});
  for (NodeId id = value; id >= 0; --id) {
    if (uses[id] == 0) continue;
    if (uses[id] > 1 && !graph.extended_value(id)) return true;
    const Node& node = graph[id];
    if (node.arguments().size() > 1 && node.operands[0] == node.operands[1]) --uses[node.operands[0]];
  }
  return false;
}

/// The terms of each argument of a function, and of each divisor, that a term's logarithm still holds whole.
/// The nodes after `f` were made for the logarithms.
std::set<NodeId> modes_inside(const Graph& graph, const Terms& terms, NodeId f, NodeId log) {
  static const std::set<std::string_view> open{"negate", "+", "-", "*", "multiply_add"};
  std::set<NodeId> modes;
  const auto add = [&](NodeId id) {
    if (id <= f && terms.may_peak(id) && has_loose_bounds(graph, id))
      modes.insert(terms.logs_of(id).begin(), terms.logs_of(id).end());
  };
  add(log);
  const std::vector<int> uses = graph.count_uses({&log, 1});
  for (NodeId id = 0; id <= log && modes.size() < most_terms; ++id) {
    const Node& node = graph[id];
    if (uses[id] > 0 && node.operation != nullptr && (id > f || !open.contains(node.operation->name)))
      std::ranges::for_each(node.arguments().subspan(node.operation == &op::divide ? 1 : 0), add);
  }
  return modes;
}

NodeId least(Graph& graph, NodeId a, NodeId b) { return graph.apply(*find_function("min"), {a, b}); }

NodeId times_mode(Graph& graph, NodeId log, NodeId mode) {
  const NodeId root = graph.apply(op::multiply, {mode, graph.constant(power_of_mode)});
  const NodeId product = graph.apply(op::add, {log, least(graph, mode, root)});
  // Where the term is next to nothing, the mode's own slope leads on.
  const NodeId faint = graph.constant(std::log(std::numeric_limits<double>::min()));
  const NodeId floor = graph.apply(op::add, {faint, least(graph, mode, graph.constant(0))});
  return graph.apply(*find_function("max"), {product, floor});
}

/// `value`, with `other` in the place of its node `old`.
NodeId replaced(Graph& graph, NodeId value, NodeId old, NodeId other) {
  std::map<NodeId, NodeId> images{{old, other}};
  const std::vector<int> uses = graph.count_uses({&value, 1});
  for (NodeId id = old + 1; id <= value; ++id) {
    Node node = graph[id];
    if (uses[id] == 0 || node.operation == nullptr) continue;
    for (NodeId& operand : std::span(node.operands).first(node.operation->arity))
      operand = images.try_emplace(operand, operand).first->second;
    images[id] = graph.apply(*node.operation, node.operands);
  }
  return images.at(value);
}

/// What a node comes to in each part of the domain, if it is or resembles a choice.
std::vector<NodeId> branches_of(Graph& graph, Node node) {
  const std::string_view name = node.operation != nullptr ? node.operation->name : "";
  const auto [a, b, c, unused] = node.operands;
  if (node.operation == &op::choose) return {b, c};
  if (name == "max" || name == "min") return {a, b};
  if (name != "abs" && name != "cosh" && name != "sinh") return {};
  const NodeId negated = graph.apply(op::negate, {a});
  if (name == "abs") return {a, negated};
  return {graph.apply(*find_function("exp"), {a}), graph.apply(*find_function("exp"), {negated})};
}

}  // namespace

std::vector<NodeId> logs_at_inner_modes(Graph& graph, const Terms& terms, NodeId f, bool descents_failed) {
  std::vector<NodeId> found;
  for (const NodeId log : terms.logs_of(f)) {
    for (const NodeId mode : modes_inside(graph, terms, f, log)) {
      if (found.size() < most_terms) found.push_back(times_mode(graph, log, mode));
    }
    const std::vector<int> uses = graph.count_uses({&log, 1});
    for (NodeId id = 0; id <= f && found.size() < most_terms; ++id) {
      if (uses[id] == 0) continue;
      for (const NodeId branch : branches_of(graph, graph[id])) {
        // The term as if this branch were always taken, but no more than it is.
        if (!graph.extended_value(branch) && (descents_failed || has_loose_bounds(graph, id)))
          found.push_back(least(graph, log, replaced(graph, log, id, branch)));
      }
    }
  }
  for (NodeId& log : found) log = graph.apply(op::add, {log, graph.constant(log_of_boost)});
  return found;
}

}  // namespace varbench::formula
