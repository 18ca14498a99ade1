#include "varbench/suites/references/reference_value.hpp"

#include <cmath>
#include <map>
#include <numbers>

#include "varbench/core/error_testing.hpp"
#include "varbench/integrands/formula/formula_testing.hpp"

namespace varbench {
namespace {

using std::numbers::pi;

struct ReferenceCase {
  std::string members;
  double exact;
  /// The largest `exact_error` that is good enough, relative.
  double precision;
};

TEST(ReferenceValues, HoldTheTruthWithinTheirError) {
  const double root_pi = std::sqrt(pi);
  const std::vector<ReferenceCase> cases{
      {R"j("domain": [0, 1], "f": "exp(-x1) / (1 + x1^2)")j", 0.52479714326027, 1e-12},
      {R"j("domain": [0, 1], "f": "x1 < 1 / pi")j", 1 / pi, 1e-4},
      {R"j("domain": [0, 1], "f": "x1^-0.75")j", 4, 1e-9},
      {R"j("domain": [0, 1], "f": "(1 - x1)^-0.75")j", 4, 0.02},
      {R"j("domain": [0, 1], "f": "x1^-0.9")j", 10, 1e-9},
      {R"j("domain": [0, 1], "f": "1 / sqrt(1 - x1^2)")j", pi / 2, 1e-3},
      {R"j("domain": [0, 1], "f": "1 + 1e-4 * (1 - x1)^-0.9")j", 1.001, 0.01},
      // Rounding makes f 0 next to 0. The integral is Si(1) + cos(1) - 1.
      {R"j("domain": [0, 1], "f": "(1 - cos(x1)) / x1^2")j", 0.946083070367183 + std::cos(1.0) - 1, 1e-4},
      {R"j("dimension": 2, "f": "1 + 1e5 * (abs(x1 - 0.9 * x2 - 0.05) < 1e-10)")j", 1.00002, 1e-4},
      {R"j("dimension": 2, "f": "exp(-((x1 - 0.3)^2 + (x2 - 0.6)^2) / 1e-4)")j", pi * 1e-4, 1e-10},
      // Next to 0, rounding leaves 1 / x, whose integral is infinite.
      {R"j("domain": [0, 1], "f": "(x1 - log(1 + x1)) / x1^2")j", 2 * std::numbers::ln2 - 1, 1e-3},
      {R"j("domain": [0, "inf"], "f": "exp(-x) + exp(999999 * log(x) - x - lgamma(1e6))")j", 2, 1e-4},
      {R"j("domain": [0, "inf"], "f": "exp(-x) + x^99999 * exp(-x) / gamma(1e5)")j", 2, 1e-3},
      {R"j("domain": [0, 1], "f": "1 + 1e6 * exp(-1e12 * (x1 - 0.3217)^2)")j", 1 + root_pi, 1e-4},
      {R"j("domain": [0, 1], "f": "1 + 1e9 * (abs(x1 - 0.3217) < 1e-9)", "techniques": [{"name": "t",
           "pdf": "(abs(x1 - 0.3217) < 2e-9) / 4e-9", "sample": "0.3217 + (2 * u1 - 1) * 2e-9"}])j",
       3, 1e-4},
      {R"j("dimension": 2, "f": "1 + 1e10 * (abs(x1 - 0.9 * x2) < 1e-10)")j", 3, 0.03},
      {R"j("dimension": 3, "f": "if(sum(i, (x[i] - 0.3)^2) < 1e-10, 3e15, 1)")j", 1 + 4 * pi, 0.01},
      {R"j("dimension": 3, "f": "abs(x1 - 0.3217) > 1e-9")j", 1 - 2e-9, 1e-5},
      {R"j("dimension": 4, "f": "1 + 1e12 * exp(-1e6 * sum(i, x[i]^2 - 0.5 * x[i] + 0.0625))")j", 1 + pi * pi,
       0.01},
      {R"j("dimension": 2, "f": "x1^2 + x2^2 < 1")j", pi / 4, 1e-4},
      {R"j("dimension": 2, "f": "1 + 1e3 * (hypot(x1 - 0.3217, x2 - 0.7139) < 2e-4)")j", 1 + 4e-5 * pi, 0.01},
      {R"j("dimension": 2, "domain": ["-inf", "inf"], "f": "cos(hypot(x1, x2)) * exp(-x1^2 - x2^2)")j",
       1.8081864292636198, 1e-11},
      {R"j("dimension": 4, "f": "x1 * x3 / (pi * (x1^2 + x3^2 + (x2 - x4)^2)^2)")j", 0.20004377607540316,
       0.2},
      {R"j("dimension": 6, "f": ["exp(x1)", "exp(sum(i, 2, d, x[i]))"])j", std::pow(std::numbers::e - 1, 6),
       1e-4},
      {R"j("dimension": 3, "f": "6e15 * (x1 + x2 + x3 < 1e-5)")j", 1, 0.01},
      {R"j("dimension": 10, "f": "1 + 1e12 * (sum(i, x[i]) > 9.8)")j", 1 + 1e12 * std::pow(0.2, 10) / 3628800,
       0.03},
      {R"j("domain": ["-inf", "inf"], "f": "exp(-x^2 / 2) + exp(-((x + 924) / 4)^2) / 20")j",
       std::sqrt(2 * pi) + root_pi / 5, 1e-4},
      {R"j("dimension": 10, "domain": ["-inf", "inf"],
           "f": "exp(-sum(i, x[i]^2)) + exp(-sum(i, (x[i] / 100)^2)) / 5e20")j",
       1.2 * std::pow(pi, 5), 0.05},
      // A diffuse and a Phong lobe over the sphere, each of which integrates to 1.
      {R"j("domain": [[0, "pi"], [0, "2 * pi"]],
           "f": "(1 + 952 * max(0, 0.6 * sin(x) * cos(y - 1) + 0.8 * cos(x))^475) * sin(x) / (4 * pi)")j",
       2, 1e-10},
      // The call of Black and Scholes, and Planck's law by frequency in SI units.
      {R"j("domain": ["-inf", "inf"], "f": "max(exp(0.03 + 0.2 * x) - 1, 0) * exp(-x^2 / 2) / sqrt(2 * pi)")j",
       (std::exp(0.05) * std::erfc(-0.35 / std::numbers::sqrt2) - std::erfc(-0.15 / std::numbers::sqrt2)) / 2,
       1e-7},
      {R"j("domain": [0, "inf"], "f": "x^3 / (exp(6.626e-34 * x / (1.38e-23 * 5800)) - 1)")j",
       std::pow(pi * 1.38e-23 * 5800 / 6.626e-34, 4) / 15, 1e-4},
      {R"j("dimension": 4, "f": "exp(-1e5 * sum(i, (x[i] - 0.4)^2))")j", pi * pi / 1e10, 0.01},
      {R"j("domain": [0, 1], "f": "x1 + 0.1 * exp(-((x1 - 0.3217) / 1e-9)^2)")j", 0.5 + 1e-10 * root_pi,
       1e-4},
      {R"j("domain": [0, 1], "f": "abs(x1 - 0.3217) > 1e-9")j", 1 - 2e-9, 1e-5},
      {R"j("dimension": 2, "f": "1 + 1e12 / pi * exp(-1e12 * ((x1 - 0.3)^2 + (abs(x2 - 0.5) - 0.2)^2))")j", 3,
       0.01},
      {R"j("dimension": 3, "domain": ["-inf", "inf"], "f": "exp(-sum(i, x[i]^2)) + exp(-sum(i, (x[i] / 1e6)^2)) / 1e18")j",
       2 * pi * root_pi, 0.01}};
  for (const auto& [members, exact, precision] : cases) {
    const Reference found = find_reference(formula_from(members)).reference.value_or(Reference{});
    EXPECT_NEAR(found.value, exact, found.error + 1e-14) << members;
    EXPECT_LT(found.error, precision * exact) << members;
  }
}

