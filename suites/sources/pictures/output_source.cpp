#include "varbench/suites/sources/pictures/output_source.hpp"

#include <algorithm>

#include "varbench/core/error.hpp"
#include "varbench/core/parallel.hpp"

namespace varbench {
namespace {

/// So many pairs for each thread are summed before they are tallied in order. It bounds the memory.
constexpr std::uint64_t pairs_per_worker = 8;

/// What is left of one or two outputs once their pixels have been read.
struct SummedPair {
  ImageShape shape;
  double tolerance = 0;
  std::string origin;
  BlockSums sums;
  std::vector<double> cpu_seconds;
};

void require_shape(const ImageShape& found, std::string_view origin, const ImageShape& wanted,
                   std::string_view other) {
  if (found == wanted) return;
  throw InputError("the sizes must agree, but {} has {}, and there is {} in {}", other, shape_text(wanted),
                   shape_text(found), origin);
}

SummedPair sum_pair(const OutputSource::Maker& make, const ExactOutput& exact, std::uint64_t first,
                    std::uint64_t count) {
  std::vector<ProgramOutput> outputs(count);
  for_each_in_parallel(count, [&](std::size_t i, int /*worker*/) { outputs[i] = make(first + i); });
  Image& a = *outputs.front().image;
  Image& b = *outputs.back().image;
  require_shape(b.shape, b.origin, a.shape, "an earlier run");
  const std::unique_ptr<Image> truth = exact.open(a.shape);
  if (truth) require_shape(a.shape, a.origin, truth->shape, truth->origin);
  SummedPair pair{a.shape, std::max({a.tolerance, b.tolerance, truth ? truth->tolerance : 0}), a.origin,
                  sum_blocks(TilePyramid(a.shape).blocks(), a, b, truth.get())};
  for (const ProgramOutput& output : outputs) pair.cpu_seconds.push_back(output.cpu_seconds);
  return pair;
}

}  // namespace

OutputBatch OutputSource::make_batch(const Maker& make, std::uint64_t first, std::uint64_t count) {
  std::optional<OutputBatch> batch;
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
      if (!batch) batch.emplace(OutputBatch{ImageTally(pair.shape)});
      std::ranges::copy(batch->tally.add(pair.sums, pair.cpu_seconds.size() == 2),
                        std::back_inserter(batch->means));
      std::ranges::copy(pair.cpu_seconds, std::back_inserter(batch->cpu_seconds));
    }
  }
  return std::move(*batch);
}

const OutputBatch& OutputSource::batch(std::uint64_t samples, std::uint64_t first, std::uint64_t count) try {
  if (const auto failed = failures_.find({samples, first, count}); failed != failures_.end())
    std::rethrow_exception(failed->second);
  const auto known = batches_.lower_bound({samples, first, count});
  if (known != batches_.end() && known->first[0] == samples && known->first[1] == first) return known->second;
  return batches_
      .emplace(std::array{samples, first, count}, make_batch(maker_of_size_(samples), first, count))
      .first->second;
} catch (...) {
  failures_[{samples, first, count}] = std::current_exception();
  throw;
}

void OutputSource::draw(std::uint64_t samples, std::uint64_t first, std::span<Estimate> out) {
  const std::vector<double>& means = batch(samples, first, out.size()).means;
  for (std::size_t i = 0; i < out.size(); ++i) out[i].value = means[i];
}

}  // namespace varbench
