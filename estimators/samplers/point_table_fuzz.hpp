#pragma once

#include <algorithm>
#include <cstdlib>

#include "varbench/core/error.hpp"
#include "varbench/estimators/samplers/point_table.hpp"

namespace varbench {

/// Aborts unless `parse` refuses the bytes with an InputError or returns a table that keeps its promises.
inline int fuzz_point_parser(PointTable (*parse)(std::string_view), const std::uint8_t* data,
                             std::size_t size) {
  PointTable table;
  try {
    table = parse({reinterpret_cast<const char*>(data), size});
  } catch (const InputError&) {
    return 0;
  }
  const bool sound = !table.coordinates.empty() &&
                     table.coordinates.size() == table.sets * table.size * table.dimension &&
                     std::ranges::all_of(table.coordinates, [](double x) { return x >= 0 && x <= 1; });
  if (!sound) std::abort();
  return 0;
}

}  // namespace varbench
