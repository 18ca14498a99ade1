#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/ranges.h>

#include "varbench/core/error.hpp"
#include "varbench/core/text/delimited_text.hpp"
#include "varbench/estimators/samplers/point_table.hpp"

namespace varbench {
namespace {

using PointFields = std::span<const std::string_view>;

std::string_view without_plus(std::string_view field) { return field.substr(field.starts_with('+') ? 1 : 0); }

/// A title or a row of column names: it has words, and nothing that looks like a mistyped point.
bool is_point_heading(PointFields fields) {
  bool has_word = false;
  for (std::string_view field : fields) {
    field = without_plus(field);
    double leading_number = 0;
    std::from_chars(field.data(), field.data() + field.size(), leading_number);
    if ((leading_number > 0 && leading_number < 1) || is_missing_value(field)) return false;
    has_word = has_word || !field_as_number(field);
  }
  return has_word;
}

/// Whether any point has a '.'. If none has, commas are decimal, or all coordinates would be 0 or 1.
bool has_decimal_points(DelimitedText rows) {
  while (rows.next_row()) {
    if (rows.bare_text().find('.') != std::string_view::npos && !is_point_heading(rows.fields())) return true;
  }
  return false;
}

double parse_coordinate(std::string_view field) {
  const std::optional<double> number = field_as_number(without_plus(field));
  if (!number)
    throw InputError("'{}' is not a number; keep only coordinates below the headings", shown_field(field));
  if (!(*number >= 0 && *number <= 1)) {
    throw InputError(
        "{} is outside [0, 1]; scale the points to the unit cube, and leave out weights and row "
        "numbers",
        *number);
  }
  return *number;
}

/// Whether the row is one or two whole numbers that no point could be, such as `1024` or `1024 2`.
bool is_point_count(PointFields fields) {
  const auto is_count = [](std::string_view field) {
    const double number = field_as_number(field).value_or(0);
    return number >= 1 && number <= max_point_file_coordinates && number == std::floor(number);
  };
  return fields.size() <= 2 && std::ranges::all_of(fields, is_count) &&
         std::ranges::any_of(fields, [](std::string_view field) { return field_as_number(field) > 1; });
}

bool starts_with_empty_field(std::string_view line) {
  return line.starts_with(R"("")") || line.find_first_of(",;\t") == 0;
}

class TextPointReader {
 public:
  void read(const DelimitedText& row) {
    if (row.fields().empty()) {
      if (row.has_comment()) end_set();
      return;
    }
    if (starts_with_row_name(row)) return add_point(row.fields().subspan(1));
    if ((table_.dimension == 0 || has_counts_) && is_point_count(row.fields()) && read_counts(row)) return;
    if (table_.dimension == 0) {
      if (is_point_heading(row.fields())) {
        heading_ = row.bare_text();
        return;
      }
      if (row.bare_text() == "0,1") {
        throw InputError(
            "'0,1' could be a point or the names that pandas gives columns; write 0.0,1.0 or delete the "
            "line");
      }
    }
    add_point(row.fields());
  }

  PointTable finish() {
    end_set();
    if (table_.sets == 0) throw InputError("the file holds no points; write one a line, such as 0.25 0.5");
    check_counts();
    return std::move(table_);
  }

 private:
  /// R and pandas start each row with its number. They leave that column's heading empty, but for R's
  /// write.table, which leaves it out and quotes the numbers.
  bool starts_with_row_name(const DelimitedText& row) const {
    const std::string_view line = row.bare_text();
    const bool is_quoted_alone = line.starts_with('"') && std::ranges::count(line, '"') == 2;
    const bool has_empty_heading = starts_with_empty_field(heading_) && !starts_with_empty_field(line);
    return !heading_.empty() && (has_empty_heading || is_quoted_alone) && row.fields().size() > 1 &&
           row.fields().front().find_first_not_of("0123456789") == std::string_view::npos;
  }

  /// Counts start a set. Past two, they are more likely points outside the unit cube, and are left to fail as
  /// such.
  bool read_counts(const DelimitedText& row) {
    end_set();
    if (counts_.size() + row.fields().size() > 2) return false;
    for (const std::string_view field : row.fields()) counts_.push_back(*field_as_number(field));
    counts_line_ = row.line();
    has_counts_ = true;
    return true;
  }

  void check_counts() {
    const auto size = static_cast<double>(points_in_set_);
    const auto dimension = static_cast<double>(table_.dimension);
    using Counts = std::vector<double>;
    if (counts_.empty() || counts_ == Counts{size} || counts_ == Counts{size, dimension} ||
        counts_ == Counts{dimension, size}) {
      counts_.clear();
      return;
    }
    throw InputError(
        "line {} gives the count {}, but {} points of {} coordinates follow it; complete the file, or remove "
        "that line",
        counts_line_, fmt::join(counts_, " "), points_in_set_, table_.dimension);
  }

  void add_point(PointFields fields) {
    const std::size_t dimension = fields.size();
    for (const std::string_view field : fields) {
      if (table_.coordinates.size() == max_point_file_coordinates) {
        throw InputError("the file has over {} coordinates, which is the limit; keep fewer sets",
                         max_point_file_coordinates);
      }
      table_.coordinates.push_back(parse_coordinate(field));
    }
    if (table_.dimension == 0) table_.dimension = dimension;
    if (dimension != table_.dimension) {
      throw InputError("this point has {} coordinates and the first has {}; give every point the same number",
                       dimension, table_.dimension);
    }
    ++points_in_set_;
  }

  void end_set() {
    if (points_in_set_ == 0) return;
    check_counts();
    if (table_.sets++ == 0) table_.size = points_in_set_;
    if (points_in_set_ != table_.size) {
      throw InputError(
          "set {} ends with {} points and set 1 has {}; a line that starts with # ends a set, and all "
          "sets must have the same size",
          table_.sets, points_in_set_, table_.size);
    }
    points_in_set_ = 0;
  }

  PointTable table_;
  /// The last line of words above the first point.
  std::string heading_;
  std::size_t points_in_set_ = 0;
  /// What the file says of the set that is being read: its size, and perhaps its dimension.
  std::vector<double> counts_;
  std::size_t counts_line_ = 0;
  bool has_counts_ = false;
};

}  // namespace

PointTable parse_text_points(std::string_view text) {
  if (text.starts_with(zip_magic)) {
    throw InputError(
        "this is a workbook or .npz; save it as text or .npy. For .npz, that is "
        "numpy.save('points.npy', numpy.load('points.npz')['arr_0']), with your array's name for arr_0");
  }
  if (text.find('\0') != std::string_view::npos)
    throw InputError("this is neither UTF-8 text nor a .npy file; save it as one of them, not as UTF-16");
  Dialect dialect{.max_fields = max_point_file_coordinates};
  dialect.decimal_commas = !has_decimal_points({text, dialect});
  DelimitedText rows(text, dialect);
  TextPointReader reader;
  try {
    while (rows.next_row()) reader.read(rows);
    return reader.finish();
  } catch (const InputError& error) {
    throw InputError("line {}: {}", rows.line(), error.what());
  }
}

}  // namespace varbench
