#include "varbench/integrands/search/search.hpp"

#include <cmath>
#include <numbers>

#include "varbench/core/error_testing.hpp"
#include "varbench/integrands/formula/enclosure.hpp"
#include "varbench/integrands/formula/formula_testing.hpp"
#include "varbench/integrands/search/descent.hpp"
#include "varbench/integrands/search/terms.hpp"

namespace varbench::formula {
namespace {

using std::numbers::pi;

TEST(Terms, HaveSizesThatAddUpToAPositiveFormula) {
  const std::vector<std::pair<std::string, std::size_t>> cases{{"1 + x1 * x2", 1},
                                                               {"3 * (1 + exp(-x1)) * (x2 + 1 / x1)", 4},
                                                               {"(x1^0.5 + exp(x2)) / (1 + exp(x1))", 2},
                                                               {"if(x1 < x2, 2 + exp(x1), 5)", 3},
                                                               {"prod(i, 1, 9, i + exp(i * x1))", 8}};
  for (const auto& [text, count] : cases) {
    Graph graph;
    const NodeId f = parse(text, scope_of_inputs(2, graph), graph);
    const std::vector<NodeId> logs = Terms(graph, f).logs_of(f);
    EXPECT_EQ(logs.size(), count) << text;
    double sum = 0;
    for (const NodeId log : logs)
      sum += std::exp(Enclosure(graph, log).over({{{0.3, 0.3}, {0.7, 0.7}}}).high);
    EXPECT_NEAR(sum / value_at(text, {0.3, 0.7}), 1, 1e-12) << text;
  }
}

/// The mean of f / pdf over descents by the bounds of log f.
double integral_by_descents(const std::string& log_f, const std::vector<Bounds>& domain) {
  Graph graph;
  Enclosure enclosure(graph, parse(log_f, scope_of_inputs(2, graph), graph));
  const LogBound bound = [&](std::span<const Bounds> box) { return enclosure.over(box).high; };
  double integral = 0;
  for (const WeightedPoint& point : descend(bound, Domain::box(domain), 4096, 1, Key())) {
    const std::array at{Bounds{point.x[0], point.x[0]}, Bounds{point.x[1], point.x[1]}};
    if (point.volume > 0) integral += std::exp(bound(at)) * point.volume;
  }
  return integral;
}

TEST(Descents, ReachAFarNeedleAndACurvedRidgeWithThePdfThatTheyState) {
  EXPECT_NEAR(integral_by_descents("-((x1 + 3000) / 1e-3)^2 - ((x2 - 0.3) / 1e-6)^2",
                                   {{-HUGE_VAL, HUGE_VAL}, {0, 1}}) /
                  1e-9,
              pi, 0.3);
  EXPECT_NEAR(integral_by_descents("-((x2 - 0.5 - sin(9 * x1) / 4) / 1e-9)^2", {{0, 1}, {0, 1}}) / 1e-9,
              std::sqrt(pi), 0.1);
}

TEST(Descents, AnUpperSumIsAboveTheIntegralAndNearIt) {
  const LogBound disk = [](std::span<const Bounds> box) {
    return std::hypot(box[0].low, box[1].low) < 1 ? 0 : -HUGE_VAL;
  };
  const double sum = upper_sum(disk, Domain::cube(2).bounds);
  EXPECT_GT(sum, pi / 4);
  EXPECT_LT(sum, pi / 4 + 0.03);
}

TEST(FittedDensities, RiseAndHaveThePdfThatIsOneOverTheirSlope) {
  for (const Bounds side : {Bounds{0, 9}, Bounds{0, HUGE_VAL}, Bounds{-HUGE_VAL, HUGE_VAL}}) {
    for (const Knots& knots : {Knots{{0.1, 0.11, 0.5, 7}}, Knots(1)}) {
      const Technique density = density_of({{knots}}, Domain::box({side}));
      for (int k = 0; k < 64; ++k) {
        Block u(1);
        Block x(1);
        Column pdf;
        for (const int i : {0, 1, 2}) u[0][i] = (k + 0.5) / 64 + (i - 1) * 1e-7;
        density.warp->sample(3, {}, std::as_const(u), x, pdf);
        EXPECT_NEAR(pdf[1] * (x[0][2] - x[0][0]) / 2e-7, 1, 1e-6);
      }
    }
  }
}

TEST(FittedDensities, DrawEachComponentByItsWeightWithThePdfOfAll) {
  const Domain square = Domain::cube(2);
  const Technique density = density_of({{{{0.1, 0.2}, {}}, 3}, {{{0.8, 0.9}, {0.4, 0.6}}, 1}}, square);
  double volume = 0;
  int left = 0;
  for (const WeightedPoint& point : draw_points(density, square, 1 << 16, Key())) {
    volume += point.volume;
    left += point.x[0] < 0.2 ? 1 : 0;
  }
  EXPECT_NEAR(volume, 1, 0.01);
  // Three pieces of the first component's four, and less than one of the second's.
  EXPECT_THAT(left / 65536.0, testing::AllOf(testing::Gt(0.56), testing::Lt(0.58)));
}

TEST(Search, GivesEachTermPointsThatWeighIt) {
  const Integrand integrand =
      formula_from(R"j("dimension": 5, "f": "2 + 1e30 * exp(-1e12 * sum(i, (x[i] - i / 7)^2))")j");
  const Search& search = *integrand.search();
  EXPECT_THAT(search.fits,
              testing::UnorderedElementsAre(
                  testing::Field(&Component::weight, testing::DoubleNear(2, 0.1)),
                  testing::Field(&Component::weight, testing::DoubleNear(std::pow(pi, 2.5), 1))));
  EXPECT_NEAR(total_size(search.points), 2 + std::pow(pi, 2.5), 1);
  EXPECT_TRUE(search.unknown.empty());
}

TEST(Search, WeighsTheWholeOfEachModeInsideAFunction) {
  for (const int dimension : {4, 6, 8}) {
    // A product of Lorentzians and a box, each with the integral 1.
    const Integrand integrand = formula_from(fmt::format(R"j("dimension": {},
        "f": "abs(prod(i, 1e7 / pi / (1 + 1e14 * (x[i] - 0.7)^2)) + prod(i, 1e4 * (0.2 < x[i] < 0.2001)))")j",
                                                         dimension));
    EXPECT_NEAR(total_size(integrand.search()->points), 2, 0.2) << dimension;
  }
}

TEST(Search, TellsWhatAQuadratureCouldMiss) {
  const auto least_narrow_mass = [](const std::string& f) {
    return formula_from(fmt::format(R"j("dimension": 2, "f": "{}")j", f)).search()->least_narrow_mass;
  };
  EXPECT_EQ(least_narrow_mass("1 + 1e-6 * exp(x + y) + sin(x) / x"), HUGE_VAL);
  EXPECT_EQ(least_narrow_mass("tanh(((x - 0.3) / 1e-9)^2)"), 0);
  EXPECT_EQ(least_narrow_mass("x + log(2 + 0.01 * exp(-((y - 0.3) / 1e-6)^2))"), 0);
  EXPECT_EQ(least_narrow_mass("y + log(2 + 0.01 * exp(-((x - 0.3) / 1e-6)^2))"), 0);
  EXPECT_NEAR(least_narrow_mass("y + exp(-((x - 0.3)^2 + (y - 0.6)^2) / 1e-4)"), pi * 1e-4, 3e-5);
}

TEST(Search, BoundsTheMassBeyondItsLastStepOnlyWhereThatFalls) {
  const auto unknown_mass = [](const std::string& f) {
    const Integrand integrand = formula_from(fmt::format(R"j("dimension": 1, "f": "{}")j", f));
    return integrand.search()->unknown.at(0).mass;
  };
  // The integral of x^-0.9 from 0 to 2^-40 is 10 / 16.
  EXPECT_THAT(unknown_mass("5 + x^-0.9"), testing::AllOf(testing::Gt(0.625), testing::Lt(2)));
  EXPECT_EQ(unknown_mass("5 - 1e-9 / x"), HUGE_VAL);
}

}  // namespace
}  // namespace varbench::formula
