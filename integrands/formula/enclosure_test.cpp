#include "varbench/integrands/formula/enclosure.hpp"

#include <cmath>

#include "varbench/core/error_testing.hpp"
#include "varbench/core/key.hpp"
#include "varbench/integrands/formula/formula_testing.hpp"

namespace varbench::formula {
namespace {

TEST(FormulaBounds, HoldEveryValueAndShrinkWithTheBox) {
  std::vector<std::string> texts{"x1^x2",          "floor(x1)^ceil(x2)", "-x1 / x2",
                                 "x1 * x2 + x1",   "sin(x1)^2 - x2",     "1 - 3 * (x1 - 1)^2",
                                 "x1 < x2",        "x1 >= x2",           "floor(x1) == floor(x2)",
                                 "floor(x1) != 0", "if(x1 > 0, x2, 3)"};
  for (const Operation& function : functions()) {
    texts.push_back(fmt::format("{}({})", function.name, function.arity == 1 ? "x1" : "x1, x2"));
  }
  for (const std::string& text : texts) {
    Graph graph;
    const NodeId root = parse(text, scope_of_inputs(2, graph), graph);
    Enclosure enclosure(graph, root);
    const CompiledFormula formula(graph, root);
    int tight = 0;
    for (int trial = 0; trial < 100; ++trial) {
      const Key key = Key(trial);
      const double width = trial % 2 == 0 ? 6 * key.uniform() : 1e-6;
      std::array<Bounds, 2> box;
      Block x(2);
      for (int axis = 0; axis < 2; ++axis) {
        const double middle = 6 * key.child(axis).uniform() - 3;
        box[axis] = {middle - width, middle + width};
        for (int i = 0; i < block_size; ++i)
          x[axis][i] = middle + width * (2 * key.child(axis).child(i).uniform() - 1);
      }
      const auto [low, high] = enclosure.over(box);
      Column values;
      formula.run(block_size, {}, x, values);
      for (int i = 0; i < block_size; ++i) {
        const double slack = 1e-12 * (1 + std::abs(values[i]));
        ASSERT_FALSE(values[i] < low - slack || values[i] > high + slack)
            << text << " at " << x[0][i] << ", " << x[1][i];
      }
      tight += high - low < 1e-3 ? 1 : 0;
    }
    EXPECT_GT(tight, 3) << text;
  }
}

}  // namespace
}  // namespace varbench::formula
