#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "varbench/reports/tables/ranking.hpp"

namespace varbench {

struct Spread {
  double median = 0;
  double least = 0;
  double most = 0;
};

/// The cells whose ids differ only in the pooled option.
struct PooledRow {
  std::string name;
  int cells = 0;
  /// How many of them have a rank, and how many of those are extrapolated or have no upper bound.
  int solves = 0;
  int unsure = 0;
  /// A cell without a rank counts as an infinite cost, and as a speed-up of 0.
  Spread cost;
  /// Over the cells whose anchor has a rank; empty if there are none.
  std::optional<Spread> speed_up;
};

struct Pool {
  /// The integrands' id without the option.
  std::string integrand;
  std::string option;
  Criterion criterion;
  /// By their median cost. Oracles are left out.
  std::vector<PooledRow> rows;
};

/// Summarises over an option of the integrands, estimators or samplers. An InputError says if no id has it.
std::vector<Pool> pools_of(std::span<const Source> sources, const std::string& option, View view = {});

}  // namespace varbench
