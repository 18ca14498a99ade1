#include <array>
#include <cmath>

#include "varbench/core/error_testing.hpp"
#include "varbench/core/text/escape.hpp"
#include "varbench/core/text/json.hpp"
#include "varbench/reports/tables/exports.hpp"
#include "varbench/reports/tables/made_up_rankings.hpp"
#include "varbench/reports/tables/summary.hpp"
#include "varbench/reports/tables/table.hpp"

namespace varbench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> places_in(const Ranking& ranking) {
  std::vector<std::string> places;
  places.reserve(ranking.standings.size());
  for (const Standing& entry : ranking.standings) {
    places.push_back(entry.rank
                         ? fmt::format("{}{} {}", entry.tied ? "=" : "", *entry.rank, entry.cell->estimator)
                         : fmt::format("{}: {}", entry.cell->estimator, entry.reason));
  }
  return places;
}

TEST(Ranking, GoesByTimeAndNotBySamples) {
  const std::array sources{source_with(
      {cell_needing("plain", 8000), cell_needing("costly", 1000, 16e-9), cell_needing("cheap", 2000)})};
  const Ranking ranking = rank_cells(sources).at(0);
  EXPECT_THAT(places_in(ranking), ElementsAre("1 cheap", "2 plain", "3 costly"));
  // A time is interpolated from one that is up to ten times as long, which costs a digit.
  EXPECT_NEAR(*ranking.standings[0].speed_up / 4, 1, 1e-14);
  EXPECT_NEAR(*ranking.standings[2].speed_up / 0.5, 1, 1e-14);
}

TEST(Ranking, TiesDoNotChain) {
  for (const std::optional<double> cost : {std::optional(1e-9), std::optional<double>()}) {
    // Each interval overlaps its neighbour's, but the third misses the first.
    const double step = cost ? 1.1 : 1.06;
    const std::array sources{source_with({cell_needing("a", 1000, cost), cell_needing("b", 1000 * step, cost),
                                          cell_needing("c", 1000 * step * step, cost)})};
    EXPECT_THAT(places_in(rank_cells(sources).at(0)), ElementsAre("=1 a", "=1 b", "3 c"));
  }
}

TEST(Ranking, AWideIntervalDoesNotTieCellsThatClearlyDiffer) {
  std::array sources{
      source_with({cell_needing("a", 1000), cell_needing("b", 2000), cell_needing("c", 4000)})};
  for (Measurement& size : sources[0].report.cells[0].measurements) size.seconds->high *= 10;
  EXPECT_THAT(places_in(rank_cells(sources).at(0)), ElementsAre("=1 a", "=1 b", "3 c"));
}

TEST(Ranking, ACellWithoutAnUpperBoundIsNeverTheSoleWinner) {
  const std::array sources{
      source_with({by_luck(cell_needing("lucky", 200)), cell_needing("a", 2000), cell_needing("b", 4000)})};
  const Ranking ranking = rank_cells(sources).at(0);
  EXPECT_THAT(places_in(ranking), ElementsAre("=1 a", "=1 lucky", "3 b"));
  EXPECT_EQ(notes_text(ranking.standings[1]), "no upper bound");
}

TEST(Ranking, AtEqualTimeGoesByTheError) {
  std::array sources{source_with(
      {cell_needing("plain", 8000), cell_needing("costly", 1000, 2e-9), cell_needing("slow", 1000, 1)})};
  // 4 µs buy 4000 samples of the first, and 2000 of the second.
  const Ranking ranking = rank_cells(sources, {.at_time = 4e-6}).at(0);
  EXPECT_THAT(places_in(ranking), ElementsAre("1 costly", "2 plain", "slow: needs more time"));
  EXPECT_NEAR(ranking.standings[0].cost->value, 1e-3 * std::sqrt(0.5), 1e-6);
  EXPECT_NEAR(*ranking.standings[0].speed_up, 2, 1e-3);
  drop_times(sources[0].report);
  EXPECT_THAT([&] { rank_cells(sources, {.at_time = 1}); }, throws_with("--no-timing"));
}

TEST(Ranking, AnExpectedBiasIsRankedIfItReachesTheTarget) {
  std::array sources{source_with({cell_needing("floor", 1), cell_needing("ratio", 2000)})};
  for (CellResult& cell : sources[0].report.cells) {
    cell.verdict = Verdict::biased;
    cell.expected_bias = true;
  }
  for (Measurement& size : sources[0].report.cells[0].measurements)
    size.rmse = size.bias = {0.01, 0.01, 0.01};
  const Ranking ranking = rank_cells(sources).at(0);
  EXPECT_THAT(places_in(ranking), ElementsAre("1 ratio", "floor: biased, as theory expects"));
  EXPECT_EQ(notes_text(ranking.standings[0]), "biased, as theory expects");
}

