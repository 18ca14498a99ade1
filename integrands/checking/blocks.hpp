#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "varbench/core/block.hpp"
#include "varbench/core/key.hpp"

namespace varbench {

/// Independent uniforms, for code in a layer before the samplers.
inline void fill_uniforms(Key key, Columns u) {
  std::uint64_t counter = 0;
  for (int axis = 0; axis < u.size; ++axis) {
    for (int i = 0; i < block_size; ++i) u[axis][i] = key.child(counter++).uniform();
  }
}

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
