#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace varbench {

using Srgb = std::array<std::uint8_t, 3>;

/// The bytes of a PNG file, from pixels row by row.
std::string png_bytes(std::span<const Srgb> pixels, int width);

}  // namespace varbench
