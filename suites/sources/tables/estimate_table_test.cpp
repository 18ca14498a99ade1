#include "varbench/suites/sources/tables/estimate_table.hpp"

#include "varbench/core/error_testing.hpp"
#include "varbench/suites/sources/tables/table_header.hpp"

namespace varbench {
namespace {

using testing::ElementsAre;

void expect_table_refused(const std::string& text, const std::string& message,
                          const TableLayout& layout = {}) {
  EXPECT_THAT([&] { parse_estimate_table(text, layout); }, throws_with(message)) << text.substr(0, 200);
}

TEST(EstimateTable, ReadsEveryWayOfSavingAlike) {
  for (const char* text : {
           "samples,estimate\n1024,1234.5\n1024,-0.25\n",
           "\xEF\xBB\xBFsamples,estimate\r\n1024,1234.5\r\n1024,-0.25",
           "samples,estimate\r1024,1234.5\r1024,-0.25\r",
           "samples\testimate\n1024\t1234,5\n1024\t-0,25\n",
           "sep=;\nsamples;estimate\n1.024;1.234,5\n1 024;-2,5E-01\n",
           "samples|estimate\n1'024|1'234.5\n+1024|\xE2\x88\x92.25\n",
           " Estimate , \"SAMPLES\"\n \"1,234.5\" , \"1,024\"\n-0.25\xC2\xA0,1024.0\n",
           "samples,estimate\n1024,\"1234,5\"\n1024,\"-0,25\"\n",
           "\"My samples and estimate\n\n,,\nsamples,estimate,,\n\n1024,1234.5,,\n,,,\n1024,-0.25\n\n",
           ",samples,estimate,note\n0,1024,1234.5,\"a \"\"b\"\",\nc\"\n1,1024,-0.25,5\" disk\n",
           "# samples estimate\n1.024e+03  1.2345e+03\n# second run\n 1.024e+03\t-2.5e-01 \n",
           "samples,estimate\n1024,1234.5\n\xEF\xBB\xBFSamples,Estimate\n1024,-0.25\n",
       }) {
    SCOPED_TRACE(text);
    const EstimateTable table = parse_estimate_table(text);
    EXPECT_EQ(table.rows, 2U);
    EXPECT_THAT(table.cells.at(0).by_samples.at(1024).estimates, ElementsAre(1234.5, -0.25));
  }
}

TEST(EstimateTable, SortsRowsIntoCells) {
  const EstimateTable table = parse_estimate_table(
      "integrand,estimator,samples,estimate,seconds,exact\n"
      "f,\"b, \"\"c\"\"\",4,1,0.5,\nf,a,4,2,,7\ng,a,4,nan,,8\nf,\"b, \"\"c\"\"\",4,3,,7\nf,a,2,4,,\n");
  ASSERT_EQ(table.cells.size(), 3U);
  EXPECT_EQ(table.cells[0].estimator, "b, \"c\"");
  EXPECT_THAT(table.cells[0].by_samples.at(4).estimates, ElementsAre(1, 3));
  EXPECT_THAT(table.cells[0].by_samples.at(4).seconds, ElementsAre(0.5, testing::IsNan()));
  EXPECT_EQ(table.cells[1].by_samples.size(), 2U);
  EXPECT_EQ(table.cells[2].by_samples.at(4).non_finite_line, 4U);
  EXPECT_EQ(table.exact.at("f").value, 7);
  EXPECT_EQ(table.exact.at("g").value, 8);
}

TEST(EstimateTable, TakesTheDecimalMarkFromTheWholeTable) {
  const auto first = [](const char* text) {
    return parse_estimate_table(text).cells.at(0).by_samples.at(8).estimates.at(0);
  };
  EXPECT_EQ(first("samples;estimate\n8;3,142\n"), 3.142);
  EXPECT_EQ(first("samples;estimate\n8;3.142\n"), 3.142);
  EXPECT_EQ(first("samples\testimate\n8\t3,142\n8\t0,5\n"), 3.142);
  EXPECT_EQ(first("samples\testimate\n8\t3,142,000\n"), 3142000);
  expect_table_refused("samples\testimate\n8\t3,142\n", "line 2: estimate: '3,142' could be a fraction or");
  expect_table_refused("samples,estimate\n8,\"3,142\"\n", "line 2: estimate: '3,142' could be");
  expect_table_refused("samples;estimate\n8;3.142\n8;0,5\n", "line 2: estimate: '3.142' could be");
  expect_table_refused("samples;estimate\n1.000;3\n", "line 2: samples: '1.000' could be");
  expect_table_refused("samples;estimate\n8;0,5\n8;0.5\n", "line 3: estimate: '0.5' differs from line 2");
}

TEST(EstimateTable, DropsNoRow) {
  for (const auto& [row, message] : std::vector<std::pair<std::string, std::string>>{
           {"8,", "estimate: it is empty"},
           {"8,#N/A", "estimate: '#N/A' is not a number"},
           {"#N/A,1", "samples: '#N/A' is not a number"},
           {"8,1e999", "estimate: '1e999' is not a number"},
           {"8,--1", "estimate: '--1' is not a number"},
           {"8,50%", "estimate: '50%' is not a number"},
           {"Total,1", "samples: 'Total' is not a number"},
           {"0,1", "samples: '0' is not a whole number"},
           {"2.5,1", "samples: '2.5' is not a whole number"},
           {"8,0,5", "the row has 3 fields and the header has 2; write decimals as 0.5"},
           {"8", "the row has 1 field and"},
           {"8,\"1\n8,2", "a quote is never closed"},
           {"8,\"1\"2", "text follows a closing quote"}}) {
    expect_table_refused("samples,estimate\r\n8,0.5\r\n" + row, "line 3: " + message);
  }
  expect_table_refused("8,0.5\nsamples,estimate\n8,0.5\n", "line 1: this row stands above the header");
  expect_table_refused("samples,estimate,note\n8,1,\"a\r\nb\"\n8,x,\n", "line 4: estimate");
}

TEST(EstimateTable, TellsOfWhatItDidNotRead) {
  EXPECT_THAT(
      parse_estimate_table("Title\nsamples,estimate,seed\n# a\n8,1,1\n#b\nsamples,estimate,seed\n").notes,
      ElementsAre("lines skipped above the header: 1", "comments skipped: 2, from line 3",
                  "repeated headers skipped: 1, from line 6", "columns not read: 'seed'"));
}

TEST(EstimateTable, RefusesWhatHasTwoMeanings) {
  expect_table_refused("", "line 1: there is no header");
  expect_table_refused("Title\nsamples,value\n8,1\n", "line 2: the header has no column 'estimate'");
  expect_table_refused("samples,estimate\n", "line 1: there is no row");
  expect_table_refused("samples,estimate,Estimate\n8,1,2\n", "line 1: two columns are called 'estimate'");
  expect_table_refused("samples,estimate,exact\n8,1,1\n8,1,2\n",
                       "line 3: exact: 2 differs from the 1 on line 2");
  expect_table_refused("samples,estimate,exact\n8,1,inf\n", "line 2: exact: inf is not finite");
  expect_table_refused("samples,estimate,seconds\n8,1,-1\n", "line 2: seconds: -1 is negative");
  expect_table_refused("samples,estimate,estimator\n8,1,a\n8,1,\n", "line 3: estimator: it is empty");
  expect_table_refused("integrand,estimator,samples,estimate\na/b,c,8,1\na,b/c,8,1\n",
                       "line 3: the names here");
  expect_table_refused(std::string("\xFF\xFEs\0a\0", 6), "UTF-16");
}

TEST(EstimateTable, PoolsGroupsOnlyWhenTold) {
  const std::string text = "Method,seed,samples,estimate\na,1,8,1\na,2,8,2\nb,3,8,3\nb,4,8,4\n";
  expect_table_refused(text, "line 1: the column 'method' sorts rows into groups, such as 'a' and 'b'");
  EXPECT_EQ(parse_estimate_table(text, {.ignored = {"Method"}}).rows, 4U);
  // One row of each method at each size looks like two replicates.
  expect_table_refused("samples,estimate,kind\n8,1,a\n8,2,b\n16,3,a\n16,4,b\n",
                       "add --column estimator=kind to");
  expect_table_refused("samples,estimate,scene\n8,1,box\n16,2,ball\n", "add --column integrand=scene to");
  EXPECT_EQ(parse_estimate_table("samples,estimate,seed\n8,1,1\n8,2,2\n16,3,1\n16,4,2\n").rows, 4U);
}

TEST(EstimateTable, GivesTheOptionsForOtherHeadings) {
  for (const auto& [text, options] : std::vector<std::pair<std::string, std::string>>{
           {"n, estimate\n10, 3.2\n20, 3.1\n", "samples=n"},
           {"Run 5, seed "
            "7\npaths,mc_price,abs_error,bs_price,runtime_seconds\n10,1.5,0.1,1.4,0.1\n20,1.3,0.1,1.4,0.2\n",
            "samples=paths --column estimate=mc_price --column seconds=runtime_seconds --column "
            "exact=bs_price"},
           {"Method;Points inside;Sample Size;EstimatedArea;StdError\na;7;10;0,7;0,1\na;15;20;0,75;0,1\n",
            "samples='Sample Size' --column estimate=EstimatedArea --column stderr=StdError --column "
            "estimator=Method"},
           {"# k wide_area wide_error narrow_area\n10 1.5 0.5 0.8\n20 1.1 0.1 0.9\n",
            "samples=k --column estimate=wide_area --column estimate=narrow_area"},
           {"Anzahl\tErgebnis\n10\t0.5\n20\t0.25\n", "samples=Anzahl --column estimate=Ergebnis"}}) {
    EXPECT_THAT([&text = text] { parse_estimate_table(text); },
                testing::ThrowsMessage<InputError>(testing::EndsWith("add:\n  --column " + options)));
  }
  expect_table_refused("n,rmse\n10,0.5\n20,0.3\n", "its headings are 'n', 'rmse'. Name the columns");
  expect_table_refused("10,0.5\n20,0.3\n", "there is no header");
}

TEST(EstimateTable, ReadsTheColumnsThatItIsTold) {
  const std::string text = "N,A,B,a_ms,b (s),estimate,tolerance\n8,1,2,30,4,junk,0.5\n";
  const EstimateTable table = parse_estimate_table(
      text, {.columns = {"samples=n", "estimate=A", "estimate=B", "seconds=a_ms", "seconds=b (s)"}});
  ASSERT_EQ(table.cells.size(), 2U);
  EXPECT_EQ(table.cells[1].id(), "integral/B/own-points");
  EXPECT_THAT(table.cells[0].by_samples.at(8).seconds, ElementsAre(testing::DoubleEq(0.03)));
  EXPECT_THAT(table.cells[1].by_samples.at(8).seconds, ElementsAre(4));
  EXPECT_THAT(table.cells[1].by_samples.at(8).estimates, ElementsAre(2));
  EXPECT_THAT(table.cells[1].by_samples.at(8).tolerances, ElementsAre(0.5));
  expect_table_refused(text, "no column 'm'; its headings are 'N', 'A'",
                       {.columns = {"samples=m", "estimate=a"}});
  expect_table_refused(text, "give FIELD=HEADING", {.columns = {"n"}});
  expect_table_refused(text, "has the field 'n'; choose from samples", {.columns = {"n=samples"}});
  expect_table_refused(text, "gives seconds 1 times; give it 2",
                       {.columns = {"samples=n", "estimate=a", "estimate=b", "seconds=a_ms"}});
  expect_table_refused("samples,estimate,stderr\n1,1,NA\n8,1,-1\n", "line 3: stderr: -1 is negative");
}

TEST(EstimateTable, RefusesWhatIsPastALimit) {
  const std::string header = "samples,estimate,estimator\n";
  expect_table_refused(header + std::string(max_table_lines, '\n'), "lines, which is the limit");
  expect_table_refused(header + std::string(Dialect().max_fields, ','), "fields, which is the limit");
  expect_table_refused(header + "8,1," + std::string(max_table_name_bytes + 1, 'a'),
                       "bytes, which is the limit");
  std::string cells = header;
  for (std::size_t i = 0; i <= max_table_series; ++i) cells += fmt::format("8,1,{}\n", i);
  expect_table_refused(cells, "names and samples, which is the limit");
}

}  // namespace
}  // namespace varbench
