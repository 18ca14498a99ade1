#include "varbench/core/images/exr_layers.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/ranges.h>

#include "varbench/core/error.hpp"
#include "varbench/core/images/image.hpp"
#include "varbench/core/text/escape.hpp"

namespace varbench {
namespace {

using Claim = ExrLayer::Claim;

/// Whether the name is `start`, or goes on from it after a dot.
bool is_within_layer(std::string_view name, std::string_view start) {
  return name.starts_with(start) && (name.size() == start.size() || name[start.size()] == '.');
}

/// The three channels of a colour space, in its order; empty if the layer lacks one of each space.
std::vector<std::string> colour_channels(const std::vector<std::string>& channels) {
  constexpr std::array<std::array<std::string_view, 3>, 3> spaces = {
      {{"R", "G", "B"}, {"Y", "RY", "BY"}, {"X", "Y", "Z"}}};
  for (const auto& space : spaces) {
    std::vector<std::string> found;
    for (const std::string_view label : space) {
      const auto channel = std::ranges::find(channels, label, channel_label);
      if (channel != channels.end()) found.push_back(*channel);
    }
    if (found.size() == space.size()) return found;
  }
  return {};
}

/// `prefix` is what the channels' names have before their last dot.
ExrLayer layer_of_channels(const ExrPart& part, const std::string& prefix,
                           const std::vector<std::string>& channels) {
  const std::string& own_name = prefix.empty() && !part.views.empty() ? part.views.front() : prefix;
  ExrLayer layer{.name = part.name.empty() || is_within_layer(own_name, part.name) ? own_name
                         : own_name.empty()                                        ? part.name
                                            : part.name + "." + own_name,
                 .channels = colour_channels(channels)};
  const bool has_colours = !layer.channels.empty();
  if (!has_colours) {
    std::ranges::copy_if(channels, std::back_inserter(layer.channels), [](const std::string& channel) {
      return channel_label(channel) != "A" && channel_label(channel) != "Z";
    });
  }
  if (layer.channels.empty())
    return {.name = layer.name, .channels = channels, .claim = Claim::depth_or_alpha};
  if (has_colours || std::ranges::count(channels, "Y", channel_label) > 0) {
    if (prefix.empty() || std::ranges::count(part.views, prefix) > 0) layer.claim = Claim::unlayered_colours;
    // Blender's name for the sum of a view layer's passes.
    if (("." + prefix).ends_with(".Combined")) layer.claim = Claim::combined;
  }
  return layer;
}

std::string layer_list(const std::vector<ExrLayer>& layers) {
  constexpr std::size_t most_listed = 24;
  std::vector<std::string> items;
  for (const ExrLayer& layer : layers) {
    if (items.size() == most_listed) return fmt::format("{} and more", fmt::join(items, ", "));
    items.push_back(escape_terminal(fmt::format("'{}'", layer.name)));
  }
  return fmt::to_string(fmt::join(items, ", "));
}

}  // namespace

std::vector<ExrLayer> exr_layers(const std::vector<ExrPart>& parts) {
  std::vector<ExrLayer> layers;
  for (int index = 0; const ExrPart& part : parts) {
    std::map<std::string, std::vector<std::string>> by_prefix;
    for (const std::string& channel : part.channels) {
      const std::size_t dot = channel.rfind('.');
      by_prefix[channel.substr(0, dot == std::string::npos ? 0 : dot)].push_back(channel);
    }
    for (const auto& [prefix, channels] : by_prefix)
      layers.emplace_back(layer_of_channels(part, prefix, channels)).part = index;
    ++index;
  }
  return layers;
}

ExrLayer choose_exr_layer(std::vector<ExrLayer> layers, std::string_view wanted) {
  if (layers.empty()) throw InputError("it has no channel; write the picture as R, G and B");
  if (!wanted.empty()) {
    const std::string all = layer_list(layers);
    const bool is_exact = std::ranges::count(layers, wanted, &ExrLayer::name) > 0;
    std::erase_if(layers, [&](const ExrLayer& layer) {
      return is_exact ? layer.name != wanted : !is_within_layer(layer.name, wanted);
    });
    if (layers.empty()) throw InputError("it has no layer '{}'; choose from {}", wanted, all);
  }
  const Claim best = std::ranges::min(layers, {}, &ExrLayer::claim).claim;
  std::erase_if(layers, [&](const ExrLayer& layer) { return layer.claim != best; });
  if (layers.size() > 1) {
    throw InputError(R"(it holds several pictures: {}; choose one with --layer, or with a program's "layer")",
                     layer_list(layers));
  }
  return layers.front();
}

}  // namespace varbench
