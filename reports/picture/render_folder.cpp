#include "varbench/reports/picture/render_folder.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "varbench/core/text/files.hpp"
#include "varbench/core/text/json.hpp"
#include "varbench/reports/format/file_kinds.hpp"
#include "varbench/reports/picture/png.hpp"

namespace varbench {
namespace {

constexpr const char* exact_picture_file = "exact.png";
constexpr const char* render_figures_file = "figures.json";

/// The colours for too dark, right and too bright. An error map interpolates linearly between them.
constexpr std::array<Srgb, 3> error_map_colours{{{33, 102, 172}, {247, 247, 247}, {178, 24, 43}}};
/// The error at which the colour scale ends, relative to the exact picture's mean.
constexpr double error_map_limit = 0.5;

struct PictureFiles {
  std::string picture;
  std::string error_map;
};

/// Labels are users' text, so only their letters and digits pass. The number keeps the names apart.
PictureFiles picture_files(const RenderSettings& settings, std::size_t index) {
  std::string stem = fmt::format("{}-", index + 1);
  for (const unsigned char letter : settings.estimators[index].label.substr(0, 60)) {
    if (letter < 128 && std::isalnum(letter) != 0) {
      stem += static_cast<char>(std::tolower(letter));
    } else if (stem.back() != '-') {
      stem += '-';
    }
  }
  if (stem.back() == '-') stem.pop_back();
  return {stem + ".png", stem + ".error.png"};
}

std::uint8_t srgb_byte(double linear) {
  const double shown = std::clamp(linear, 0.0, 1.0);
  return std::lround(255 * (shown <= 0.0031308 ? 12.92 * shown : 1.055 * std::pow(shown, 1 / 2.4) - 0.055));
}

std::vector<Srgb> displayed(const RgbPixels& picture) {
  std::vector<Srgb> pixels(picture.size());
  for (std::size_t i = 0; i < pixels.size(); ++i)
    std::ranges::transform(picture[i], pixels[i].begin(), srgb_byte);
  return pixels;
}

std::vector<Srgb> error_map(const RgbPixels& picture, const Rendering& rendering) {
  std::vector<Srgb> pixels(picture.size());
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    double error = 0;
    for (int channel = 0; channel < 3; ++channel)
      error += (picture[i][channel] - rendering.exact[i][channel]) / 3;
    const double strength = std::min(std::abs(error) / (error_map_limit * rendering.mean_exact), 1.0);
    std::ranges::transform(
        error_map_colours[1], error_map_colours[error < 0 ? 0 : 2], pixels[i].begin(),
        [&](double from, double to) { return std::lround(std::lerp(from, to, strength)); });
  }
  return pixels;
}

Value render_figures(const Rendering& rendering) {
  const RenderSettings& settings = rendering.settings;
  Value::List estimators;
  estimators.reserve(settings.estimators.size());
  for (const EstimatedPicture& estimate : rendering.estimates) {
    const Choice& choice = settings.estimators[estimators.size()];
    const PictureFiles files = picture_files(settings, estimators.size());
    estimators.emplace_back(Value::Object{{"id", choice.id},
                                          {"label", choice.label},
                                          {"picture", files.picture},
                                          {"error_map", files.error_map},
                                          {"expected_bias", estimate.expected_bias},
                                          {"bias", estimate.bias},
                                          {"bias_standard_error", estimate.bias_standard_error},
                                          {"rmse", estimate.rmse}});
  }
  Value::List colours(error_map_colours.size());
  std::ranges::transform(error_map_colours, colours.begin(), [](const Srgb& rgb) {
    return fmt::format("#{:02x}{:02x}{:02x}", rgb[0], rgb[1], rgb[2]);
  });
  return Value::Object{
      {"format", "varbench-render"},
      {"version", 1},
      {"scene", "cornell-box"},
      {"size", settings.size},
      {"samples", settings.samples},
      {"sampler", settings.sampler.id},
      {"seed", settings.seed},
      {"exact", Value::Object{{"picture", exact_picture_file}, {"mean", rendering.mean_exact}}},
      {"error_maps", Value::Object{{"relative_limit", error_map_limit}, {"colours", colours}}},
      {"estimators", estimators}};
}

}  // namespace

void prepare_render_folder(const std::filesystem::path& folder, const RenderSettings& settings,
                           OutputGuard guard) {
  make_output_folder(folder);
  guard.writes("-o", folder / render_figures_file, render_record_file);
  for (const char* name : {exact_picture_file, comparison_file})
    guard.writes("-o", folder / name, picture_file);
  for (std::size_t i = 0; i < settings.estimators.size(); ++i) {
    const PictureFiles files = picture_files(settings, i);
    guard.writes("-o", folder / files.picture, picture_file);
    guard.writes("-o", folder / files.error_map, picture_file);
  }
}

std::string write_render_folder(const std::filesystem::path& folder, const Rendering& rendering,
                                const OutputGuard& guard) {
  const auto write_png = [&](const std::string& name, const std::vector<Srgb>& pixels) {
    guard.save("-o", folder / name, picture_file, png_bytes(pixels, rendering.settings.size));
  };
  write_png(exact_picture_file, displayed(rendering.exact));
  for (std::size_t i = 0; i < rendering.estimates.size(); ++i) {
    const PictureFiles files = picture_files(rendering.settings, i);
    write_png(files.picture, displayed(rendering.estimates[i].picture));
    write_png(files.error_map, error_map(rendering.estimates[i].picture, rendering));
  }
  std::string figures = json_text(render_figures(rendering)) + "\n";
  guard.save("-o", folder / render_figures_file, render_record_file, figures);
  return figures;
}

Table render_table(const Rendering& rendering) {
  const RenderSettings& settings = rendering.settings;
  Table table{
      .title = fmt::format("cornell-box, {0} x {0} pixels, {1} samples each, {2}", settings.size,
                           settings.samples, settings.sampler.id),
      .caption = fmt::format("Errors are relative to the exact mean, {:.4g}; ± is one standard error.",
                             rendering.mean_exact),
      .columns = {{"estimator", false}, {"mean bias"}, {"RMSE"}, {"theory", false}}};
  const double percent = 100 / rendering.mean_exact;
  for (std::size_t i = 0; i < rendering.estimates.size(); ++i) {
    const EstimatedPicture& estimate = rendering.estimates[i];
    table.columns[0].entries.push_back(settings.estimators[i].label);
    table.columns[1].entries.push_back(
        fmt::format("{:+.2f}% ± {:.2f}", percent * estimate.bias, percent * estimate.bias_standard_error));
    table.columns[2].entries.push_back(fmt::format("{:.2f}%", percent * estimate.rmse));
    table.columns[3].entries.emplace_back(estimate.expected_bias ? "biased" : "unbiased");
  }
  return table;
}

}  // namespace varbench
