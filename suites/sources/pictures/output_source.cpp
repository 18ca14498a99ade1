#include "varbench/suites/sources/pictures/output_source.hpp"

#include <algorithm>

#include "varbench/core/error.hpp"
#include "varbench/core/parallel.hpp"
#include "varbench/core/text/printed_digits.hpp"
#include "varbench/suites/sources/pictures/image_tally.hpp"
#include "varbench/suites/statistics/quantiles.hpp"

namespace varbench {
namespace {

/// So many pairs for each thread are summed before they are tallied in order. It bounds the memory.
constexpr std::uint64_t pairs_per_worker = 8;

/// What is left of one or two outputs once their pixels have been read.
struct SummedPair {
  ImageShape shape;
  double tolerance = 0;
  std::string loss;
  std::string origin;
  BlockSums sums;
  std::vector<double> cpu_seconds;
};

void require_shape(const ImageShape& found, std::string_view origin, const ImageShape& wanted,
                   std::string_view other) {
  if (lines_up(found, wanted)) return;
  throw InputError("the windows, channels and sizes must agree, but {} has {}, and there is {} in {}", other,
                   shape_text(wanted), shape_text(found), origin);
}

/// The same as `sum_blocks`, but a NaN in a program's output comes with what that run printed.
BlockSums sum_outputs(const std::vector<ProgramOutput>& outputs, Image* truth) try {
  Image& first = *outputs.front().image;
  return sum_blocks(TilePyramid(first.shape).blocks(), first, *outputs.back().image, truth);
} catch (const NonFinite& error) {
  for (const ProgramOutput& output : outputs) {
    if (!output.printed.empty() && std::string_view(error.what()).ends_with(output.image->origin))
      throw ProgramFailure(error.what(), output.printed, true);
  }
  throw;
}

SummedPair sum_pair(const OutputSource::Maker& make, const ExactOutput& exact, std::uint64_t first,
                    std::uint64_t count) {
  std::vector<ProgramOutput> outputs(count);
  for_each_in_parallel(count, [&](std::size_t i, int /*worker*/) { outputs[i] = make(first + i); });
  const Image& a = *outputs.front().image;
  const Image& b = *outputs.back().image;
  require_shape(b.shape, b.origin, a.shape, "an earlier run");
  const std::unique_ptr<Image> truth = exact.open(a.shape);
  if (truth) require_shape(a.shape, a.origin, truth->shape, truth->origin);
  SummedPair pair{a.shape, std::max({a.tolerance, b.tolerance, truth ? truth->tolerance : 0}),
                  std::max({a.loss, b.loss, truth ? truth->loss : ""}), a.origin,
                  sum_outputs(outputs, truth.get())};
  for (const ProgramOutput& output : outputs) pair.cpu_seconds.push_back(output.cpu_seconds);
  return pair;
}

}  // namespace

Replicates OutputSource::make_replicates(std::uint64_t samples, std::uint64_t first, std::uint64_t count) {
  const Maker make = maker_of_size_(samples);
  std::optional<ImageTally> tally;
  std::vector<double> seconds;
  const std::uint64_t end = first + count;
  const std::uint64_t step = 2 * pairs_per_worker * worker_count();
  for (; first < end; first += step) {
    std::vector<SummedPair> pairs((std::min(step, end - first) + 1) / 2);
    for_each_in_parallel(pairs.size(), [&](std::size_t i, int /*worker*/) {
      pairs[i] = sum_pair(make, exact_, first + 2 * i, std::min<std::uint64_t>(2, end - first - 2 * i));
    });
    for (const SummedPair& pair : pairs) {
      if (!shape_) shape_ = pair.shape;
      require_shape(pair.shape, pair.origin, *shape_, "an earlier run");
      tolerance_ = std::max(tolerance_, pair.tolerance);
      if (loss_.empty()) loss_ = pair.loss;
      if (!tally) tally.emplace(pair.shape);
      tally->add(pair.sums, pair.cpu_seconds.size() == 2);
      std::ranges::copy(pair.cpu_seconds, std::back_inserter(seconds));
    }
  }
  Replicates replicates = tally->finish(samples);
  replicates.seconds = std::move(seconds);
  return replicates;
}

Replicates OutputSource::draw(std::uint64_t samples, std::uint64_t first, std::uint64_t count) try {
  const std::array key{samples, first, count};
  if (failures_.contains(key)) std::rethrow_exception(failures_[key]);
  if (!made_.contains(key)) made_.emplace(key, make_replicates(samples, first, count));
  return made_.at(key);
} catch (...) {
  failures_[{samples, first, count}] = std::current_exception();
  throw;
}

void OutputSource::complete(CellFacts& facts) {
  facts.tiles = TilePyramid(*shape_);
  facts.bias_tolerance = std::max(facts.bias_tolerance, tolerance_);
  if (!loss_.empty()) {
    facts.warnings.push_back(
        {lossy_compression_code, fmt::format("a picture is stored with {}, which smooths it, and so lowers "
                                             "its variance; write R, G and B with ZIP or PIZ compression",
                                             loss_)});
  }
  const Replicates largest = draw(facts.sizes.back().samples, 0, facts.sizes.back().replicates);
  if (!largest.exact.empty()) {
    facts.error_of_exact_output = exact_.error;
    const Mean& whole = largest.exact[facts.tiles.whole()];
    facts.reference = {whole.value, normal_95 * whole.standard_error + exact_.error, std::abs(whole.value)};
  }
  if (!shape_->is_number()) return;

  std::vector<double> printed;
  for (const CellSize& size : facts.sizes) {
    std::ranges::transform(draw(size.samples, 0, size.replicates).estimates, std::back_inserter(printed),
                           &Estimate::value);
  }
  const double scale = facts.reference.value_or(Reference{largest.moments.mean}).scale();
  facts.bias_tolerance = std::max(facts.bias_tolerance, rounding_of_print(printed, scale));
}

Warning OutputSource::explain(const std::exception& error) const {
  const auto* run = dynamic_cast<const ProgramFailure*>(&error);
  const bool is_non_finite =
      run != nullptr ? run->is_non_finite : dynamic_cast<const NonFinite*>(&error) != nullptr;
  return {is_non_finite ? "non-finite" : "program-failed", error.what(), run != nullptr ? run->printed : ""};
}

}  // namespace varbench
