#include <filesystem>

#include "varbench/core/error_testing.hpp"
#include "varbench/core/text/files.hpp"
#include "varbench/reports/gate/baseline.hpp"
#include "varbench/reports/gate/outputs.hpp"
#include "varbench/suites/measuring/made_up_cells.hpp"

namespace varbench {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Report report_of_draws(const DrawEstimates& draw, std::uint64_t replicates = 4096, double exact = 1) {
  Report report;
  report.cells.push_back(made_up_cell(made_up_facts(exact, {4, 16, 64}, replicates), draw));
  report.cells[0].id = "f/plain/independent";
  return report;
}

Report baseline_through_file(const std::string& text) {
  const std::filesystem::path path =
      std::filesystem::path(testing::TempDir()) /
      fmt::format("varbench-{}.json", testing::UnitTest::GetInstance()->current_test_info()->name());
  write_file(path, text);
  return read_baseline(path);
}

/// Such as `worse variance`, for the first cell.
std::vector<std::string> gate_changes(const Report& before, const Report& after,
                                      const GateOptions& options = {}) {
  std::vector<std::string> changes;
  const Comparison comparison = compare(baseline_through_file(baseline_text(before)), after, options);
  for (const Change& change : comparison.cells.front().changes) {
    changes.push_back(fmt::format("{} {}", change.worse ? "worse" : "fine", aspect_name(change.aspect)));
  }
  return changes;
}

Report with_times(Report report, double seconds, double calibration) {
  add_times(report.cells[0], std::vector(3, std::vector{0.98 * seconds, seconds, 1.02 * seconds}));
  report.context.calibration_seconds = {calibration, calibration, calibration};
  return report;
}

TEST(Gate, ARiseInVarianceNeedsEvidenceAndSize) {
  const Report before = report_of_draws(normal_replicates(1, 1));
  const Report after = report_of_draws(normal_replicates(1, std::sqrt(1.15), 2));
  EXPECT_THAT(gate_changes(before, before), IsEmpty());
  EXPECT_THAT(gate_changes(before, report_of_draws(normal_replicates(1, 1, 2))), IsEmpty());
  EXPECT_THAT(gate_changes(before, after), ElementsAre("worse variance"));
  EXPECT_THAT(gate_changes(after, before), ElementsAre("fine variance"));
  EXPECT_THAT(gate_changes(before, after, {.tolerance = 0.3}), IsEmpty());
  EXPECT_THAT(gate_changes(before, report_of_draws(normal_replicates(1, std::sqrt(1.15), 2), 256)),
              IsEmpty());
}

TEST(Gate, ALossAtOneSizeDoesNotHideBehindAGainAtAnother) {
  // 1/N is 1/4, 1 and 4 times the baseline's 16/N^2.
  const Report before = report_of_draws(normal_replicates(1, 4, 1, -1));
  const Comparison comparison = compare(before, report_of_draws(normal_replicates(1, 1, 2, -0.5)));
  EXPECT_FALSE(comparison.passed());
  EXPECT_THAT(comparison.cells[0].changes[0].message, HasSubstr("at N = 64"));
}

TEST(Gate, SizesThatChangedDifferentlyAreNotAveraged) {
  // The standard deviation goes from 0 to 1 / sqrt(64) at the largest size.
  const Comparison comparison =
      compare(report_of_draws(normal_replicates(1, 0)), report_of_draws(normal_replicates(1, 1)));
  EXPECT_THAT(comparison.cells[0].changes[0].message,
              HasSubstr("at N = 64, to a relative standard deviation of 1.2"));
}

TEST(Gate, ASpreadThatTheToleranceAllowsIsNoTail) {
  const Report before = report_of_draws(normal_replicates(1, 1));
  EXPECT_THAT(gate_changes(before, report_of_draws(normal_replicates(1, 3, 2)), {.tolerance = 10}),
              IsEmpty());
}

TEST(Gate, WorksAtAnyMagnitude) {
  for (const double unit : {1e-170, 1e170}) {
    const auto report = [&](double mean, double spread, int seed) {
      return report_of_draws(normal_replicates(mean * unit, spread * unit, seed), 1024, unit);
    };
    EXPECT_THAT(gate_changes(report(1, 1, 1), report(1, 1, 2)), IsEmpty());
    EXPECT_THAT(gate_changes(report(1, 1, 1), report(1.1, 1.5, 2)),
                ElementsAre("worse bias", "worse variance"));
  }
}

TEST(Gate, RoundingIsNoVarianceButARiseFromZeroIs) {
  const Report exact = report_of_draws(normal_replicates(1, 0));
  EXPECT_THAT(gate_changes(exact, report_of_draws(normal_replicates(1 + 2e-16, 2e-15))), IsEmpty());
  const Report noisy = report_of_draws(normal_replicates(1, 1e-9));
  EXPECT_THAT(gate_changes(exact, noisy), ElementsAre("worse variance"));
  EXPECT_THAT(compare(exact, noisy).cells[0].changes[0].message, HasSubstr("from zero"));
  EXPECT_THAT(gate_changes(noisy, exact), ElementsAre("fine variance"));
  EXPECT_THAT(gate_changes(exact, report_of_draws(normal_replicates(1 + 1e-9, 0))),
              ElementsAre("worse bias"));
}

TEST(Gate, OnlyANewOrLargerBiasFails) {
  const auto biased = [](double bias, int seed) {
    return report_of_draws(normal_replicates(1 + bias, 0.1, seed), 256);
  };
  EXPECT_THAT(gate_changes(biased(0, 1), biased(-0.02, 2)), ElementsAre("worse bias"));
  EXPECT_THAT(gate_changes(biased(0.02, 1), biased(0.02, 2)), IsEmpty());
  EXPECT_THAT(gate_changes(biased(0.02, 1), biased(0.04, 2)), ElementsAre("worse bias"));
  EXPECT_THAT(gate_changes(biased(0.04, 1), biased(0.02, 2)), ElementsAre("fine bias"));
  EXPECT_THAT(gate_changes(biased(0.04, 1), biased(0, 2)), ElementsAre("fine bias"));
  EXPECT_THAT(gate_changes(biased(0.04, 1), biased(-0.02, 2)), ElementsAre("worse bias"));
}

TEST(Gate, AChangedValueFailsWhateverTheReferenceDid) {
  const auto with = [](double value, std::optional<Reference> reference) {
    CellFacts facts = made_up_facts(0, {16, 64}, 1024);
    facts.reference = reference;
    return Report{{.cells = {made_up_cell(facts, normal_replicates(value, 0.1 * value))}}};
  };
  EXPECT_THAT(gate_changes(with(0.8, Reference{0.8}), with(0.07, Reference{0.07})),
              ElementsAre("worse value"));
  EXPECT_THAT(compare(with(0.8, Reference{0.8}), with(0.07, Reference{0.07})).cells[0].changes[0].message,
              HasSubstr("0.8 to 0.07"));
  // References too coarse to show the change must not excuse it.
  EXPECT_THAT(gate_changes(with(1, Reference{1, 0.1}), with(1.01, Reference{1.01, 0.1})),
              ElementsAre("worse bias"));
  EXPECT_THAT(gate_changes(with(1, Reference{1.01, 0.1}), with(1.01, Reference{1.01, 0.1})),
              ElementsAre("worse bias"));
  EXPECT_THAT(gate_changes(with(1, Reference{1.01, 0.1}), with(1, Reference{0.99, 0.1})), IsEmpty());
  EXPECT_THAT(gate_changes(with(1, {}), with(1.01, {})), ElementsAre("worse value"));
  EXPECT_THAT(gate_changes(with(1, {}), with(1, {})), IsEmpty());
  EXPECT_THAT(gate_changes(with(1, {}), with(1, Reference{1})), IsEmpty());
}

TEST(Gate, PairsSeeAChangeOfOneStandardErrorInAnyUnitAndNumberOfReplicates) {
  for (const std::uint64_t replicates : {8, 33, 100, 4096}) {
    for (const double unit : {1e-170, 1.0, 1e170}) {
      const auto report = [&](double errors, int seed) {
        const double shift = errors / std::sqrt(64.0 * static_cast<double>(replicates));
        return report_of_draws(normal_replicates(unit * (1 + shift), unit, seed), replicates, unit);
      };
      // Whichever way the baseline erred by chance, neither step is a gain.
      for (const double errors : {-1, 1})
        EXPECT_THAT(gate_changes(report(0, 1), report(errors, 1)), ElementsAre("worse bias")) << replicates;
      EXPECT_THAT(gate_changes(report(0, 1), report(0, 1)), IsEmpty()) << replicates;
      EXPECT_THAT(gate_changes(report(0, 1), report(1, 2)), IsEmpty()) << replicates;
    }
  }
}

TEST(Gate, SkewedDifferencesOfPairsRaiseNoAlarm) {
  // Most pairs fall by a little, and one in 200 makes up for that. A paired t test fails in 85% of the sizes.
  const auto report = [](double change, int seed) {
    const auto draw = [=](Key key, double /*samples*/) {
      return Estimate{1 + normal_from(key) + change * (key.child(1).uniform() < 0.005 ? 199 : -1)};
    };
    return report_of_draws(made_up_replicates(draw, seed), 32);
  };
  for (int seed = 0; seed < 40; ++seed)
    EXPECT_FALSE(compare(report(0, seed), report(0.01, seed)).cells[0].regressed()) << seed;
}

TEST(Gate, DamagedBatchesAreRefused) {
  const Report report = report_of_draws(normal_replicates(1, 1), 64);
  for (const std::string& letters : {std::string("AA"), std::string(64, '!')}) {
    Report damaged = report;
    damaged.cells[0].measurements[0].batches = letters;
    EXPECT_THAT([&] { compare(damaged, report); }, throws_with("batches at N = 4 are damaged"));
  }
}

TEST(Gate, LessEvidenceFails) {
  const auto with = [](std::uint64_t replicates) {
    return report_of_draws(normal_replicates(1, 1), replicates);
  };
  for (const std::uint64_t few : {1, 3, 32})
    EXPECT_THAT(gate_changes(with(4096), with(few)), ElementsAre("worse less-evidence")) << few;
  Report shorter = with(4096);
  shorter.cells[0].measurements.pop_back();
  EXPECT_THAT(gate_changes(with(4096), shorter), ElementsAre("worse less-evidence"));
  EXPECT_THAT(gate_changes(shorter, with(4096)), IsEmpty());
  const auto one_outlier = [](std::uint64_t /*samples*/, std::uint64_t first, std::span<Estimate> out) {
    for (Estimate& estimate : out) estimate.value = first++ == 7 ? 0.99 : 1;
  };
  // Chance puts three outliers on one side once in eight times.
  EXPECT_THAT(gate_changes(report_of_draws(normal_replicates(1, 1e-6)), report_of_draws(one_outlier)),
              IsEmpty());
  EXPECT_THAT(gate_changes(report_of_draws(normal_replicates(1, 0)), report_of_draws(one_outlier)),
              IsEmpty());
  EXPECT_FALSE(compare(with(3), with(3)).passed());
  EXPECT_TRUE(compare(with(32), with(32)).passed());
  EXPECT_FALSE(compare(with(32), with(32), {.strict = true}).passed());
}

TEST(Gate, TheErrorOfFixedPointsIsComparedExactly) {
  const auto fixed = [](double error) {
    CellFacts facts = made_up_facts(1, {16}, 4096);
    facts.deterministic = true;
    Report report;
    report.cells.push_back(made_up_cell(facts, normal_replicates(1 + error, 0)));
    return report;
  };
  EXPECT_THAT(gate_changes(fixed(1.0 / 3), fixed(1.0 / 3 + 1e-15)), IsEmpty());
  EXPECT_THAT(gate_changes(fixed(1e-3), fixed(2e-3)), ElementsAre("worse bias"));
}

TEST(Gate, SeesATailThatLeavesTheMeanAlone) {
  const auto tailed = made_up_replicates(
      [](Key key, double samples) {
        const double u = key.child(1).uniform();
        return Estimate{1 + normal_from(key) / std::sqrt(samples) +
                        (u < 0.005 ? std::copysign(0.1 / u, normal_from(key)) : 0)};
      },
      2);
  EXPECT_THAT(gate_changes(report_of_draws(normal_replicates(1, 1)), report_of_draws(tailed)),
              testing::Contains("worse heavy-tail"));
}

TEST(Gate, NoiseThatKeepsItsShapeHasNoNewTail) {
  for (int seed = 0; seed < 20; ++seed) {
    const auto scaled = [&](double factor) {
      const auto draw = [=](Key key, double) {
        return Estimate{1 + factor * std::sinh(2 * normal_from(key))};
      };
      return report_of_draws(made_up_replicates(draw, seed), 256);
    };
    EXPECT_THAT(gate_changes(scaled(1), scaled(30)), ElementsAre("worse variance")) << seed;
  }
}

TEST(Gate, SkewedCellsWithUnequalReplicatesPass) {
  const auto skewed = [](int seed, std::uint64_t replicates) {
    return report_of_draws(
        made_up_replicates([](Key key, double) { return Estimate{std::pow(key.uniform(), -0.75)}; }, seed),
        replicates, 4);
  };
  for (int seed = 0; seed < 40; seed += 2) {
    const Comparison comparison = compare(skewed(seed, 32), skewed(seed + 1, 1024));
    EXPECT_FALSE(comparison.cells[0].regressed()) << seed;
    EXPECT_THAT(comparison.cells[0].unjudged, HasSubstr("too noisy"));
  }
}

TEST(Gate, SaysHowSmallARiseItCouldSee) {
  // The pooled log ratio has the error sqrt(4 / (3 x 4096)) = 0.01804; one cell needs 3.46 + 1.64 of those.
  Report report = report_of_draws(normal_replicates(1, 1));
  const Report outside = report;
  for (Measurement& size : report.cells[0].measurements) size.evaluations = size.samples;
  EXPECT_NEAR(*compare(report, report).cells[0].visible_rise, std::expm1(0.01804 * 5.1), 0.004);
  // Outside results may be snapshots, whose variances have the correlations 1/4, 1/4 and 1/16.
  const double widening = std::sqrt(1 + 2 * (9.0 / 16) / 3);
  EXPECT_NEAR(*compare(outside, outside).cells[0].visible_rise, std::expm1(0.01804 * widening * 5.1), 0.005);
}

TEST(Gate, MoreEvaluationsFailUnlessTheyAreLuck) {
  const auto working = [](double share, double spread, int seed) {
    return report_of_draws(made_up_replicates(
                               [=](Key key, double samples) {
                                 return Estimate{1 + normal_from(key),
                                                 share * samples + spread * key.child(1).uniform()};
                               },
                               seed),
                           256);
  };
  EXPECT_THAT(gate_changes(working(1, 0, 1), working(1.02, 0, 2)), ElementsAre("worse evaluations"));
  EXPECT_THAT(gate_changes(working(1, 100, 1), working(1, 100, 2)), IsEmpty());
  EXPECT_THAT(gate_changes(working(1, 0, 1), working(0.5, 0, 2)), ElementsAre("fine evaluations"));
}

TEST(Gate, AHigherStatedCostFailsInAnyUnit) {
  for (const double unit : {1e-6, 1.0, 1e9}) {
    const auto costing = [&](double factor, int seed) {
      const auto estimate = [=](Key key, double samples) {
        return Estimate{.value = 1 + normal_from(key),
                        .cost = unit * factor * samples * (0.5 + key.child(1).uniform())};
      };
      return report_of_draws(made_up_replicates(estimate, seed), 256);
    };
    EXPECT_THAT(gate_changes(costing(1, 1), costing(1, 2)), IsEmpty());
    EXPECT_THAT(gate_changes(costing(1, 1), costing(1.3, 2)), ElementsAre("worse cost"));
    EXPECT_THAT(gate_changes(costing(1, 1), costing(1.3, 2), {.tolerance = 0.5}), IsEmpty());
    EXPECT_THAT(gate_changes(costing(1, 1), costing(0.5, 2)), ElementsAre("fine cost"));
  }
}

TEST(Gate, CellsThatFailOrGoMissingFailAndNewOnesPass) {
  const Report one = report_of_draws(normal_replicates(1, 1), 256);
  const Report failing = report_of_draws(normal_replicates(NAN, 1), 64);
  EXPECT_THAT(gate_changes(one, failing), ElementsAre("worse failure"));
  EXPECT_THAT(gate_changes(failing, one), ElementsAre("fine failure"));
  Report two = one;
  two.cells.insert(two.cells.begin(), one.cells[0])->id = "g/plain/sobol";
  EXPECT_THAT(gate_changes(two, one), ElementsAre("worse missing"));
  EXPECT_TRUE(compare(two, one, {.filters = {"f/*"}}).passed());
  EXPECT_THAT(comparison_text(compare(one, two), ""), HasSubstr("Passed: 2 cells, 0 regressed, 1 new."));
  Report moved = two;
  for (Measurement& measurement : moved.cells[0].measurements) ++measurement.samples;
  EXPECT_THAT(gate_changes(two, moved), ElementsAre("worse missing"));
  two.cells.pop_back();
  EXPECT_THAT([&] { compare(one, two); }, throws_with("no cell in common"));
}

TEST(TimeGate, JudgesAgainstTheCalibrationAndMeasuresAgain) {
  const Report report = report_of_draws(normal_replicates(1, 1), 64);
  const Report before = with_times(report, 1e-6, 1e-3);
  const Report slow = with_times(report, 2e-6, 1e-3);
  EXPECT_THAT(gate_changes(before, slow), IsEmpty());
  EXPECT_THAT(gate_changes(before, slow, {.time = true}), ElementsAre("worse time"));
  EXPECT_THAT(gate_changes(slow, before, {.time = true}), ElementsAre("fine time"));
  EXPECT_THAT(gate_changes(before, with_times(report, 2e-6, 2e-3), {.time = true}), IsEmpty());
  Comparison comparison = compare(before, slow, {.time = true});
  revise_slower_cells(comparison, before, slow, 0.4);
  EXPECT_TRUE(comparison.cells[0].is_worse_in(Aspect::time));
  revise_slower_cells(comparison, before, before, 0.4);
  EXPECT_THAT(comparison.cells[0].changes, IsEmpty());
}

TEST(TimeGate, RefusesWhatItCannotCompare) {
  const Report untimed = report_of_draws(normal_replicates(1, 1), 64);
  const Report timed = with_times(untimed, 1e-6, 1e-3);
  EXPECT_THAT([&] { compare(untimed, timed, {.time = true}); }, throws_with("baseline has no times"));
  EXPECT_THAT([&] { compare(timed, untimed, {.time = true}); }, throws_with("current report has no times"));
  Report other = timed;
  other.context.build_type = "Debug";
  EXPECT_THAT([&] { compare(timed, other, {.time = true}); }, throws_with("different build types"));
  other.context.cpu = "another";
  EXPECT_THAT([&] { compare(timed, other, {.time = true}); }, throws_with("different CPUs"));
  EXPECT_TRUE(compare(timed, other).passed());
}

TEST(Baseline, KeepsTheCurvesAndItsOwnText) {
  const Report report = report_of_draws(normal_replicates(1.01, 1), 256);
  const Report read = baseline_through_file(baseline_text(report));
  const Measurement& kept = read.cells.at(0).measurements.at(2);
  EXPECT_NEAR(kept.rmse->high / report.cells[0].measurements[2].rmse->high, 1, 2e-3);
  // A fortieth of the standard error, which is 1 / sqrt(64 x 256).
  EXPECT_NEAR(kept.bias->low, report.cells[0].measurements[2].bias->low, 1.0 / 128 / 40);
  EXPECT_EQ(baseline_text(read), baseline_text(report));
}

TEST(Baseline, ItsRoundingIsNoChangeEvenWithoutATolerance) {
  CellFacts facts = made_up_facts(1, {16}, 4096);
  facts.bias_tolerance = 0;
  for (int step = 0; step < 40; ++step) {
    facts.deterministic = step % 2 == 0;
    Report report;
    const double error = 1e-14 * std::pow(1.7, step);
    report.cells.push_back(
        made_up_cell(facts, normal_replicates(1 + error, facts.deterministic ? 0 : error)));
    EXPECT_THAT(gate_changes(report, report), IsEmpty()) << error;
  }
}

TEST(Baseline, EveryTruncationAndANewerVersionAreRefused) {
  const Report report = report_of_draws(normal_replicates(1, 1), 64);
  std::string text = baseline_text(report);
  for (std::size_t length = 0; length + 1 < text.size(); length += 23) {
    EXPECT_THROW(baseline_through_file(text.substr(0, length)), InputError) << length;
  }
  text.replace(text.find("\"version\":"), 11, "\"version\":99");
  EXPECT_THAT([&] { baseline_through_file(text); }, throws_with("upgrade varbench"));
  Report twice = report;
  twice.cells.push_back(report.cells[0]);
  EXPECT_THAT([&] { baseline_through_file(baseline_text(twice)); }, throws_with("stands twice"));
}

TEST(GateOutputs, NamesStayText) {
  const Comparison comparison{
      {{"-</script> a|b $x_1$ 中文 'q'\n\x1b", {{Aspect::variance, true, "variance <up>"}}}}};
  const std::string command = R"(vb check b --filter='-</script> a|b $x_1$ 中文 '\''q'\''**')";
  EXPECT_THAT(comparison_text(comparison, "vb check b"), AllOf(HasSubstr(command), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(
      comparison_markdown(comparison, "vb check b"),
      AllOf(HasSubstr(R"(| -&lt;/script&gt; a\|b \$x\_1\$ 中文)"), HasSubstr("\n\n    " + command + "\n")));
  EXPECT_THAT(comparison_junit(comparison, "vb check b"),
              AllOf(HasSubstr("failures=\"1\""), Not(HasSubstr("</script>")), Not(HasSubstr("<up>")),
                    Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace varbench
