#include "varbench/suites/sources/tables/unread_columns.hpp"

#include <algorithm>
#include <cctype>

#include "varbench/core/error.hpp"
#include "varbench/core/text/escape.hpp"
#include "varbench/suites/sources/tables/table_numbers.hpp"

namespace varbench {
namespace {

/// Under these headings, numbers count the replicates. pandas and R give row numbers no heading.
constexpr std::array<std::string_view, 5> replicate_headings{"", "seed", "run", "replicate", "trial"};
/// A list of problems or methods is taken to be no longer than this.
constexpr std::size_t most_groups = 64;
constexpr std::size_t most_values_kept = 4096;

std::size_t& slot(std::vector<std::size_t>& slots, std::size_t index) {
  slots.resize(std::max(slots.size(), index + 1));
  return slots[index];
}

/// True for a number in any spelling or with a unit, such as `-0,5`, `1.2%` or `nan`.
bool starts_as_number(std::string_view field) {
  return std::isdigit(static_cast<unsigned char>(field.front())) != 0 || looks_numeric(field) ||
         (field.ends_with('%') && looks_numeric(field.substr(0, field.size() - 1)));
}

}  // namespace

UnreadColumns::UnreadColumns(const TableHeader& header, std::span<const std::string> ignored) {
  std::set<std::size_t> vouched;
  for (const std::string& choice : ignored) {
    for (const std::size_t position : header.columns_called(choice)) vouched.insert(position);
  }
  for (std::size_t position = 0; position < header.headings.size(); ++position) {
    if (!header.is_read(position) && !vouched.contains(position))
      columns_.push_back({position, column_name(header.headings[position])});
  }
}

void UnreadColumns::note(std::span<const std::string_view> row, std::size_t cell, std::size_t series) {
  ++slot(rows_by_series_, series);
  for (Watched& column : columns_) {
    const std::string_view field = row[column.position];
    if (field.empty() || is_missing_value(field)) continue;
    if (column.examples.empty() || (column.examples.size() == 1 && column.examples.front() != field))
      column.examples.emplace_back(field);
    const std::size_t value = std::hash<std::string_view>()(field) | 1;
    if (column.values.size() < most_values_kept) column.values.push_back(value);
    // A number may change with the size, as an error does. A word that changes names something else.
    const bool is_number = starts_as_number(field);
    if (is_number && std::ranges::count(replicate_headings, column.name) > 0) continue;
    std::size_t& first = is_number ? slot(column.number_by_series, series) : slot(column.word_by_cell, cell);
    if (first == 0) first = value;
    column.differs |= first != value;
  }
}

// File names and times hardly recur, whereas problems recur at each size. With a single size of few rows, or
// one row a size, nothing tells the two apart.
bool UnreadColumns::labels_single_rows(const Watched& column) const {
  const std::size_t different = column.different_values();
  const auto sizes_with_replicates =
      std::ranges::count_if(rows_by_series_, [](auto rows) { return rows > 1; });
  return 10 * different > 9 * column.values.size() && (sizes_with_replicates > 1 || different >= most_groups);
}

void UnreadColumns::refuse_groups() const {
  std::vector<const Watched*> doubtful;
  std::string ignore_all;
  const auto choice = [](const Watched& column) {
    return column.name.empty() ? std::to_string(column.position + 1)
                               : escape_terminal(escape_shell(column.name));
  };
  for (const Watched& column : columns_) {
    if (!column.differs || labels_single_rows(column)) continue;
    doubtful.push_back(&column);
    ignore_all += " --ignore " + choice(column);
  }
  if (doubtful.empty()) return;
  const Watched* first = std::ranges::min(doubtful, {}, &Watched::different_values);
  throw InputError(
      "rows that would be pooled differ in the column '{0}', as '{1}' and '{2}' do.\n"
      "  If those are different problems, add --column integrand={3}\n"
      "  If they are different methods, add --column estimator={3}\n"
      "  If all rows of one size are replicates, add{4}",
      shown_field(first->name), shown_field(first->examples.at(0)), shown_field(first->examples.at(1)),
      choice(*first), ignore_all);
}

std::vector<std::string> UnreadColumns::names() const {
  std::vector<std::string> names;
  for (const Watched& column : columns_) {
    if (!column.examples.empty()) names.push_back(fmt::format("'{}'", shown_field(column.name)));
  }
  return names;
}

}  // namespace varbench
