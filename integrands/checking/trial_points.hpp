#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "varbench/core/block.hpp"
#include "varbench/core/key.hpp"
#include "varbench/core/watcher.hpp"

// Looking at an integrand outside any estimate: for references, missed mass and the checks of techniques.

namespace varbench {

/// Independent uniforms that depend on the key alone, as a `fill` for `for_trial_blocks`.
inline auto scattered(Key key) {
  return [key](std::int64_t first, Columns u) {
    const Key block = key.child(first);
    std::uint64_t counter = 0;
    for (int axis = 0; axis < u.size; ++axis) {
      for (int i = 0; i < block_size; ++i) u[axis][i] = block.child(counter++).uniform();
    }
  };
}

/// Calls `visit(u)` on whole blocks of uniforms, until it has seen at least this many points.
/// `fill(first, u)` writes the block that starts with point number `first`.
template <class Fill, class Visit>
void for_trial_blocks(int dimension, std::int64_t points, Fill fill, Visit visit) {
  Block u(dimension);
  for (std::int64_t first = 0; first < points; first += block_size) {
    checkpoint();
    fill(first, Columns(u));
    visit(Columns(u));
  }
}

/// A block in which every point is this one.
inline Block repeated_point(std::span<const double> point) {
  Block block(static_cast<int>(point.size()));
  for (int axis = 0; axis < block.size(); ++axis) std::fill_n(block[axis], block_size, point[axis]);
  return block;
}

inline std::vector<double> point_of(ConstColumns block, int i) {
  std::vector<double> point(block.size);
  for (int axis = 0; axis < block.size; ++axis) point[axis] = block[axis][i];
  return point;
}

}  // namespace varbench
