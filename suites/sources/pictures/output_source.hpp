#pragma once

#include <future>
#include <map>

#include "varbench/suites/replicate_source.hpp"
#include "varbench/suites/sources/pictures/image_tally.hpp"
#include "varbench/suites/sources/pictures/kept_runs.hpp"
#include "varbench/suites/sources/programs/program_command.hpp"

namespace varbench {

/// What is left of one or two outputs once their pixels have been read.
struct SummedPair {
  ImageShape shape;
  double tolerance = 0;
  std::string loss;
  std::string origin;
  BlockSums sums = {};
  std::vector<double> seconds = {};
  std::vector<Estimate> stated = {};
};

/// The replicates of a program, or renders that exist already. An estimate is the mean of one's values. The
/// outputs tell the facts their shape, their reference, and the tolerance that their type calls for.
class OutputSource final : public ReplicateSource {
 public:
  /// Makes a replicate by its size and its number. Many threads call it at once.
  using Maker = std::function<ProgramOutput(std::uint64_t samples, std::uint64_t replicate)>;

  OutputSource(CellFacts known, Maker make, ExactOutput exact, KeptRuns kept = {});

  /// Replicates are remembered, as is a failure, so that none is made twice.
  Replicates draw(std::uint64_t samples, std::uint64_t first, std::uint64_t count) override;
  Replicates extend(const Replicates& earlier, std::uint64_t first, std::uint64_t count) override {
    return draw(earlier.samples, first, count);
  }

 private:
  struct Tallied {
    std::optional<ImageTally> tally;
    std::vector<double> seconds;
    std::vector<Estimate> stated;
  };

  SummedPair pair_at(std::uint64_t samples, std::uint64_t first, std::uint64_t count) const;
  void add_pair(Tallied& so_far, const SummedPair& pair);
  Replicates make_replicates(std::uint64_t samples, std::uint64_t first, std::uint64_t count);

  Maker make_;
  ExactOutput exact_;
  KeptRuns kept_;
  /// For each size, the first pair of runs, if it equals the kept one. Only then are the others reused.
  std::map<std::uint64_t, SummedPair> as_kept_;
  std::optional<ImageShape> shape_;
  /// The replicates that were made or are under way, keyed by their size, first replicate and count.
  std::map<std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>, std::shared_future<Replicates>> made_;
  /// By size and first replicate. A longer draw goes on from these.
  std::map<std::pair<std::uint64_t, std::uint64_t>, Tallied> tallied_;
};

}  // namespace varbench
