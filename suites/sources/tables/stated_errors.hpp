#pragma once

#include "varbench/suites/results.hpp"
#include "varbench/suites/sources/tables/estimate_table.hpp"

// What a method says of its own error: a standard error, or the tolerance that its stopping rule was to meet.

namespace varbench {

/// A stopping rule chooses its own N, and runs that stopped early are no fair sample. So rows with one
/// tolerance become the replicates of one size, their mean N. Sizes with equally many rows were the user's
/// choice, and stay.
void group_by_tolerance(TableCell& cell);

/// Sets how often the stated errors hold the exact value, with a warning where they are clearly off.
void check_stated_errors(CellResult& result, const TableCell& cell, std::size_t cells_in_table);

/// A line for each coverage that the cell has.
std::string stated_errors_text(const CellResult& cell);

}  // namespace varbench
