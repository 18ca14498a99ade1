#pragma once

#include "varbench/suites/results.hpp"
#include "varbench/tools/calibration/known_estimator.hpp"

// The ways in which a known estimator's numbers reach the judge.

namespace varbench {

/// Formulas and built-in estimators show their contributions; users' C++ and Python estimators are black
/// boxes.
enum class Carrier { contributions, black_box, program, list, picture, table };
inline constexpr std::array<std::string_view, 6> carrier_names{
    "cells with contributions", "black boxes", "programs", "lists", "pictures", "tables"};

enum class YardstickKind { exact, first_program, none };

struct Carriage {
  Carrier carrier;
  YardstickKind yardstick;
  /// Whether further replicates can be drawn. A table has none.
  bool has_spares = true;
  /// For a table: its column `stderr`, as a multiple of the true one, or 0 for none.
  double stated_errors = 0;
};

/// The cell of an estimator whose replicates come from `key`. A first program is the same without its bias.
CellResult judge_known(const KnownEstimator& estimator, const Carriage& carriage, Key key);

}  // namespace varbench
