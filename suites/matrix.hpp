#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "varbench/estimators/registries.hpp"
#include "varbench/suites/results.hpp"
#include "varbench/suites/suite.hpp"

// A suite's integrands crossed with its estimators and samplers.

namespace varbench {

/// The most that one process takes on, in the units of `replicate_cost`.
inline constexpr double max_work = 1e15;
/// Cells x sizes. More would make a report too large to read.
inline constexpr std::size_t max_measurements = 2'000'000;

/// Why a cell cannot be measured, if anything stands in its way.
struct Obstacle {
  std::optional<std::string> not_applicable;
  /// What a user's code threw, which fails the cell.
  std::exception_ptr failure;
  /// Such as `technique light`, if the cell does not apply because the integrand lacks that.
  std::string missing_part;

  explicit operator bool() const { return not_applicable || failure; }
};

/// An integrand, estimator or sampler, made once and shared by its cells.
template <class Thing>
struct Part {
  PlacedChoice choice;
  /// Null if there is an obstacle.
  std::shared_ptr<const Thing> made;
  Obstacle obstacle;
};

struct Cell {
  std::string id;
  const SuiteIntegrand* entry = nullptr;
  // The estimator refers to the integrand, and so comes after it.
  std::shared_ptr<const Part<Integrand>> integrand;
  std::shared_ptr<const Part<Estimator>> estimator;
  std::shared_ptr<const Part<Sampler>> sampler;
  Obstacle obstacle;
  /// The suite's, less those that are skipped.
  std::vector<std::uint64_t> sizes;
  /// What is known to be wrong before it runs.
  std::vector<Warning> warnings = {};

  std::unique_ptr<Run> prepare(std::uint64_t samples) const {
    return estimator->made->prepare(*sampler->made, static_cast<Count>(samples));
  }

  /// The parent of the keys of this size's replicates.
  Key key(std::uint64_t seed, std::uint64_t samples) const { return Key(seed).child(id).child(samples); }

  /// Counted, never timed, so that every machine finds the same: about samples x dimension.
  double replicate_cost(std::uint64_t samples) const;
  /// Of all sizes and replicates.
  double cost() const;
};

/// It refers to its suite, which must outlive it.
struct Matrix {
  std::vector<Cell> cells;
  std::vector<Skipped> skipped;
  /// Before any filter.
  std::uint64_t cells_in_suite = 0;
};

/// The cells that the filters and tags choose, each tried at every size so that no InputError comes later.
/// Their work must be within the limit for this many `processes`.
Matrix build_matrix(const Suite& suite, const Registries& registries, const std::vector<std::string>& filters,
                    const std::vector<std::string>& tags, std::uint64_t processes = 1);

}  // namespace varbench