TEST(Ranking, SaysWhyACellHasNoRank) {
  std::vector<CellResult> cells;
  for (const char* name : {"oracle", "tail", "wrong", "broken", "stuck", "exact"}) {
    cells.push_back(cell_needing(name, 1));
  }
  cells[0].oracle = true;
  cells[1].verdict = Verdict::inconclusive;
  cells[2].verdict = Verdict::biased;
  cells[3] = {.id = "f/broken/x", .integrand = "f", .estimator = "broken", .verdict = Verdict::failed};
  for (Measurement& size : cells[4].measurements) size.rmse = {0.01, 0.01, 0.01};
  for (Measurement& measurement : cells[5].measurements) measurement.variance = measurement.rmse = Interval{};
  const std::array sources{source_with(cells)};
  EXPECT_THAT(places_in(rank_cells(sources).at(0)),
              ElementsAre("1 exact", "oracle: oracle", "tail: inconclusive", "wrong: biased",
                          "broken: failed", "stuck: does not reach the target"));
}

TEST(Ranking, NeverSetsTheTimesOfTwoCpusAgainstEachOther) {
  std::array sources{source_with({cell_needing("plain", 8000)}, "here"),
                     source_with({cell_needing("slow", 1000, 1e-6)}, "there")};
  EXPECT_THAT(places_in(rank_cells(sources).at(0)), ElementsAre("1 plain", "2 slow"));
  sources[1].report.context.cpu = "another";
  const Ranking ranking = rank_cells(sources).at(0);
  EXPECT_THAT(places_in(ranking), ElementsAre("1 slow", "2 plain"));
  EXPECT_THAT(ranking_caption(ranking), HasSubstr("different CPUs"));
}

TEST(Ranking, KeepsDifferentIntegrandsOfOneNameApart) {
  std::array sources{source_with({cell_needing("plain", 8000)}, "old"),
                     source_with({cell_needing("plain", 1000)}, "new")};
  const Ranking together = rank_cells(sources).at(0);
  EXPECT_EQ(together.standings.at(0).name, "plain/independent [new]");
  EXPECT_EQ(together.anchor->name, "plain/independent [old]");
  sources[1].report.cells[0].reference->value = 2;
  EXPECT_EQ(rank_cells(sources).at(1).integrand, "f [new]");
}

TEST(Ranking, FollowsTheView) {
  const std::array sources{source_with({cell_needing("plain", 8000), cell_needing("mis", 2000)})};
  const Ranking filtered =
      rank_cells(sources, {.selects = cell_filter(sources, {"*mis*"}), .samples = 100}).at(0);
  ASSERT_EQ(filtered.standings.size(), 1);
  EXPECT_DOUBLE_EQ(*filtered.standings[0].speed_up, 4);
  EXPECT_EQ(filtered.standings[0].measurement->samples, 100);
  EXPECT_DOUBLE_EQ(*rank_cells(sources, {.relative_to = "mis"}).at(0).standings[1].speed_up, 0.25);
  EXPECT_THAT([&] { rank_cells(sources, {.relative_to = "miss"}); }, throws_with("mis"));
  EXPECT_THAT([&] { rank_cells(sources, {.samples = 7}); }, throws_with("100, 10000"));
  EXPECT_EQ(rank_cells(sources, {.target = 2e-3}).at(0).standings[0].samples->value, 500);
  EXPECT_THAT([&] { rank_cells(sources, {.target = 0}); }, throws_with("above 0"));
}

TEST(Ranking, WithoutPlainRefersToTheFirstUnbiasedCell) {
  std::array sources{
      source_with({cell_needing("wrong", 1), cell_needing("old", 6000), cell_needing("new", 2000)})};
  sources[0].report.cells[0].verdict = Verdict::biased;
  const Ranking ranking = rank_cells(sources).at(0);
  EXPECT_EQ(ranking.anchor->name, "old/independent");
  EXPECT_DOUBLE_EQ(*ranking.standings[0].speed_up, 3);
}

