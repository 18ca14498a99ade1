#pragma once

#include <span>
#include <vector>

#include "varbench/core/block.hpp"
#include "varbench/integrands/formula/operation.hpp"

namespace varbench::formula {

/// A compiled formula's steps as instructions, all of which run on one tile of points before the next tile
/// starts.
class VectorCode {
 public:
  VectorCode() = default;
  VectorCode(std::span<const Step> steps, std::vector<double> constants, int slot_count);

  /// Returns true only if every value is finite.
  bool run(int count, ConstColumns state, ConstColumns point, double* value, const Columns& more) const;

 private:
  /// Adds a step's instructions, the last one first.
  void add_reversed(const Step& step, Sources sources);

  std::vector<Instruction> instructions_;
  std::vector<double> constants_;
  int slot_count_ = 0;
};

}  // namespace varbench::formula
