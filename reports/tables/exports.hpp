#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "varbench/reports/tables/ranking.hpp"

// For other programs: a row for each cell and N, or for the one N in `samples`, with every digit.

namespace varbench {

/// A cell without such a measurement keeps a row, with those fields empty.
std::string csv_text(std::span<const Ranking> rankings, std::optional<std::uint64_t> samples);

/// Google Benchmark's JSON, whose rows need a time. An InputError says if no measurement has one.
std::string benchmark_json_text(std::span<const Ranking> rankings, std::optional<std::uint64_t> samples);

}  // namespace varbench