TEST(Summary, GivesThreeDigitsOfASpeedUp) {
  EXPECT_EQ(speed_up_text({.speed_up = 381'219.0}), "381,000×");
  EXPECT_EQ(speed_up_text({.speed_up = 999.7}), "1,000×");
  EXPECT_EQ(speed_up_text({.speed_up = 1'234'567.0}), "1,230,000×");
  EXPECT_EQ(speed_up_text({.speed_up = 99.96}), "100×");
  EXPECT_EQ(speed_up_text({.speed_up = 0.00803}), "0.0080×");
}

TEST(Summary, DoesNotWarnOfABiasThatTheoryExpects) {
  CellResult cell = cell_needing("truncate", 1000);
  cell.verdict = Verdict::biased;
  cell.warnings = {{"bias", "Too dark."}};
  EXPECT_THAT(warnings_text(source_with({cell}).report), HasSubstr("Too dark."));
  cell.expected_bias = true;
  EXPECT_EQ(warnings_text(source_with({cell}).report), "");
}

TEST(Summary, AlignsWideLettersAndSetsTheoryBesideTheMeasurement) {
  CellResult wide = cell_needing("重要", 2000);
  wide.measurements[1].predicted_variance = 2.01e-7;
  EXPECT_THAT(
      summary_text(source_with({cell_needing("plain", 8000), wide}).report),
      HasSubstr("  rank  estimator/sampler     time  speed-up      RMSE  variance  predicted   VRF\n"
                "     1  重要/independent   2.00 µs     4.00×  4.47e-04  2.00e-07   2.01e-07  4.00\n"
                "     2  plain/independent  8.00 µs     1.00×  8.94e-04  8.00e-07             1.00\n"));
}

TEST(Summary, OfALargeReportKeepsTheReferenceAndWhatFailed) {
  std::vector cells{cell_needing("plain", 1e9), cell_needing("broken", 1)};
  cells[1].verdict = Verdict::failed;
  for (int i = 0; i < 300; ++i) {
    cells.push_back(cell_needing(fmt::format("method{}", i), 1000 + i));
    cells.back().warnings = {{"noisy-variance", "Use more replicates."}};
  }
  const Report report = source_with(cells).report;
  EXPECT_THAT(summary_text(report), testing::AllOf(HasSubstr("plain/independent  "), HasSubstr("broken/"),
                                                   HasSubstr("60 more ranked"), Not(HasSubstr("method299"))));
  EXPECT_EQ(warnings_text(report),
            "warning: noisy-variance in 300 cells, such as f/method0/independent:\n  Use more replicates.\n");
}

TEST(Exports, LatexSetsNumbersAsMathematics) {
  const std::array sources{source_with({cell_needing("a_b", 2000)})};
  const std::array tables{ranking_table(rank_cells(sources).at(0), 9)};
  EXPECT_THAT(
      latex_text(tables),
      HasSubstr(R"(1 & a\_b/\allowbreak{}independent  & 2.00 $\mu$s & 1.00$\times$ & $4.47\cdot10^{-4}$)"));
}

TEST(Exports, BenchmarkRowsAreInNanosecondsAndNeedTimes) {
  std::array sources{source_with({cell_needing("plain", 8000)})};
  const Value rows = parse_value(benchmark_json_text({}, rank_cells(sources), 100))["benchmarks"];
  ASSERT_EQ(rows.list()->size(), 1);
  EXPECT_EQ(rows.list()->front()["name"], "f/plain/independent/100");
  EXPECT_DOUBLE_EQ(*rows.list()->front()["cpu_time"].number(), 100);
  sources[0] = source_with({cell_needing("plain", 8000, std::nullopt)});
  EXPECT_THAT([&] { benchmark_json_text({}, rank_cells(sources), {}); }, throws_with("--no-timing"));
}

TEST(Escape, LeavesNothingForAFormatToActOn) {
  EXPECT_EQ(escape_terminal("a\x1b[2J\n\xc2\x9b µ 中"), R"(a\x1b[2J\x0a\x9b µ 中)");
  EXPECT_EQ(escape_markdown("</script> $x_1$ a|b &amp; [a](b)"),
            R"(&lt;/script&gt; \$x\_1\$ a\|b &amp;amp; \[a\](b))");
  EXPECT_EQ(escape_latex(R"($x_1$ a|b \input{x} 5%)"),
            R"(\$x\_1\$ a\textbar{}b \textbackslash{}input\{x\} 5\%)");
  EXPECT_EQ(escape_xml("<a b=\"'\">&\x01"), R"(&lt;a b=&quot;&apos;&quot;&gt;&amp;\x01)");
  EXPECT_EQ(escape_csv("=1+1"), "'=1+1");
  EXPECT_EQ(escape_csv(R"(@a,"b")"), R"("'@a,""b""")");
  EXPECT_EQ(escape_csv("mis(beta=2)"), "mis(beta=2)");
  EXPECT_EQ(escape_shell("disk/plain/sobol"), "disk/plain/sobol");
  EXPECT_EQ(escape_shell("it's $x"), R"('it'\''s $x')");
  EXPECT_EQ(escape_shell(""), "''");
}

}  // namespace
}  // namespace varbench
