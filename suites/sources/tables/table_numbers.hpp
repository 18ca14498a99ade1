#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

// Numbers as programs and spreadsheets write them. An InputError gives the value and the remedy.

namespace varbench {

/// A table has one decimal mark throughout.
struct DecimalMark {
  /// '.' or ','; 0 where the table does not tell.
  char letter = 0;
  /// The line whose number showed which mark the table uses.
  std::size_t line = 0;
};

/// The last '.' or ',' of a number, unless that must part thousands, as in 1,234,567.
std::optional<char> possible_decimal_mark(std::string_view field);

/// Whether it could be a whole number with its thousands parted, as 1,234 and 1.234 could.
bool could_be_thousands(std::string_view field);

/// Whether the field is a number under either decimal mark.
bool looks_numeric(std::string_view field);

/// The field's value, which may be NaN or infinite.
double parse_table_number(std::string_view field, DecimalMark mark);

/// A whole number from 1 to 2^53, written as 4096, 4,096 or 4.096e+03.
std::uint64_t parse_table_count(std::string_view field, DecimalMark mark);

/// The seconds in the unit that a heading such as `time_ms` names; 1 if it names none.
double seconds_per_unit(std::string_view heading);

}  // namespace varbench
