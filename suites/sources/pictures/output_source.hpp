#pragma once

#include <array>
#include <exception>
#include <map>

#include "varbench/suites/replicate_source.hpp"
#include "varbench/suites/sources/programs/program_command.hpp"

namespace varbench {

/// The replicates of a program, or renders that exist already. An estimate is the mean of one's values.
/// Replicates are remembered, so that none is made twice.
class OutputSource final : public ReplicateSource {
 public:
  /// Makes a replicate by its number. Many threads call it at once.
  using Maker = std::function<ProgramOutput(std::uint64_t replicate)>;

  OutputSource(std::function<Maker(std::uint64_t samples)> maker_of_size, ExactOutput exact)
      : maker_of_size_(std::move(maker_of_size)), exact_(std::move(exact)) {}

  /// Replicates that failed throw the same again.
  Replicates draw(std::uint64_t samples, std::uint64_t first, std::uint64_t count) override;

  /// Sets the shape, the reference, and the tolerance that the outputs' type or digits call for.
  void complete(CellFacts& facts) override;

  Warning explain(const std::exception& error) const override;

 private:
  Replicates make_replicates(std::uint64_t samples, std::uint64_t first, std::uint64_t count);

  std::function<Maker(std::uint64_t samples)> maker_of_size_;
  ExactOutput exact_;
  std::optional<ImageShape> shape_;
  /// The relative bias that rounding may leave in the outputs so far, or in the exact one.
  double tolerance_ = 0;
  /// What has smoothed one of them, if anything.
  std::string loss_;
  /// By their size, first replicate and count.
  std::map<std::array<std::uint64_t, 3>, Replicates> made_;
  std::map<std::array<std::uint64_t, 3>, std::exception_ptr> failures_;
};

}  // namespace varbench
