#pragma once

#include "varbench/core/images/image.hpp"

namespace varbench {

inline constexpr std::string_view exr_magic = "\x76\x2f\x31\x01";

/// The colours of one layer of an OpenEXR file.
std::unique_ptr<Image> open_exr_image(const std::filesystem::path& path, const LayerChoice& layer);

}  // namespace varbench
