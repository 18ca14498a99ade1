#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "varbench/integrands/integrand.hpp"

namespace varbench {

/// A logarithm at or below this stands for a density of 0. Formulas are slow to give an infinity.
inline constexpr double log_of_zero = -1e300;

/// A probability distribution on a box, as a domain's measure or as a technique. Its density is by volume,
/// and is kept as a logarithm, since in some hundreds of dimensions no double holds it.
struct Distribution {
  /// Maps uniforms to points. A point at infinity is no sample.
  using Draw = std::function<void(int count, ConstColumns u, Columns x)>;
  using LogPdf = std::function<void(int count, ConstColumns x, double* log_pdf)>;

  std::string name;
  std::vector<Bounds> support;
  int uniforms = 0;
  Draw draw;
  LogPdf log_pdf;
  /// Named maps that all draw this distribution, and differ in how much of it rests on the first uniforms.
  /// If there are any, the first is `draw`.
  std::vector<std::pair<std::string, Draw>> constructions = {};
};

/// The stage whose integral is the mean of `function` under the measure. Its base technique draws from that.
Stage stage_under(Distribution measure, SharedFunction function);

/// A technique of the domain. Under a measure, its pdf is the ratio of the two densities.
Technique technique_from(std::string name, Distribution distribution, const Domain& domain);

/// Replaces densities by their logarithms.
void take_logarithms(int count, double* values);

/// Moves the points that lie outside the box into it, so that a user's code need not bear them. `inside`
/// becomes 0 for those, NaN for a NaN point, which is a mistake that must fail the cell, and else 1.
void move_into_box(int count, std::span<const Bounds> box, Columns x, double* inside);

}  // namespace varbench
