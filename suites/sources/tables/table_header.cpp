#include "varbench/suites/sources/tables/table_header.hpp"

#include <algorithm>
#include <optional>

#include <fmt/ranges.h>

#include "varbench/core/error.hpp"
#include "varbench/suites/sources/tables/heading_words.hpp"

namespace varbench {
namespace {

/// Blanks are tried last, as a title may have both words too.
constexpr std::array<std::string_view, 2> delimiter_rounds{",;\t|", " "};

/// For each TableColumn, the headings that the user chose, as `column_name` spells them.
using ChosenHeadings = std::array<std::vector<std::string>, table_column_names.size()>;

/// The line's fields; none if it cannot be split at this delimiter, like a title with a stray quote.
std::vector<std::string> fields_on_line(std::string_view line, char delimiter) try {
  line = visible_part(line).starts_with('#') ? line.substr(line.find('#') + 1) : line;
  DelimitedText row(line, {delimiter});
  row.next_row();
  std::vector<std::string> fields(row.fields().begin(), row.fields().end());
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
} catch (const InputError&) {
  return {};
}

ChosenHeadings chosen_headings(const TableLayout& layout) {
  ChosenHeadings chosen;
  for (const std::string& choice : layout.columns) {
    const std::size_t sign = choice.find('=');
    if (sign == std::string::npos)
      throw InputError("--column is '{}'; give FIELD=HEADING, such as samples=n", shown_field(choice));
    const auto field = std::ranges::find(table_column_names, column_name(choice.substr(0, sign)));
    if (field == table_column_names.end()) {
      throw InputError("--column FIELD=HEADING has the field '{}'; choose from {}",
                       shown_field(choice.substr(0, sign)), fmt::join(table_column_names, ", "));
    }
    std::vector<std::string>& headings = chosen[field - table_column_names.begin()];
    const std::string heading = column_name(visible_part(std::string_view(choice).substr(sign + 1)));
    if (std::ranges::count(headings, heading) == 0) headings.push_back(heading);
  }
  return chosen;
}

/// What is said of one estimate stands once for each estimate of a row. The rest is shared.
bool is_per_estimate(TableColumn column) {
  return column == TableColumn::estimate || column == TableColumn::seconds ||
         column == TableColumn::standard_error;
}

std::vector<std::size_t> positions_of(const TableHeader& header, std::string_view name) {
  std::vector<std::size_t> found;
  for (std::size_t position = 0; position < header.headings.size(); ++position) {
    if (column_name(header.headings[position]) == name) found.push_back(position);
  }
  return found;
}

/// Fills in the positions, and returns the headings that are needed and not there.
std::vector<std::string> locate_columns(TableHeader& header, const ChosenHeadings& chosen,
                                        const TableLayout& layout) {
  const std::size_t estimates =
      std::max<std::size_t>(chosen[static_cast<std::size_t>(TableColumn::estimate)].size(), 1);
  std::vector<std::string> missing;
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    const auto column = static_cast<TableColumn>(index);
    const std::string own_name(name_of(column));
    const bool is_needed = !chosen[index].empty() || column <= TableColumn::estimate;
    const auto has_it = [&](const std::vector<std::string>& names) {
      return std::ranges::count(names, own_name, column_name) > 0;
    };
    if (!is_needed && (std::ranges::any_of(chosen, has_it) || (is_per_estimate(column) && estimates > 1) ||
                       (column >= TableColumn::standard_error && has_it(layout.ignored)))) {
      continue;
    }
    if (const std::size_t wanted = is_per_estimate(column) ? estimates : 1;
        !chosen[index].empty() && chosen[index].size() != wanted)
      throw InputError("--column gives {} {} times; give it {} in all", own_name, chosen[index].size(),
                       wanted);
    for (const std::string& name : chosen[index].empty() ? std::vector{own_name} : chosen[index]) {
      const std::vector<std::size_t> found = positions_of(header, name);
      if (found.size() > 1)
        throw InputError("line {}: two columns are called '{}'; keep one", header.line, shown_field(name));
      if (!found.empty()) header.positions[index].push_back(found.front());
      if (found.empty() && is_needed) missing.push_back(name);
    }
  }
  return missing;
}

/// Counts the title lines above the header, and refuses one that is a row of estimates.
void read_titles(TableHeader& header, std::string_view text) {
  for (std::size_t line = 1; line < header.line; ++line) {
    const std::string_view title = take_line(text);
    const std::vector<std::string> words = fields_on_line(title, header.delimiter);
    const std::vector<std::string_view> row(words.begin(), words.end());
    if (!title.starts_with('#') && looks_numeric(header.field(row, TableColumn::samples)) &&
        looks_numeric(header.field(row, TableColumn::estimate))) {
      throw InputError("line {}: this row stands above the header on line {}; move the header to the top",
                       line, header.line);
    }
    header.title_lines += words.empty() ? 0 : 1;
  }
}

/// The first line near the top that, split at some delimiter, passes the test.
template <class Test>
std::optional<TableHeader> first_header(std::string_view text, Test test) {
  for (const std::string_view delimiters : delimiter_rounds) {
    std::string_view rest = text;
    for (std::size_t line = 1; line <= max_title_lines + 1 && !rest.empty(); ++line) {
      const std::string_view candidate = take_line(rest);
      for (const char delimiter : delimiters) {
        TableHeader header{line, delimiter, fields_on_line(candidate, delimiter), rest};
        if (test(header)) return header;
      }
    }
  }
  return {};
}

/// Whether the line is all words, and the next with any text is as wide and has numbers.
bool stands_above_numbers(const TableHeader& header) {
  if (header.headings.size() < 2 || std::ranges::any_of(header.headings, looks_numeric)) return false;
  std::string_view rest = header.body;
  std::vector<std::string> row;
  while (row.empty() && !rest.empty()) row = fields_on_line(take_line(rest), header.delimiter);
  return row.size() <= header.headings.size() && std::ranges::count_if(row, looks_numeric) >= 2;
}

}  // namespace

