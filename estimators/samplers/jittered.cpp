#include "varbench/estimators/samplers/boxes.hpp"
#include "varbench/estimators/samplers/samplers.hpp"

namespace varbench {
namespace {

/// Point i lies in box i under every key, so axes read under different keys still share a box.
class JitteredPoints final : public PointSet {
 public:
  explicit JitteredPoints(int dimension) : boxes_(dimension) {}

  void start(Key key, Count size) override {
    key_ = key;
    boxes_.resize(size);
  }

  void fill(Indices indices, int first_axis, Columns out) override {
    list_indices(indices, indices_);
    boxes_.assign(indices_, indices.count);
    jitter_.select(indices);
    for (int column = 0; column < out.size; ++column) {
      jitter_.write_uniform(jitter_key(key_, first_axis + column), out[column]);
      boxes_.place(first_axis + column, out[column]);
    }
  }

 private:
  Words<Count> indices_{};
  Jitter jitter_;
  Boxes boxes_;
  Key key_;
};

class JitteredSampler final : public Sampler {
 public:
  std::unique_ptr<PointSet> open(int dimension, Count /*size*/) const override {
    return std::make_unique<JitteredPoints>(dimension);
  }

  SamplerTraits traits() const override { return {.theory = SamplerTraits::Theory::jittered}; }
};

}  // namespace

SamplerEntry jittered() {
  return {
      .name = "jittered",
      .summary = "One uniform point in each of N boxes of equal volume. The gain fades with the dimension.",
      .make = [](const Options&) { return std::make_shared<JitteredSampler>(); }};
}

}  // namespace varbench
