#pragma once

#include "varbench/api/cpp/user_code.hpp"
#include "varbench/integrands/integrand.hpp"

namespace varbench {

/// A user's sampling routine and pdf. The pdf and f see points of the domain alone.
class UserWarp final : public Warp {
 public:
  struct Parts {
    SampleFunction sample;
    BlockFunction pdf;
    Domain domain;
    /// Gives the weight of a `Sample` that states none.
    SharedFunction f;
    Channel channel;
    /// Lets the channels' cells share the calls.
    Key identity;
    bool returns_samples = false;
    /// If false, a sample from a delta lobe is an error, as estimators were chosen on that assumption.
    bool has_delta = false;
  };

  explicit UserWarp(Parts parts) : parts_(std::move(parts)) {}

  void sample(int count, ConstColumns state, ConstColumns u, Columns x, double* density) const override;
  void pdf(int count, ConstColumns state, ConstColumns x, double* density) const override;
  bool gives_weights() const override { return parts_.returns_samples; }
  void sample_with_weights(int count, ConstColumns u, Columns x, WeightedSamples out) const override;

 private:
  /// Calls a routine that returns `Sample`s. The columns last until this thread's next call.
  SampleColumns draw(int count, ConstColumns u) const;
  /// Moves into the domain the points that are outside it. `inside` becomes 0 for those, NaN for a NaN point,
  /// which is a mistake that must fail the cell, and else 1.
  void move_into_domain(int count, Columns x, double* inside) const;
  void replayed(Key identity, int count, ConstColumns in, Columns out, const auto& call) const;

  Parts parts_;
};

}  // namespace varbench