bool TableHeader::is_read(std::size_t position) const {
  return std::ranges::any_of(positions,
                             [&](const auto& places) { return std::ranges::count(places, position) > 0; });
}

std::string_view TableHeader::field(std::span<const std::string_view> row, TableColumn column,
                                    std::size_t estimate) const {
  if (!has(column)) return {};
  const std::size_t position = places(column)[std::min(estimate, places(column).size() - 1)];
  return position < row.size() ? row[position] : std::string_view();
}

bool TableHeader::is_repeated_by(std::span<const std::string_view> row) const {
  return row.size() >= headings.size() &&
         std::ranges::equal(row.first(headings.size()), headings, {}, column_name, column_name);
}

std::string column_name(std::string_view field) {
  std::string name(field.starts_with('#') ? visible_part(field.substr(1)) : field);
  for (char& letter : name)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return name;
}

bool looks_numeric(std::string_view field) {
  return field.find_first_of("0123456789") != std::string_view::npos &&
         field.find_first_not_of("0123456789.,+-eE") == std::string_view::npos && field.front() != 'e' &&
         field.front() != 'E';
}

TableHeader find_table_header(std::string_view text, const TableLayout& layout) {
  const ChosenHeadings chosen = chosen_headings(layout);
  const auto names = [&](const TableHeader& header, TableColumn column) {
    const std::vector<std::string>& headings = chosen[static_cast<std::size_t>(column)];
    return !positions_of(header, headings.empty() ? name_of(column) : headings.front()).empty();
  };
  std::optional<TableHeader> header = first_header(text, [&](const TableHeader& line) {
    return names(line, TableColumn::samples) && names(line, TableColumn::estimate);
  });
  if (!header) header = first_header(text, stands_above_numbers);
  if (!header) {
    throw InputError(
        "line 1: there is no header above a row of numbers; start the table with a line that names its "
        "columns, such as samples,estimate");
  }
  if (const std::vector<std::string> missing = locate_columns(*header, chosen, layout); !missing.empty())
    throw missing_columns(*header, missing, layout);
  read_titles(*header, text);
  return *header;
}

}  // namespace varbench
