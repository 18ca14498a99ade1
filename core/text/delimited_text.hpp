#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The one reader of rows and fields, for tables of estimates and files of points alike.

namespace varbench {

inline constexpr std::string_view utf8_byte_order_mark = "\xEF\xBB\xBF";
/// The start of a zip archive, which workbooks and NumPy's .npz files are.
inline constexpr std::string_view zip_magic = "PK\x03\x04";

/// How a text parts its fields.
struct Dialect {
  /// Fields as in RFC 4180, where ' ' stands for any run of blanks. Without one, the text holds bare numbers
  /// as programs print them: any run of blanks, commas, brackets, bars or quotes parts them, and # starts a
  /// comment.
  std::optional<char> delimiter = {};
  /// Among bare numbers, a comma between two digits is a decimal mark, and is read as a point.
  bool decimal_commas = false;
  /// The most fields in a row. The default is a spreadsheet's width, as empty columns are saved too.
  std::size_t max_fields = 16'384;
};

/// Reads rows with any line ends. Blanks around a field are no part of it.
class DelimitedText {
 public:
  DelimitedText(std::string_view text, Dialect dialect, std::size_t first_line = 1)
      : rest_(text), dialect_(dialect), line_(first_line), next_line_(first_line) {}

  /// Reads a row; false at the end of the text. A misplaced quote is an InputError.
  bool next_row();

  /// The current row's fields, which stay valid until the next row is read.
  std::span<const std::string_view> fields() const { return fields_; }
  /// The number of the line on which the current row starts.
  std::size_t line() const { return line_; }
  bool spans_lines() const { return next_line_ > line_ + 1; }
  /// The current row without its # comment. This and `has_comment` apply only to bare numbers.
  std::string_view bare_text() const { return bare_text_; }
  bool has_comment() const { return has_comment_; }

 private:
  void read_bare_numbers();
  void read_delimited_fields();
  void add_field(std::string_view field);
  std::string_view quoted_field();
  std::string_view plain_field();

  std::string_view rest_;
  Dialect dialect_;
  std::size_t line_;
  std::size_t next_line_;
  std::vector<std::string_view> fields_;
  /// Owns the fields that differ from the input, which had doubled quotes or decimal commas.
  std::deque<std::string> rewritten_;
  std::string_view bare_text_;
  bool has_comment_ = false;
};

/// Takes a line off the front of `text`. It may end in LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

std::size_t count_line_ends(std::string_view text);

/// Trims spaces, tabs, no-break spaces and byte-order marks, none of which an editor shows.
std::string_view visible_part(std::string_view text);

/// Whether a spreadsheet or R writes this for a missing number.
bool is_missing_value(std::string_view field);

/// Empty unless the whole field is one number, as C writes it.
std::optional<double> field_as_number(std::string_view field);

/// A field as a message may show it: short, and in printable ASCII.
std::string shown_field(std::string_view field);

}  // namespace varbench
