#pragma once

#include <algorithm>
#include <string>
#include <string_view>

// What the readers of tables and of point sets share.

namespace varbench {

inline constexpr std::string_view utf8_byte_order_mark = "\xEF\xBB\xBF";

constexpr bool ends_line(char letter) { return letter == '\n' || letter == '\r'; }

/// Takes a line off the front of `text`. It may end in LF, CRLF or CR.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, ends_line));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
  return line;
}

/// A field as a message may show it: short, and in printable ASCII.
inline std::string shown_field(std::string_view field) {
  std::string shown(field.substr(0, 40));
  std::ranges::replace_if(shown, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return shown;
}

}  // namespace varbench
