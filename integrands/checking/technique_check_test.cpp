#include "varbench/integrands/checking/technique_check.hpp"

#include <cmath>
#include <functional>
#include <numbers>

#include "varbench/core/error_testing.hpp"
#include "varbench/integrands/checking/trial_points.hpp"
#include "varbench/integrands/techniques/analytic_techniques.hpp"

namespace varbench {
namespace {

using CheckedPoint = std::vector<double>;
using ScalarPdf = std::function<double(const CheckedPoint&)>;
using ScalarMap = std::function<CheckedPoint(const CheckedPoint&)>;

/// As a user would write it. `sampled_pdf` sees the uniforms; by default `sample` reports `pdf`.
struct ScalarTestWarp final : Warp {
  ScalarMap map;
  ScalarPdf density;
  ScalarPdf sampled_pdf;

  void sample(int count, ConstColumns /*state*/, ConstColumns u, Columns x, double* pdf) const override {
    for (int i = 0; i < count; ++i) {
      const CheckedPoint point = map(point_of(u, i));
      for (int axis = 0; axis < x.size; ++axis) x[axis][i] = point[axis];
      pdf[i] = sampled_pdf ? sampled_pdf(point_of(u, i)) : density(point);
    }
  }

  void pdf(int count, ConstColumns /*state*/, ConstColumns x, double* pdf) const override {
    for (int i = 0; i < count; ++i) pdf[i] = density(point_of(x, i));
  }
};

struct OneEverywhere final : StageFunction {
  void evaluate(int count, ConstColumns /*state*/, ConstColumns /*x*/,
                const StageValues& out) const override {
    std::fill_n(out.added, count, 1.0);
  }
};

Stage flat_test_stage(const Domain& domain) {
  return bounded_stage(domain, std::make_shared<OneEverywhere>());
}

struct CheckedCase {
  Domain domain = Domain::cube(1);
  ScalarMap map;
  ScalarPdf pdf;
  ScalarPdf sampled_pdf = {};
  bool covers = true;
  double tolerance = 1e-9;

  TechniqueEvidence evidence() const {
    const auto warp = std::make_shared<ScalarTestWarp>();
    warp->map = map;
    warp->density = pdf;
    warp->sampled_pdf = sampled_pdf;
    const Technique technique{.uniforms = domain.dimension(), .covers = covers, .warp = warp};
    return check_technique(flat_test_stage(domain), technique, {}, Key(1),
                           {.tolerance = tolerance, .samples = 1 << 15});
  }

