#pragma once

#include "varbench/integrands/formula/graph.hpp"
#include "varbench/integrands/search/density.hpp"

namespace varbench {

/// Where a formula's mass lies, though sampling would miss it. The reference, the allowance for missed mass
/// and a tabulated pdf all read it.
struct Search {
  /// The whole integrand as a single stage, to which all else here refers.
  Stage whole;
  /// An importance sample of f that reaches all that was found. Empty if the formula is too large to search.
  PointCloud points = {};
  /// A density that is fitted to those points, with a component or more for each term that has mass.
  std::vector<Component> fits = {};
  /// Mass that could not be measured. Each point has a bound on its size, which may be infinite, and an f of
  /// its sign, which is infinite if the mass was not seen at all.
  PointCloud unknown = {};
  /// The mass of a typical descent among the points. It is infinite if they reach no further than `fits` do.
  double typical_mass = 0;
  /// Whether the descents of some term did not measure the whole of it.
  bool descents_failed = false;
  /// The least mass of a term that is too narrow for even points. It is 0 if f has a jump or a narrow hole.
  double least_narrow_mass = HUGE_VAL;
};

/// The inputs of `f` are the stage's coordinates. The result depends on these arguments alone.
Search search_formula(formula::Graph graph, formula::NodeId f, const Stage& whole);

}  // namespace varbench
