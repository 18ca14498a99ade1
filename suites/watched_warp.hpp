#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include "varbench/integrands/integrand.hpp"

namespace varbench {

/// Stands in for a warp, and tells what an estimator did with it.
class WatchedWarp final : public Warp {
 public:
  explicit WatchedWarp(std::shared_ptr<const Warp> warp) : warp_(std::move(warp)) {}

  void sample(int count, ConstColumns state, ConstColumns u, Columns x, double* pdf) const override {
    sampled_ = true;
    warp_->sample(count, state, u, x, pdf);
  }

  void pdf(int count, ConstColumns state, ConstColumns x, double* pdf) const override {
    gave_pdf_ = true;
    warp_->pdf(count, state, x, pdf);
  }

  bool sampled() const { return sampled_; }
  bool used() const { return sampled_ || gave_pdf_; }

 private:
  std::shared_ptr<const Warp> warp_;
  mutable std::atomic<bool> sampled_ = false;
  mutable std::atomic<bool> gave_pdf_ = false;
};

}  // namespace varbench
