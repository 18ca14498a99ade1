#include "varbench/core/images/image.hpp"

#include <algorithm>
#include <array>

#include <fmt/ranges.h>

#include "varbench/core/error.hpp"
#include "varbench/core/text/counted.hpp"

namespace varbench {
namespace {

class ImageInMemory final : public Image {
 public:
  explicit ImageInMemory(std::vector<double> values) : values_(std::move(values)) {}

  void read_row(int y, std::span<double> row) override {
    std::size_t next = y * row.size() % values_.size();
    for (double& value : row) {
      value = values_[next];
      if (++next == values_.size()) next = 0;
    }
  }

 private:
  std::vector<double> values_;
};

std::vector<std::string> channel_labels(const ImageShape& shape) {
  std::vector<std::string> labels(shape.channels);
  for (int channel = 0; channel < shape.channels; ++channel) labels[channel] = channel_name(shape, channel);
  return labels;
}

}  // namespace

std::string shape_text(const ImageShape& shape) {
  if (shape.is_list())
    return shape.is_number() ? "one number" : "a list of " + counted(shape.width, "number");
  std::string text =
      fmt::format("{} x {} pixels of {}", shape.width, shape.height, counted(shape.channels, "channel"));
  if (shape.channel_names) text += fmt::format(" ({})", fmt::join(*shape.channel_names, ", "));
  if (shape.corner && shape.corner != ImageCorner())
    text += fmt::format(" in a data window from x {}, y {}", shape.corner->x, shape.corner->y);
  return text;
}

bool lines_up(const ImageShape& a, const ImageShape& b) {
  return a.width == b.width && a.height == b.height && a.channels == b.channels &&
         (!a.corner || !b.corner || a.corner == b.corner) &&
         (!a.channel_names || !b.channel_names || channel_labels(a) == channel_labels(b));
}

std::string channel_label(std::string_view name) {
  name.remove_prefix(name.rfind('.') + 1);
  std::string capitals(name);
  for (char& letter : capitals) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  for (const char* word : {"RED", "GREEN", "BLUE", "ALPHA"}) {
    if (capitals == word) return capitals.substr(0, 1);
  }
  constexpr std::array labels = {"R", "G", "B", "A", "X", "Y", "Z", "RY", "BY"};
  return std::ranges::count(labels, capitals) > 0 ? capitals : std::string(name);
}

bool is_luminance_and_chroma(const ImageShape& shape) {
  return shape.channel_names &&
         std::ranges::equal(*shape.channel_names, std::array{"Y", "RY", "BY"}, {}, channel_label);
}

std::string channel_name(const ImageShape& shape, int channel) {
  // The names may come from a report that was edited.
  if (shape.channel_names && channel < std::ssize(*shape.channel_names) && !is_luminance_and_chroma(shape))
    return channel_label((*shape.channel_names)[channel]);
  return shape.channels == 3 || shape.channels == 4 ? std::string(1, "RGBA"[channel])
                                                    : std::to_string(channel);
}

ImageShape checked_shape(std::size_t width, std::size_t height, std::size_t channels) {
  if (width == 0 || height == 0 || channels == 0) throw InputError("it holds no value; write at least one");
  if (height == 1 && channels == 1) {
    if (width > max_list_length)
      throw InputError("it has more than the limit of {} numbers; write fewer, or a picture",
                       max_list_length);
  } else if (width > max_image_side || height > max_image_side) {
    throw InputError("it is {} x {} pixels, past the limit of {} a side; render a smaller picture", width,
                     height, max_image_side);
  } else if (channels > max_image_channels) {
    throw InputError("it has {} channels, past the limit of {}; keep fewer, on the last axis of an array",
                     channels, max_image_channels);
  }
  return {static_cast<int>(width), static_cast<int>(height), static_cast<int>(channels)};
}

bool has_image_ending(const std::filesystem::path& path) {
  constexpr std::array endings = {".exr", ".pfm", ".npy", ".png", ".jpg",  ".jpeg", ".bmp", ".gif",
                                  ".ppm", ".pgm", ".tga", ".tif", ".tiff", ".hdr",  ".webp"};
  std::string ending = path.extension();
  for (char& letter : ending) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return std::ranges::find(endings, ending) != endings.end();
}

std::unique_ptr<Image> image_of_values(const ImageShape& shape, std::vector<double> values) {
  auto image = std::make_unique<ImageInMemory>(std::move(values));
  image->shape = shape;
  return image;
}

}  // namespace varbench
