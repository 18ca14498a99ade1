#include "varbench/api/python/own_estimators.hpp"

#include <algorithm>
#include <cmath>

#include "varbench/api/python/supervisor.hpp"
#include "varbench/integrands/techniques/cube_function.hpp"

namespace varbench::python {
namespace {

class CalledEstimator final : public Estimator {
 public:
  CalledEstimator(py::handle estimate, std::string name, const Integrand& integrand, EstimatorTraits traits,
                  Lookahead& lookahead)
      : estimate_(estimate),
        name_(std::move(name)),
        integrand_(integrand),
        traits_(traits),
        lookahead_(lookahead) {}

  std::unique_ptr<Run> prepare(const Sampler& /*sampler*/, Count samples) const override {
    return std::make_unique<CalledRun>(*this, samples);
  }
  EstimatorTraits traits() const override { return traits_; }

 private:
  class CalledRun final : public Run {
   public:
    CalledRun(const CalledEstimator& owner, Count samples)
        : owner_(owner), samples_(samples), function_(owner.integrand_), u_(function_.dimension()) {}

    Estimate estimate(Key key) override {
      evaluations_ = 0;
      non_finite_ = nullptr;
      const std::uint32_t seed = short_seed(key.bits());
      double value = 0;
      const auto call = [&] {
        const py::cpp_function f([this](py::object u) { return evaluate(Array(std::move(u))); });
        value = call_python(owner_.estimate_, f, u_.size(), samples_, seed).cast<double>();
      };
      Supervisor::instance().call(call, owner_.name_);
      if (non_finite_) std::rethrow_exception(non_finite_);
      if (!std::isfinite(value)) throw NonFinite("the estimator returned {} for the seed {}", value, seed);
      // Only the user's code knows its weights, so the values of f say nothing of its contributions.
      return {.value = value, .evaluations = evaluations_};
    }

   private:
    py::object evaluate(const Array& u) {
      const auto size = static_cast<Count>(u.extent(1));
      const Array result = Array::with_shape(size);
      double* const values = result.numbers().data();
      const auto evaluate_block = [&](Indices block) {
        for (int axis = 0; axis < u_.size(); ++axis) {
          std::copy_n(&u.numbers()[axis * u.extent(1) + block.first], block.count, u_[axis]);
        }
        std::copy_n(function_.evaluate(block.count, u_), block.count, values + block.first);
      };
      owner_.lookahead_.run([&] { for_blocks(0, size, evaluate_block); });
      evaluations_ += size;
      try {
        for_blocks(0, size, [&](Indices block) {
          if (std::ranges::all_of(std::span(values + block.first, block.count),
                                  [](double value) { return std::isfinite(value); }))
            return;
          evaluate_block(block);
          function_.require_finite(block.count);
        });
      } catch (const NonFinite&) {
        // It fails the cell, as it would with any estimator, and is no exception of the user's.
        non_finite_ = std::current_exception();
      }
      return result.object();
    }

    const CalledEstimator& owner_;
    Count samples_;
    CubeFunction function_;
    Block u_;
    double evaluations_ = 0;
    std::exception_ptr non_finite_;
  };

  py::handle estimate_;
  std::string name_;
  const Integrand& integrand_;
  EstimatorTraits traits_;
  Lookahead& lookahead_;
};

class RehearsedRun final : public Run {
 public:
  RehearsedRun(std::unique_ptr<Run> run, Lookahead& lookahead)
      : run_(std::move(run)), lookahead_(lookahead) {}

  Estimate estimate(Key key) override {
    if (!pays_) return run_->estimate(key);
    Estimate estimate;
    pays_ = lookahead_.run([&] { estimate = run_->estimate(key); });
    return estimate;
  }

 private:
  std::unique_ptr<Run> run_;
  Lookahead& lookahead_;
  bool pays_ = true;
};

class RehearsedEstimator final : public Estimator {
 public:
  RehearsedEstimator(std::shared_ptr<const Estimator> inner, Lookahead& lookahead)
      : inner_(std::move(inner)), lookahead_(lookahead) {}

  std::unique_ptr<Run> prepare(const Sampler& sampler, Count samples) const override {
    std::unique_ptr<Run> run = inner_->prepare(sampler, samples);
    if (samples <= block_size) return run;
    return std::make_unique<RehearsedRun>(std::move(run), lookahead_);
  }
  EstimatorTraits traits() const override { return inner_->traits(); }
  TechniquesUsed techniques() const override { return inner_->techniques(); }
  std::optional<double> predicted_variance(const Sampler& sampler, Count samples) const override {
    return inner_->predicted_variance(sampler, samples);
  }

 private:
  std::shared_ptr<const Estimator> inner_;
  Lookahead& lookahead_;
};

}  // namespace

std::shared_ptr<const Estimator> called_estimator(py::handle estimate, const std::string& name,
                                                  const Integrand& integrand, EstimatorTraits traits,
                                                  Lookahead& lookahead) {
  return std::make_shared<CalledEstimator>(estimate, name, integrand, traits, lookahead);
}

EstimatorEntry with_lookahead(EstimatorEntry entry, const Registries& plain, Lookahead& lookahead) {
  entry.make = [make = entry.make, &plain, &lookahead](const Options& options, const Integrand& integrand,
                                                       const Registries& /*rehearsed*/) {
    return std::make_shared<RehearsedEstimator>(make(options, integrand, plain), lookahead);
  };
  return entry;
}

}  // namespace varbench::python
