#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "varbench/core/images/image_shape.hpp"

// What a program gives: a picture, a list or a number. Rows are read one at a time, so that no picture is
// ever held whole.

namespace varbench {

inline constexpr std::size_t max_image_side = 32'768;
inline constexpr std::size_t max_image_channels = 8;
inline constexpr std::size_t max_list_length = 100'000;

/// The relative bias that counts as none in a picture. A float that sums thousands of samples is off by this
/// much, and so is a half by its own rounding.
inline constexpr double float_image_tolerance = 1e-4;
inline constexpr double half_image_tolerance = 1e-3;

class Image {
 public:
  virtual ~Image() = default;

  /// Row 0 is the top, and a pixel's channels are side by side. An InputError says if the file is damaged.
  virtual void read_row(int y, std::span<double> row) = 0;

  ImageShape shape;
  /// The relative bias that rounding may leave in the values.
  double tolerance = 0;
  /// What has smoothed the values in the file, such as `DWA compression`; empty if nothing has.
  std::string loss;
  /// What messages call it. It ends their sentence, as in "a NaN in ...".
  std::string origin;
};

/// The layer to read of an OpenEXR file. Without a name, it is the one that is plainly the picture.
struct LayerChoice {
  std::string name = {};
  /// Takes a file that holds only one picture as it is, whatever the name. A reference is often such a file.
  bool unless_alone = false;
};

/// Such as `64 x 48 pixels of 3 channels`, or `a list of 5 numbers`.
std::string shape_text(const ImageShape& shape);

/// Whether values at the same index stand for the same pixel and colour, as far as both shapes tell.
bool lines_up(const ImageShape& a, const ImageShape& b);

/// What an OpenEXR channel holds, whatever its layer and spelling: `R` for `diffuse.r` and for `rgba.red`.
std::string channel_label(std::string_view name);

/// Whether the file's channels are Y, RY and BY, which are read as R, G and B.
bool is_luminance_and_chroma(const ImageShape& shape);

/// The channel's label. Where the file names none, that is `R`, `G`, `B` and `A` in an image of three or four
/// channels, and else the number, from 0.
std::string channel_name(const ImageShape& shape, int channel);

/// Throws an InputError past the limits, or if there is no value at all.
ImageShape checked_shape(std::size_t width, std::size_t height, std::size_t channels);

/// Whether the name has the ending of a format of images, be it one that we read or one that we refuse.
bool has_image_ending(const std::filesystem::path& path);

/// Opens PFM, OpenEXR, .npy or a text of numbers, by its contents. The file may be deleted afterwards. An
/// InputError gives the cause and the remedy, but not the path.
std::unique_ptr<Image> open_image(const std::filesystem::path& path, const LayerChoice& layer = {});

/// The same for a file's bytes, which must outlive the image. OpenEXR is left out.
std::unique_ptr<Image> image_from_bytes(std::string_view bytes);

/// An image in memory. If the values end before it does, they start again.
std::unique_ptr<Image> image_of_values(const ImageShape& shape, std::vector<double> values);

/// The list or the number that a program printed. An InputError names what is no number.
std::unique_ptr<Image> image_of_text(std::string_view text);

}  // namespace varbench
