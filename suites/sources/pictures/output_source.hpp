#pragma once

#include <array>
#include <exception>
#include <map>

#include "varbench/suites/replicate_source.hpp"
#include "varbench/suites/sources/pictures/image_tally.hpp"
#include "varbench/suites/sources/programs/program_command.hpp"

namespace varbench {

/// The replicates of a program, or renders that exist already. An estimate is the mean of one's values.
/// Batches are remembered, so that none is made twice.
class OutputSource final : public ReplicateSource {
 public:
  /// Makes a replicate by its number. Many threads call it at once.
  using Maker = std::function<ProgramOutput(std::uint64_t replicate)>;

  OutputSource(std::function<Maker(std::uint64_t samples)> maker_of_size, ExactOutput exact)
      : maker_of_size_(std::move(maker_of_size)), exact_(std::move(exact)) {}

  /// At least `count` replicates from number `first` on. A batch that failed throws the same again.
  const OutputBatch& batch(std::uint64_t samples, std::uint64_t first, std::uint64_t count);

  void draw(std::uint64_t samples, std::uint64_t first, std::span<Estimate> out) override;

  const OutputBatch* outputs(std::uint64_t samples, std::uint64_t count) override {
    return &batch(samples, 0, count);
  }

  /// Throws what a batch threw, if any did.
  void rethrow_failure() const {
    if (!failures_.empty()) std::rethrow_exception(failures_.begin()->second);
  }

  /// The relative bias that rounding may leave in the outputs so far, or in the exact one.
  double tolerance() const { return tolerance_; }

 private:
  OutputBatch make_batch(const Maker& make, std::uint64_t first, std::uint64_t count);

  std::function<Maker(std::uint64_t samples)> maker_of_size_;
  ExactOutput exact_;
  std::optional<ImageShape> shape_;
  double tolerance_ = 0;
  /// By their size, first replicate and count.
  std::map<std::array<std::uint64_t, 3>, OutputBatch> batches_;
  std::map<std::array<std::uint64_t, 3>, std::exception_ptr> failures_;
};

}  // namespace varbench
