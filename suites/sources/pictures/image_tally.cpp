#include "varbench/suites/sources/pictures/image_tally.hpp"

#include <algorithm>
#include <functional>

#include "varbench/core/text/rounded.hpp"
#include "varbench/suites/statistics/intervals.hpp"
#include "varbench/suites/statistics/quantiles.hpp"

namespace varbench {
namespace {

/// The noise of a tile that is darker than this share of the picture's mean counts as if it were that bright.
constexpr double dark_tile_share = 0.1;
/// Fewer pixels tell too little of how errors vary within a tile.
constexpr double pixels_to_see_scatter = 16;

void add_each(std::vector<double>& sums, const std::vector<double>& terms) {
  sums.resize(terms.size());
  std::ranges::transform(sums, terms, sums.begin(), std::plus());
}

TileLayer layer_of(std::span<const RunningMoments> tiles) {
  TileLayer layer;
  for (const RunningMoments& tile : tiles) {
    layer.mean.push_back(tile.moments().mean);
    layer.deviation.push_back(tile.moments().deviation);
  }
  return layer;
}

/// The interval of a mean square, from two or more pairs.
Interval mean_square(const Moments& pairs) {
  if (pairs.mean <= 0) return {};
  return times_or_over(
      pairs.mean, student_quantile(interval_level, pairs.count - 1) * pairs.standard_error() / pairs.mean);
}

/// The mean of |value(index)| over the channels of the finest tiles.
double mean_size(const TilePyramid& pyramid, const auto& value) {
  const int count = pyramid.grids().back().size();
  double sum = 0;
  for (int channel = 1; channel <= pyramid.shape().channels; ++channel) {
    for (int index = channel * pyramid.tiles() - count; index < channel * pyramid.tiles(); ++index)
      sum += std::abs(value(index));
  }
  return sum / (count * pyramid.shape().channels);
}

}  // namespace

ImageTally::ImageTally(const ImageShape& shape)
    : pyramid_(shape),
      values_(static_cast<std::size_t>(pyramid_.layers()) * pyramid_.tiles()),
      noise_(pyramid_.tiles()) {}

std::vector<double> ImageTally::add(const BlockSums& sums, bool is_pair) {
  const std::size_t whole = values_.size() - pyramid_.tiles();
  const std::vector<double> a = pyramid_.means(sums.a);
  if (exact_.empty() && !sums.exact.empty()) exact_ = pyramid_.means(sums.exact);
  for (std::size_t i = 0; i < a.size(); ++i) values_[i].add(a[i]);
  add_each(block_values_, sums.a);
  if (!is_pair) return {a[whole]};

  const std::vector<double> b = pyramid_.means(sums.b);
  for (std::size_t i = 0; i < b.size(); ++i) values_[i].add(b[i]);
  add_each(block_values_, sums.b);
  add_each(block_variances_, sums.variance);
  std::vector<double> variance = pyramid_.means(sums.variance);
  variance_.add(variance[whole]);
  add_noise(a, b, variance);
  if (exact_.empty()) return {a[whole], b[whole]};

  std::vector<double> shared = pyramid_.means(sums.squared_bias);
  squared_error_.add(shared[whole] + variance[whole]);
  for (std::size_t i = 0; i < a.size(); ++i) {
    shared[i] -= (a[i] - exact_[i]) * (b[i] - exact_[i]);
    variance[i] -= (a[i] - b[i]) * (a[i] - b[i]) / 2;
  }
  add_each(shared_scatter_, shared);
  add_each(own_scatter_, variance);
  return {a[whole], b[whole]};
}

// In a picture, the edges of lights and a few fireflies would be all of the plain variance. So each of the
// finest tiles counts by log(1 + its variance over its squared value). The numbers of a list may be about 0,
// and count by their plain variance.
void ImageTally::add_noise(const std::vector<double>& a, const std::vector<double>& b,
                           const std::vector<double>& variance) {
  const int tiles = pyramid_.tiles();
  std::vector<double> noise(variance.end() - tiles, variance.end());
  if (!shape().is_list()) {
    const auto value = [&](int index) { return (a[index] + b[index]) / 2; };
    const double dark = dark_tile_share * mean_size(pyramid_, value);
    for (int tile = pyramid_.grids().back().first; tile < tiles; ++tile) {
      double square = dark * dark;
      for (int channel = 0; channel < shape().channels; ++channel)
        square += value(channel * tiles + tile) * value(channel * tiles + tile) / shape().channels;
      noise[tile] = square > 0 ? std::log1p(noise[tile] / square) : 0;
    }
    pyramid_.fill_coarser(noise);
  }
  for (int tile = 0; tile < tiles; ++tile) noise_[tile].add(noise[tile]);
}

double ImageTally::scale() const {
  const double size = mean_size(
      pyramid_, [&](int index) { return exact_.empty() ? values_[index].moments().mean : exact_[index]; });
  return size > 0 ? size : 1;
}

// The exact picture's noise is in the errors of both renders of a pair, and a render's own in one. So the two
// scatters tell how many renders' worth of variance it has. A bias that varies within a tile counts too,
// which errs on the safe side.
std::vector<double> ImageTally::exact_errors() const {
  std::vector<double> errors(values_.size());
  if (shape().is_list() || shared_scatter_.empty()) return errors;
  const auto ratio = [&](std::size_t i) {
    return own_scatter_[i] > 0 ? shared_scatter_[i] / own_scatter_[i] : 0;
  };
  const TileGrid* fine = &pyramid_.grids().back();
  while (fine->first > 0 && pyramid_.tile(fine->first).pixels() < pixels_to_see_scatter) --fine;
  std::vector<double> ratios;
  for (int tile = fine->first; tile < fine->end(); ++tile) {
    const std::size_t i = errors.size() - pyramid_.tiles() + tile;
    if (own_scatter_[i] > 0) ratios.push_back(ratio(i));
  }
  std::ranges::sort(ratios);
  const double typical = ratios.empty() ? 0 : std::max(ratios[ratios.size() / 2], 0.0);

  for (int i = 0; i < std::ssize(errors); ++i) {
    const double deviation = values_[i].moments().deviation;
    const double pixels = pyramid_.tile(i % pyramid_.tiles()).pixels();
    // The second term is for what the renders never hit, and so have no variance from.
    errors[i] = std::sqrt(std::max(deviation * deviation * std::max(ratio(i), typical),
                                   shared_scatter_[i] / variance_.count() / pixels));
  }
  return errors;
}

Thumbnail ImageTally::thumbnail() const {
  constexpr int digits = 3;
  const ImageGrid& blocks = pyramid_.blocks();
  const int channels = shape().channels;
  Thumbnail thumbnail{blocks.columns, blocks.rows};
  for (int block = 0; block < blocks.size(); ++block) {
    double variance = 0;
    for (int i = block * channels; i < (block + 1) * channels; ++i) {
      thumbnail.mean.push_back(
          rounded_to_digits(block_values_[i] / blocks.pixels(block) / renders(), digits));
      if (variance_.count() > 0) variance += block_variances_[i] / blocks.pixels(block) / variance_.count();
    }
    thumbnail.deviation.push_back(rounded_to_digits(std::sqrt(variance / channels), digits));
  }
  return thumbnail;
}

void ImageTally::describe(Measurement& measurement, bool with_thumbnail) const {
  ImageSummary& image = measurement.image.emplace(ImageSummary{.shape = shape(), .noise = layer_of(noise_)});
  for (std::size_t first = 0; first < values_.size(); first += noise_.size())
    image.values.push_back(layer_of(std::span(values_).subspan(first, noise_.size())));
  if (with_thumbnail) image.thumbnail = thumbnail();

  measurement.variance = measurement.rmse = std::nullopt;
  const Moments variance = pixel_variance();
  if (variance.count < 2 || measurement.replicates < 2) return;
  measurement.variance = mean_square(variance);
  const auto [value, low, high] = mean_square(exact_.empty() ? variance : squared_error_.moments());
  measurement.rmse = {std::sqrt(value), std::sqrt(low), std::sqrt(high)};
  // The kurtosis with which a single number's variance would be as uncertain as this one.
  Moments errors{.count = renders(), .deviation = std::sqrt(variance.mean), .kurtosis = 1};
  if (variance.mean > 0)
    errors.kurtosis += renders() * std::pow(variance.standard_error() / variance.mean, 2);
  measurement.errors.standard_deviation = errors.deviation;
  measurement.errors.fourth_moment_root = errors.spread() * std::pow(errors.kurtosis, 0.25);
}

}  // namespace varbench