TEST(ReferenceValues, HoldAModeWithLooseBoundsInsideAnyFunction) {
  int given = 0;
  // Each function gives back 1 + mode, and the mode has the integral 1.
  for (const std::string around : {"abs(-1 - M)", "hypot(1 + M, 0)", "min(1 + M, 1e300)", "exp(log(1 + M))",
                                   "1 / (1 / (1 + M))", "sinh(asinh(1 + M))"}) {
    for (const std::string mode : {"exp(-1e8 * sum(i, x[i]^2 - 0.75 * x[i] + 0.140625)) * 1e8 / pi",
                                   "(sum(i, x[i] * (x[i] - 0.5) + 0.0625) < 1e-8) * 1e8 / pi"}) {
      const std::string f = std::string(around).replace(around.find('M'), 1, mode);
      const std::optional<Reference> found =
          find_reference(formula_from(fmt::format(R"j("dimension": 2, "f": "{}")j", f))).reference;
      if (!found) continue;
      EXPECT_NEAR(found->value, 2, found->error) << f;
      ++given;
    }
  }
  // What has no slope, as the disk and log(1 + mode) have none far off, may leave no reference.
  EXPECT_GE(given, 5);
}

TEST(ReferenceValues, HoldALowerModeBesideAHigherOneOfTheSameTerm) {
  // {0} and {1} are the logarithms of Gaussians with the integral 1, which lie far apart.
  const std::vector<std::string> ways{"abs(exp({0}) + exp({1}))", "exp(log(exp({0}) + exp({1})) - 1) * e",
                                      "exp(max({0}, {1}))", "exp(-min(-({0}), -({1})))"};
  for (int k = 0; k < 12; ++k) {
    const bool is_multiplied_out = k % 4 >= 2 && k % 8 < 4;
    const auto gaussian = [&](double centre, double width) {
      const std::string square = is_multiplied_out
                                     ? fmt::format("x[i]^2 - {} * x[i] + {}", 2 * centre, centre * centre)
                                     : fmt::format("(x[i] - {})^2", centre);
      return fmt::format("-sum(i, {0}) / {1}^2 - d * log({1} * sqrt(pi))", square, width);
    };
    const std::string f = fmt::format(fmt::runtime(ways[k % 4]), gaussian((10 + k % 7) / 64.0, 1e-3),
                                      gaussian((50 - k % 5) / 64.0, is_multiplied_out ? 1e-4 : 1e-6));
    const std::optional<Reference> found =
        find_reference(formula_from(fmt::format(R"j("dimension": {}, "f": "{}")j", 2 + k % 3, f))).reference;
    ASSERT_TRUE(found) << f;
    EXPECT_NEAR(found->value, 2, found->error) << f;
  }
}

