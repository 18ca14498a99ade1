#include "varbench/integrands/formula/formula_integrand.hpp"

#include <cmath>
#include <map>
#include <numbers>

#include "varbench/core/error_testing.hpp"
#include "varbench/core/text/json.hpp"
#include "varbench/integrands/formula/formula_testing.hpp"
#include "varbench/integrands/techniques/cube_function.hpp"

namespace varbench {
namespace {

constexpr double formula_pi = std::numbers::pi;

/// f / pdf at these uniforms.
double contribution_at(const Integrand& integrand, std::string_view technique, const std::vector<double>& u) {
  CubeFunction function(integrand, technique);
  EXPECT_EQ(function.dimension(), std::ssize(u));
  Block block(function.dimension());
  for (int axis = 0; axis < block.size(); ++axis) block[axis][0] = u.at(axis);
  return function.evaluate(1, block)[0];
}

std::string with_technique(const std::string& technique) {
  return R"j("domain": [0, 1], "f": "x1", "techniques": [{"name": "t", )j" + technique + "}]";
}

TEST(FormulaIntegrands, SweepTheirDimensionAndReadBackAlike) {
  const auto read =
      read_formula_integrands(parse_value(R"j({"name": "p", "label": "P", "dimension": [2, 1000],
      "domain": [0, "(i + 1) / i"], "f": "sum(i, x[i])", "exact": "d^2", "tags": ["a"], "bias_tolerance": 1e-6})j"));
  ASSERT_EQ(read.size(), 2);
  EXPECT_EQ(read[0].id, "p(dimension=2)");
  EXPECT_EQ(read[0].formula, "sum(i, x[i]) on [0, 2] x [0, 1.5]");
  EXPECT_EQ(read[1].label, "P(dimension=1000)");
  EXPECT_EQ(read[1].integrand.reference->value, 1e6);
  EXPECT_EQ(read[1].integrand.bias_tolerance, 1e-6);
  EXPECT_NEAR(read[1].integrand.stages[0].domain.measure(), 1001, 1e-9);
  const auto again = read_formula_integrands(read[1].resolved);
  ASSERT_EQ(again.size(), 1);
  EXPECT_EQ(again[0].id, read[1].id);
  EXPECT_EQ(again[0].resolved, read[1].resolved);
}

TEST(FormulaIntegrands, StagesOwnWhatTheyMentionFirst) {
  const Integrand staged =
      formula_from(R"j("dimension": 4, "f": ["x3 * x2", "2 * x3", "sin(x1) + exp(x3)"])j");
  ASSERT_EQ(staged.stages.size(), 3);
  EXPECT_EQ(staged.stages[0].domain.dimension(), 2);
  EXPECT_EQ(staged.stages[1].domain.dimension(), 0);
  EXPECT_EQ(staged.stages[2].domain.dimension(), 2);
  EXPECT_EQ(staged.stages[0].next_state_size, 1);
  EXPECT_GT(staged.stages[2].cost, 3 * staged.stages[0].cost);
  // E[x2 x3] = 1/4, and E[2 x2 x3^2] = 1/3.
  EXPECT_NEAR(staged.throughput_scale, 0.25, 0.005);
  // The uniforms go to x2, x3, x1, x4.
  EXPECT_DOUBLE_EQ(contribution_at(staged, "", {0.2, 0.3, 0.1, 0.4}),
                   0.3 * 0.2 * 0.6 * (std::sin(0.1) + std::exp(0.3)));
}

TEST(FormulaIntegrands, TechniquesDrawAStageGivenTheEarlierOnes) {
  const Integrand staged = formula_from(R"j("dimension": 2, "f": ["x1", "x2 < x1"], "techniques": [
      {"name": "t", "pdf": "2 * x1", "sample": "sqrt(u1)"},
      {"name": "t", "pdf": "(x2 < x1) / x1", "sample": ["x1 * u2"]}])j");
  EXPECT_TRUE(staged.stages[1].techniques.at(0).covers);
  EXPECT_DOUBLE_EQ(contribution_at(staged, "t", {0.25, 0.7}), 0.25);
}

TEST(FormulaIntegrands, PointsOutsideTheDomainAreNoSample) {
  const Integrand decay = formula_from(with_technique(R"j("pdf": "exp(-x1)", "sample": ["-log(1 - u1)"])j"));
  EXPECT_DOUBLE_EQ(contribution_at(decay, "t", {0.5}), 2 * std::log(2.0));
  EXPECT_EQ(contribution_at(decay, "t", {0.9}), 0);
}

TEST(FormulaIntegrands, UnboundedAxesHaveADefaultMap) {
  const Integrand flat =
      formula_from(R"j("f": "1", "domain": [["-inf", "inf"], [-1, "inf"], ["-inf", -2], [-3, -1]])j");
  // The points are 1, 2, -5 and -2.
  EXPECT_NEAR(contribution_at(flat, "", {0.75, 0.75, 0.25, 0.5}), 2 * formula_pi * 16 * 16 * 2, 1e-10);
}

TEST(FormulaIntegrands, CoverageIsFoundByTrying) {
  const Stage halves = formula_from(R"j("domain": [0, 1], "f": "x1 < 0.9001", "techniques": [
      {"name": "left", "pdf": "2 * (x1 < 0.5)", "sample": "u1 / 2"}, {"name": "right", "pdf": "x1 > 0.5"},
      {"name": "nearly", "pdf": "x1 < 0.899"}, {"name": "just", "pdf": "x1 < 0.9001"}])j")
                           .stages[0];
  for (const Technique& technique : halves.techniques) EXPECT_EQ(technique.covers, technique.name == "just");
  EXPECT_TRUE(halves.techniques_cover_together);
  EXPECT_FALSE(formula_from(with_technique(R"j("pdf": "x1 < 0.5")j")).stages[0].techniques_cover_together);

