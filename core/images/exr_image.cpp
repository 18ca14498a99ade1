#include "varbench/core/images/exr_image.hpp"

#include <algorithm>

#include <OpenEXR/ImfChannelList.h>
#include <OpenEXR/ImfFrameBuffer.h>
#include <OpenEXR/ImfHeader.h>
#include <OpenEXR/ImfInputPart.h>
#include <OpenEXR/ImfMultiPartInputFile.h>
#include <OpenEXR/ImfPartType.h>
#include <OpenEXR/ImfRgbaYca.h>
#include <OpenEXR/ImfStandardAttributes.h>

#include "varbench/core/error.hpp"
#include "varbench/core/images/exr_layers.hpp"
#include "varbench/core/text/escape.hpp"

namespace varbench {
namespace {

/// The library unpacks a whole row of tiles, or up to 256 rows, with all of their channels.
constexpr double most_exr_values_unpacked = 1 << 28;

/// Runs a step of the library, whose exceptions all mean a file that cannot be read.
auto in_exr_library(const auto& step) try { return step(); } catch (const InputError&) {
  throw;
} catch (const std::exception& error) {
  throw InputError("the OpenEXR file is damaged ({:.200}); write it again", escape_terminal(error.what()));
}

std::vector<ExrPart> parts_of_exr(const Imf::MultiPartInputFile& file) {
  std::vector<ExrPart> parts(file.parts());
  for (int index = 0; ExrPart & part : parts) {
    const Imf::Header& header = file.header(index++);
    if (parts.size() > 1) part.name = header.name();
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel)
      part.channels.emplace_back(channel.name());
    if (hasMultiView(header)) part.views = multiView(header);
  }
  return parts;
}

/// Checks the limits before the library takes any memory for pixels.
ImageShape shape_of_exr(const Imf::Header& header, const std::vector<std::string>& names) {
  if (header.hasType() && Imf::isDeepData(header.type()))
    throw InputError("it is a deep image; write a flat one");
  const auto length = [](std::int64_t first, std::int64_t last) {
    return std::max<std::int64_t>(last - first + 1, 0);
  };
  const Imath::Box2i& window = header.dataWindow();
  ImageShape shape =
      checked_shape(length(window.min.x, window.max.x), length(window.min.y, window.max.y), names.size());
  shape.corner = {static_cast<double>(window.min.x), static_cast<double>(window.min.y)};
  shape.channel_names = names;

  double values = 0;
  const Imf::TileDescription band =
      header.hasTileDescription() ? header.tileDescription() : Imf::TileDescription(1, 256);
  for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel)
    values += std::max<double>(shape.width, band.xSize) * band.ySize;
  if (values > most_exr_values_unpacked)
    throw InputError("a band of its rows would take over 1 GiB; write fewer layers, or smaller tiles");
  return shape;
}

/// What has smoothed the channel, if anything. B44 stores floats as they are. PXR24 rounds them to 16 bits,
/// which is well within `float_image_tolerance`.
std::string loss_in_channel(const Imf::Header& header, const Imf::Channel& channel) {
  const Imf::Compression method = header.compression();
  if (method == Imf::DWAA_COMPRESSION || method == Imf::DWAB_COMPRESSION) return "DWA compression";
  if ((method == Imf::B44_COMPRESSION || method == Imf::B44A_COMPRESSION) && channel.type == Imf::HALF)
    return "B44 compression";
  return channel.xSampling > 1 ? "chroma at half the resolution" : "";
}

class ExrImage final : public Image {
 public:
  ExrImage(const std::filesystem::path& path, const LayerChoice& wanted) : file_(path.c_str(), 0) {
    const std::vector<ExrLayer> layers = exr_layers(parts_of_exr(file_));
    const ExrLayer layer =
        choose_exr_layer(layers, wanted.unless_alone && layers.size() == 1 ? "" : wanted.name);
    const Imf::Header& header = file_.header(layer.part);
    shape = shape_of_exr(header, layer.channels);
    if (!file_.partComplete(layer.part)) throw InputError("the OpenEXR file is cut short; write it again");
    top_ = header.dataWindow().min.y;
    if (is_luminance_and_chroma(shape)) {
      luminance_weights_ =
          Imf::RgbaYca::computeYw(hasChromaticities(header) ? chromaticities(header) : Imf::Chromaticities());
      chroma_step_ = std::min(header.channels()[layer.channels[1]].xSampling, 2);
    }
    tolerance = float_image_tolerance;
    row_.resize(shape.row_values());
    Imf::FrameBuffer buffer;
    for (int i = 0; i < shape.channels; ++i) buffer.insert(layer.channels[i], take_channel(header, i));
    part_.emplace(file_, layer.part).setFrameBuffer(buffer);
  }

  void read_row(int y, std::span<double> row) override {
    in_exr_library([&] {
      if (y % chroma_step_ != 0) part_->readPixels(top_ + y - 1);
      part_->readPixels(top_ + y);
    });
    std::ranges::copy(row_, row.begin());
    if (luminance_weights_) convert_to_rgb(row);
  }

 private:
  /// Checks a channel, notes its precision, and returns its place in `row_`.
  Imf::Slice take_channel(const Imf::Header& header, int index) {
    const std::string& name = shape.channel_names->at(index);
    const Imf::Channel& channel = header.channels()[name];
    const int step = index == 0 ? 1 : chroma_step_;
    if (channel.type == Imf::UINT) {
      throw InputError(
          "the channel '{}' holds integers, which are clipped and rounded; write the values as half or float",
          escape_terminal(name));
    }
    if (channel.xSampling != step || channel.ySampling != step)
      throw InputError("the channel '{}' is subsampled; write a value for each pixel", escape_terminal(name));
    if (channel.type == Imf::HALF) tolerance = half_image_tolerance;
    if (loss.empty()) loss = loss_in_channel(header, channel);
    const auto pixel_bytes = static_cast<std::ptrdiff_t>(sizeof(float)) * shape.channels;
    char* start = reinterpret_cast<char*>(&row_[index]) - header.dataWindow().min.x * pixel_bytes;
    // With no step between rows, each one lands in the same place.
    return {Imf::FLOAT, start, static_cast<std::size_t>(pixel_bytes * step), 0, step, step};
  }

  /// The chroma is RY = R / Y - 1 and BY = B / Y - 1. The mean of such a ratio would depend on the noise.
  void convert_to_rgb(std::span<double> row) const {
    const Imath::V3f& weights = *luminance_weights_;
    for (std::size_t pixel = 0; 3 * pixel < row.size(); ++pixel) {
      const float* stored = &row_[3 * (pixel - pixel % chroma_step_)];
      const double luminance = row[3 * pixel];
      const double red = row[3 * pixel] = (stored[1] + 1.0) * luminance;
      const double blue = row[3 * pixel + 2] = (stored[2] + 1.0) * luminance;
      row[3 * pixel + 1] = (luminance - red * weights.x - blue * weights.z) / weights.y;
    }
  }

  Imf::MultiPartInputFile file_;
  std::optional<Imf::InputPart> part_;
  int top_ = 0;
  std::vector<float> row_;
  /// Set for a picture of Y, RY and BY. Its chroma may be stored for every second pixel and row only.
  std::optional<Imath::V3f> luminance_weights_;
  int chroma_step_ = 1;
};

}  // namespace

std::unique_ptr<Image> open_exr_image(const std::filesystem::path& path, const LayerChoice& layer) {
  return in_exr_library([&] { return std::make_unique<ExrImage>(path, layer); });
}

}  // namespace varbench
