#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "varbench/reports/tables/league.hpp"
#include "varbench/reports/tables/pooling.hpp"
#include "varbench/reports/tables/table.hpp"

// The tables that sum up several rankings.

namespace varbench {

inline constexpr std::string_view league_key =
    "The mean is geometric, over all integrands: one that a method does not apply to counts as 1×,\n"
    "and one that it does not solve as ten times the slowest cell that does. = marks a tie within the\n"
    "95% intervals. A specialist applies to at most a third as many integrands as others, and ranks\n"
    "below them.";

inline constexpr std::string_view pool_key =
    "A cell without a rank counts as unsolved, which is worse than any cost.\n"
    "≈ marks a row in which some cell is extrapolated or has no upper bound.";

std::string league_caption(const League& league);
std::string worst_case_text(const LeagueRow& row);

/// The first league's table, with at most `max_rows` and the anchor, and then the best of each other
/// league.
std::vector<Table> league_tables(std::span<const League> leagues, std::size_t max_rows);

Table pool_table(const Pool& pool);

}  // namespace varbench
