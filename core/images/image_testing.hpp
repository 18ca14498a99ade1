#pragma once

#include "varbench/core/images/image.hpp"

namespace varbench {

/// All of an image's values, row by row.
inline std::vector<double> values_of(Image& image) {
  std::vector<double> values(image.shape.row_values() * image.shape.height);
  for (int y = 0; y < image.shape.height; ++y)
    image.read_row(y, std::span(values).subspan(y * image.shape.row_values(), image.shape.row_values()));
  return values;
}

}  // namespace varbench
