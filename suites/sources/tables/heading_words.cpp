#include "varbench/suites/sources/tables/heading_words.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include <fmt/ranges.h>

#include "varbench/core/text/escape.hpp"

namespace varbench {
namespace {

// Each list has a space on both sides of every word.
constexpr std::string_view size_words =
    " n samples sample nsamples spp paths npaths points npoints simulations sims darts throws tosses needles "
    "draws "
    "trials iterations iteration iter iters evaluations evals budget size ";
constexpr std::string_view other_count_words =
    " inside in hits accepted repeats replications reps runs seeds seed threads workers id ";
constexpr std::string_view estimate_words =
    " estimate estimates estimated estimation est price value result mean average avg area volume integral "
    "pi "
    "approx approximate approximation mc ";
/// Columns that are about an estimate, and are none.
constexpr std::string_view derived_words =
    " error errors err abs rel relative diff difference deviation std stdev stddev stderr sd se sem sigma "
    "var variance "
    "ci lower upper low high min max width rmse mse bias ratio speedup coverage per percent id ";
constexpr std::string_view exact_words =
    " exact true truth analytic analytical reference ref bs theoretical theory actual expected ";
constexpr std::string_view time_words = " time runtime seconds secs sec elapsed duration ms ns us ";
constexpr std::string_view not_time_words = " steps step per total variance std ";

/// The heading's words in lower case. Capitals part them too, as in `EstimatedArea`.
std::vector<std::string> words_of(std::string_view heading) {
  std::vector<std::string> words(1);
  unsigned char previous = 0;
  for (const unsigned char letter : heading) {
    const bool is_part = letter >= 0x80 || std::isalpha(letter) != 0;
    if (!is_part || (std::isupper(letter) != 0 && std::islower(previous) != 0)) words.emplace_back();
    if (is_part) words.back() += static_cast<char>(letter < 0x80 ? std::tolower(letter) : letter);
    previous = letter;
  }
  std::erase(words, "");
  return words;
}

bool has_word(std::string_view heading, std::string_view list) {
  return std::ranges::any_of(words_of(heading), [&](const std::string& word) {
    return list.find(" " + word + " ") != std::string_view::npos;
  });
}

/// A column that is not read yet, as its first rows show it.
struct FreeColumn {
  std::string_view heading;
  bool is_numeric = true;
  bool is_whole = true;
  bool varies = false;

  bool has(std::string_view words) const { return has_word(heading, words); }
  bool is_standard_error() const {
    return !has(" ratio rel relative ") &&
           (has(" se sem stderr ") || (has(" std standard ") && has(" err error ")));
  }
  bool may_be_estimate() const {
    return is_numeric && !has(derived_words) && !has(exact_words) && !has(time_words);
  }
};

std::vector<FreeColumn> free_columns(const TableHeader& header) {
  constexpr int rows_looked_at = 200;
  std::vector<FreeColumn> columns;
  std::vector<std::string> first;
  columns.reserve(header.headings.size());
  for (const std::string& heading : header.headings) columns.push_back({heading});
  DelimitedText rows = header.rows();
  for (int seen = 0; seen < rows_looked_at && rows.next_row(); ++seen) {
    const auto row = rows.fields();
    if (row.size() < columns.size() || std::ranges::count_if(row, looks_numeric) < 2) continue;
    if (first.empty()) first.assign(row.begin(), row.end());
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::optional<double> number = field_as_number(row[i]);
      columns[i].is_numeric &= number || looks_numeric(row[i]) || row[i].empty();
      columns[i].is_whole &= number && *number == std::floor(*number);
      columns[i].varies |= row[i] != first[i];
    }
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (header.is_read(i)) columns[i].heading = {};
  }
  std::erase_if(columns, [](const FreeColumn& column) { return column.heading.empty(); });
  return columns;
}

/// Hands out the free columns to the fields that lack one.
class ColumnGuesses {
 public:
  explicit ColumnGuesses(const TableHeader& header) : header_(header), free_(free_columns(header)) {}

  /// Takes up to `most` columns that pass the test, unless fewer than `least` do, or the field has its
  /// column.
  template <class Test>
  void take(TableColumn column, Test test, std::size_t least = 1, std::size_t most = 1) {
    if (count(column) > 0 || std::cmp_less(std::ranges::count_if(free_, test), least)) return;
    std::erase_if(free_, [&](const FreeColumn& free) {
      if (count(column) == most || !test(free)) return false;
      options_.push_back(column_option(column, free.heading));
      ++taken_[static_cast<std::size_t>(column)];
      return true;
    });
  }

  std::size_t count(TableColumn column) const {
    return header_.places(column).size() + taken_[static_cast<std::size_t>(column)];
  }
  const std::vector<std::string>& options() const { return options_; }

