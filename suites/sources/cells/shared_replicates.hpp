#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "varbench/suites/cell.hpp"

namespace varbench {

/// The cells of one integrand's channels, which are measured one after another. The first to draw a size's
/// replicates draws those of the later ones too, from the same evaluations, and leaves them here.
class SharedReplicates {
 public:
  explicit SharedReplicates(std::vector<const Cell*> cells) : cells_(std::move(cells)) {}

  /// Moves into `out` the cell's first replicates of this size, if all were left here.
  bool take(const Cell& cell, std::uint64_t samples, std::span<Estimate> out);

  /// Makes room for the later cells' first `count` replicates of this size.
  void expect(const Cell& cell, std::uint64_t samples, std::size_t count);

  /// The cell's run, which also makes the replicates that there is room for. Many threads may call it at
  /// once.
  std::unique_ptr<Run> prepare(const Cell& cell, std::uint64_t samples);

 private:
  std::span<const Cell* const> cells_after(const Cell& cell) const;

  std::vector<const Cell*> cells_;
  /// An estimate that threw stays empty, so that its cell draws it again and reports that.
  std::map<std::pair<const Cell*, std::uint64_t>, std::vector<std::optional<Estimate>>> left_;
};

}  // namespace varbench
