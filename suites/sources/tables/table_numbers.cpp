#include "varbench/suites/sources/tables/table_numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <regex>
#include <string>

#include "varbench/core/error.hpp"
#include "varbench/core/text/delimited_text.hpp"

namespace varbench {
namespace {

constexpr std::string_view typeset_minus = "\xE2\x88\x92";
/// What may separate thousands, including the wide and narrow no-break spaces and both apostrophes.
constexpr std::array<std::string_view, 7> thousands_marks{",", ".",           " ", "\xC2\xA0", "\xE2\x80\xAF",
                                                          "'", "\xE2\x80\x99"};

std::size_t leading_digits(std::string_view text) {
  return std::ranges::find_if(text, [](char letter) { return letter < '0' || letter > '9'; }) - text.begin();
}

/// Removes a leading sign from `field`, and returns whether it was a minus.
bool take_sign(std::string_view& field) {
  const std::size_t minus = field.starts_with('-')             ? 1
                            : field.starts_with(typeset_minus) ? typeset_minus.size()
                                                               : 0;
  field.remove_prefix(field.starts_with('+') ? 1 : minus);
  return minus > 0;
}

/// Takes the digits before the decimal mark off `field`, with any marks that part them in threes.
std::string take_whole_part(std::string_view& field, char decimal_mark) {
  std::string digits(field.substr(0, leading_digits(field)));
  field.remove_prefix(digits.size());
  if (digits.empty() || digits.size() > 3 || digits[0] == '0') return digits;
  const auto mark =
      std::ranges::find_if(thousands_marks, [&](auto known) { return field.starts_with(known); });
  if (mark == thousands_marks.end() || mark->front() == decimal_mark) return digits;
  while (field.starts_with(*mark) && leading_digits(field.substr(mark->size())) == 3) {
    digits += field.substr(mark->size(), 3);
    field.remove_prefix(mark->size() + 3);
  }
  return digits;
}

InputError two_readings(std::string_view field) {
  return InputError("'{}' could be a fraction or thousands; write numbers as 1024 and 0.5 throughout",
                    shown_field(field));
}

/// Empty unless the field is a number with this decimal mark, or with either if that is 0.
std::optional<double> number_under(std::string_view field, char mark) {
  if (mark == '.' || field.find('.') == std::string_view::npos) {
    if (const auto plain = field_as_number(field)) return plain;
  }
  if (mark == 0) mark = possible_decimal_mark(field).value_or(0);
  const bool negative = take_sign(field);
  std::string plain = take_whole_part(field, mark);
  if (mark == ',' && field.starts_with('.')) return {};
  const std::size_t point = plain.size();
  plain += field;
  if (field.starts_with(mark)) plain[point] = '.';
  const auto value = field_as_number(plain);
  if (!value || plain.starts_with('-')) return {};
  return negative ? -*value : *value;
}

double number_with_mark(std::string_view field, DecimalMark mark) {
  if (field.empty()) throw InputError("it is empty; fill it in, or delete the row");
  if (mark.letter == 0 && could_be_thousands(field)) throw two_readings(field);
  if (const auto value = number_under(field, mark.letter)) return *value;
  if (mark.line > 0 && looks_numeric(field)) {
    throw InputError("'{}' differs from line {}, whose decimal mark is '{}'; use one mark throughout",
                     shown_field(field), mark.line, mark.letter);
  }
  throw InputError("'{}' is not a number that a double holds; correct it, or delete the row",
                   shown_field(field));
}

}  // namespace

std::optional<char> possible_decimal_mark(std::string_view field) {
  const std::size_t last = field.find_last_of(".,");
  if (last == std::string_view::npos || field.find(field[last]) != last) return {};
  return field[last];
}

bool could_be_thousands(std::string_view field) {
  take_sign(field);
  const std::size_t digits = leading_digits(field);
  if (field.size() != digits + 4 || (field[digits] != '.' && field[digits] != ',')) return false;
  take_whole_part(field, 0);
  return field.empty();
}

bool looks_numeric(std::string_view field) { return number_under(field, 0).has_value(); }

double parse_table_number(std::string_view field, DecimalMark mark) {
  // A count of 1,024 is surely whole, but this may be a fraction from a column with the other mark.
  if (could_be_thousands(field) && possible_decimal_mark(field) != mark.letter) throw two_readings(field);
  return number_with_mark(field, mark);
}

std::uint64_t parse_table_count(std::string_view field, DecimalMark mark) {
  const double count = number_with_mark(field, mark);
  if (!(count >= 1 && count <= 0x1p53 && count == std::floor(count))) {
    throw InputError("'{}' is not a whole number from 1 to 2^53; give the samples behind this one estimate",
                     shown_field(field));
  }
  return static_cast<std::uint64_t>(count);
}

double seconds_per_unit(std::string_view heading) {
  // Words are parted by punctuation, digits and capitals. Only at the end is `min` a unit, and no minimum.
  std::string words(heading.substr(0, 200));
  words = " " + std::regex_replace(words, std::regex(R"(([a-z])(?=[A-Z])|[ -@\[-`{-~])"), "$1 ") + " ";
  for (const auto& [unit, seconds] : {std::pair(" (ms|msecs?|millis(econds)?) ", 1e-3),
                                      {" (us|usecs?|micros(econds)?|\u00b5s|\u03bcs) ", 1e-6},
                                      {" (ns|nsecs?|nanos(econds)?) ", 1e-9},
                                      {" (s|secs?|seconds) ", 1},
                                      {" (mins|minutes|min *$)( |$)", 60},
                                      {" (hrs?|hours|h *$)( |$)", 3600}}) {
    if (std::regex_search(words, std::regex(unit, std::regex::icase))) return seconds;
  }
  return 1;
}

}  // namespace varbench
