#pragma once

#include <string>
#include <string_view>
#include <vector>

// Which of an OpenEXR file's channels are the picture. It is decided by their names alone.

namespace varbench {

struct ExrPart {
  /// Empty unless the file has several parts.
  std::string name;
  std::vector<std::string> channels;
  /// The views of a stereo picture. Channels outside any layer belong to the first.
  std::vector<std::string> views = {};
};

/// The channels of one part whose names agree up to their last dot.
struct ExrLayer {
  /// What the user chooses it by. It is empty for the channels outside any layer, in a file of one part.
  std::string name;
  int part = 0;
  /// The colours, in their usual order. A layer that has none keeps all its channels but alpha and depth.
  std::vector<std::string> channels = {};

  /// How plainly a layer is the picture, from most to least.
  enum class Claim { unlayered_colours, combined, other, depth_or_alpha };
  Claim claim = Claim::other;
};

std::vector<ExrLayer> exr_layers(const std::vector<ExrPart>& parts);

/// The layer called `wanted`, or else the one with the best claim among those whose names go on from it, as
/// `ViewLayer.Combined` does from `ViewLayer`. Where there is none, or a tie, an InputError lists the
/// choices.
ExrLayer choose_exr_layer(std::vector<ExrLayer> layers, std::string_view wanted);

}  // namespace varbench
