#include "varbench/suites/sources/tables/unread_columns.hpp"

#include <algorithm>
#include <bit>

#include "varbench/core/error.hpp"
#include "varbench/core/text/escape.hpp"
#include "varbench/suites/sources/tables/heading_words.hpp"

namespace varbench {
namespace {

/// A column with more different values than this is taken to label single rows rather than groups.
constexpr std::size_t most_groups = 64;

}  // namespace

UnreadColumns::UnreadColumns(const TableHeader& header, std::span<const std::string> ignored)
    : header_line_(header.line) {
  std::vector<std::string> vouched(ignored.size());
  std::ranges::transform(ignored, vouched.begin(), column_name);
  for (std::size_t position = 0; position < header.headings.size(); ++position) {
    const std::string name = column_name(header.headings[position]);
    if (header.is_read(position) || std::ranges::count(vouched, name) > 0) continue;
    std::optional<TableColumn> names = column_of_names(header.headings[position]);
    if (names && header.has(*names)) names.reset();
    columns_.push_back({position, name, names});
  }
  for (const TableColumn column : {TableColumn::sampler, TableColumn::integrand, TableColumn::estimator}) {
    if (!header.has(column)) free_column_ = column;
  }
}

void UnreadColumns::note(std::span<const std::string_view> row, std::size_t series) {
  for (Watched& column : columns_) {
    const std::string_view field = row[column.position];
    if (column.is_label || field.empty()) continue;
    const std::size_t value = std::ranges::find(column.values, field) - column.values.begin();
    if (value == most_groups) {
      column = {.position = column.position, .name = column.name, .is_label = true};
      continue;
    }
    if (value == column.values.size()) column.values.emplace_back(field);
    Seen& seen = column.by_series[series];
    seen.values |= std::uint64_t{1} << value;
    ++seen.rows;
    ++column.rows;
  }
}

std::uint64_t UnreadColumns::groups_in(const Watched& column) {
  const auto is_word = [](const std::string& value) {
    return value.find_first_of("0123456789") == std::string::npos;
  };
  if (column.names && column.values.size() > 1 && std::ranges::any_of(column.values, is_word)) return 0b11;
  // With one row of each group at each size, only words tell groups from the numbers of seeds or runs.
  const bool repeats_words =
      column.rows >= 2 * column.values.size() && std::ranges::any_of(column.values, is_word);
  for (const auto& [series, seen] : column.by_series) {
    const std::uint64_t groups = std::popcount(seen.values);
    if (groups > 1 && (repeats_words || column.names || seen.rows >= 2 * groups)) return seen.values;
  }
  return 0;
}

void UnreadColumns::refuse_groups() const {
  for (const Watched& column : columns_) {
    const std::uint64_t groups = groups_in(column);
    if (groups == 0) continue;
    const std::optional<TableColumn> role = column.names ? column.names : free_column_;
    throw InputError(
        "line {}: the column '{}' sorts rows into groups, such as '{}' and '{}'; {} to compare them, or "
        "--ignore {} to pool them",
        header_line_, shown_field(column.name), shown_field(column.values[std::countr_zero(groups)]),
        shown_field(column.values[std::bit_width(groups) - 1]),
        role ? "add " + column_option(*role, column.name) : "make it part of the estimator's name",
        escape_terminal(escape_shell(column.name)));
  }
}

std::vector<std::string> UnreadColumns::names() const {
  std::vector<std::string> names;
  for (const Watched& column : columns_) {
    if (!column.values.empty() || column.is_label)
      names.push_back(fmt::format("'{}'", shown_field(column.name)));
  }
  return names;
}

}  // namespace varbench