  std::string fault() const { return evidence().fault().value_or("none"); }
};

CheckedPoint draw_square_root(const CheckedPoint& u) { return {std::sqrt(u[0])}; }
CheckedPoint draw_unchanged(const CheckedPoint& u) { return u; }

template <class Number>
CheckedCase power_cosine_lobe(Number exponent, Number claimed) {
  constexpr Number turn = 2 * std::numbers::pi_v<Number>;
  return {
      .domain = Domain::hemisphere(),
      .map = [=](const CheckedPoint& u) -> CheckedPoint {
        const Number z = std::pow(Number(u[0]), 1 / (exponent + 1));
        const Number radius = std::sqrt(1 - z * z);
        return {radius * std::cos(turn * Number(u[1])), radius * std::sin(turn * Number(u[1])), z};
      },
      .pdf = [=](const CheckedPoint& x) { return (claimed + 1) / turn * std::pow(Number(x[2]), claimed); },
      .sampled_pdf =
          [=](const CheckedPoint& u) {
            return (claimed + 1) / turn * std::pow(u[0], claimed / (exponent + 1));
          },
      .covers = false,
      .tolerance = std::same_as<Number, float> ? 1e-6 : 1e-9};
}

TEST(TechniqueCheck, PassesPolesAtEitherEnd) {
  // The second has 2.5% of its mass so near 1 that it rounds to 1.
  for (const double end : {0.0, 1.0}) {
    const CheckedCase pole{
        .map = [=](const CheckedPoint& u) { return CheckedPoint{std::abs(end - std::pow(u[0], 10))}; },
        .pdf = [=](const CheckedPoint& x) { return 0.1 * std::pow(std::abs(end - x[0]), -0.9); },
        .sampled_pdf = [](const CheckedPoint& u) { return 0.1 * std::pow(u[0], -9); }};
    EXPECT_EQ(pole.fault(), "none");
  }
}

TEST(TechniqueCheck, PassesSharpLobesAndCodeInFloat) {
  EXPECT_EQ(power_cosine_lobe(1e7, 1e7).fault(), "none");
  for (const float exponent : {1.0F, 1e3F, 1e5F})
    EXPECT_EQ(power_cosine_lobe(exponent, exponent).fault(), "none");
  CheckedCase strict = power_cosine_lobe(1.0F, 1.0F);
  strict.tolerance = 1e-12;
  EXPECT_NE(strict.fault(), "none");
}

TEST(TechniqueCheck, PassesSpikesOfAnyWidth) {
  for (const double width : {1e-3, 1e-7, 1e-13}) {
    Technique spike = analytic::normal_technique("", std::vector(2, analytic::Peak{0.3, width}));
    spike.covers = false;
    EXPECT_EQ(check_technique(flat_test_stage(Domain::cube(2)), spike, {}, Key(1)).fault(), std::nullopt);
  }
}

TEST(TechniqueCheck, KeepsItsLevel) {
  const Stage stage = flat_test_stage(Domain::cube(2));
  const Technique technique = analytic::cauchy_technique("", std::vector(2, analytic::Peak{0.3, 0.01}));
  int alarms = 0;
  for (int seed = 0; seed < 200; ++seed) {
    alarms += static_cast<int>(
        check_technique(stage, technique, {}, Key(seed), {.samples = 4096}).fault(0.05).has_value());
  }
  EXPECT_LE(alarms, 10);
}

TEST(TechniqueCheck, MeasuresTheChanceOfASample) {
  CheckedCase half{.map = draw_unchanged,
                   .pdf = [](const CheckedPoint& x) { return x[0] < 0.3 ? 1 : 0; },
                   .covers = false};
  const TechniqueEvidence evidence = half.evidence();
  EXPECT_EQ(evidence.fault(), std::nullopt);
  EXPECT_NEAR(evidence.success_rate, 0.3, 0.01);
  EXPECT_NEAR(evidence.pdf_integral, 0.3, 0.01);
  EXPECT_NEAR(evidence.uncovered_share, 0.7, 0.01);
  half.covers = true;
  EXPECT_THAT(half.fault(), testing::HasSubstr("its pdf is 0 over about"));
}

TEST(TechniqueCheck, CatchesAWrongScale) {
  for (const double scale : {0.01, 0.99, 1.01, 2.0}) {
    const CheckedCase scaled{.map = draw_square_root,
                             .pdf = [=](const CheckedPoint& x) { return scale * 2 * x[0]; }};
    EXPECT_THAT(scaled.fault(), testing::HasSubstr("integrates to"));
    EXPECT_NEAR(scaled.evidence().pdf_integral / scale, 1, 0.01);
  }
}

TEST(TechniqueCheck, CatchesAWrongShapeAndSaysWhere) {
  const CheckedCase bump{.map = draw_unchanged, .pdf = [](const CheckedPoint& x) {
                           return std::abs(x[0] - 0.5) > 0.05 ? 1 : x[0] < 0.5 ? 0.7 : 1.3;
                         }};
  EXPECT_LT(bump.evidence().p_value, 1e-9);
  EXPECT_THAT(bump.evidence().worst_bin.place, testing::MatchesRegex("0\\.[45].* <= x1 < 0\\.[45].*"));
  EXPECT_LT(power_cosine_lobe(1e4, 1.2e4).evidence().p_value, 1e-9);
}

TEST(TechniqueCheck, MeasuresTheIntegralAndTheShapeApart) {
  const CheckedCase mirrored{
      .map = [](const CheckedPoint& u) { return CheckedPoint{1 - std::pow(u[0], 0.2)}; },
      .pdf = [](const CheckedPoint& x) { return 5 * std::pow(x[0], 4); }};
  EXPECT_THAT(mirrored.fault(), testing::AllOf(testing::HasSubstr("do not follow"),
                                               testing::Not(testing::HasSubstr("integrates"))));
  // The pdf counts directions that the routine then refuses, as in a rough dielectric.
  const CheckedCase refusing{.map = draw_unchanged,
                             .pdf = [](const CheckedPoint& x) { return x[0] < 0.996 ? 1 : 0; },
                             .sampled_pdf = [](const CheckedPoint& u) { return u[0] < 0.947 ? 1 : 0; },
                             .covers = false};
  EXPECT_THAT(refusing.fault(),
              testing::ContainsRegex("do not follow.*integrates to about (0\\.99|1).*sample is 0\\.94"));
}

TEST(TechniqueCheck, CatchesAUniformUsedTwice) {
  const CheckedCase tied{
      .domain = Domain::cube(5),
      .map = [](const CheckedPoint& u) { return CheckedPoint{u[0], u[1], u[2], u[3], u[3]}; },
      .pdf = [](const CheckedPoint&) { return 1; }};
  EXPECT_THAT(tied.fault(), testing::ContainsRegex("do not follow.*x4.*x5"));
}

TEST(TechniqueCheck, CatchesAPdfWhereNoSampleGoes) {
  const CheckedCase folded{.map = [](const CheckedPoint& u) { return CheckedPoint{u[0] / 2}; },
                           .pdf = [](const CheckedPoint& x) { return x[0] < 0.5 ? 2 : 0.1; }};
  EXPECT_NE(folded.fault(), "none");
}

TEST(TechniqueCheck, NamesThePointOfABadValue) {
  const auto one = [](const CheckedPoint&) { return 1; };
  const auto fault = [](const ScalarMap& map, const ScalarPdf& pdf, const ScalarPdf& sampled_pdf) {
    return CheckedCase{.map = map, .pdf = pdf, .sampled_pdf = sampled_pdf}.fault();
  };
  EXPECT_THAT(fault(draw_unchanged, [](const CheckedPoint& x) { return 4 * x[0] - 1; }, {}),
              testing::ContainsRegex("its pdf is -.* at x = \\(0\\.[012]"));
  EXPECT_THAT(fault(draw_unchanged, [](const CheckedPoint& x) { return std::sqrt(x[0] - 0.1); }, {}),
              testing::HasSubstr("its pdf is NaN at x = (0.0"));
  EXPECT_THAT(fault([](const CheckedPoint& u) { return CheckedPoint{1.01 * u[0]}; }, one, {}),
              testing::HasSubstr("it draws x = (1.0"));
  EXPECT_THAT(fault(draw_unchanged, one, [](const CheckedPoint&) { return 1.00001; }),
              testing::HasSubstr("with a pdf of 1.00001, but its pdf there is 1"));
  EXPECT_THAT(fault(draw_unchanged, one, [](const CheckedPoint&) { return 0; }),
              testing::HasSubstr("its chance of giving a sample is 0"));
}

TEST(TechniqueCheck, KeepsItsPowerOnAHundredUnboundedAxes) {
  const auto normal = [](double last_width) {
    std::vector axes(100, analytic::Peak{.bounds = analytic::whole_line});
    axes.back().width = last_width;
    return analytic::normal_technique("", axes);
  };
  struct Crossed final : Warp {
    Technique drawn, claimed;
    void sample(int count, ConstColumns state, ConstColumns u, Columns x, double* density) const override {
      drawn.warp->sample(count, state, u, x, density);
      pdf(count, state, x, density);
    }
    void pdf(int count, ConstColumns state, ConstColumns x, double* density) const override {
      claimed.warp->pdf(count, state, x, density);
    }
  };
  const Stage stage{.domain = Domain::cube(100, analytic::whole_line),
                    .function = std::make_shared<OneEverywhere>(),
                    .base = normal(1)};
  const auto crossed = std::make_shared<Crossed>();
  crossed->drawn = normal(1.2);
  crossed->claimed = normal(1);
  const auto check = [&](const Technique& technique) {
    return check_technique(stage, technique, {}, Key(1), {.samples = 1 << 14});
  };
  EXPECT_EQ(check(normal(1.2)).fault(), std::nullopt);
  const TechniqueEvidence evidence = check({.uniforms = 100, .warp = crossed});
  EXPECT_LT(evidence.p_value, 1e-9);
  EXPECT_THAT(evidence.worst_bin.place, testing::HasSubstr("x100"));
}

TEST(TechniqueCheck, RefusesBadSettings) {
  const Stage stage = flat_test_stage(Domain::cube(1));
  EXPECT_THAT([&] { check_technique(stage, stage.base, {}, Key(), {.samples = 0}); },
              throws_with("0 samples"));
  EXPECT_THAT([&] { check_technique(stage, stage.base, {}, Key(), {.tolerance = -1}); },
              throws_with("tolerance"));
}

}  // namespace
}  // namespace varbench
