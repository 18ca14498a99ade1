#include "varbench/suites/images/block_tally.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace varbench {
namespace {

/// Bounds the memory. More would hardly narrow an interval.
constexpr std::size_t most_batches_of_pairs = 16;

}  // namespace

void add_each(std::vector<double>& sums, const std::vector<double>& terms) {
  if (sums.empty()) {
    sums = terms;
  } else {
    std::ranges::transform(sums, terms, sums.begin(), std::plus());
  }
}

BlockTally::BlockTally(ImageGrid blocks) : blocks_(std::move(blocks)) {
  for (int block = 0; block < blocks_.size(); ++block)
    pixels_.insert(pixels_.end(), blocks_.shape.channels, blocks_.pixels(block));
}

void BlockTally::add(const BlockSums& sums, bool is_pair) {
  if (all_.renders == 0) exact_ = sums.exact;
  const auto add_to = [&](Batch& batch) {
    add_each(batch.values, sums.a);
    if (is_pair) add_each(batch.values, sums.b);
    if (is_pair) add_each(batch.variance, sums.variance);
    batch.renders += is_pair ? 2 : 1;
  };
  // An odd render's squared error would weigh too much beside those of pairs.
  if (const auto pairs = static_cast<std::size_t>(all_.renders / 2); is_pair || pairs == 0) {
    batches_.resize(std::min(pairs + 1, most_batches_of_pairs));
    Batch& batch = batches_[pairs % most_batches_of_pairs];
    add_to(batch);
    add_each(batch.squared_bias, sums.squared_bias);
  }
  add_to(all_);
}

std::vector<double> BlockTally::values_without(const Batch* left_out) const {
  std::vector<double> values = exact_.empty() ? all_.values : exact_;
  const bool leaves_out = exact_.empty() && left_out != nullptr && left_out->renders < all_.renders;
  const double renders = exact_.empty() ? all_.renders - (leaves_out ? left_out->renders : 0) : 1;
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = (values[i] - (leaves_out ? left_out->values[i] : 0)) / (renders * pixels_[i]);
  return values;
}

MeanSquares BlockTally::weighted(const auto& weights_of_batch) const {
  const double numbers = static_cast<double>(blocks_.shape.row_values()) * blocks_.shape.height;
  std::vector<double> variances;
  std::vector<double> squared_errors;
  for (const Batch& batch : batches_) {
    const std::vector<double>& weights = weights_of_batch(batch);
    const auto mean_of = [&](const std::vector<double>& sums) {
      const auto weigh = [](double sum, double weight) { return weight * (weight * sum); };
      const double sum =
          std::transform_reduce(sums.begin(), sums.end(), weights.begin(), 0.0, std::plus(), weigh);
      return sum / numbers / std::ceil(batch.renders / 2);
    };
    const double variance = mean_of(batch.variance);
    if (batch.renders > 1) variances.push_back(variance);
    if (batch.renders > 1 || !exact_.empty())
      squared_errors.push_back(variance + mean_of(batch.squared_bias));
  }
  return {moments_of(variances), moments_of(squared_errors)};
}

MeanSquares BlockTally::plain() const {
  const std::vector ones(all_.values.size(), 1.0);
  return weighted([&](const Batch& /*batch*/) -> const auto& { return ones; });
}

std::optional<RelativeWeight> BlockTally::weight() const {
  std::vector<double> values = values_without(nullptr);
  for (double& value : values) value = std::abs(value);
  std::erase(values, 0);
  if (values.empty() || blocks_.shape.is_list()) return {};
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return RelativeWeight{values[values.size() / 2]};
}

std::optional<MeanSquares> BlockTally::relative_to(const BlockTally& picture) const {
  const std::optional<RelativeWeight> weight = picture.weight();
  if (!weight) return {};
  // A firefly must not raise the value that its own error is divided by.
  const bool is_own_mean = &picture == this && exact_.empty();
  std::vector<double> weights;
  return weighted([&](const Batch& batch) -> const auto& {
    if (!weights.empty() && !is_own_mean) return weights;
    weights = picture.values_without(is_own_mean ? &batch : nullptr);
    std::ranges::transform(weights, weights.begin(), *weight);
    return weights;
  });
}

Thumbnail BlockTally::thumbnail() const {
  const int channels = blocks_.shape.channels;
  const double pairs = std::floor(all_.renders / 2);
  Thumbnail thumbnail{blocks_.columns, blocks_.rows};
  for (int block = 0; block < blocks_.size(); ++block) {
    double variance = 0;
    for (int i = block * channels; i < (block + 1) * channels; ++i) {
      thumbnail.mean.push_back(all_.values[i] / pixels_[i] / all_.renders);
      if (pairs > 0) variance += all_.variance[i] / pixels_[i] / pairs;
    }
    thumbnail.deviation.push_back(std::sqrt(variance / channels));
  }
  return thumbnail;
}

}  // namespace varbench