TEST(ReferenceValues, HoldTheLighterWellOfAMultipliedOutPotential) {
  for (const int dimension : {1, 2, 3}) {
    for (const double steepness : {1e4, 1e5, 1e6}) {
      const Integrand wells = formula_from(fmt::format(
          R"j("dimension": {}, "domain": ["-inf", "inf"],
              "f": "exp(sum(i, 2 * x[i] - {} * (x[i]^4 - 2 * x[i]^2 + 1)))")j",
          dimension, steepness));
      // Laplace's method at -1 and 1, whose relative error is below 1 / steepness on each axis.
      const double exact = std::pow(std::sqrt(pi / steepness) * std::cosh(2), dimension);
      const Reference found = find_reference(wells).reference.value();
      EXPECT_NEAR(found.value, exact, found.error + exact * dimension / steepness) << dimension;
    }
  }
}

TEST(ReferenceValues, HoldEveryWayIntoARareEvent) {
  const auto tail = [](double z) { return std::erfc(z / std::numbers::sqrt2) / 2; };
  const std::vector<std::pair<std::string, double>> cases{
      {"max(x1, x2, x3, x4, x5) > 6.6845", -std::expm1(5 * std::log1p(-tail(6.6845)))},
      {"max(x1, x2, x3, x4, x5) > 6.9183", -std::expm1(5 * std::log1p(-tail(6.9183)))},
      {"abs(sum(i, x[i]) / sqrt(d) - 0.2287) > 5.1638", tail(5.3925) + tail(4.9351)},
      {"cosh(4 * sum(i, x[i]) + 0.5)", std::exp(40) * std::cosh(0.5)}};
  int given = 0;
  for (const auto& [event, exact] : cases) {
    const Integrand normal = formula_from(fmt::format(R"j("dimension": 5, "domain": ["-inf", "inf"],
        "f": "({}) * exp(-sum(i, x[i]^2) / 2) / (2 * pi)^(d / 2)")j",
                                                      event));
    if (const std::optional<Reference> found = find_reference(normal).reference) {
      EXPECT_NEAR(found->value, exact, found->error) << event;
      ++given;
    }
  }
  // A threshold on a sum has no slope, and may leave no reference.
  EXPECT_GE(given, 3);
  // Either of two heavy tails may pass the threshold alone.
  const Integrand ruin = formula_from(
      R"j("dimension": 2, "domain": [0, "inf"], "f": "(max(x, y) > 1e4) * 9 / ((1 + x) * (1 + y))^4")j");
  const Reference found = find_reference(ruin).reference.value();
  EXPECT_NEAR(found.value, 2 * std::pow(10001, -3), found.error);
}

