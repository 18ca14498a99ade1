#include "varbench/suites/sources/cells/shared_replicates.hpp"

#include <algorithm>

#include "varbench/integrands/techniques/replay.hpp"

namespace varbench {
namespace {

class RunOfChannels final : public Run {
 public:
  struct Follower {
    std::unique_ptr<Run> run;
    std::span<std::optional<Estimate>> out;
  };

  RunOfChannels(std::unique_ptr<Run> leader, std::vector<Follower> followers)
      : leader_(std::move(leader)), followers_(std::move(followers)) {}

  Estimate estimate(Key key) override {
    Estimate estimate;
    replay_.record([&] { estimate = leader_->estimate(key); });
    for (Follower& follower : followers_) {
      try {
        replay_.repeat([&] { follower.out[key.replicate()] = follower.run->estimate(key); });
      } catch (...) {
        follower.out[key.replicate()].reset();
      }
    }
    return estimate;
  }

 private:
  std::unique_ptr<Run> leader_;
  std::vector<Follower> followers_;
  Replay replay_;
};

}  // namespace

std::span<const Cell* const> SharedReplicates::cells_after(const Cell& cell) const {
  return {std::ranges::find(cells_, &cell) + 1, cells_.end()};
}

bool SharedReplicates::take(const Cell& cell, std::uint64_t samples, std::span<Estimate> out) {
  const auto left = left_.extract({&cell, samples});
  if (!left || left.mapped().size() < out.size()) return false;
  for (std::size_t i = 0; i < out.size(); ++i) {
    if (!left.mapped()[i]) return false;
    out[i] = *left.mapped()[i];
  }
  return true;
}

void SharedReplicates::expect(const Cell& cell, std::uint64_t samples, std::size_t count) {
  for (const Cell* later : cells_after(cell)) {
    if (!later->obstacle) left_[{later, samples}].assign(count, {});
  }
}

std::unique_ptr<Run> SharedReplicates::prepare(const Cell& cell, std::uint64_t samples) {
  std::vector<RunOfChannels::Follower> followers;
  for (const Cell* later : cells_after(cell)) {
    const auto room = left_.find({later, samples});
    if (room != left_.end()) followers.push_back({later->prepare(samples), room->second});
  }
  if (followers.empty()) return cell.prepare(samples);
  return std::make_unique<RunOfChannels>(cell.prepare(samples), std::move(followers));
}

}  // namespace varbench
