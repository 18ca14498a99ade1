#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "varbench/core/text_lines.hpp"

namespace varbench {

/// A spreadsheet's width, as empty columns are saved too.
inline constexpr std::size_t max_table_columns = 16'384;

/// Reads rows of fields as in RFC 4180, with any line ends. Blanks around a field are no part of it, and a
/// delimiter of ' ' stands for any run of blanks.
class DelimitedText {
 public:
  DelimitedText(std::string_view text, char delimiter, std::size_t first_line = 1)
      : rest_(text), delimiter_(delimiter), next_line_(first_line) {}

  /// False at the end of the text. A misplaced quote is an InputError.
  bool next_row();

  /// Valid until the next row.
  std::span<const std::string_view> fields() const { return fields_; }
  /// Where the row starts.
  std::size_t line() const { return line_; }
  bool spans_lines() const { return next_line_ > line_ + 1; }

 private:
  void skip_blanks();
  std::string_view quoted_field();
  std::string_view plain_field();
  bool ends_field(char letter) const;

  std::string_view rest_;
  char delimiter_;
  std::size_t line_ = 0;
  std::size_t next_line_;
  std::vector<std::string_view> fields_;
  /// The fields that had doubled quotes.
  std::deque<std::string> unescaped_;
};

std::size_t count_line_ends(std::string_view text);

/// Without the spaces, no-break spaces and byte-order marks around it, none of which an editor shows.
std::string_view visible_part(std::string_view text);

}  // namespace varbench
