#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "varbench/core/error.hpp"
#include "varbench/suites/sources/tables/table_header.hpp"

// What the words of other people's headings tell. A guess only ever goes into a message; the user decides.

namespace varbench {

/// Says that the `missing` headings are not there, names those that are, and gives the options that would
/// read them.
InputError missing_columns(const TableHeader& header, std::span<const std::string> missing,
                           const TableLayout& layout);

/// Whether a heading such as `method` or `scene` stands over the names of things to compare, and of which.
std::optional<TableColumn> column_of_names(std::string_view heading);

/// `--column FIELD=HEADING`, quoted for a shell.
std::string column_option(TableColumn column, std::string_view heading);

/// The seconds in the unit that a heading such as `time_ms` names; 1 if it names none.
double seconds_per_unit(std::string_view heading);

}  // namespace varbench
