#include <cstddef>
#include <cstdint>

#include "varbench/core/error.hpp"
#include "varbench/integrands/formula/compiled_formula.hpp"
#include "varbench/integrands/formula/parser.hpp"

// Any text is either refused with an InputError, or compiles and runs.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace varbench;
  constexpr int dimension = 3;
  constexpr int count = 11;
  Block points(dimension);
  for (int axis = 0; axis < dimension; ++axis) {
    for (int i = 0; i < count; ++i) points[axis][i] = (i - 2) * 0.25 * (axis + 1);
  }
  try {
    formula::Graph graph;
    const formula::Scope scope{.dimension = dimension,
                               .x = [&](int axis) { return graph.input({false, axis}); },
                               .u = [&](int axis) { return graph.input({true, axis % dimension}); }};
    const formula::NodeId root = parse({reinterpret_cast<const char*>(data), size}, scope, graph);
    Column values;
    formula::CompiledFormula(graph, root).run(count, points, points, values);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
  }
  return 0;
}
