#pragma once

#include <functional>
#include <span>
#include <vector>

#include "varbench/core/key.hpp"
#include "varbench/integrands/domain.hpp"

// A descent draws one coordinate after another. It halves the axis again and again, and prefers the half on
// which a function has the larger bound. So it finds a peak or a ridge of any width in a few dozen steps,
// and as the chance of each step is known, it is a technique for importance sampling.

namespace varbench {

/// The logarithm of an upper bound on a function over a box.
using LogBound = std::function<double(std::span<const Bounds> box)>;

/// A descent takes at most this many steps towards a pole or towards infinity. That is 1e-12 of a side, below
/// which a formula's rounding may pass for a singularity, or a distance of 1e36.
inline constexpr int deepest_step = 40;

struct Landing {
  std::vector<double> x;
  double log_pdf = 0;
  /// The most steps that one axis took towards a pole or towards infinity.
  int depth = 0;
};

/// `u` has a uniform for each axis. Each coordinate rises with its own, so evenly spread uniforms pay off.
Landing descend(const LogBound& bound, std::span<const Bounds> domain, std::span<const double> u, Key key);

/// An upper bound on the function's integral, by branch and bound. It is often infinite.
double upper_sum(const LogBound& bound, std::span<const Bounds> domain);

}  // namespace varbench
