#include <numeric>

#include "varbench/estimators/shared/allot.hpp"
#include "varbench/estimators/shared/estimator_testing.hpp"
#include "varbench/estimators/shared/tally.hpp"
#include "varbench/integrands/kernel.hpp"
#include "varbench/integrands/techniques/tabulated.hpp"

namespace varbench {
namespace {

using testing::ElementsAre;

// Under 100 comparisons at a level of 0.001 in all: the normal quantile of 1 - 0.5e-5.
constexpr double plan_test_z = 4.42;

/// Constant on [low, high).
Technique box_technique(std::string name, double low, double high) {
  DensityTable table{.rows = 8};
  for (int cell = 0; cell < 8; ++cell) table.values.push_back(cell >= 8 * low && cell < 8 * high ? 1 : 0);
  return tabulated_technique(std::move(name), Domain::cube(1), table);
}

/// x1 + x1 (x2 + x2 x3 x1), whose integral is 1/2 + 1/4 + 1/12. The state carries x1 to the last stage.
Integrand three_stage_polynomial() {
  const auto first = []<class Real>(Point<Real>, Point<Real> x, Output<Real> next) {
    next[0] = x[0];
    return Step<Real>{x[0], x[0]};
  };
  const auto second = []<class Real>(Point<Real> state, Point<Real> x, Output<Real> next) {
    next[0] = state[0];
    return Step<Real>{x[0], x[0]};
  };
  const auto third = [](auto state, auto x) { return state[0] * x[0]; };
  Integrand integrand{.reference = Reference{5.0 / 6}};
  for (const auto& function : {make_function(first), make_function(second), make_function(third)}) {
    integrand.stages.push_back(bounded_stage(Domain::cube(1), std::make_shared<CountingFunction>(function),
                                             {box_technique("upper", 0.5, 1)}));
  }
  integrand.stages[0].next_state_size = integrand.stages[1].next_state_size = 1;
  return integrand;
}

Integrand one_stage(SharedFunction function, std::vector<Technique> techniques = {}) {
  return {.stages = {bounded_stage(Domain::cube(1), std::move(function), std::move(techniques))}};
}

TEST(Executor, EveryNestingIsUnbiasedOnThreeStagesWithEverySampler) {
  const Integrand integrand = three_stage_polynomial();
  for (const char* sampler : {"independent", "jittered", "sobol"}) {
    for (const char* entry :
         {"plain", "mis", R"({"use": "mis-one-sample", "shares": [1, 2], "heuristic": "power"})",
          R"({"use": "roulette", "q": 0.3, "c": 0.7, "of": "mis"})",
          R"({"use": "roulette", "q": "adaptive", "c": -1, "of": "mis-one-sample"})",
          R"({"use": "splitting", "m": 7, "of": "mis"})", R"({"use": "splitting", "m": "auto", "stage": 3})",
          R"({"use": "splitting", "m": 3, "of": {"use": "roulette", "of": "mis-one-sample"}})",
          R"({"use": "roulette", "q": "adaptive", "of": "splitting"})"}) {
      const auto estimator = test_estimator(entry, integrand);
      EXPECT_FALSE(estimator->traits().expected_bias) << entry;
      for (const Count samples : {9, 523}) {
        const Replicated found = replicate(*estimator, *test_sampler(sampler), samples, 1500);
        EXPECT_NEAR(found.mean, integrand.reference->value, plan_test_z * found.mean_error)
            << entry << sampler << samples;
      }
    }
  }
}

TEST(Executor, TruncationLosesExactlyThePathsThatItDrops) {
  const Integrand integrand = three_stage_polynomial();
  const auto estimator = test_estimator(R"({"use": "truncate", "threshold": 0.5})", integrand);
  const Replicated found = replicate(*estimator, *test_sampler("independent"), 1024, 500);
  // With t = 1/2: 1/2 + E[x1 x2; x1 > t] + E[x1^2 x2; x1 x2 > t] / 2 = 1/2 + 3/16 + 1/24.
  EXPECT_TRUE(estimator->traits().expected_bias);
  EXPECT_NEAR(found.mean, 35.0 / 48, plan_test_z * found.mean_error);
  EXPECT_GT(integrand.reference->value - found.mean, plan_test_z * found.mean_error);
}

TEST(Executor, RouletteSkipsWorkAndSplittingReusesIt) {
  const Integrand gated = three_stage_polynomial();
  const Estimate estimate = estimate_once(R"({"use": "roulette", "q": 0.75})", gated, 16000);
  EXPECT_EQ(points_seen(gated.stages[0]), 16000);
  EXPECT_NEAR(points_seen(gated.stages[1]), 4000, plan_test_z * std::sqrt(16000 * 0.25 * 0.75));
  EXPECT_NEAR(points_seen(gated.stages[2]), 1000, plan_test_z * std::sqrt(1000 * 15.0 / 16));
  EXPECT_EQ(estimate.evaluations, (points_seen(gated.stages[1]) + points_seen(gated.stages[2])) / 2.0);

  const Integrand split = three_stage_polynomial();
  EXPECT_EQ(estimate_once("splitting", split, 1001).evaluations, 1001);
  EXPECT_EQ(points_seen(split.stages[0]), 251);
  EXPECT_EQ(points_seen(split.stages[2]), 1001);
}

TEST(Executor, PickingATechniqueDoesNotBreakUpTheBlocks) {
  const auto blocks_at_last_stage = [](const char* name, const char* sampler) {
    Integrand integrand = test_integrand(name);
    int blocks = 0;
    SharedFunction& last = integrand.stages.back().function;
    last = followed_by(last, [&](int, ConstColumns, double*) { ++blocks; });
    replicate(*test_estimator("mis-one-sample", integrand), *test_sampler(sampler), 10 * block_size, 1);
    return blocks;
  };
  for (const char* sampler : {"independent", "sobol"}) {
    // Both have two techniques. On a path each takes a part of every block; on one stage, whole blocks.
    EXPECT_EQ(blocks_at_last_stage("sphere-path", sampler), 20) << sampler;
    EXPECT_LE(blocks_at_last_stage("decay", sampler), 11) << sampler;
  }
}

TEST(Executor, QueuedSamplesAreThoseOfTheExecutor) {
  // A roulette that stops nothing sends the same points through the executor.
  const Integrand lobes = test_integrand("three-lobes");
  const auto estimate = [&](const char* entry, Count samples) {
    return replicate(*test_estimator(entry, lobes), *test_sampler("sobol"), samples, 1).mean;
  };
  for (const Count samples : {1, 7, 257, 5000}) {
    const double expected = estimate(R"({"use": "roulette", "q": 0, "of": "mis-one-sample"})", samples);
    EXPECT_NEAR(estimate("mis-one-sample", samples), expected, 1e-13 * expected) << samples;
  }
}

TEST(Executor, ThePilotSplitsMoreWhenTheEarlyStageCostsMore) {
  // V_between = Var(3/2 x + 1/4 x^2) = 23/90. V_within = E[x^2 Var(x2 + x2 x3 x)] = 1/36 + 1/48 + 7/720.
  Integrand integrand = three_stage_polynomial();
  integrand.stages[0].cost = 430;
  estimate_once(R"({"use": "splitting", "m": "auto"})", integrand, 101'024);
  // The pilot's 1,024 samples take 128 of the early stage.
  const double chosen = 100'000.0 / (points_seen(integrand.stages[0]) - 128);
  EXPECT_NEAR(chosen, std::sqrt((7.0 / 120) / (23.0 / 90) * 430 / 2), 2.5);
  EXPECT_EQ(points_seen(integrand.stages[1]), 101'024);
}

TEST(Executor, ThePilotSparesTheEarlyStage) {
  // Beside the 3,840 / 32 paths of the estimate, the pilot runs 16 paths twice.
  Integrand integrand = three_stage_polynomial();
  integrand.stages[0].cost = 1e9;
  estimate_once(R"({"use": "splitting", "m": "auto"})", integrand, 4096);
  EXPECT_EQ(points_seen(integrand.stages[0]), 120 + 32);
  EXPECT_EQ(points_seen(integrand.stages[1]), 4096);
}

TEST(Executor, ANonFiniteContributionNamesItsPoint) {
  const Integrand root = one_stage(make_function([](auto x) { return sqrt(x[0] - 0.1); }));
  EXPECT_THAT([&] { estimate_once("plain", root, 300); }, throws_with<NonFinite>("NaN at x = (0.0"));
  EXPECT_THAT([&] { estimate_once("roulette", root, 300); }, throws_with<NonFinite>("NaN at x = (0.0"));
}

TEST(Executor, CoverageDecidesWhetherBiasIsExpected) {
  const Integrand halves = one_stage(make_function([](auto) { return 1.0; }),
                                     {box_technique("lower", 0, 0.5), box_technique("upper", 0.5, 1)});
  const auto check = [&](std::string_view entry, double value) {
    EXPECT_EQ(test_estimator(entry, halves)->traits().expected_bias, value != 1) << entry;
    EXPECT_NEAR(estimate_once(entry, halves, 37).value, value, 1e-15) << entry;
  };
  check("mis", 1);
  check(R"({"use": "mis", "heuristic": "power", "beta": 0})", 1);
  check(R"({"use": "mis", "heuristic": "average"})", 0.5);
  check(R"({"use": "mis", "shares": [1, 0]})", 0.5);
  check(R"({"use": "importance", "technique": "lower"})", 0.5);
}

TEST(Executor, OptionsOutOfRangeStateTheRule) {
  const Integrand integrand = one_stage(make_function([](auto) { return 1.0; }), {box_technique("a", 0, 1)});
  for (const auto& entry_and_rule : std::vector<std::pair<std::string, std::string>>{
           {R"({"use": "roulette", "q": 1})", "below 1"},
           {R"({"use": "mis", "beta": -1})", "from 0 to"},
           {R"({"use": "mis", "shares": [0, 0]})", "not all 0"},
           {R"({"use": "mis", "heuristic": "powr"})", "did you mean 'power'"},
           {R"({"use": "mis", "techniques": ["a"], "compensate": "a"})", "not every technique"},
           {R"({"use": "splitting", "m": 0})", "from 1 to"},
           {R"({"use": "roulette", "of": "roulette"})", "stops paths already"}}) {
    EXPECT_THAT([&] { test_estimator(entry_and_rule.first, integrand); }, throws_with(entry_and_rule.second));
  }
  EXPECT_THAT([&] { estimate_once("mis", integrand, 1); }, throws_with<NotApplicable>("too few"));
}

std::vector<double> heuristic_weights(const std::string& entry, const std::vector<double>& terms) {
  const Options options = test_registries().estimators.choose(test_entry(entry)).options;
  const auto heuristic = test_registries().heuristics.at(options.text("heuristic")).make(options);
  Block columns(static_cast<int>(terms.size()));
  for (int k = 0; k < columns.size(); ++k) columns[k][0] = terms[k];
  std::vector<double> weights;
  for (int k = 0; k < columns.size(); ++k) {
    Column weight;
    heuristic->weigh(1, columns, k, weight);
    weights.push_back(weight.values[0]);
  }
  return weights;
}

TEST(Heuristic, WeightsAreRightForExtremePdfs) {
  const auto expect = [](const std::string& options, const std::vector<double>& terms,
                         const std::vector<double>& weights) {
    EXPECT_THAT(heuristic_weights(R"({"use": "mis", )" + options + "}", terms),
                testing::Pointwise(testing::DoubleNear(1e-12), weights))
        << options;
  };
  for (const double unit : {1e-200, 1.0, 1e200}) {
    const std::vector terms{3 * unit, unit, 0.0};
    expect(R"("heuristic": "balance")", terms, {0.75, 0.25, 0});
    expect(R"("heuristic": "power")", terms, {0.9, 0.1, 0});
    expect(R"("heuristic": "power", "beta": 0)", terms, {0.5, 0.5, 0});
    expect(R"("heuristic": "power", "beta": 3)", terms, {27.0 / 28, 1.0 / 28, 0});
    expect(R"("heuristic": "power", "beta": 0.5)", {9 * unit, unit, 0}, {0.75, 0.25, 0});
    expect(R"("heuristic": "cutoff", "cutoff": 0.3)", {3 * unit, unit, 0.5 * unit}, {0.75, 0.25, 0});
    expect(R"("heuristic": "maximum")", {unit, 2 * unit, 2 * unit * (1 + 1e-15)}, {0, 1, 0});
  }
  for (const std::string name : {"balance", "power", "cutoff", "maximum"}) {
    expect(R"("heuristic": ")" + name + '"', {1e-200, 1e200, 0}, {0, 1, 0});
  }
  expect(R"("heuristic": "power", "beta": 0.0025)", {1e-200, 1e200}, {1.0 / 11, 10.0 / 11});
}

TEST(Allot, CountsSumToTheBudgetAndNoneIsZero) {
  EXPECT_THAT(allot(10, std::vector{1.0, 1.0, 1.0}), ElementsAre(4, 3, 3));
  EXPECT_THAT(allot(100, std::vector{1.0, 3.0}), ElementsAre(25, 75));
  EXPECT_THAT(allot(5, std::vector{0.0, 1e-9, 1.0}), ElementsAre(1, 1, 3));
  for (std::uint64_t trial = 0; trial < 2000; ++trial) {
    const Key key(trial);
    std::vector<double> shares(1 + trial % 9);
    for (std::size_t i = 0; i < shares.size(); ++i) shares[i] = std::pow(key.child(i).uniform(), 4);
    const auto total = static_cast<Count>(shares.size() + trial % 23);
    const std::vector<Count> counts = allot(total, shares);
    EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), Count{0}), total);
    EXPECT_GE(std::ranges::min(counts), 1U);
  }
}

TEST(Tally, IgnoresPaddingAndKeepsSmallTerms) {
  Column values;
  values.values.fill(std::nan(""));
  Tally tally;
  for (const double term : {1e17, 3.0, 0.0, -1e17}) {
    values.values[0] = term;
    EXPECT_TRUE(tally.add(1, values));
  }
  const Estimate estimate = tally.finish(4);
  EXPECT_EQ(estimate.value, 0.75);
  EXPECT_EQ(estimate.hits, 3U);
  EXPECT_EQ(estimate.lowest_contribution, -1e17);
  EXPECT_FALSE(tally.add(2, values));
}

TEST(Tally, KeepsSmallTermsWhenLanesCancel) {
  Tally tally;
  for (const auto& [place, term] :
       {std::pair(0, 1e17), std::pair(1, 8.0), std::pair(2, -1e17), std::pair(3, 1.0)}) {
    Column values;
    values[place] = term;
    EXPECT_TRUE(tally.add(8, values));
  }
  EXPECT_EQ(tally.finish(32).value, 9.0 / 32);
  EXPECT_EQ(tally.finish(32).hits, 4U);
}

}  // namespace
}  // namespace varbench