 private:
  const TableHeader& header_;
  std::vector<FreeColumn> free_;
  std::array<std::size_t, table_column_names.size()> taken_{};
  std::vector<std::string> options_;
};

ColumnGuesses guess_columns(const TableHeader& header, const TableLayout& layout) {
  using enum TableColumn;
  using Free = const FreeColumn&;
  constexpr std::size_t most_estimates = 16;
  ColumnGuesses guesses(header);
  const auto is_size = [](Free free) {
    return free.is_numeric && free.has(size_words) && !free.has(other_count_words);
  };
  guesses.take(samples, [&](Free free) { return is_size(free) && free.varies; });
  guesses.take(samples, is_size);
  guesses.take(samples,
               [](Free free) { return free.is_whole && free.varies && !free.has(other_count_words); });
  guesses.take(
      estimate, [](Free free) { return free.may_be_estimate() && free.has(estimate_words) && free.varies; },
      1, most_estimates);
  guesses.take(estimate, [](Free free) { return free.may_be_estimate() && !free.is_whole && free.varies; });
  guesses.take(estimate, [](Free free) { return free.may_be_estimate() && free.has(estimate_words); });

  const std::size_t each = std::max<std::size_t>(guesses.count(estimate), 1);
  guesses.take(
      standard_error, [](Free free) { return free.is_numeric && free.is_standard_error(); }, each, each);
  guesses.take(
      seconds, [](Free free) { return free.is_numeric && free.has(time_words) && !free.has(not_time_words); },
      each, each);
  guesses.take(tolerance, [](Free free) {
    return free.is_numeric && free.has(" tol tolerance ") && !free.has(" rel relative ");
  });
  for (const TableColumn column : {integrand, estimator, sampler})
    guesses.take(column,
                 [&](Free free) { return !free.is_numeric && column_of_names(free.heading) == column; });
  const bool has_integrands = guesses.count(integrand) > 0;
  guesses.take(exact, [&](Free free) {
    return !layout.has_exact && free.is_numeric && free.has(exact_words) && !free.has(derived_words) &&
           (has_integrands || !free.varies);
  });
  return guesses;
}

std::string quoted_headings(std::span<const std::string> headings, std::string_view between) {
  constexpr std::size_t most_shown = 40;
  std::vector<std::string> quoted;
  for (const std::string& heading : headings.first(std::min(headings.size(), most_shown))) {
    if (!heading.empty()) quoted.push_back(fmt::format("'{:.80}'", escape_terminal(heading)));
  }
  return fmt::format("{}{}", fmt::join(quoted, between), headings.size() > most_shown ? " and more" : "");
}

}  // namespace

InputError missing_columns(const TableHeader& header, std::span<const std::string> missing,
                           const TableLayout& layout) {
  const ColumnGuesses guesses = guess_columns(header, layout);
  std::string remedy = fmt::format("To read them, add:\n  {}", fmt::join(guesses.options(), " "));
  if (guesses.count(TableColumn::samples) == 0 || guesses.count(TableColumn::estimate) == 0) {
    remedy =
        "Name the columns with --column samples=HEADING --column estimate=HEADING. A row must hold one run's "
        "size and its estimate itself, not its error";
  } else if (!layout.columns.empty()) {
    remedy = fmt::format("Correct --column{}{}", guesses.options().empty() ? "" : "; these would fit:\n  ",
                         fmt::join(guesses.options(), " "));
  }
  return InputError("line {}: the header has no column {}; its headings are {}. {}", header.line,
                    quoted_headings(missing, " or "), quoted_headings(header.headings, ", "), remedy);
}

std::optional<TableColumn> column_of_names(std::string_view heading) {
  if (has_word(heading, " sampler sequence generator rng ")) return TableColumn::sampler;
  if (has_word(
          heading,
          " estimator method algorithm algo scheme technique variant strategy integrator sampling mode "))
    return TableColumn::estimator;
  if (has_word(heading, " integrand function func integral problem scene case option payoff "))
    return TableColumn::integrand;
  return {};
}

std::string column_option(TableColumn column, std::string_view heading) {
  return fmt::format("--column {}={}", name_of(column), escape_terminal(escape_shell(heading)));
}

double seconds_per_unit(std::string_view heading) {
  if (has_word(heading, " ms msec millis milliseconds ")) return 1e-3;
  if (has_word(heading, " us usec micros microseconds \u00b5s \u03bcs ")) return 1e-6;
  if (has_word(heading, " ns nsec nanos nanoseconds ")) return 1e-9;
  return has_word(heading, " minutes ") ? 60 : 1;
}

}  // namespace varbench
