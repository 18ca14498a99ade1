#include "varbench/estimators/samplers/divisor.hpp"
#include "varbench/estimators/samplers/radical_inverse.hpp"
#include "varbench/estimators/samplers/samplers.hpp"

namespace varbench {
namespace {

Count prime_after(Count number) {
  for (++number;; ++number) {
    Count factor = 2;
    while (factor * factor <= number && number % factor != 0) ++factor;
    if (factor * factor > number) return number;
  }
}

class HaltonPoints final : public PointSet {
 public:
  HaltonPoints(int dimension, Count size, bool scrambled) : started_at_(dimension), scrambled_(scrambled) {
    axes_.reserve(dimension);
    for (Count base = 2; std::ssize(axes_) < dimension; base = prime_after(base))
      axes_.emplace_back(base, size);
  }

  void start(Key key, Count size) override {
    key_ = key;
    size_ = size;
    ++starts_;
  }

  void fill(Indices indices, int first_axis, Columns out) override {
    if (indices.count == 0) return;
    jitter_.select(indices);
    for (int axis = first_axis; axis < first_axis + out.size; ++axis) {
      RadicalInverse& inverse = axes_[axis];
      if (std::exchange(started_at_[axis], starts_) != starts_) {
        inverse.start(scrambled_ ? std::optional(cells_key(key_, axis)) : std::nullopt, size_);
      }
      inverse.find_cells(indices, cells_);
      const double* cells = cells_;
      double* column = out[axis - first_axis];
      const Divisor divisor(inverse.cell_count());
      if (scrambled_) {
        jitter_.write_uniform(jitter_key(key_, axis), column);
        for_lanes(indices.count,
                  [=](int i) { store(column + i, divisor.in_cell(load(cells + i), load(column + i))); });
      } else {
        for_lanes(indices.count, [=](int i) { store(column + i, load(cells + i) / divisor.value()); });
      }
    }
  }

 private:
  Column cells_;
  Jitter jitter_;
  std::vector<RadicalInverse> axes_;
  /// An axis is set up on first use, as a split path reads few of them under each key.
  std::vector<std::uint64_t> started_at_;
  std::uint64_t starts_ = 0;
  Key key_;
  Count size_ = 0;
  bool scrambled_;
};

class HaltonSampler final : public Sampler {
 public:
  explicit HaltonSampler(const Options& options)
      : scrambled_(options.choice("scramble", {"permute", "none"}) != "none") {}

  std::unique_ptr<PointSet> open(int dimension, Count size) const override {
    return std::make_unique<HaltonPoints>(dimension, size, scrambled_);
  }

  SamplerTraits traits() const override { return {.deterministic = !scrambled_}; }

 private:
  bool scrambled_;
};

}  // namespace

SamplerEntry halton() {
  return {
      .name = "halton",
      .summary =
          "Halton points, with a prime base for each axis. They suit any N; the error falls about as 1/N.",
      .options = {{.name = "scramble",
                   .help = "permute (a random permutation for each digit) or none (deterministic).",
                   .fallback = "permute"}},
      .make = [](const Options& options) { return std::make_shared<HaltonSampler>(options); }};
}

}  // namespace varbench
