#include "varbench/suites/sources/tables/analysis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "varbench/core/error.hpp"
#include "varbench/core/key.hpp"
#include "varbench/core/text/json.hpp"
#include "varbench/core/text/printed_digits.hpp"
#include "varbench/suites/matrix/selection.hpp"
#include "varbench/suites/measuring/draw_evidence.hpp"
#include "varbench/suites/verdicts/judge_cell.hpp"

namespace varbench {
namespace {

void copy_row(const TableSeries& from, std::size_t row, TableSeries& to) {
  for (const auto column : {&TableSeries::estimates, &TableSeries::seconds, &TableSeries::standard_errors,
                            &TableSeries::tolerances}) {
    if (!(from.*column).empty()) (to.*column).push_back((from.*column)[row]);
  }
  if (!to.non_finite_line) to.non_finite_line = from.non_finite_line;
}

/// A stopping rule chooses its own N, and runs that stopped early are no fair sample. So rows with one
/// tolerance become the replicates of one size, their mean N. Sizes with equally many rows were the user's
/// choice, and stay.
void group_by_tolerance(TableCell& cell) {
  struct Runs {
    double samples = 0;
    double count = 0;
  };
  std::map<double, Runs> by_tolerance;
  const std::size_t rows_at_first = cell.by_samples.begin()->second.estimates.size();
  bool is_balanced = rows_at_first > 1;
  for (const auto& [samples, series] : cell.by_samples) {
    if (series.tolerances.empty()) return;
    is_balanced &= series.estimates.size() == rows_at_first;
    for (const double tolerance : series.tolerances) {
      if (std::isnan(tolerance)) return;
      by_tolerance[tolerance].samples += static_cast<double>(samples);
      ++by_tolerance[tolerance].count;
    }
  }
  if (is_balanced) return;

  std::map<std::uint64_t, TableSeries> grouped;
  for (const auto& [samples, series] : cell.by_samples) {
    for (std::size_t row = 0; row < series.tolerances.size(); ++row) {
      const Runs& runs = by_tolerance.at(series.tolerances[row]);
      copy_row(series, row, grouped[std::llround(runs.samples / runs.count)]);
    }
  }
  cell.by_samples = std::move(grouped);
}

/// Rows may have been sorted, and equal neighbours would then look like runs that share a seed.
TableSeries in_neutral_order(const TableSeries& series) {
  std::vector<std::size_t> rows(series.estimates.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, {}, [&](std::size_t row) { return series.estimates[row]; });
  const Key key = Key().child("table");
  for (std::size_t i = 1; i < rows.size(); ++i) std::swap(rows[i], rows[key.child(i).bits() % (i + 1)]);
  TableSeries shuffled;
  for (const std::size_t row : rows) copy_row(series, row, shuffled);
  return shuffled;
}

void complete_exact_values(EstimateTable& table, std::optional<double> given) {
  const TableCell* served = nullptr;
  for (const TableCell& cell : table.cells) {
    if (!given || table.exact.contains(cell.integrand)) continue;
    if (served != nullptr) {
      throw InputError("{}: --exact could be for '{}' or '{}'; give each its value in a column 'exact'",
                       table.place(cell.first_line), shown_field(served->integrand),
                       shown_field(cell.integrand));
    }
    table.exact[cell.integrand] = {*given, cell.first_line};
    served = &cell;
  }
  if (!given || served != nullptr) return;
  for (const auto& [integrand, exact] : table.exact) {
    if (exact.value == *given) continue;
    throw InputError("{}: exact is {}, but --exact is {}; keep one of them", table.place(exact.line),
                     exact.value, *given);
  }
}

class TableReplicates final : public ReplicateSource {
 public:
  TableReplicates(const EstimateTable& table, const TableCell& cell) : table_(table), cell_(cell) {}

  /// It is asked once for each size, as a table has no replicates to spare.
  Replicates draw(std::uint64_t samples, std::uint64_t /*first*/, std::uint64_t count) override {
    if (const auto line = cell_.by_samples.at(samples).non_finite_line)
      throw NonFinite("the estimate on {} is not finite", table_.place(*line));
    TableSeries series = in_neutral_order(cell_.by_samples.at(samples));
    std::vector<Estimate> estimates(count);
    std::ranges::transform(series.estimates, estimates.begin(), [](double value) { return Estimate{value}; });
    Replicates replicates(samples, std::move(estimates));
    replicates.seconds = std::move(series.seconds);
    replicates.stated_errors = std::move(series.standard_errors);
    replicates.stated_tolerances = std::move(series.tolerances);
    return replicates;
  }

