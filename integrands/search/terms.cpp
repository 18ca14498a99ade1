#include "varbench/integrands/search/terms.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace varbench::formula {
namespace {

/// Beyond this many terms of a sum, or its root in a product of sums, the longer operand stays one term.
constexpr std::size_t most_terms = 64;
/// A term times an inner mode should outweigh the term itself at that mode, and the highest mode the others,
/// yet keep the term's shape. So the product is raised by e^10, and a mode above 1 counts only by its fourth
/// root.
constexpr double log_of_boost = 10;
constexpr double power_of_mode = 0.25;

using Logarithms = std::vector<NodeId>;

class Expansion {
 public:
  Expansion(Graph& graph, NodeId f) : graph_(graph) {
    const std::vector<int> uses = graph.count_uses({&f, 1});
    for (NodeId id = 0; id <= f; ++id) {
      may_peak_.push_back(may_peak(id));
      terms_.push_back(uses[id] > 0 ? expanded(id) : Logarithms());
    }
  }

  Terms result() {
    Terms found{terms_.back()};
    for (const NodeId term : terms_.back()) {
      for (const NodeId mode : modes_inside(term)) {
        if (found.at_inner_modes.size() < most_terms && has_loose_bounds(mode))
          found.at_inner_modes.push_back(times_mode(term, mode));
      }
    }
    return found;
  }

 private:
  NodeId times_mode(NodeId term, NodeId mode) {
    const NodeId root = graph_.apply(op::multiply, {mode, graph_.constant(power_of_mode)});
    const NodeId product = graph_.apply(op::add, {term, graph_.apply(*find_function("min"), {mode, root})});
    return graph_.apply(op::add, {product, graph_.constant(log_of_boost)});
  }

  /// The terms of each argument of a function, and of each divisor, that a term's logarithm still holds
  /// whole.
  std::set<NodeId> modes_inside(NodeId log) const {
    static const std::set<std::string_view> open{"negate", "+", "-", "*", "multiply_add"};
    std::set<NodeId> modes;
    const auto add = [&](NodeId id) {
      if (id < std::ssize(terms_) && may_peak_[id]) modes.insert(terms_[id].begin(), terms_[id].end());
    };
    add(log);
    const std::vector<int> uses = graph_.count_uses({&log, 1});
    for (NodeId id = 0; id <= log; ++id) {
      const Node& node = graph_[id];
      if (uses[id] == 0 || node.operation == nullptr) continue;
      if (id >= std::ssize(terms_) || !open.contains(node.operation->name))
        std::ranges::for_each(node.arguments().subspan(node.operation == &op::divide ? 1 : 0), add);
    }
    return modes;
  }

  /// Interval bounds are exact unless a value is used twice, other than in a square.
  bool has_loose_bounds(NodeId value) const {
    std::vector<int> uses = graph_.count_uses({&value, 1});
    for (NodeId id = value; id >= 0; --id) {
      if (uses[id] == 0) continue;
      if (uses[id] > 1 && !graph_.extended_value(id)) return true;
      const Node& node = graph_[id];
      if (node.arguments().size() > 1 && node.operands[0] == node.operands[1]) --uses[node.operands[0]];
    }
    return false;
  }

  /// A sum that has none of these operations in it, such as a polynomial, is not worth taking apart.
  bool may_peak(NodeId id) const {
    static const std::set<std::string_view> sharp{"exp", "<", "<=", "/", "^", "log", "tan"};
    const Node& node = graph_[id];
    const bool is_scaling = node.operation == &op::divide && graph_.constant_value(node.operands[1]);
    return (node.operation != nullptr && !is_scaling && sharp.contains(node.operation->name)) ||
           std::ranges::any_of(node.arguments(), [&](NodeId operand) { return may_peak_[operand]; });
  }

  Logarithms expanded(NodeId id) {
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
    if (!may_peak_[id]) return {log_size(id)};
    if (operation == &op::add || operation == &op::subtract) return sum(terms_[a], a, terms_[b], b);
    if (operation == &op::multiply_add)
      return sum(product(a, b), graph_.apply(op::multiply, {a, b}), terms_[c], c);
    if (operation == &op::power) return {graph_.apply(op::multiply, {b, single(a)})};
    const NodeId none = graph_.constant(-HUGE_VAL);
    const auto if_so = [&, a = a](NodeId term) { return graph_.apply(op::choose, {a, term, none}); };
    const auto if_not = [&, a = a](NodeId term) { return graph_.apply(op::choose, {a, none, term}); };
    if (operation == &op::choose) return sum(each_of(b, if_so), b, each_of(c, if_not), c);
    // max(a, 0) is better left whole, as it may be far narrower than a.
    if (operation == find_function("max") && !terms_[a].empty() && !terms_[b].empty())
      return sum(terms_[a], a, terms_[b], b);
    return {log_size(id)};
  }

  NodeId log_size(NodeId id) {
    return graph_.apply(*find_function("log"), {graph_.apply(*find_function("abs"), {id})});
  }

  NodeId single(NodeId id) { return terms_[id].size() == 1 ? terms_[id].front() : log_size(id); }

  /// `left` holds the terms of `a`, and `right` those of `b`.
  Logarithms sum(Logarithms left, NodeId a, Logarithms right, NodeId b) {
    if (left.size() + right.size() > most_terms)
      left.size() > right.size() ? left = {log_size(a)} : right = {log_size(b)};
    left.insert(left.end(), right.begin(), right.end());
    return left;
  }

  Logarithms product(NodeId a, NodeId b) {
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

  Graph& graph_;
  std::vector<bool> may_peak_;
  /// The terms of each node so far. The constant 0 has none.
  std::vector<Logarithms> terms_;
};

}  // namespace

Terms log_terms(Graph& graph, NodeId f) { return Expansion(graph, f).result(); }

}  // namespace varbench::formula
