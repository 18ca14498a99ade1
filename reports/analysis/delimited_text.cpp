#include "varbench/reports/analysis/delimited_text.hpp"

#include <algorithm>
#include <array>

#include "varbench/core/error.hpp"

namespace varbench {

bool DelimitedText::next_row() {
  if (rest_.empty()) return false;
  line_ = next_line_;
  fields_.clear();
  unescaped_.clear();
  // Files that were joined have one at each seam.
  if (rest_.starts_with(utf8_byte_order_mark)) rest_.remove_prefix(utf8_byte_order_mark.size());
  for (;;) {
    if (fields_.size() == max_table_columns) {
      throw InputError("the row has over {} fields, which is the limit; give each estimate its own row",
                       max_table_columns);
    }
    skip_blanks();
    fields_.push_back(visible_part(rest_.starts_with('"') ? quoted_field() : plain_field()));
    if (rest_.empty() || ends_line(rest_.front())) break;
    rest_.remove_prefix(1);
  }
  take_line(rest_);
  ++next_line_;
  return true;
}

void DelimitedText::skip_blanks() {
  while (rest_.starts_with(' ') || (delimiter_ != '\t' && rest_.starts_with('\t'))) rest_.remove_prefix(1);
}

bool DelimitedText::ends_field(char letter) const {
  return letter == delimiter_ || ends_line(letter) || (delimiter_ == ' ' && letter == '\t');
}

std::string_view DelimitedText::plain_field() {
  const auto end = std::ranges::find_if(rest_, [&](char letter) { return ends_field(letter); });
  const std::string_view field(rest_.begin(), end);
  rest_.remove_prefix(field.size());
  return field;
}

std::string_view DelimitedText::quoted_field() {
  std::size_t end = rest_.find('"', 1);
  while (end != std::string_view::npos && rest_.substr(end + 1).starts_with('"'))
    end = rest_.find('"', end + 2);
  if (end == std::string_view::npos) throw InputError("a quote is never closed; close it, or remove it");
  const std::string_view inside = rest_.substr(1, end - 1);
  rest_.remove_prefix(end + 1);
  next_line_ += count_line_ends(inside);
  if (!visible_part(plain_field()).empty()) {
    throw InputError(
        R"(text follows a closing quote; quote the whole field, and write "" for a quote in it)");
  }
  if (inside.find('"') == std::string_view::npos) return inside;
  std::string& field = unescaped_.emplace_back();
  for (std::size_t i = 0; i < inside.size(); i += inside[i] == '"' ? 2 : 1) field += inside[i];
  return field;
}

std::size_t count_line_ends(std::string_view text) {
  std::size_t count = 0;
  char previous = 0;
  for (const char letter : text) {
    count += letter == '\r' || (letter == '\n' && previous != '\r') ? 1 : 0;
    previous = letter;
  }
  return count;
}

std::string_view visible_part(std::string_view text) {
  constexpr std::array<std::string_view, 4> unseen{" ", "\t", "\xC2\xA0", utf8_byte_order_mark};
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : unseen) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

}  // namespace varbench
