#include "varbench/estimators/theory/quadrature.hpp"

#include <cmath>
#include <numbers>

#include <gtest/gtest.h>

#include "varbench/core/key.hpp"

namespace varbench {
namespace {

Quadrature integrate_formula(int dimension, const std::function<double(double, double)>& f,
                             std::int64_t budget = 100'000) {
  const auto values = [&](int count, ConstColumns u, Columns out) {
    for (int i = 0; i < count; ++i) out[0][i] = f(u[0][i], u[dimension - 1][i]);
  };
  return integrate_cube(values, {.dimension = dimension, .divisions = 4, .budget = budget});
}

void expect_within_own_error(const Quadrature& result, double exact, double largest_error) {
  EXPECT_NEAR(result.integrals[0].value, exact, result.integrals[0].error);
  EXPECT_LT(result.integrals[0].error, largest_error);
}

TEST(Quadrature, TakesSeveralIntegralsAtOnce) {
  const auto values = [](int count, ConstColumns u, Columns out) {
    for (int i = 0; i < count; ++i) {
      out[0][i] = std::exp(u[0][i] + 2 * u[1][i]);
      out[1][i] = 1e-30 * std::sqrt(u[1][i]);
    }
  };
  const Quadrature result = integrate_cube(values, {.dimension = 2, .integrals = 2, .divisions = 2});
  EXPECT_TRUE(result.converged);
  EXPECT_NEAR(result.integrals[0].value, std::expm1(1) * std::expm1(2) / 2, 1e-13);
  EXPECT_NEAR(result.integrals[1].value, 2e-30 / 3, 1e-40);
  EXPECT_NEAR(result.by_division[0], std::expm1(0.5) * std::expm1(2) / 2, 1e-13);
}

TEST(Quadrature, BoundsItsErrorWhereverAJumpOrKinkLies) {
  for (int trial = 0; trial < 200; ++trial) {
    // The first few lie between a cell's end and its outermost Kronrod node.
    const double at = trial < 4 ? 0.25 * (trial + 1) - 1e-5 : Key(trial).uniform();
    SCOPED_TRACE(at);
    expect_within_own_error(integrate_formula(1, [=](double x, double) { return x > at; }), 1 - at, 1e-10);
    expect_within_own_error(integrate_formula(1, [=](double x, double) { return std::abs(x - at); }),
                            0.5 - at + at * at, 1e-10);
  }
}

TEST(Quadrature, SeesAStaircase) {
  for (int steps = 2; steps < 40; ++steps) {
    const auto stairs = [=](double x, double) { return std::floor(steps * x); };
    expect_within_own_error(integrate_formula(1, stairs), (steps - 1) / 2.0, 1e-8);
  }
}

TEST(Quadrature, FollowsIntegrableSingularities) {
  expect_within_own_error(integrate_formula(1, [](double x, double) { return std::pow(x, -0.75); }), 4, 1e-9);
  expect_within_own_error(integrate_formula(1, [](double x, double) { return 1 / std::sqrt(1 - x); }), 2,
                          1e-6);
  expect_within_own_error(integrate_formula(2, [](double x, double y) { return 1 / std::hypot(x, y); }),
                          2 * std::asinh(1), 1e-9);
}

TEST(Quadrature, AdmitsThatACurvedJumpIsUnfinished) {
  const Quadrature disk = integrate_formula(2, [](double x, double y) { return x * x + y * y < 1; });
  EXPECT_FALSE(disk.converged);
  expect_within_own_error(disk, std::numbers::pi / 4, 5e-3);
}

TEST(Quadrature, NeverTrustsADivergentIntegral) {
  for (const double pole : {0.0, 0.3, 1.0}) {
    for (const double power : {-1.0, -1.5}) {
      const Quadrature result =
          integrate_formula(1, [=](double x, double) { return std::pow(std::abs(x - pole), power); });
      EXPECT_FALSE(result.converged);
      EXPECT_GT(result.integrals[0].error, 0.005 * result.integrals[0].value) << pole << " " << power;
    }
  }
  EXPECT_TRUE(std::isinf(
      integrate_formula(1, [](double x, double) { return std::log(x - 0.5); }).integrals[0].error));
}

}  // namespace
}  // namespace varbench