TEST(ReferenceValues, OfCodeThatCannotBeSearchedHoldOnThinRings) {
  for (const double steepness : {5000.0, 12500.0, 1e5, 1e6}) {
    Integrand ring = formula_from(fmt::format(
        R"j("dimension": 2, "domain": [-3, 3], "f": "exp(-{} * (hypot(x, y) - 2)^2)")j", steepness));
    ring.search = nullptr;
    const Reference found = find_reference(ring, 1 << 22).reference.value();
    EXPECT_NEAR(found.value, 4 * pi * std::sqrt(pi / steepness), found.error) << steepness;
  }
}

TEST(ReferenceValues, OfCodeTakeANarrowPeakFromATechniqueWhosePdfIsRight) {
  Integrand peak = formula_from(R"j("dimension": 3, "f": "1 + 1e18 * prod(i, abs(x[i] - 0.3) < 1e-6)",
      "techniques": [{"name": "t", "pdf": "prod(i, (abs(x[i] - 0.3) < 1.1e-6) / 2.2e-6)",
                      "sample": "0.3 + (2 * u[i] - 1) * 1.1e-6"}])j");
  peak.search = nullptr;
  for (const auto& [evaluations, precision] : {std::pair{1 << 13, 0.25}, {1 << 22, 0.01}}) {
    const Reference found = find_reference(peak, evaluations).reference.value();
    EXPECT_NEAR(found.value, 9, found.error);
    EXPECT_LT(found.error, 9 * precision);
  }
  const std::array wrong_pdf{TechniqueFault{}};
  EXPECT_THAT(find_reference(peak, 1 << 20, wrong_pdf).obstacle, testing::HasSubstr("it would rest on"));
}

TEST(ReferenceValues, GainFromMoreThanTheUsualEvaluations) {
  const Integrand ball = formula_from(R"j("dimension": 3, "f": "sum(i, x[i]^2) < 1")j");
  const auto error_with = [&](double evaluations) {
    const Reference found = find_reference(ball, evaluations, {}, evaluations).reference.value();
    EXPECT_NEAR(found.value, pi / 6, found.error);
    return found.error;
  };
  const double usual = affordable_evaluations(ball);
  EXPECT_LT(error_with(16 * usual), error_with(usual) / 3);
}

