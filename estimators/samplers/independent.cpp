#include "varbench/estimators/samplers/independent.hpp"

#include "varbench/core/lanes.hpp"

namespace varbench {
namespace {

/// Blackman and Vigna's xoshiro256+ in each lane. Its weak bits are the lowest, which a double does not use.
struct XoshiroLanes {
  WordLanes a, b, c, d;

  WordLanes next() {
    const WordLanes result = a + d;
    const WordLanes shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = (d << 45) | (d >> 19);
    return result;
  }
};

class IndependentPoints final : public PointSet {
 public:
  void start(Key key, Count /*size*/) override {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] = key.child(i).bits();
  }

  void fill(Indices indices, int /*first_axis*/, Columns out) override {
    // Whole vectors of streams take turns, so that their state stays in registers.
    for (int stream = 0; stream < streams; stream += lane_count) {
      const auto word = [&](int which) { return &words_[which * streams + stream]; };
      XoshiroLanes generator{WordLanes::load_aligned(word(0)), WordLanes::load_aligned(word(1)),
                             WordLanes::load_aligned(word(2)), WordLanes::load_aligned(word(3))};
      for (int axis = 0; axis < out.size; ++axis) {
        double* column = out[axis] + stream;
        for (int i = 0; i < indices.count; i += streams)
          store(column + i, to_unit_interval(generator.next()));
      }
      generator.a.store_aligned(word(0));
      generator.b.store_aligned(word(1));
      generator.c.store_aligned(word(2));
      generator.d.store_aligned(word(3));
    }
  }

 private:
  /// The same at every vector width, and so are the points.
  static constexpr int streams = block_padding;

  alignas(block_alignment) std::array<std::uint64_t, 4 * streams> words_{};
};

class IndependentSampler final : public Sampler {
 public:
  std::unique_ptr<PointSet> open(int /*dimension*/, Count /*size*/) const override {
    return std::make_unique<IndependentPoints>();
  }

  SamplerTraits traits() const override { return {.theory = SamplerTraits::Theory::independent}; }
};

}  // namespace

const Sampler& independent_sampler() {
  static const IndependentSampler sampler;
  return sampler;
}

SamplerEntry independent() {
  return {.name = "independent",
          .summary = "Independent uniform points. The error falls as N^-1/2 in any dimension.",
          .make = [](const Options&) { return std::make_shared<IndependentSampler>(); }};
}

}  // namespace varbench
