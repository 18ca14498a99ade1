#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "varbench/core/key.hpp"
#include "varbench/integrands/integrand.hpp"

// Tests a technique's samples against its pdf without integrating the pdf, as quadrature is what raises false
// alarms at peaks, poles and jumps. The samples are pooled with as many from a proposal of known density q.
// If the pdf p is right, a point at x is the technique's with chance p / (p + q), and a chi-square test
// compares that with the counts in each bin. Every term is bounded, so a pdf that q cannot follow only
// weakens the test.

namespace varbench {

struct TechniqueCheckSettings {
  /// The relative error in points and pdfs that counts as rounding. Code in `float` wants 1e-6.
  double tolerance = 1e-9;
  /// How many samples to draw: by default 131,072, and fewer beyond 64 dimensions.
  std::optional<int> samples = {};
  /// The most evaluations of f, which serve only to find what the technique does not cover.
  double evaluations = HUGE_VAL;
};

/// The bin whose count is furthest from what the pdf says.
struct WorstBin {
  /// The bin's extent as text, such as "0.25 <= x1 < 0.5".
  std::string place;
  /// Samples found there over samples expected.
  double ratio = 1;
  double standard_errors = 0;
};

/// A point at which something is wrong.
struct Witness {
  std::vector<double> x;
  /// What `pdf` gives there.
  double pdf = 0;
  /// What `sample` gave with it; 0 if the point is none of the technique's.
  double sampled_pdf = 0;
};

struct TechniqueEvidence {
  int samples = 0;
  /// The least p-value of the chi-square tests on each axis and each pair of neighbouring axes, corrected
  /// for their number. This and `integral_p_value` are upper bounds.
  double p_value = 1;
  /// The same for the shape alone: the pdf may be off by any one factor.
  double shape_p_value = 1;
  WorstBin worst_bin;

  /// The share of the uniforms that gave a sample.
  double success_rate = 0;
  /// Measured with the help of the samples, so it is right only if they have the pdf's shape.
  double pdf_integral = 0;
  /// The standard error of `pdf_integral - success_rate`; large or infinite where the tests are weak.
  double integral_error = 0;
  /// The p-value of the hypothesis that the pdf integrates to the chance of giving a sample.
  double integral_p_value = 1;
  /// The pdf's integral as the proposal's points alone show it, and its standard error. It holds whatever
  /// the samples do, but lacks any peak of the pdf that the proposal misses.
  double direct_integral = 0;
  double direct_error = 0;
  /// Whether every coordinate of every sample is a number that a `float` can hold.
  bool draws_floats = true;
  /// The share of the samples that a narrow lobe in `float` may have rounded into or out of any one bin.
  double share_rounded = 0;

  /// A sample that is not in the domain, though its pdf is not 0.
  std::optional<Witness> stray;
  /// A pdf that is negative or NaN.
  std::optional<Witness> invalid_pdf;
  /// `sample` and `pdf` disagree by more than rounding explains.
  std::optional<Witness> mismatch;
  /// The pdf is 0 where f is not; empty unless `uncovered_share` exceeds the tolerance.
  std::optional<Witness> uncovered;
  /// The estimated share of the integral of |f| that lies where the pdf is 0.
  double uncovered_share = 0;
  bool claims_to_cover = true;

  /// A sentence on the plainest fault, if there is one. `level` is the chance of a false alarm.
  std::optional<std::string> fault(double level = 1e-6) const;
};

/// `state` has a value for each column of the state that the stage reads. The stage's base technique is taken
/// to reach all of f.
TechniqueEvidence check_technique(const Stage& stage, const Technique& technique,
                                  std::span<const double> state, Key key,
                                  const TechniqueCheckSettings& settings = {});

/// A random state in which a path reaches the stage with a factor that is not 0; empty if thousands of paths
/// did not.
std::optional<std::vector<double>> reachable_state(const Integrand& integrand, std::size_t stage, Key key);

}  // namespace varbench
