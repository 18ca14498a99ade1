#include "varbench/estimators/samplers/independent.hpp"

#include "varbench/estimators/samplers/words.hpp"

namespace varbench {
namespace {

/// Blackman and Vigna's xoshiro256+ in eight streams at every vector width. Its weak bits are the lowest,
/// which a double does not use.
struct alignas(block_alignment) XoshiroStreams {
  std::array<std::uint64_t, block_padding> a, b, c, d;

  void seed(Key key) {
    for_words(block_padding, [&](auto i) {
      a[i] = key.child(i).bits();
      b[i] = key.child(i + block_padding).bits();
      c[i] = key.child(i + 2 * block_padding).bits();
      d[i] = key.child(i + 3 * block_padding).bits();
    });
  }

  void write(double* out) {
#pragma GCC unroll 1
    for (int i = 0; i < block_padding; ++i) {
      out[i] = centred_fraction(a[i] + d[i]);
      const std::uint64_t shifted = b[i] << 17;
      c[i] ^= a[i];
      d[i] ^= b[i];
      b[i] ^= c[i];
      a[i] ^= d[i];
      c[i] ^= shifted;
      d[i] = std::rotl(d[i], 45);
    }
  }
};

class IndependentPoints final : public PointSet {
 public:
  void start(Key key, Count /*size*/) override {
    first_.seed(key.child(0));
    second_.seed(key.child(1));
  }

  void fill(Indices indices, int /*first_axis*/, Columns out) override {
    // The copies stay in registers, and each step of one runs while the other waits for its last.
    XoshiroStreams first = first_;
    XoshiroStreams second = second_;
    for (int axis = 0; axis < out.size; ++axis) {
      double* column = out[axis];
      int i = 0;
      for (; i + block_padding < indices.count; i += 2 * block_padding) {
        first.write(column + i);
        second.write(column + i + block_padding);
      }
      if (i < indices.count) first.write(column + i);
    }
    first_ = first;
    second_ = second;
  }

 private:
  XoshiroStreams first_{}, second_{};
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
