#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace varbench {

/// Where the top left pixel lies in an OpenEXR file's coordinates: the corner of its data window.
struct ImageCorner {
  double x = 0;
  double y = 0;

  bool operator==(const ImageCorner&) const = default;
};

/// A list of numbers is an image of one row and one channel, and a single number is a list of one.
struct ImageShape {
  int width = 1;
  int height = 1;
  int channels = 1;
  /// Only OpenEXR tells these two. The names are the file's own, such as `ViewLayer.Combined.R`.
  std::optional<ImageCorner> corner = {};
  std::optional<std::vector<std::string>> channel_names = {};

  bool is_list() const { return height == 1 && channels == 1; }
  bool is_number() const { return is_list() && width == 1; }
  std::size_t row_values() const { return static_cast<std::size_t>(width) * channels; }
  bool operator==(const ImageShape&) const = default;
};

}  // namespace varbench
