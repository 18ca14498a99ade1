#include "varbench/integrands/search/terms.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace varbench::formula {

Terms::Terms(Graph& graph, NodeId f) : graph_(graph) {
  static const std::set<std::string_view> sharp{"exp", "<", "<=", "/", "^", "log", "tan"};
  const std::vector<int> uses = graph.count_uses({&f, 1});
  for (NodeId id = 0; id <= f; ++id) {
    const Node node = graph[id];
    const bool is_scaling = node.operation == &op::divide && graph.constant_value(node.operands[1]);
    const bool is_sharp = node.operation != nullptr && !is_scaling && sharp.contains(node.operation->name);
    int squarings = is_sharp ? squarings_of_a_peak : 0;
    for (const NodeId operand : node.arguments()) squarings = std::max(squarings, squarings_[operand]);
    squarings_.push_back(squarings + (node.arguments().size() > 1 && node.operands[0] == node.operands[1]));
    terms_.push_back(uses[id] > 0 ? expanded(id) : Logarithms());
  }
}

Terms::Logarithms Terms::expanded(NodeId id) {
  const Operation* operation = graph_[id].operation;
  const auto [a, b, c, unused] = graph_[id].operands;
  const auto each_of = [&](NodeId operand, auto change) {
    Logarithms changed = terms_[operand];
    for (NodeId& term : changed) term = change(term);
    return changed;
  };
  if (graph_.extended_value(id).value_or(Extended{1}).mantissa == 0) return {};
  if (operation == &op::negate) return terms_[a];
  if (operation == find_function("exp")) return {a};
  if (operation == &op::multiply) return product(a, b);
  if (operation == &op::divide)
    return each_of(a, [&, b = b](NodeId term) { return graph_.apply(op::subtract, {term, single(b)}); });
  if (!may_peak(id)) return {log_size(id)};
  if (operation == &op::add || operation == &op::subtract) return sum(terms_[a], a, terms_[b], b);
  if (operation == &op::multiply_add)
    return sum(product(a, b), graph_.apply(op::multiply, {a, b}), terms_[c], c);
  if (operation == &op::power) return {graph_.apply(op::multiply, {b, single(a)})};
  const NodeId none = graph_.constant(-HUGE_VAL);
  const auto if_so = [&, a = a](NodeId term) { return graph_.apply(op::choose, {a, term, none}); };
  const auto if_not = [&, a = a](NodeId term) { return graph_.apply(op::choose, {a, none, term}); };
  // An exact 0, which unlike the logarithm of a 0 is never taken for an underflow.
  if (operation->name.starts_with("<")) return {graph_.apply(op::choose, {id, graph_.constant(0), none})};
  if (operation == &op::choose) return sum(each_of(b, if_so), b, each_of(c, if_not), c);
  // max(a, 0) is better left whole, as it may be far narrower than a.
  if (operation == find_function("max") && !terms_[a].empty() && !terms_[b].empty())
    return sum(terms_[a], a, terms_[b], b);
  return {log_size(id)};
}

NodeId Terms::log_size(NodeId id) {
  return graph_.apply(*find_function("log"), {graph_.apply(*find_function("abs"), {id})});
}

/// `left` holds the terms of `a`, and `right` those of `b`.
Terms::Logarithms Terms::sum(Logarithms left, NodeId a, Logarithms right, NodeId b) {
  if (left.size() + right.size() > most_terms)
    left.size() > right.size() ? left = {log_size(a)} : right = {log_size(b)};
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

Terms::Logarithms Terms::product(NodeId a, NodeId b) {
  Logarithms left = terms_[a];
  Logarithms right = terms_[b];
  if (std::min(left.size(), right.size()) > 1 && std::pow(left.size() * right.size(), 2) > most_terms)
    left.size() > right.size() ? left = {log_size(a)} : right = {log_size(b)};
  Logarithms all;
  for (const NodeId one : left) {
    for (const NodeId other : right) all.push_back(graph_.apply(op::add, {one, other}));
  }
  return all;
}

}  // namespace varbench::formula