TEST(ReferenceValues, IgnoreATechniqueThatIsWrong) {
  Integrand integrand = formula_from(R"j("dimension": 3, "f": "x1")j");
  const Integrand stretched = formula_from(R"j("dimension": 3, "domain": [0, 0.5], "f": "x1")j");
  integrand.stages[0].techniques = {stretched.stages[0].base};
  EXPECT_NEAR(find_reference(integrand).reference.value().value, 0.5, 1e-6);
}

TEST(ReferenceValues, AZeroIntegralIsMeasuredAgainstTheIntegralOfItsSize) {
  for (const bool has_exact : {true, false}) {
    Integrand wave = formula_from(R"j("domain": [0, "2 * pi"], "f": "sin(x1)")j");
    if (has_exact) wave.reference = Reference{0};
    const Reference found = find_reference(wave).reference.value();
    EXPECT_EQ(found.value, 0);
    EXPECT_NEAR(found.absolute_integral.value(), 4, 1e-4);
  }
}

TEST(ReferenceValues, AreLeftOutWhereNoneCanBeTrusted) {
  const std::map<std::string, std::string> cases{
      {R"j("domain": [0, 1], "f": "1 / x1")j", "may be infinite"},
      {R"j("domain": [0, 1], "f": "1 + 1e-6 / x1")j", "may be infinite"},
      {R"j("domain": [0, 1], "f": "1 + 1e-9 / abs(x1 - 0.3)")j", "may be infinite"},
      {R"j("domain": [0, 0.5], "f": "1 - 1e-6 / (x1 * log(x1))")j", "may be infinite"},
      {R"j("domain": [0, "pi / 2"], "f": "1 + 1e-6 * tan(x1)")j", "may be infinite"},
      {R"j("domain": [0, "inf"], "f": "exp(-x1) + 1e-6 / (1 + x1)")j", "may be infinite"},
      {R"j("dimension": 2, "f": "1 + 1e-6 / abs(x1 - x2)")j", "may be infinite"},
      {R"j("dimension": 3, "f": "1 + 1e-6 / ((x1 - x2)^2 + (x3 - 0.3)^2)")j", "may be infinite"},
      {R"j("dimension": 2, "domain": ["-inf", "inf"], "f": "exp(-x^2 - y^2) + 1e-6 / (1 + x^2 + y^2)")j",
       "may be infinite"},
      {R"j("domain": [0, 1], "f": "log(x1 - 0.5)")j", "is NaN at x = ("},
      {R"j("dimension": 3, "f": "x1 + x2 + x3 < 0")j", "f was 0 at every point"},
      {R"j("domain": [0, "inf"], "f": "(x1 > 1) / x1")j", "may be infinite"},
      {R"j("domain": [0, "inf"], "f": "exp(x1) / sqrt(1 + exp(2 * x1))")j", "may be infinite"},
      {R"j("domain": [0, "inf"], "f": "exp(2 * x1) / cosh(x1)")j", "is infinite at x = ("},
      {R"j("dimension": 2, "f": "1 + 1e18 * exp(-1e12 * (x + y - 0.9)^2 - 1e24 * (x - y - 0.1)^2)")j",
       "a few points dominate"},
      {R"j("dimension": 4, "domain": ["-inf", "inf"],
           "f": "exp(-sum(i, x[i]^2)) + 1e-6 / (1 + sum(i, x[i]^2))^2")j",
       "may be infinite"},
      {R"j("dimension": 6, "domain": ["-inf", "inf"],
           "f": "exp(-sum(i, x[i]^2)) + 1e-6 / (1 + sum(i, x[i]^2))^3")j",
       "may be infinite"}};
  for (const auto& entry : cases) {
    const FoundReference found = find_reference(formula_from(entry.first));
    EXPECT_FALSE(found.reference) << entry.first;
    EXPECT_THAT(found.obstacle, testing::HasSubstr(entry.second)) << entry.first;
  }
}

}  // namespace
}  // namespace varbench
