#include <cmath>
#include <limits>
#include <vector>

#include <gtest/gtest.h>

#include "varbench/core/key.hpp"
#include "varbench/integrands/formula/formula_testing.hpp"

namespace varbench::formula {
namespace {

/// A graph in which operands are inputs, constants, the last result and far earlier ones, in every order.
/// Beside each node stand its values, from the operations on single doubles.
class TangledGraph {
 public:
  TangledGraph(Key key, ConstColumns state, ConstColumns point) : key_(key) {
    for (int column = 0; column < 2; ++column) {
      add(graph.input({true, column}), [&](int i) { return state[column][i]; });
      add(graph.input({false, column}), [&](int i) { return point[column][i]; });
      add(graph.constant(column - 3), [&](int) { return column - 3; });
    }
  }

  void add_step() {
    const std::array operations{&op::add,     &op::subtract,  &op::multiply,     &op::less,
                                &op::unequal, &op::choose,    &op::multiply_add, find_function("max"),
                                &op::negate,  &op::less_equal};
    const std::size_t last = nodes.size() - 1;
    const auto any_node = [&] { return std::array{last, draw(6), draw(last)}[draw(3)]; };
    apply(*operations[draw(operations.size())], {any_node(), any_node(), any_node()});
    // Small whole numbers keep every step exact, however the graph joins them.
    add(graph.constant(11), [](int) { return 11; });
    apply(*find_function("mod"), {last + 1, last + 2});
    // Each step then counts towards the last one.
    apply(op::subtract, {last + 3, last});
  }

  Graph graph;
  std::vector<NodeId> nodes;
  std::vector<Column> values;

 private:
  std::size_t draw(std::size_t choices) { return key_.child(draws_++).bits() % choices; }

  void add(NodeId node, auto value_of) {
    Column column;
    for (int i = 0; i < block_size; ++i) column[i] = value_of(i);
    nodes.push_back(node);
    values.push_back(column);
  }

  void apply(const Operation& operation, std::array<std::size_t, 3> operands) {
    NodeIds ids{};
    for (int k = 0; k < operation.arity; ++k) ids[k] = nodes[operands[k]];
    const auto [a, b, c] = operands;
    add(graph.apply(operation, ids), [&, a = a, b = b, c = c](int i) {
      return operation.fold({values[a][i], values[b][i], values[c][i]});
    });
  }

  Key key_;
  std::uint64_t draws_ = 0;
};

TEST(VectorCode, GivesEachPointTheValuesOfItsStepsAtAnyCount) {
  Block inputs(4);
  for (int column = 0; column < inputs.size(); ++column) {
    for (int i = 0; i < block_size; ++i) inputs[column][i] = Key(column).child(i).bits() % 9 - 4.0;
  }
  const ConstColumns state = inputs.first(2);
  const ConstColumns point = inputs.first(4).slice(2, 2);
  for (int seed = 0; seed < 200; ++seed) {
    TangledGraph tangle(Key(seed), state, point);
    for (int step = 0; step < 1 + seed % 70; ++step) tangle.add_step();
    const std::array<std::size_t, 3> outputs{tangle.nodes.size() - 1, tangle.nodes.size() / 2, seed % 6U};
    const std::array more{tangle.nodes[outputs[1]], tangle.nodes[outputs[2]]};
    const int count = 1 + seed * 37 % block_size;
    Block results(3);
    CompiledFormula(tangle.graph, tangle.nodes[outputs[0]], more)
        .run(count, state, point, results[0], results.first(3).slice(1, 2));
    for (int k = 0; k < results.size(); ++k) {
      for (int i = 0; i < count; ++i) ASSERT_EQ(results[k][i], tangle.values[outputs[k]][i]) << seed;
    }
  }
}

TEST(VectorCode, ARareArgumentChangesNoOtherPointOfItsTile) {
  for (const auto& [text, rare] :
       {std::pair("exp(x1)", -705.0), std::pair("log(x1)", 1e-310), std::pair("sin(x1)", 1e9),
        std::pair("cos(x1)", 1e9), std::pair("normal_quantile(x1)", 1e-9), std::pair("x1^1.7", 1e-30),
        std::pair("0.3^x1", 2.0), std::pair("log(exp(x1))", 1e3)}) {
    const CompiledFormula formula = compiled(text, 1);
    for (int place = 0; place < block_size; place += 5) {
      Block x(1);
      for (int i = 0; i < block_size; ++i) x[0][i] = i == place ? rare : (i + 1.0) / (block_size + 1);
      Column values;
      formula.run(block_size, {}, x, values);
      for (int i = 0; i < block_size; i += 5) ASSERT_DOUBLE_EQ(values[i], value_at(text, {x[0][i]})) << text;
    }
  }
}

TEST(VectorCode, DivisionByAConstantKeepsExactQuotientsSignsAndUsualRounding) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Block x(1);
  for (int trial = 1; trial < 2000; ++trial) {
    const Key key(trial);
    const double size = trial < 1000 ? trial : std::exp(500 * (key.uniform() - 0.5));
    const double divisor = trial % 3 == 0 ? -size : size;
    for (int i = 0; i < block_size; ++i) x[0][i] = i % 2 == 0 ? i * divisor : key.child(i).uniform() - 0.5;
    std::ranges::copy(std::array{0.0, -0.0, infinity, -infinity}, x[0]);
    Column quotients;
    compiled(fmt::format("x1 / ({})", divisor), 1).run(block_size, {}, x, quotients);
    for (int i = 0; i < block_size; ++i) {
      ASSERT_EQ(quotients[i], x[0][i] / divisor) << x[0][i] << " / " << divisor;
      ASSERT_EQ(std::signbit(quotients[i]), std::signbit(x[0][i] / divisor));
    }
  }
}

}  // namespace
}  // namespace varbench::formula
