#include <cmath>

#include "varbench/estimators/shared/estimator_testing.hpp"
#include "varbench/integrands/kernel.hpp"
#include "varbench/integrands/techniques/tabulated.hpp"

namespace varbench {
namespace {

// Under 100 comparisons at a level of 0.001 in all: the normal quantile of 1 - 0.5e-5.
constexpr double method_z = 4.42;

Replicated replicate_method(std::string_view entry, const Integrand& integrand, Count samples, int replicates,
                            std::string_view sampler = "independent") {
  return replicate(*test_estimator(entry, integrand), *test_sampler(sampler), samples, replicates);
}

/// `function` on [0, length], with a technique that rises, one that falls, and a control.
Integrand on_interval(double length, SharedFunction function) {
  const Domain domain = Domain::cube(1, {0, length});
  const auto technique = [&](const char* name, std::vector<double> values) {
    return tabulated_technique(name, domain, {.rows = 4, .values = std::move(values)});
  };
  return {.stages = {bounded_stage(domain, std::move(function),
                                   {technique("rising", {1, 2, 4, 9}), technique("falling", {7, 3, 1, 0})})},
          .controls = {{"line", make_function([length](auto x) { return x[0] / length; }), length / 2}}};
}

/// Those that apply to `on_interval`.
std::vector<std::string> single_stage_estimators() {
  std::vector<std::string> entries{"plain",
                                   "roulette",
                                   "stratified",
                                   "mis-optimal",
                                   "antithetic",
                                   "control-variate",
                                   "resampled",
                                   "vegas",
                                   R"({"use": "importance", "technique": "rising"})",
                                   R"({"use": "self-normalized", "technique": "rising"})",
                                   R"({"use": "stratified", "allocation": "neyman"})",
                                   R"({"use": "stratified", "techniques": ["falling", "rising"]})",
                                   R"({"use": "mis", "compensate": "falling"})"};
  for (const char* model : {"mis", "mis-one-sample"}) {
    for (const char* heuristic : {"balance", "power", "cutoff", "maximum", "average"}) {
      entries.push_back(fmt::format(R"({{"use": "{}", "heuristic": "{}"}})", model, heuristic));
    }
  }
  return entries;
}

TEST(EveryMethod, GivesTheSameEstimateAtAnyScale) {
  const auto estimate = [](const std::string& entry, double length, double height) {
    const auto f = [=](auto x) { return height * exp(x[0] / length); };
    return estimate_once(entry, on_interval(length, make_function(f)), 523).value / length / height;
  };
  for (const std::string& entry : single_stage_estimators()) {
    const double expected = estimate(entry, 1, 1);
    // The first two have pdfs of about 1e200 and 1e-200, and of 0 where `falling` ends.
    for (const auto& [length, height] : {std::pair{1e-200, 1.0}, {1e200, 1.0}, {1.0, 1e-170}, {1.0, 1e170}}) {
      EXPECT_NEAR(estimate(entry, length, height), expected, 1e-9) << entry << " " << length << " " << height;
    }
  }
}

TEST(EveryMethod, ReportsTheEvaluationsThatItMakes) {
  const auto f = make_function([](auto x) { return exp(x[0]); });
  for (const std::string& entry : single_stage_estimators()) {
    const Integrand integrand = on_interval(1, std::make_shared<CountingFunction>(f));
    const auto estimator = test_estimator(entry, integrand);
    const int trials = points_seen(integrand.stages[0]);
    const double reported = replicate(*estimator, *test_sampler("sobol"), 523, 1).evaluations;
    EXPECT_EQ(reported, points_seen(integrand.stages[0]) - trials) << entry;
    if (entry == "roulette") continue;
    // 65 groups of 8 candidates, and one of 3.
    EXPECT_EQ(reported, entry == "resampled" ? 66 : 523) << entry;
  }
}

TEST(EveryMethod, NamesThePointOfANaN) {
  const Integrand root = on_interval(1, make_function([](auto x) { return sqrt(0.9 - x[0]); }));
  for (const std::string& entry : single_stage_estimators()) {
    EXPECT_THAT([&] { estimate_once(entry, root, 2000); }, throws_with<NonFinite>("NaN at x = (0.9"))
        << entry;
  }
}

TEST(EveryMethod, IgnoresTheKeyUnderADeterministicSampler) {
  const std::string fixed = R"({"use": "sobol", "scramble": "none"})";
  const Integrand integrand = on_interval(1, make_function([](auto x) { return exp(x[0]); }));
  for (const std::string& entry : single_stage_estimators()) {
    EXPECT_EQ(replicate_method(entry, integrand, 100, 2, fixed).variance, 0) << entry;
  }
  Integrand staged = test_integrand("staged-product");
  staged.stages[0].cost = 100;
  EXPECT_LT(replicate_method(R"({"use": "splitting", "m": "auto"})", staged, 100, 32, fixed).variance, 1e-30);
}

TEST(Pilot, ComesWithinFivePercentOfTheBestVariance) {
  struct Case {
    const char* integrand;
    const char* estimator;
    Count samples;
    Count pilot;
    /// Of one sample.
    double best;
  };
  for (const Case& test :
       {// (Sum s_i)^2, where a stratum of width h has s = h^2 / sqrt(12). Proportional gives 12% more.
        Case{R"({"use": "monomial", "power": 1})",
             R"({"use": "stratified", "strata": [[0, 0.25, 1]], "allocation": "neyman"})", 1024, 128,
             100.0 / 256 / 12},
        // Those of the oracles, which reference_test.cpp derives. Balance gives 18% more than the second.
        Case{"exponential", "control-variate", 1024, 128, 0.003940222923628912},
        Case{"three-lobes", "mis-optimal", 1536, 192, 24.689741215268562}}) {
    const Replicated found =
        replicate_method(test.estimator, test_integrand(test.integrand), test.samples, 40'000);
    const double best = test.best / (test.samples - test.pilot);
    EXPECT_GT(found.variance + method_z * found.variance_error, best) << test.estimator;
    EXPECT_LT(found.variance - method_z * found.variance_error, 1.05 * best) << test.estimator;
  }
}

TEST(Pilot, ThatMissesAJumpDoesNotStarveItsStratum) {
  // Eight samples a stratum often miss the disk's edge. Trusting them more than trebles the variance.
  const Integrand disk = test_integrand("disk");
  const double proportional =
      test_estimator("stratified", disk)->predicted_variance(*test_sampler("independent"), 1024).value();
  EXPECT_LT(replicate_method(R"({"use": "stratified", "allocation": "neyman"})", disk, 1024, 4000).variance,
            1.2 * proportional);
}

TEST(SelfNormalized, IsBiasedAtOrderOneOverN) {
  // N bias tends to I Int 1 / p - Int f / p. Here f = e^x, and p = e^(x/2) / z.
  const double z = 2 * std::expm1(0.5);
  const double limit = std::expm1(1) * z * -2 * std::expm1(-0.5) - z * z;
  const Integrand integrand = test_integrand("exponential");
  const std::string entry = R"({"use": "self-normalized", "technique": "tilted"})";
  EXPECT_TRUE(test_estimator(entry, integrand)->traits().expected_bias);
  for (const Count samples : {16, 64}) {
    const Replicated found = replicate_method(entry, integrand, samples, 800'000);
    EXPECT_NEAR(found.mean - integrand.reference->value, limit / samples, method_z * found.mean_error);
    EXPECT_GT(found.mean - integrand.reference->value, method_z * found.mean_error);
  }
}

TEST(SelfNormalized, NeedsATechniqueThatReachesTheWholeDomain) {
  // `falling` covers this f, but would make every estimate 4/3 too large.
  const Integrand integrand = on_interval(1, make_function([](auto x) { return indicator(x[0] < 0.5); }));
  EXPECT_THAT([&] { test_estimator(R"({"use": "self-normalized", "technique": "falling"})", integrand); },
              throws_with<NotApplicable>("leaves out part of the domain"));
}

TEST(Resampled, HasTheVarianceOfItsSourceAndItsTargetMixed) {
  // A group of M has V_source / M + (1 - 1/M) V_target. For x^3, they are 1/7 - 1/16 and, by 2 x, 1/12 -
  // 1/16.
  const double group = (1.0 / 7) / 8 + (1.0 / 12) * 7 / 8 - 1.0 / 16;
  const Replicated found = replicate_method(R"({"use": "resampled", "target": "linear"})",
                                            test_integrand("monomial"), 64, 100'000);
  EXPECT_NEAR(found.variance, group / 8, method_z * found.variance_error);
}

TEST(Vegas, LearnsASeparablePeak) {
  const Integrand gaussian = test_integrand(R"({"use": "genz-gaussian", "dimension": 6})");
  EXPECT_LT(replicate_method("vegas", gaussian, 16384, 200).variance, *gaussian.variance / 16384 / 20);
  const Replicated found = replicate_method("vegas", gaussian, 8192, 200, "sobol");
  EXPECT_LT(std::hypot(std::sqrt(found.variance), found.mean - gaussian.reference->value),
            1e-4 * gaussian.reference->value);
}

TEST(Vegas, GainsOnACutAtEverySize) {
  // A bin that reaches from the empty side over the edge would give N times the variance 0.8. That of `plain`
  // is 0.1275, and GSL's VEGAS reaches 0.03.
  for (const int dimension : {1, 3}) {
    for (const double side : {1.0, -1.0}) {
      const auto f = [=](auto x) { return indicator(side * (x[0] - 0.5) < -0.35); };
      const Integrand cut{.stages = {bounded_stage(Domain::cube(dimension), make_function(f))}};
      for (const Count samples : {4096, 65536}) {
        const Replicated found = replicate_method("vegas", cut, samples, 30);
        EXPECT_LT(found.variance * samples, 0.03) << dimension << " " << side << " " << samples;
        EXPECT_NEAR(found.mean, 0.15, method_z * found.mean_error);
      }
    }
  }
}

/// 1 for x < 1/2, and else 16 on a sixteenth of y, in stripes that no grid can see. Its variance is 7.5.
Integrand plain_beside_stripes() {
  const auto f = [](auto x) {
    const auto stripe = 4096.0 * x[1];
    return select(x[0] < 0.5, 1.0, 16.0 * indicator(stripe - floor(stripe) < 1.0 / 16));
  };
  return {.stages = {bounded_stage(Domain::cube(2), make_function(f))}};
}

TEST(Vegas, FollowsTheRootOfTheMeanSquare) {
  // That root is 1 and 4 on the two sides, so 1/5 + 4/5 / 16 of the samples hit. The mean of f is flat, and
  // would let 0.53 of them hit.
  const Estimate estimate = estimate_once("vegas", plain_beside_stripes(), 1 << 20);
  EXPECT_NEAR(static_cast<double>(estimate.hits) / (3 << 18), 0.25, 0.03);
}

TEST(Vegas, ASmallPilotDoesNotStarveRareLargeValues) {
  // The pilot's share alone gives 4/3 of the variance. Following low powers of f blindly gives 5 times it.
  EXPECT_LT(replicate_method("vegas", plain_beside_stripes(), 4096, 400).variance * 4096, 2 * 7.5);
}

TEST(Vegas, ReachesTheErrorOfLepagesTutorial) {
  // The first example of the vegas package, which reports 0.0064 after 10,000 evaluations.
  const auto f = []<class Real>(Point<Real> x) {
    Real distance = square(2.0 * x[0] - 1.5);
    for (int axis = 1; axis < 4; ++axis) distance += square(x[axis] - 0.5);
    return 2 * 1013.2118364296088 * exp(-100.0 * distance);
  };
  const Integrand peak{.stages = {bounded_stage(Domain::cube(4), make_function(f))}};
  for (const char* entry : {"vegas", R"({"use": "vegas", "stratify": true})"}) {
    const Replicated found = replicate_method(entry, peak, 10'000, 300);
    EXPECT_LT(std::sqrt(found.variance), 0.0064) << entry;
    EXPECT_NEAR(found.mean, 1, method_z * found.mean_error) << entry;
  }
}

TEST(Vegas, StratificationGainsWhereNoGridCan) {
  const Integrand wave = test_integrand("genz-oscillatory");
  const char* const stratified = R"({"use": "vegas", "stratify": true})";
  for (const Count samples : {13, 200, 5001}) {
    const Replicated found = replicate_method(stratified, wave, samples, 1000);
    EXPECT_NEAR(found.mean, wave.reference->value, method_z * found.mean_error) << samples;
    EXPECT_NEAR(found.evaluations, samples, 1e-6);
    if (samples > 5000) {
      EXPECT_LT(found.variance, *wave.variance / samples / 100);
    }
  }
  EXPECT_THAT([&] { replicate_method(stratified, wave, 200, 1, "sobol"); },
              throws_with<NotApplicable>("`independent`"));
}

TEST(Vegas, LeavesItsPilotOutAndAFlatFunctionAlone) {
  const Estimate estimate =
      estimate_once("vegas", test_integrand(R"({"use": "constant", "dimension": 6})"), 4000);
  EXPECT_EQ(estimate.hits, 3000U);
  EXPECT_NEAR(estimate.lowest_contribution, 1, 1e-12);
  EXPECT_NEAR(estimate.highest_contribution, 1, 1e-12);
}

}  // namespace
}  // namespace varbench
