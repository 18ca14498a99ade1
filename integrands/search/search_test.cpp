#include "varbench/integrands/search/search.hpp"

#include <cmath>
#include <numbers>

#include "varbench/core/error_testing.hpp"
#include "varbench/integrands/formula/enclosure.hpp"
#include "varbench/integrands/formula/formula_testing.hpp"
#include "varbench/integrands/search/axis_map.hpp"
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
                                                               {"prod(i, 1, 9, i + exp(i * x1))", 2}};
  for (const auto& [text, count] : cases) {
    Graph graph;
    const NodeId f = parse(text, scope_of_inputs(2, graph), graph);
    const std::vector<NodeId> logs = log_terms(graph, f);
    EXPECT_EQ(logs.size(), count) << text;
    double sum = 0;
    for (const NodeId log : logs)
      sum += std::exp(Enclosure(graph, log).over({{{0.3, 0.3}, {0.7, 0.7}}}).high);
    EXPECT_NEAR(sum / value_at(text, {0.3, 0.7}), 1, 1e-12) << text;
  }
}

/// The mean of f / pdf over descents by the bounds of log f.
double integral_by_descents(const std::string& log_f, const std::vector<Bounds>& domain) {
  constexpr int descents = 4000;
  Graph graph;
  Enclosure enclosure(graph, parse(log_f, scope_of_inputs(2, graph), graph));
  const LogBound bound = [&](std::span<const Bounds> box) { return enclosure.over(box).high; };
  double integral = 0;
  for (int k = 0; k < descents; ++k) {
    const auto [x, log_pdf, depth] = descend(
        bound, domain, std::array{Key(k).child("u1").uniform(), Key(k).child("u2").uniform()}, Key(k));
    integral += std::exp(bound({{{x[0], x[0]}, {x[1], x[1]}}}) - log_pdf) / descents;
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

TEST(AxisMaps, RiseAndHaveThePdfThatIsOneOverTheirSlope) {
  for (const AxisMap& map : {AxisMap::between(std::array{-HUGE_VAL, -3.0, 0.5, 0.6, HUGE_VAL}),
                             AxisMap::around(std::array{0.1, 0.11, 0.5, 7.0}, {0, HUGE_VAL})}) {
    for (int k = 0; k < 64; ++k) {
      const double u = (k + 0.5) / 64;
      double drawn_pdf = 1;
      double pdf = 1;
      double unused = 1;
      EXPECT_EQ(map.piece_of(map.point_at(u, drawn_pdf), pdf), static_cast<int>(u * map.size()));
      const double slope = (map.point_at(u + 1e-7, unused) - map.point_at(u - 1e-7, unused)) / 2e-7;
      EXPECT_NEAR(drawn_pdf * slope, 1, 1e-6);
      EXPECT_NEAR(pdf * slope, 1, 1e-6);
    }
  }
}

TEST(Search, GivesEachTermPointsThatWeighIt) {
  const Integrand integrand =
      formula_from(R"j("dimension": 5, "f": "2 + 1e30 * exp(-1e12 * sum(i, (x[i] - i / 7)^2))")j");
  const Search& search = *integrand.search();
  std::vector<double> masses(search.terms.size());
  std::ranges::transform(search.terms, masses.begin(),
                         [](const SearchedTerm& term) { return size_of(term.points).total; });
  EXPECT_THAT(masses, testing::UnorderedElementsAre(testing::DoubleNear(2, 0.1),
                                                    testing::DoubleNear(std::pow(pi, 2.5), 1)));
  EXPECT_TRUE(search.unknown.empty());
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
