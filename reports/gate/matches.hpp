#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "varbench/reports/report.hpp"

namespace varbench {

struct SizePair {
  const Measurement& before;
  const Measurement& after;
};

/// A cell in the baseline and today.
struct CellPair {
  CellPair(const CellResult& before, const CellResult& after);

  const CellResult& before;
  const CellResult& after;
  /// Those that both have.
  std::vector<SizePair> sizes;
};

/// One id. Either side may be null.
struct CellMatch {
  std::string_view id;
  const CellResult* before = nullptr;
  const CellResult* after = nullptr;
  bool chosen = true;

  /// Both sides have it, at a common size unless it failed.
  bool is_comparable() const;
};

/// The baseline's cells in their order, then the new ones. An InputError names a filter that matches none.
std::vector<CellMatch> match_cells(const Report& baseline, const Report& current,
                                   const std::vector<std::string>& filters);

}  // namespace varbench