  const Integrand disk = formula_from(R"j("dimension": 2, "f": "x1^2 + x2^2 < 0.8",
      "techniques": [{"name": "t", "pdf": "x1^2 + x2^2 < 0.8"}])j");
  EXPECT_TRUE(disk.stages[0].techniques[0].covers);
}

TEST(FormulaIntegrands, MistakesNameTheirCause) {
  const std::map<std::string, std::string> cases{
      {R"j("f": "x1")j", "domain is missing"},
      {R"j("domain": [0, 1])j", "f is missing"},
      {R"j("domain": [1, 0], "f": "x1")j", "x1 runs from 1 to 0"},
      {R"j("domain": [0, 1], "f": "x1", "exakt": 1)j", "did you mean 'exact'"},
      {R"j("domain": [0, 1], "f": "x1", "exact": "1/0")j", "give a finite value"},
      {R"j("domain": [0, 1], "f": ["x1", "2 +"])j", "integrand 'test': f, stage 2: column 4"},
      {R"j("dimension": 1, "f": "x1", "parameters": [1])j", "names with their values"},
      {R"j("dimension": 1, "f": "x1", "parameters": {"pi": 3})j", "'pi' has a meaning"},
      {R"j("dimension": 1, "f": "x1", "parameters": {"a b": 3})j", "'a b' is no name"},
      {R"j("dimension": 1, "f": "x1", "parameters": {"": 3})j", "'' is no name"},
      {R"j("dimension": 1, "f": "x1", "parameters": {"a": []})j", "at least one value"},
      {R"j("dimension": 1, "f": "x1", "parameters": {"a": [[1]]})j", "give a number"},
      {R"j("dimension": 1, "f": "x1", "parameters": {"a": "b", "b": 1})j",
       "parameters: a: column 1: unknown name 'b'"},
      {R"j("dimension": 1, "f": "x1", "parameters": {"a": [1, 0]}, "exact": "1 / a")j", "with a=0: "},
      {R"j("dimension": 10001, "f": "x1")j", "from 1 to 10000"},
      {R"j("dimension": 3, "domain": [[0, 1], [0, 1]], "f": "x1")j", "give 3 pairs"},
      {R"j("dimension": 1000, "domain": ["-inf", "inf"], "f": "exp(-sum(i, x[i]^2))")j",
       "too small for a double"},
      {R"j("dimension": 3, "f": "x1", "techniques": [{"name": "t", "pdf": "x1"}])j",
       "one or two bounded axes"},
      {R"j("domain": [0, 1], "f": "x1", "controls": [{"name": "c", "f": "x1"}])j",
       "control 'c': exact is missing"},
      {with_technique(R"j("pdf": "x1 - 0.1")j"), "technique 't': the pdf is negative"},
      {with_technique(R"j("pdf": "4 * x1 - 1", "sample": "u1")j"), "technique 't': the pdf is negative"},
      {with_technique(R"j("pdf": "1", "sample": "sqrt(u1 - 0.5)")j"), "technique 't': it draws the point"},
      {with_technique(R"j("pdf": "1", "sample": "2 + u1")j"), "outside the domain"},
      {with_technique(R"j("pdf": "1", "sample": "x1 * u1")j"), "column 1: x1 is not drawn yet"},
      {with_technique(R"j("pdf": "1", "sample": ["u1", "u2"])j"), "each of the 1 coordinates"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { formula_from(entry.first); }, throws_with(entry.second)) << entry.first;
  }
}

}  // namespace
}  // namespace varbench