 private:
  const EstimateTable& table_;
  const TableCell& cell_;
};

/// A run that logs every step has more sizes than a report should hold. The largest stays, as does any
/// failure.
void thin_out_sizes(TableCell& cell) {
  const std::size_t stride = (cell.by_samples.size() - 1) / most_sizes_judged + 1;
  std::size_t above = cell.by_samples.size();
  std::erase_if(cell.by_samples,
                [&](const auto& size) { return --above % stride != 0 && !size.second.non_finite_line; });
}

/// Marks the cells that are biased by design.
std::vector<bool> expected_biases(const EstimateTable& table, const std::vector<std::string>& globs) {
  std::vector<bool> expected(table.cells.size());
  for (const std::string& glob : globs) {
    bool matched = false;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const TableCell& cell = table.cells[i];
      if (matches_glob(glob, cell.estimator) || matches_glob(glob, cell.sampler) ||
          matches_glob(glob, cell.id()))
        expected[i] = matched = true;
    }
    if (matched) continue;
    throw InputError("--expected-bias '{}' matches no estimator, sampler or cell; give one such as '{}'",
                     shown_field(glob), shown_field(table.cells.front().estimator));
  }
  return expected;
}

/// The relative bias that may have come from printing the estimates with few digits.
double bias_of_printing(const TableCell& cell, const std::optional<Reference>& reference) {
  if (!reference) return 0;
  std::vector<double> estimates;
  for (const auto& [samples, series] : cell.by_samples)
    estimates.insert(estimates.end(), series.estimates.begin(), series.estimates.end());
  return rounding_of_print(estimates, reference->scale());
}

CellResult analyze_cell(const EstimateTable& table, TableCell& cell, CellFacts facts) {
  group_by_tolerance(cell);
  const std::size_t sizes = cell.by_samples.size();
  thin_out_sizes(cell);
  bool has_zero_time = false;
  for (const auto& [samples, series] : cell.by_samples) {
    facts.sizes.push_back({samples, series.estimates.size(), series.estimates.size()});
    has_zero_time |= std::ranges::count(series.seconds, 0.0) > 0;
  }
  if (cell.by_samples.size() < sizes) {
    facts.warnings.push_back(
        {"many-sizes",
         fmt::format("only {} of the {} sizes were judged, evenly spaced; log fewer steps, or give "
                     "runs that share a budget the same samples",
                     cell.by_samples.size(), sizes)});
  }
  if (has_zero_time) {
    facts.warnings.push_back({"coarse-clock",
                              "times of 0 seconds were left out, so the others run high; use a finer clock, "
                              "or write more digits"});
  }
  TableReplicates source(table, cell);
  return judge_cell(draw_evidence(std::move(facts), source));
}

/// The name without what retyping may change: letter case, spaces of either kind and a final full stop.
std::string loose_spelling(std::string_view name) {
  std::string loose = column_name(name);
  std::erase_if(loose, [](char byte) { return byte == ' ' || byte == '\t'; });
  for (std::size_t at = 0; (at = loose.find("\xC2\xA0", at)) != std::string::npos;) loose.erase(at, 2);
  if (loose.ends_with('.')) loose.pop_back();
  return loose;
}

/// Whether the cell is a single row with a name that spreadsheets give to a summary of the rows above.
bool is_summary_row(const TableCell& cell, std::string_view name) {
  constexpr std::array summaries{"total", "totals", "subtotal", "grandtotal", "sum", "average", "mean"};
  return cell.by_samples.size() == 1 && cell.by_samples.begin()->second.estimates.size() == 1 &&
         std::ranges::count(summaries, loose_spelling(name)) != 0;
}

/// The names in one column, each once.
template <class Part>
std::vector<Part> parts_named(const EstimateTable& table, std::string TableCell::* column) {
  std::vector<Part> parts;
  std::map<std::string, const TableCell*> first_with;
  for (const TableCell& cell : table.cells) {
    const std::string& name = cell.*column;
    if (is_summary_row(cell, name)) {
      throw InputError("{}: '{}' looks like a summary of other rows; remove the row, or rename it",
                       table.place(cell.first_line), shown_field(name));
    }
    const auto [first, is_new] = first_with.emplace(loose_spelling(name), &cell);
    if (first->second->*column != name) {
      throw InputError("{}: '{}' is almost the '{}' of {}; spell them alike, or further apart",
                       table.place(cell.first_line), shown_field(name), shown_field(first->second->*column),
                       table.place(first->second->first_line));
    }
    if (!is_new) continue;
    // A report would replace the bytes, and could so give two names one id.
    if (parse_value(json_text(name)) != name) {
      throw InputError("{}: the name '{}' is not UTF-8; save the table as CSV in UTF-8",
                       table.place(cell.first_line), shown_field(name));
    }
    static_cast<Described&>(parts.emplace_back()) = {name, name, "table", Value::Object()};
  }
  return parts;
}

}  // namespace

Results analyze_table(EstimateTable table, const AnalysisOptions& options) {
  Results results{.integrands = parts_named<DescribedIntegrand>(table, &TableCell::integrand),
                  .estimators = parts_named<Described>(table, &TableCell::estimator),
                  .samplers = parts_named<Described>(table, &TableCell::sampler)};
  complete_exact_values(table, options.exact);
  const std::vector<bool> expected = expected_biases(table, options.expected_bias);
  for (TableCell& cell : table.cells) {
    CellFacts facts{.integrand = cell.integrand,
                    .estimator = cell.estimator,
                    .sampler = cell.sampler,
                    .expected_bias = expected[results.cells.size()],
                    .target_errors = default_target_errors,
                    .cells_in_suite = table.cells.size()};
    if (const auto exact = table.exact.find(cell.integrand); exact != table.exact.end()) {
      // A table does not tell the integral of |f|, so errors about 0 are absolute.
      facts.reference = {exact->second.value, options.exact_error, std::abs(exact->second.value)};
    }
    facts.bias_tolerance = options.bias_tolerance.value_or(
        std::max(facts.bias_tolerance, bias_of_printing(cell, facts.reference)));
    results.cells.push_back(analyze_cell(table, cell, std::move(facts)));
  }
  return results;
}

}  // namespace varbench
