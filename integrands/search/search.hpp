#pragma once

#include <vector>

#include "varbench/integrands/formula/graph.hpp"
#include "varbench/integrands/integrand.hpp"
#include "varbench/integrands/search/weighted_points.hpp"

// Finds where a formula's mass lies, though sampling would miss it. The reference, the allowance for missed
// mass and a tabulated pdf all read the result.

namespace varbench {

/// A term's part of f is f times |term| over the sum of all |terms|, so the parts add up to f.
struct SearchedTerm {
  /// Its function is the part, and its base technique is fitted to that.
  Stage stage;
  /// Evenly spaced quantiles of that technique, for each axis that the term reads.
  std::vector<std::vector<double>> knots;
  /// An estimate of the part's integral: by descents alone, or by that technique and the descents beyond it.
  PointCloud points;
  bool is_by_descents = true;
};

/// Mass that the search could not measure, and a point near which it may lie.
struct UnknownMass {
  /// The most that its size can be, which may be infinite.
  double mass = 0;
  std::vector<double> x;
  /// f at the point, whose sign the mass has; infinite if the search has not seen the mass at all.
  double f = 0;
};

struct Search {
  /// The whole integrand as a single stage, to which all else here refers.
  Stage whole;
  std::vector<SearchedTerm> terms = {};
  std::vector<UnknownMass> unknown = {};
  /// In one or two dimensions, points on the peaks, jumps and holes of f, in an order that mixes them.
  std::vector<std::vector<double>> landmarks = {};
  /// For each stage of the integrand, the axes of `whole` that it draws.
  std::vector<std::vector<int>> stage_axes = {};
};

/// The inputs of `f` are the stage's coordinates. The result depends on these arguments alone. It has no
/// terms if the formula is too large to search.
Search search_formula(formula::Graph graph, formula::NodeId f, Stage whole);

}  // namespace varbench
