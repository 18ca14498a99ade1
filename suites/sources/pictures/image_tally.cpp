#include "varbench/suites/sources/pictures/image_tally.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/format.h>

#include "varbench/core/key.hpp"
#include "varbench/suites/statistics/batch_means.hpp"

namespace varbench {
namespace {

/// Fewer pixels tell too little of how errors vary within a tile.
constexpr double pixels_to_see_scatter = 16;
/// Room for so many from the start saves moving thousands of short lists as they grow.
constexpr std::size_t usual_renders = 32;

void append_each(std::vector<std::vector<double>>& columns, const std::vector<double>& row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    columns[i].reserve(usual_renders);
    columns[i].push_back(row[i]);
  }
}

std::vector<Moments> moments_of_each(const std::vector<std::vector<double>>& columns) {
  std::vector<Moments> moments(columns.size());
  std::ranges::transform(columns, moments.begin(), [](const auto& column) { return moments_of(column); });
  return moments;
}

TileLayer layer_of(std::span<const Moments> tiles) {
  TileLayer layer;
  for (const Moments& tile : tiles) {
    layer.mean.push_back(tile.mean);
    layer.deviation.push_back(tile.deviation);
  }
  return layer;
}

}  // namespace

ImageTally::ImageTally(const ImageShape& shape)
    : pyramid_(shape),
      values_(pyramid_.values()),
      noise_(pyramid_.tiles()),
      blocks_(std::make_shared<BlockTally>(pyramid_.blocks())) {}

void ImageTally::add(const BlockSums& sums, bool is_pair) {
  const std::vector<double> a = pyramid_.means(sums.a);
  if (exact_.empty() && !sums.exact.empty()) exact_ = pyramid_.means(sums.exact);
  append_each(values_, a);
  // Replicates that were finished earlier keep the sums that they had.
  if (blocks_.use_count() > 1) blocks_ = std::make_shared<BlockTally>(*blocks_);
  blocks_->add(sums, is_pair);
  if (!is_pair) return;

  const std::vector<double> b = pyramid_.means(sums.b);
  append_each(values_, b);
  std::vector<double> variance = pyramid_.means(sums.variance);
  add_noise(a, b, variance);
  if (exact_.empty()) return;

  std::vector<double> shared = pyramid_.means(sums.squared_bias);
  for (std::size_t i = 0; i < a.size(); ++i) {
    shared[i] -= (a[i] - exact_[i]) * (b[i] - exact_[i]);
    variance[i] -= (a[i] - b[i]) * (a[i] - b[i]) / 2;
  }
  add_each(shared_scatter_, shared);
  add_each(own_scatter_, variance);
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
    const double dark = RelativeWeight::dark_share * pyramid_.power_mean(pyramid_.grids().back(), 1, value);
    for (int tile = pyramid_.grids().back().first; tile < tiles; ++tile) {
      double square = dark * dark;
      for (int channel = 0; channel < shape().channels; ++channel)
        square += value(channel * tiles + tile) * value(channel * tiles + tile) / shape().channels;
      noise[tile] = square > 0 ? std::log1p(noise[tile] / square) : 0;
    }
    pyramid_.fill_coarser(noise);
  }
  append_each(noise_, noise);
}

// A reference picture is usually a long render, with noise of its own. Within a tile, the covariance of two
// renders' errors estimates the reference's variance, and the rest a render's. Their ratio scales a render's
// standard error to the reference's. A bias that varies within a tile inflates it, which is conservative.
std::vector<Mean> ImageTally::exact_means(const std::vector<Moments>& values) const {
  std::vector<Mean> means(exact_.size());
  std::ranges::transform(exact_, means.begin(), [](double value) { return Mean{value}; });
  if (shape().is_list() || shared_scatter_.empty()) return means;
  const auto ratio = [&](std::size_t i) {
    return own_scatter_[i] > 0 ? shared_scatter_[i] / own_scatter_[i] : 0;
  };
  const TileGrid* fine = &pyramid_.grids().back();
  while (fine->first > 0 && pyramid_.tile(fine->first).pixels() < pixels_to_see_scatter) --fine;
  std::vector<double> ratios;
  for (int tile = fine->first; tile < fine->end(); ++tile) {
    const int i = pyramid_.whole() + tile;
    if (own_scatter_[i] > 0) ratios.push_back(ratio(i));
  }
  std::ranges::sort(ratios);
  const double typical = ratios.empty() ? 0 : std::max(ratios[ratios.size() / 2], 0.0);

  for (int i = 0; i < std::ssize(means); ++i) {
    const double deviation = values[i].deviation;
    const double pixels = pyramid_.tile(i % pyramid_.tiles()).pixels();
    // The second term is for what the renders never hit, and so have no variance from.
    means[i].standard_error =
        std::sqrt(std::max(deviation * deviation * std::max(ratio(i), typical),
                           shared_scatter_[i] / static_cast<double>(noise_.front().size()) / pixels));
    means[i].degrees = values[i].count - 1;
  }
  return means;
}

ErrorsOfNumbers ImageTally::errors_of_numbers(const Replicates& replicates) const {
  ErrorsOfNumbers errors{.image = {.shape = shape(),
                                   .noise = layer_of(moments_of_each(noise_)),
                                   .thumbnail = blocks_->thumbnail()},
                         .blocks = blocks_};
  for (int layer = 0; layer < pyramid_.layers(); ++layer)
    errors.image.values.push_back(
        layer_of(std::span(replicates.values).subspan(layer * noise_.size(), noise_.size())));
  for (const int value : pyramid_.finest_values()) errors.batches += batch_letters(values_[value]);
  return errors;
}

// Runs that repeat a result may well repeat it after a change too.
std::optional<std::string> ImageTally::first_runs() const {
  const std::span means =
      std::span(values_[pyramid_.whole()]).first(std::min(runs_hashed, values_.front().size()));
  if (std::set(means.begin(), means.end()).size() < runs_hashed) return {};
  Key key;
  const auto add = [&](double value) { key = key.child(std::bit_cast<std::uint64_t>(value)); };
  for (const std::vector<double>& runs : values_)
    std::ranges::for_each(std::span(runs).first(runs_hashed), add);
  std::ranges::for_each(exact_, add);
  return fmt::format("{:016x}", key.bits());
}

Replicates ImageTally::finish(std::uint64_t samples) const {
  const std::vector<double>& means = values_[pyramid_.whole()];
  std::vector<Estimate> estimates(means.size());
  std::ranges::transform(means, estimates.begin(), [](double mean) { return Estimate{mean}; });
  Replicates replicates(samples, std::move(estimates));
  replicates.values = moments_of_each(values_);
  replicates.exact = exact_means(replicates.values);
  replicates.first_runs = first_runs();
  if (!shape().is_number()) replicates.numbers = errors_of_numbers(replicates);
  return replicates;
}

}  // namespace varbench
