#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "varbench/core/error.hpp"
#include "varbench/core/text_lines.hpp"
#include "varbench/estimators/samplers/point_table.hpp"

namespace varbench {
namespace {

constexpr bool is_decimal_digit(char letter) { return letter >= '0' && letter <= '9'; }

constexpr bool separates_coordinates(char letter) {
  switch (letter) {
      // clang-format off
    case ' ': case '\t': case ',': case ';': case '|': case '"': case '\'':
    case '(': case ')': case '[': case ']': case '{': case '}':
      // clang-format on
      return true;
    default:
      return false;
  }
}

/// What spreadsheets and R write for a missing number. It must pass for neither a comment nor a heading.
bool starts_with_missing_value(std::string_view text) {
  constexpr std::array marks{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "NA"};
  const std::string_view field(text.begin(), std::ranges::find_if(text, separates_coordinates));
  return std::ranges::find(marks, field) != marks.end();
}

struct PointLine {
  /// Without its comment.
  std::string_view text;
  bool has_comment;
};

PointLine take_point_line(std::string_view& text) {
  const std::string_view line = take_line(text);
  const std::size_t comment = line.find('#');
  if (comment != std::string_view::npos && starts_with_missing_value(line.substr(comment)))
    return {line, false};
  return {line.substr(0, comment), comment != std::string_view::npos};
}

/// Takes a field off the front of `line`; an empty one at the end.
std::string_view take_point_field(std::string_view& line) {
  const auto begin = std::ranges::find_if_not(line, separates_coordinates);
  const auto end = std::find_if(begin, line.end(), separates_coordinates);
  line = {end, line.end()};
  return {begin, end};
}

struct LeadingNumber {
  double value = 0;
  bool is_whole_field = false;
};

LeadingNumber leading_number(std::string_view field) {
  if (field.starts_with('+')) field.remove_prefix(1);
  LeadingNumber number;
  const auto [stop, error] = std::from_chars(field.data(), field.data() + field.size(), number.value);
  number.is_whole_field = error == std::errc() && stop == field.data() + field.size();
  return number;
}

/// A title or a row of column names: it has words, and nothing that looks like a mistyped point.
bool is_point_heading(std::string_view line) {
  bool has_word = false;
  for (auto field = take_point_field(line); !field.empty(); field = take_point_field(line)) {
    const LeadingNumber number = leading_number(field);
    if ((number.value > 0 && number.value < 1) || starts_with_missing_value(field)) return false;
    has_word = has_word || !number.is_whole_field;
  }
  return has_word;
}

/// Without any decimal point, commas between digits must stand for one: else all coordinates were 0 or 1.
bool has_decimal_points(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = take_point_line(text).text;
    if (line.find('.') != std::string_view::npos && !is_point_heading(line)) return true;
  }
  return false;
}

void replace_decimal_commas(std::string& line) {
  for (std::size_t i = 1; i + 1 < line.size(); ++i) {
    if (line[i] == ',' && is_decimal_digit(line[i - 1]) && is_decimal_digit(line[i + 1])) line[i] = '.';
  }
}

double parse_coordinate(std::string_view field) {
  const LeadingNumber number = leading_number(field);
  if (!number.is_whole_field) {
    throw InputError("'{}' is not a number; keep only coordinates below the headings", shown_field(field));
  }
  if (!(number.value >= 0 && number.value <= 1)) {
    throw InputError(
        "{} is outside [0, 1]; scale the points to the unit cube, and leave out counts, weights and "
        "row numbers",
        number.value);
  }
  return number.value;
}

class TextPointReader {
 public:
  explicit TextPointReader(bool decimal_commas) : decimal_commas_(decimal_commas) {}

  void read(PointLine line) {
    if (std::ranges::all_of(line.text, separates_coordinates)) {
      if (line.has_comment) end_set();
      return;
    }
    if (decimal_commas_) {
      replace_decimal_commas(rewritten_.assign(line.text));
      line.text = rewritten_;
    }
    if (table_.dimension == 0) {
      if (is_point_heading(line.text)) return;
      if (line.text == "0,1") {
        throw InputError(
            "'0,1' could be a point or the names that pandas gives columns; write 0.0,1.0 or "
            "delete the line");
      }
    }
    add_point(line.text);
  }

  PointTable finish() {
    end_set();
    if (table_.sets == 0) throw InputError("the file holds no points; write one a line, such as 0.25 0.5");
    return std::move(table_);
  }

 private:
  void add_point(std::string_view line) {
    std::size_t dimension = 0;
    for (auto field = take_point_field(line); !field.empty(); field = take_point_field(line), ++dimension) {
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
    if (table_.sets++ == 0) table_.size = points_in_set_;
    if (points_in_set_ != table_.size) {
      throw InputError(
          "set {} ends with {} points and set 1 has {}; a line that starts with # ends a set, and all "
          "sets must have the same size",
          table_.sets, points_in_set_, table_.size);
    }
    points_in_set_ = 0;
  }

  bool decimal_commas_;
  std::string rewritten_;
  PointTable table_;
  std::size_t points_in_set_ = 0;
};

}  // namespace

PointTable parse_text_points(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(
        "this is neither UTF-8 text nor a .npy file; save it as one of them, not as UTF-16 or .npz");
  }
  if (text.starts_with(utf8_byte_order_mark)) text.remove_prefix(utf8_byte_order_mark.size());
  TextPointReader reader(!has_decimal_points(text));
  std::size_t line = 0;
  try {
    do {
      ++line;
      reader.read(take_point_line(text));
    } while (!text.empty());
    return reader.finish();
  } catch (const InputError& error) {
    throw InputError("line {}: {}", line, error.what());
  }
}

}  // namespace varbench
